"""A ledger's trials, fed to an engine."""

import math
from array import array
from collections import Counter

import numpy as np

from feasarm.engine.engine import Engine
from feasarm.findings.history import History
from feasarm.study.backlog import Backlog
from feasarm.study.ledger import Ledger
from feasarm.study.one_arm import OneArm

_MOST_OTHERS = 50  # unrequired metrics whose means are shown; all of them stay in the log


class Feed:
    def __init__(self, ledger: Ledger) -> None:
        ledger.drop_retried()
        self._ledger, self._engine = ledger, Engine(ledger.spec.design)
        self._followed = 0
        self._rows = array("d")  # of all outcomes, in order of arrival
        self._backlog, self._one_arm = Backlog(ledger), OneArm(ledger)
        criteria = ledger.spec.criteria
        self._booleans = {  # the metrics that have been nothing else, and their columns
            name: at for at, name in enumerate(criteria.metrics) if name != criteria.failure_mark
        }

    def follow(self) -> Engine:
        """Bring the engine up to the end of the ledger."""
        ledger, engine, rules = self._ledger, self._engine, self._ledger.spec.rules
        for entry in ledger.order[self._followed :]:
            if entry >= 0:
                engine.asked(ledger.arms[entry], ledger.items[entry])
                continue
            outcome = ledger.outcomes[trial := ~entry]
            assert outcome is not None
            self._rows.extend(row := rules.row(outcome))
            if self._booleans:
                self._check_types(row)
            unsure = trial in ledger.unsure or rules.is_unsure(outcome)
            engine.tell(
                ledger.arms[trial], ledger.items[trial], row, trial in ledger.imported, unsure
            )
        self._followed = len(ledger.order)
        return engine

    def _check_types(self, row: list[float]) -> None:
        values = ((name, row[at]) for name, at in self._booleans.items())
        if numbers := [name for name, x in values if type(x) is not bool and x == x]:
            self._engine.saw_numbers(numbers)
            self._booleans = {n: at for n, at in self._booleans.items() if n not in numbers}

    def again(self, count: int) -> list[int]:
        """Up to `count` released trials that are worth handing out again."""
        return self._backlog.first(count, self.follow()) if self._ledger.released else []

    def choose(self, count: int) -> list[list[int]]:
        """Up to `count` new trials, as arm and item. The caller must next log their asks."""
        chosen = self.follow().choose(count)
        self._followed += len(chosen)
        return chosen

    def of_arm(self, arm: int, count: int) -> tuple[list[int], list[list[int]]]:
        """What `again` and `choose` give, but of this arm alone."""
        again, items = self._one_arm.pick(arm, count, self.follow())
        return again, [[arm, item] for item in items]

    def history(self) -> History:
        """Every outcome, with a column for each required metric and each other number reported."""
        self.follow()
        ledger, required = self._ledger, self._ledger.spec.criteria.metrics
        trials = [~entry for entry in ledger.order if entry < 0]
        outcomes = [outcome for trial in trials if (outcome := ledger.outcomes[trial])]
        rows = np.array(self._rows).reshape(len(trials), len(required) + 1)
        columns = dict(zip(required, rows.T, strict=False))
        if ledger.spec.cost:
            columns.setdefault(ledger.spec.cost, rows[:, -1])
        failed = list(map(ledger.spec.rules.has_failed, outcomes))
        good = [{} if bad else each["values"] for each, bad in zip(outcomes, failed, strict=True)]
        others = dict.fromkeys(name for names in dict.fromkeys(map(tuple, good)) for name in names)
        for name in [name for name in others if name not in columns][:_MOST_OTHERS]:
            values = [each.get(name) for each in good]
            if set(map(type, values)).isdisjoint([str]):
                columns[name] = np.array([math.nan if v is None else v for v in values], np.float64)
        arms, items = (np.array(each, np.int64)[trials] for each in (ledger.arms, ledger.items))
        slots = ledger.spec.design.orders.slots(arms, items)
        errors = Counter(outcome["error"] for outcome in outcomes if "error" in outcome)
        order = np.lexsort((slots, arms))
        return History(
            count=len(ledger.spec.arms),
            arms=arms[order],
            columns={name: values[order] for name, values in columns.items()},
            failed=np.array(failed, bool)[order],
            known=np.isin(trials, list(ledger.imported))[order] if ledger.spec.items else None,
            retried=Counter(ledger.arms[trial] for trial in ledger.retried),
            released=Counter(ledger.arms[trial] for trial in ledger.taken_back),
            items=items[order],
            slots=slots[order],
            errors=tuple(errors.most_common()),
        )
