"""The engine as Python drives it."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.compiled import Records
from feasarm.engine import shelf, spending, steps
from feasarm.engine.design import Design
from feasarm.engine.layout import new_streams
from feasarm.engine.linking import link
from feasarm.engine.snapshot import Snapshot, take_snapshot
from feasarm.engine.state import new_state
from feasarm.engine.steps import STEP
from feasarm.errors import InputError
from feasarm.evidence.tally import EXACT
from feasarm.evidence.weighing import DRAWN, KNOWN, NUMBERS, UNSURE

_NONE = np.empty((0, 2), np.int64)
_MOST_QUEUED = 65_536
_AHEAD = 200  # steps, such as those of other processes, that `prepare` allows for


class Engine:
    """One game. Steps are queued and applied together, since each compiled call has a fixed cost.

    A row is the values of `criteria.metrics` and then the cost, with NaN for a blank. One
    that averages repeats comes whole, and then the cost.
    """

    def __init__(self, design: Design, lean: bool = False) -> None:
        self.design = design
        criteria = design.criteria
        self._geometry = criteria.region._geometry(criteria.width) if criteria.region else None
        self._errors = self._geometry.errors if self._geometry else []
        self.streams = new_streams(design)
        self.state, self.evidence = new_state(design, self._geometry, lean)
        self.callees = link(design, self._geometry, self.state, self.evidence, self.streams)
        self._status = self.state.status[0]
        # About the seconds that one step takes in Python.
        self.effort = 3e-5 * (1 + len(criteria.faces) + 4 * design.keeps_all)
        self._compiled: Any = None
        self._row = np.zeros(criteria.width)
        self._row_size = 1 + (criteria.width if criteria.repeats else len(criteria.metrics))
        self._steps = [(steps.RESET, -1, -1, 0)]
        self._rows: list[float] = []
        self._shelf_room = 0

    def asked(self, arm: int, item: int) -> None:
        """Take a trial that was handed out before, or by another process."""
        self._steps.append((steps.ASK, arm, item, 0))

    def tell(
        self,
        arm: int,
        item: int,
        row: Sequence[float],
        imported: bool = False,
        unsure: bool = False,
    ) -> None:
        """A result is `unsure` if another might have stood in its place, as after a retry."""
        known = imported and not self.design.orders.is_endless
        way = KNOWN if known else UNSURE if unsure else DRAWN
        self._steps.append((steps.IMPORT if imported else steps.RESULT, arm, item, way))
        self._rows += row
        if len(self._steps) >= _MOST_QUEUED:
            self._flush(_NONE)

    def saw_numbers(self, metrics: Collection[str]) -> None:
        """These metrics, which the design has as booleans, have had a value that is not one."""
        self._steps.append((steps.RETYPE, -1, -1, NUMBERS))
        self._rows += [*(name in metrics for name in self.design.criteria.metrics), 0.0]

    def collect(self, arms: Integers, items: Integers, rows: Floats) -> None:
        """Take all results of a design that is judged `at_once`, so their order cannot matter."""
        self._flush(_NONE)
        self.make_room(len(arms) * self.design.keeps_all)
        listed = np.zeros(len(arms) + 1, STEP)
        listed["kind"], listed["way"], listed[-1].kind = steps.IMPORT, DRAWN, steps.CONCLUDE
        listed["arm"][:-1], listed["item"][:-1] = arms, items
        self._apply(listed, np.ascontiguousarray(rows), _NONE)

    def choose(self, count: int) -> list[list[int]]:
        """Hand out up to `count` trials, each as its arm and its item."""
        chosen = np.empty((count, 2), np.int64)
        return chosen[: self._flush(chosen)].tolist()

    def can_choose(self) -> bool:
        self._steps.append((steps.PEEK, -1, -1, 0))
        return bool(self._flush(_NONE))

    @property
    def decided(self) -> bool:
        return bool(self._current().decided)

    @property
    def reopened(self) -> int:
        """A count that rises whenever `wants` may have turned true for some arm."""
        return int(self._current().reopened)

    def wants(self, arm: int) -> bool:
        """Whether the strategy would still have this arm measured."""
        return self.needs(arm) or not (self.decided or self.design.rule._skips_settled)

    def needs(self, arm: int) -> bool:
        """Whether more results of this arm could change the answer, or what is settled."""
        if self._current().decided:
            return False
        view = self.state.arms[arm]
        return bool(view.open or view.leads or arm == self.design.baseline)

    def may_have_more(self, arm: int) -> bool:
        """Whether it has not run out of items, of free trials or, if failing, of its share."""
        self._current()
        view = self.state.arms[arm]
        return bool(view.pulls < view.items and not spending.is_cut_off(self.state, arm))

    def open_slices(self, arm: int) -> Flags | None:
        """For each item, whether a test that the arm serves still reads it; None if all are."""
        criteria, arms = self.design.criteria, self.state.arms
        if not criteria.members:
            return None
        self._current()
        is_baseline = arm == self.design.baseline
        served = np.flatnonzero(arms["settled"] == 0) if is_baseline else np.array([arm])
        served = served[served != self.design.baseline]
        passing = self.evidence.tallies["proof"][served, : 2 * len(criteria.faces) : 2]
        is_open = ((passing < EXACT) | self.state.faces["violated"][served]).any(axis=0)
        forms = [face.nominal for face, flag in zip(criteria.faces, is_open, strict=True) if flag]
        forms += [criteria.score] if criteria.score else []
        kinds = self.streams.kinds[[form.stream for form in forms]]
        slices = kinds["slice"][kinds["paired"] | (not is_baseline)]
        return self.streams.members[slices].any(axis=0) if len(slices) and slices.all() else None

    def fair_count(self, arm: int) -> float:
        """How many of the arm's trials an equal share of the budget pays for, at its price."""
        share, book = self._current().budget / self.design.arms, self.state.books[arm]
        if not self.design.priced or share == math.inf:
            return float(share)
        if not book.prices:
            return 1.0
        price, left = book.price_total / book.prices, self._status.budget - self._status.spent
        return float(min(share, left) / price) if price else math.inf

    def room(self) -> float:
        """How many more trials the budget would pay for, besides those handed out."""
        self._current()
        return float(spending.room(self.state))

    def progress(self) -> tuple[float, str]:
        """What is spent, and a few words on it for a progress bar."""
        spent, arms = float(self._current().spent), self.design.arms
        return spent, f"{spent:,.6g} spent, {self.state.arms['open'].sum():,} of {arms:,} arms open"

    def verdicts(self) -> bytes:
        """A value that changes whenever an arm's verdict or its standing does."""
        self._current()
        return self.state.arms["settled"].tobytes() + self.state.candidates["standing"].tobytes()

    def snapshot(self, done: bool) -> Snapshot:
        """`done` says that no more results are awaited, nor can be asked for."""
        guesses = np.zeros((self.design.arms, 2), np.int64)
        if done and not self.decided:
            self._steps.append((steps.CONCLUDE, -1, -1, 0))
        self._steps.append((steps.GUESS, -1, -1, 0))
        self._flush(guesses)
        return take_snapshot(
            self.design, self.state, self.evidence, self.streams, guesses[:, 0], done
        )

    def prepare(self, trials: int) -> None:
        """Compile now, if the steps so far and so many more trials would soon call for it."""
        if self._compiled is None:
            examples = (np.zeros(0, STEP), np.zeros((0, 1)), self._row, _NONE)
            effort = self.effort * (len(self._steps) + trials + self.design.arms + _AHEAD)
            steps.advance.prepare(
                (self.state, self.evidence, self.streams, *examples), effort, self.callees
            )

    def raise_faults(self) -> None:
        """Raise what went wrong in a user's region or strategy, out of compiled code's reach."""
        if self._errors:
            raise self._errors[0]
        if self._status.broken:
            raise InputError(
                f"The strategy {self.design.strategy.name} raised an error or gave NaN. "
                "Check it for an index out of range, 0/0, or the root or log of a negative."
            )

    def make_room(self, trials: int) -> None:
        """Let the shelf take so many more."""
        if shelf.spare(self.state.shelf) < trials:
            self.state = self.state._replace(shelf=shelf.enlarged(self.state.shelf, trials))
        self._shelf_room = shelf.spare(self.state.shelf)

    def _current(self) -> Any:
        if self._steps:
            self._flush(_NONE)
        return self._status

    def _flush(self, chosen: Integers) -> int:
        listed, rows = np.array(self._steps, STEP), np.array(self._rows, np.float64)
        self._steps, self._rows = [], []
        if (most := len(listed) + len(chosen)) > self._shelf_room:
            self.make_room(most + 256)
        self._shelf_room -= most
        return self._apply(listed, rows.reshape(-1, self._row_size), chosen)

    def _apply(self, listed: Records, rows: Floats, chosen: Integers) -> int:
        arguments = (self.state, self.evidence, self.streams, listed, rows, self._row, chosen)
        if (run := self._compiled) is None:
            work = len(listed) + len(chosen) + self.design.arms * (self._status.clock == 0)
            run = steps.advance.prepare(arguments, self.effort * work, self.callees)
        count = run(*arguments)
        self._compiled = self._compiled or steps.advance.unchecked(run)
        if count < max(len(chosen), 1) or self._errors:
            self.raise_faults()
        return count
