"""A ledger's trials, fed to an engine."""

import math
from array import array

import numpy as np

from feasarm.engine.engine import Engine
from feasarm.findings.history import History
from feasarm.requirements.percents import LARGEST_RATIO, refuse_other_scale
from feasarm.study.annals import Annals
from feasarm.study.backlog import Backlog
from feasarm.study.ledger import Ledger
from feasarm.study.one_arm import OneArm

_FEWEST_FOR_SCALE = 5


class Feed:
    def __init__(self, ledger: Ledger) -> None:
        ledger.drop_retried()
        self._ledger, self._engine = ledger, Engine(ledger.spec.design)
        self._followed = 0
        self._rows = array("d")  # of all outcomes, in order of arrival
        self._backlog, self._one_arm = Backlog(ledger), OneArm(ledger)
        self._annals, criteria = Annals(ledger), ledger.spec.criteria
        self._scales = {criteria.metrics.index(name): [0, 0] for name in criteria.percent_bounds}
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
            for at, counts in self._scales.items():
                counts[0] += row[at] > LARGEST_RATIO
                counts[1] += row[at] == row[at]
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

    def refuse_other_scales(self) -> None:
        """Before a trial or a verdict is given out, and never as a result comes in."""
        criteria = self._ledger.spec.criteria
        for at, (large, count) in self._scales.items() if self._scales and self.follow() else ():
            if count >= _FEWEST_FOR_SCALE:
                condition = criteria.percent_bounds[criteria.metrics[at]]
                refuse_other_scale(condition, large, count, " The results are kept: use revise.")

    def again(self, count: int) -> list[int]:
        """Up to `count` released trials that are worth handing out again."""
        if not self._ledger.released:
            return []
        return self._backlog.first(math.ceil(min(count, self.room())), self._engine)

    def room(self) -> float:
        """How many trials the budget would pay for, new or released.

        The engine counts released ones as under way, and so has set money aside for them.
        """
        return self.follow().room() + len(self._ledger.released)

    def choose(self, count: int) -> list[list[int]]:
        """Up to `count` new trials, as arm and item. The caller must next log their asks."""
        chosen = self.follow().choose(count)
        self._followed += len(chosen)
        return chosen

    def of_arm(self, arm: int, count: int) -> tuple[list[int], list[list[int]]]:
        """What `again` and `choose` give, but of this arm alone."""
        again, items = self._one_arm.pick(arm, math.ceil(min(count, self.room())), self._engine)
        return again, [[arm, item] for item in items]

    def history(self) -> History:
        self.follow()
        return self._annals.history(np.array(self._rows))

    def failures(self) -> list[tuple[int, str]]:
        """Trials and their errors, in order of arrival."""
        self._annals.catch_up()
        return self._annals.failures
