"""A ledger's outcomes as columns, kept up as they come, so that a fresh history costs little."""

import itertools
import math
from array import array
from collections import Counter
from typing import Any

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.findings.history import History
from feasarm.requirements.forms import COST, FACTS, IMPORTED, TIMED_OUT
from feasarm.requirements.values import PLAIN
from feasarm.study.ledger import Ledger

_MOST_OTHERS = 50  # unrequired metrics whose means are shown; all of them stay in the log


class HistoryBuilder:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._read = ledger, 0
        self._arms, self._items = array("q"), array("q")
        self._failed = array("b")
        self._others: dict[str, array[float] | None] = {}  # None once it has had text
        self._errors, self._has_lists = Counter[str](), False
        self.failures: list[tuple[int, str]] = []  # trials and their errors, in order of arrival

    def catch_up(self) -> None:
        ledger, spec = self._ledger, self._ledger.spec
        trials = [~entry for entry in ledger.order[self._read :] if entry is not None and entry < 0]
        outcomes: list[Any] = [ledger.outcomes[trial] for trial in trials]
        failed = list(map(spec.rules.has_failed, outcomes))
        good: list[Any] = [
            {} if bad else each["values"] for each, bad in zip(outcomes, failed, strict=True)
        ]
        for name in (name for names in dict.fromkeys(map(tuple, good)) for name in names):
            is_new = name not in self._others and name not in (*spec.criteria.metrics, spec.cost)
            if is_new and len(self._others) < _MOST_OTHERS:
                self._others[name] = array("d", [math.nan]) * len(self._arms)
        for name, column in self._others.items():
            values = [each.get(name) for each in good]
            if column is None or str in set(map(type, values)):
                self._others[name] = None
            else:
                column.extend([x if type(x) in PLAIN else _mean(x or []) for x in values])
        percentiles = [spec.criteria.metrics[at] for at, _, _ in spec.criteria.thresholds.values()]
        self._has_lists |= any(type(x.get(name)) is list for name in percentiles for x in good)
        errors = [
            (t, each["error"]) for t, each in zip(trials, outcomes, strict=True) if "error" in each
        ]
        self.failures += errors
        self._errors.update(error for _, error in errors)
        self._arms.extend([ledger.arms[trial] for trial in trials])
        self._items.extend([ledger.items[trial] for trial in trials])
        self._failed.extend(failed)
        self._read = len(ledger.order)

    def history(self, rows: Floats) -> History:
        """`rows` are the engine's, end to end. Each other number reported gets a column too."""
        self.catch_up()
        ledger, spec = self._ledger, self._ledger.spec
        rows = rows.reshape(len(self._arms), spec.criteria.width + FACTS)
        columns = dict(zip(spec.criteria.metrics, rows.T, strict=False))
        if spec.cost:
            columns.setdefault(spec.cost, rows[:, COST])
        columns |= {name: np.array(each) for name, each in self._others.items() if each}
        arms, items = np.array(self._arms, np.int64), np.array(self._items, np.int64)
        slots = spec.design.orders.slots(arms, items)
        order = np.lexsort((slots, arms))
        return History(
            count=len(spec.arms),
            arms=arms[order],
            columns={name: values[order] for name, values in columns.items()},
            failed=np.array(self._failed, bool)[order],
            known=rows[order, IMPORTED] > 0 if spec.items else None,
            retried=Counter(ledger.arms[trial] for trial in ledger.ever_retried),
            released=Counter(ledger.arms[trial] for trial in ledger.ever_released),
            timeouts=set(arms[rows[:, TIMED_OUT] > 0].tolist()),
            items=items[order],
            repeats=self._repeats(arms, items, columns) if self._has_lists else None,
            errors=tuple(self._errors.most_common()),
        )

    def _repeats(self, arms: Integers, items: Integers, columns: dict[str, Floats]) -> History:
        """Every value in the lists that percentiles are taken of. Shorter lists end in blanks."""
        ledger, criteria = self._ledger, self._ledger.spec.criteria
        names = list({criteria.metrics[at] for at, _, _ in criteria.thresholds.values()})
        trials = (~entry for entry in ledger.order if entry is not None and entry < 0)
        rows, sizes = list[tuple[Any, ...]](), []
        for at, trial in enumerate(trials):
            outcome = ledger.outcomes[trial]
            given = outcome["values"] if outcome and not self._failed[at] else {}
            lists = [given[n] if type(given.get(n)) is list else [columns[n][at]] for n in names]
            rows += (own := list(itertools.zip_longest(*lists)))
            sizes.append(len(own))
        values = dict(zip(names, np.array(rows, float).reshape(-1, len(names)).T, strict=True))
        count = len(ledger.spec.arms)
        return History(
            count=count, arms=arms.repeat(sizes), items=items.repeat(sizes), columns=values
        )


def _mean(values: list[Any]) -> float:
    known = [each for each in values if each is not None]
    return math.fsum(known) / len(known) if known else math.nan
