"""Keeps an engine in step with a ledger's trials."""

import copy
import dataclasses
import math
from array import array
from dataclasses import dataclass

import numpy as np

from feasarm.engine.engine import Checkpoint, Engine
from feasarm.errors import RequirementError
from feasarm.findings.history import History
from feasarm.findings.neighbours import block_sizes
from feasarm.requirements.percents import LARGEST_RATIO, refuse_other_scale
from feasarm.requirements.repeats import MeanOfBooleans
from feasarm.study.backlog import Backlog
from feasarm.study.history_builder import HistoryBuilder
from feasarm.study.ledger import Ledger
from feasarm.study.one_arm import OneArm

_FEWEST_FOR_SCALE = 5
_FIRST_LOOK = 5_000  # numbers in rows; after that, neighbours are looked at whenever those double


@dataclass
class _Position:
    """How far the ledger has been read, and what was noticed on the way."""

    entries: int
    scales: dict[int, list[int]]  # by column: the values too large for a share, and all values
    booleans: list[int]  # the columns that have been nothing else
    shares: dict[int, bool]  # by column with a margin in percent: it has been only 0 and 1


class Driver:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._rewrites = ledger, len(ledger.rewritten)
        self._backlog, self._one_arm = Backlog(ledger), OneArm(ledger)
        self._rows = array("d")  # of all outcomes, in order of arrival
        self._design = design = ledger.spec.design
        # With no items to name the units, results may follow each other. This is the last look.
        self._watches = bool(design.confidence) and not (
            ledger.spec.items or ledger.spec.question.independent
        )
        self._looked, self._looked_for = (0, 0), set[tuple[int, int]]()
        self._start()

    def _start(self) -> None:
        criteria = self._ledger.spec.criteria
        self._engine, self._builder = Engine(self._design), HistoryBuilder(self._ledger)
        scales = {criteria.metrics.index(name): [0, 0] for name in criteria.percent_bounds}
        booleans = [at for at, name in enumerate(criteria.metrics) if name != criteria.failure_mark]
        shares = {
            at: name not in criteria.ranges
            for at, name in enumerate(criteria.metrics)
            if name in criteria.percent_margins
        }
        self._position = _Position(0, scales, booleans, shares)
        self._saved: tuple[_Position, int, Checkpoint] | None = None
        del self._rows[:]

    def follow(self) -> Engine:
        """Bring the engine up to the end of the ledger."""
        ledger = self._ledger
        if self._rewrites < len(ledger.rewritten):
            first, self._rewrites = min(ledger.rewritten[self._rewrites :]), len(ledger.rewritten)
            if first < self._position.entries:
                self._go_back(first)
        if self._position.entries < len(ledger.order):
            self._read_to(len(ledger.order))
        return self._engine

    def look_at_neighbours(self, arm: int | None = None) -> bool:
        """See whether results follow each other, and say whether that changed the engine.

        This comes before any answer that ends the measuring, of the study or of one `arm`.
        """
        self.follow()
        now, asker = (len(self._rows), self._rewrites), (arm or 0, self._ledger.counts[arm or 0])
        if (
            not self._watches
            or now == self._looked
            or (arm is not None and asker in self._looked_for)
        ):
            return False
        self._looked, design = now, self._design
        self._looked_for.update([asker] * (arm is not None))
        blocks = block_sizes(design.criteria, design.baseline, self.history())
        if (blocks == design.block_sizes).all():
            return False
        self._design = dataclasses.replace(design, blocks=blocks)
        self._start()
        self._backlog.reconsider()
        return True

    def _go_back(self, entry: int) -> None:
        """A retry or a correction has changed this entry. The next is likely to be a later one."""
        if self._saved and self._saved[0].entries <= entry:
            self._position, numbers, checkpoint = self._saved
            self._engine.restore(checkpoint)
            self._builder = HistoryBuilder(self._ledger)
            del self._rows[numbers:]
        else:
            self._start()
        self._read_to(entry)
        self._saved = copy.deepcopy(self._position), len(self._rows), self._engine.checkpoint()
        self._backlog.reconsider()

    def _read_to(self, stop: int) -> None:
        ledger, engine, position = self._ledger, self._engine, self._position
        if position.entries < ledger.changed_at < stop:
            self._read_to(ledger.changed_at)
        make_row, has_items = ledger.spec.rules.row, bool(ledger.spec.items)
        for entry in ledger.order[position.entries : stop]:
            if entry is None:
                continue
            if entry >= 0:
                engine.asked(ledger.arms[entry], ledger.items[entry])
                continue
            outcome, is_imported = ledger.outcomes[trial := ~entry], ~entry in ledger.imported
            assert outcome is not None
            retried, is_lost = ledger.retried.get(trial, ()), trial in ledger.lost
            self._rows.extend(row := make_row(outcome, retried, is_lost, is_imported and has_items))
            for at, counts in position.scales.items():
                counts[0] += row[at] > LARGEST_RATIO
                counts[1] += row[at] == row[at]
            has_lists = list in map(type, outcome["values"].values())
            lists = ledger.spec.rules.lists(outcome) if has_lists else {}
            for at in position.shares:
                values = lists.get(at, row[at : at + 1])
                position.shares[at] &= all(x in (0, 1) or not _is_number(x) for x in values)
            if lists:
                engine.saw_extremes({at: (min(xs), max(xs)) for at, xs in lists.items()})
            if position.booleans:
                self._check_types(row)
            engine.tell(ledger.arms[trial], ledger.items[trial], row, not is_imported)
        position.entries = stop
        if stop == ledger.changed_at:  # No added arm may join a round that began before it came.
            engine.end_round()

    def _check_types(self, row: list[float]) -> None:
        columns = self._position.booleans
        if numbers := [at for at in columns if _is_number(row[at])]:
            self._engine.saw_numbers(numbers)
            columns[:] = [at for at in columns if at not in numbers]

    def refuse_other_scales(self) -> None:
        """Before a trial or a verdict is given out, and never as a result comes in."""
        criteria = self._ledger.spec.criteria
        if not (criteria.percent_bounds or criteria.percent_margins):
            return
        self.follow()
        advice = " The results are kept: use revise." * bool(self._rows)
        for at, is_share in self._position.shares.items():
            if not is_share:
                raise RequirementError(criteria.percent_margins[criteria.metrics[at]] + advice)
        for at, (large, count) in self._position.scales.items():
            if count >= _FEWEST_FOR_SCALE:
                condition = criteria.percent_bounds[criteria.metrics[at]]
                refuse_other_scale(condition, large, count, advice)

    def again(self, count: int) -> list[int]:
        """Up to `count` released trials that are worth handing out again."""
        if not self._ledger.released:
            return []
        return self._backlog.first(math.ceil(min(count, self.room())), self.follow())

    def room(self) -> float:
        """How many trials the budget would pay for, new or released.

        The engine counts released ones as under way, and so has set money aside for them.
        """
        return self.follow().room() + len(self._ledger.released)

    def choose(self, count: int) -> list[tuple[int, int]]:
        """Up to `count` new trials, as arm and item. The caller must next log their asks."""
        if self._watches and len(self._rows) > 2 * self._looked[0] + _FIRST_LOOK:
            self.look_at_neighbours()
        chosen = self.follow().choose(count)
        is_ending = count and not chosen and (not self._ledger.pending or self._engine.decided)
        if is_ending and self.look_at_neighbours():
            chosen = self.follow().choose(count)
        self._position.entries += len(chosen)
        return chosen

    def of_arm(self, arm: int, count: int) -> tuple[list[int], list[tuple[int, int]]]:
        """What `again` and `choose` give, but of this arm alone."""
        if not self.follow().wants(arm):
            self.look_at_neighbours(arm)
        again, items = self._one_arm.pick(arm, math.ceil(min(count, self.room())), self.follow())
        return again, [(arm, item) for item in items]

    def history(self) -> History:
        self.follow()
        return self._builder.history(np.array(self._rows))

    def failures(self) -> list[tuple[int, str]]:
        """Trials and their errors, in order of arrival."""
        self.follow()
        self._builder.catch_up()
        return self._builder.failures


def _is_number(value: float) -> bool:
    """As against a boolean, a mean of those, or a blank."""
    return type(value) not in (bool, MeanOfBooleans) and value == value
