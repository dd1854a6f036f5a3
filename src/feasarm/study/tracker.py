"""An engine kept in step with a ledger."""

import math
from array import array
from collections import Counter

import numpy as np

from feasarm.engine import engine
from feasarm.engine.engine import Engine
from feasarm.study.assessment import History
from feasarm.study.ledger import Ledger
from feasarm.study.outcomes import Rules

_MOST_OTHERS = 50  # unrequired metrics whose means are shown; all of them stay in the log


class Tracker:
    """Results reach the strategy as they arrive, and the evidence in each arm's order of asking.

    Quick results arrive first. Evidence in that order would be biased toward low latency, so a
    result is held until the arm's earlier trials are in.
    """

    def __init__(self, ledger: Ledger) -> None:
        ledger.drop_retried()
        self.ledger, self.rules = ledger, Rules(ledger.spec)
        self.engine = Engine(ledger.spec.design())
        self._followed = 0
        self._weighed = [0] * len(ledger.spec.arms)
        self._held: dict[tuple[int, int], list[float]] = {}
        self._rows = array("d")  # of all outcomes, in order of arrival

    def follow(self) -> Engine:
        """Bring the engine up to the end of the ledger."""
        ledger, queue, weighed, held = self.ledger, self.engine.queue, self._weighed, self._held
        for entry in ledger.order[self._followed :]:
            if entry >= 0:
                queue(engine.COMMIT, ledger.arms[entry])
                continue
            arm, slot, outcome = ledger.arms[~entry], ledger.slots[~entry], ledger.outcomes[~entry]
            assert outcome is not None
            row, imported = self.rules.row(outcome), ~entry in ledger.imported
            self._rows.extend(row)
            if slot == weighed[arm] and not imported:
                queue(engine.OBSERVE_AND_WEIGH, arm, row)
                weighed[arm] += 1
            else:
                queue(engine.IMPORT if imported else engine.OBSERVE, arm, row)
                held[arm, slot] = row
            while held and (arm, weighed[arm]) in held:
                queue(engine.WEIGH, arm, held.pop((arm, weighed[arm])))
                weighed[arm] += 1
        self._followed = len(ledger.order)
        return self.engine

    def choose(self, count: int) -> list[int]:
        """Commit to up to `count` arms. The caller must next put their asks in the ledger."""
        arms = self.follow().advance(count)
        self._followed += len(arms)
        return arms

    def history(self) -> History:
        """Every outcome, with a column for each required metric and each other number reported."""
        self.follow()
        ledger, required = self.ledger, self.ledger.spec.criteria.metrics
        trials = [~entry for entry in ledger.order if entry < 0]
        outcomes = [outcome for trial in trials if (outcome := ledger.outcomes[trial])]
        rows = np.array(self._rows).reshape(len(trials), len(required) + 1)
        columns = dict(zip(required, rows.T, strict=False))
        if ledger.spec.cost:
            columns.setdefault(ledger.spec.cost, rows[:, -1])
        good = [{} if "error" in outcome else outcome["values"] for outcome in outcomes]
        others = dict.fromkeys(name for names in dict.fromkeys(map(tuple, good)) for name in names)
        for name in [name for name in others if name not in columns][:_MOST_OTHERS]:
            values = [each.get(name) for each in good]
            if set(map(type, values)).isdisjoint([str]):
                columns[name] = np.array([math.nan if v is None else v for v in values], np.float64)
        arms, slots = (np.array(each, np.int64)[trials] for each in (ledger.arms, ledger.slots))
        errors = Counter(outcome["error"] for outcome in outcomes if "error" in outcome)
        order = np.lexsort((slots, arms))
        return History(
            arms[order],
            {name: values[order] for name, values in columns.items()},
            weighed=(slots < np.array(self._weighed)[arms])[order],
            failed=np.array(["error" in outcome for outcome in outcomes], bool)[order],
            free=np.bincount(
                [ledger.arms[t] for t in ledger.imported], minlength=len(self._weighed)
            ),
            errors=tuple(errors.most_common()),
        )
