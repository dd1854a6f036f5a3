"""The engine as Python drives it."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.engine import bulk, row_table, spending, steps
from feasarm.engine.design import Design
from feasarm.engine.linking import link
from feasarm.engine.snapshot import Snapshot, take_snapshot
from feasarm.engine.state import changing_bytes, new_state
from feasarm.errors import InputError
from feasarm.evidence.columns import widen
from feasarm.evidence.weighing import notice_numbers
from feasarm.regions.region import geometry_of
from feasarm.requirements.averaging import fill_indicators
from feasarm.requirements.forms import FACTS
from feasarm.trial_keys import arm_and_item

_NONE = np.empty(0, np.int64)
_AT_A_TIME = 10_000  # steps in one call, between which the compiled engine may take over
_AHEAD = 200  # steps, such as those of other processes, that `prepare` allows for


class Checkpoint(NamedTuple):
    content: tuple[Any, ...]
    entries: int  # of the row table


class Engine:
    """One game. Steps are queued and applied together, as each compiled call has a fixed cost."""

    def __init__(self, design: Design, lean: bool = False) -> None:
        self.design, criteria = design, design.criteria
        self._geometry = geometry_of(criteria.region, criteria.width) if criteria.region else None
        self._errors = self._geometry.errors if self._geometry else []
        self.state = new_state(design, self._geometry, lean)
        self.callees = link(design, self._geometry, self.state, lean)
        game = self.state.game[0]
        self._budget, self._progress, self._schedule = game.budget, game.progress, game.schedule
        # This is about the seconds that one step takes in Python.
        self.effort = 3e-5 * (1 + len(criteria.faces) + (4 if design.shares_rows else 0))
        self._compiled: Any = None
        self._steps: list[float] = [steps.START, -1, -1]
        self._table_room, self._step_size = 0, 3 + criteria.width + FACTS

    def asked(self, arm: int, item: int) -> None:
        """Take a trial that was handed out before, or by another process."""
        self._steps += (steps.ASK, arm, item)

    def tell(self, arm: int, item: int, row: Sequence[float], was_asked: bool = True) -> None:
        self._steps += (steps.RESULT if was_asked else steps.IMPORT, arm, item, *row)
        if len(self._steps) >= _AT_A_TIME * self._step_size:
            self._flush(_NONE)

    def saw_numbers(self, metrics: Collection[int]) -> None:
        """These columns, which the design has as booleans, have had a value that is not one."""
        self._catch_up()
        notice_numbers(self.state.evidence, metrics)
        if self._schedule.clock:
            self._steps += (steps.JUDGE, -1, -1)

    def saw_extremes(self, extremes: Mapping[int, tuple[float, float]]) -> None:
        """The least and greatest value in the lists of the next result, by column."""
        self._catch_up()
        if widen(self.state.evidence.columns, extremes):
            self.saw_numbers(())

    def collect(self, arms: Integers, items: Integers, rows: Floats) -> None:
        """Take all results of a design that is judged `at_once`. They stand arm after arm."""
        self._catch_up()
        if self.design.shares_rows:
            self.make_room(2 * len(arms))
        fill_indicators(self.design.criteria, rows)
        turns = bulk.turns(self.design, arms, rows)
        order = np.lexsort((turns, arms)) if turns.any() else np.arange(len(arms))
        first, middle, last = (np.flatnonzero(turns[order] == turn) for turn in range(3))
        self._import(arms[first], items[first], rows[order[first]])
        if len(middle):
            bulk.take_in(
                self.state, arms[middle], rows.T[: self.design.criteria.width, turns == bulk.BULK].T
            )
        self._import(arms[last], items[last], rows[order[last]])
        self._steps += (steps.CONCLUDE, -1, -1)

    def _import(self, arms: Integers, items: Integers, rows: Floats) -> None:
        listed = np.column_stack([np.full(len(arms), steps.IMPORT), arms, items, rows])
        for start in range(0, len(listed), _AT_A_TIME):
            self._apply(listed[start : start + _AT_A_TIME].ravel(), _NONE)

    def choose(self, count: int) -> list[tuple[int, int]]:
        """Hand out up to `count` trials, each as its arm and its item."""
        chosen = np.empty(count, np.int64)
        return list(map(arm_and_item, chosen[: self._flush(chosen)].tolist()))

    def can_choose(self) -> bool:
        self._steps += (steps.PLAN if self.design.together else steps.PEEK, -1, -1)
        return bool(self._flush(_NONE))

    def next_round(self) -> list[tuple[int, int]]:
        """The trials that the next whole round would have. Nothing is handed out yet."""
        self._steps += (steps.PLAN, -1, -1)
        members, item = self.state.members[: self._flush(_NONE)], int(self.state.game[0].round.item)
        return [(arm, item) for arm in members.tolist()]

    def began_round(self) -> None:
        self._steps += (steps.ROUND, -1, -1)

    def end_round(self) -> None:
        self._catch_up()
        self.state.game[0].round.is_open = False

    def left_in_round(self) -> int:
        """Just after a trial was chosen, how many of its round are still to be handed out."""
        self._catch_up()
        current = self.state.game[0].round
        return int(current.size - current.turn - 1) if current.is_open else 0

    @property
    def decided(self) -> bool:
        self._catch_up()
        return bool(self._progress.decided)

    @property
    def reopened(self) -> int:
        """A count that changes whenever `wants` may have turned true for some arm."""
        self._catch_up()
        return int(self._progress.reopened)

    def wants(self, arm: int) -> bool:
        """Whether the strategy would still have this arm measured."""
        return self.needs(arm) or not (self.decided or self.design.rule.skips_settled)

    def needs(self, arm: int) -> bool:
        """Whether more results of this arm could change the answer, or what is settled."""
        view = self.state.arms[arm]
        return not self.decided and bool(view.open or view.leads or arm == self.design.baseline)

    def may_have_more(self, arm: int) -> bool:
        """Whether it has not run out of items, of free trials or, if failing, of its share."""
        self._catch_up()
        view = self.state.arms[arm]
        return bool(view.pulls < view.items and not spending.is_held_back(self.state, arm))

    def open_slices(self, arm: int) -> tuple[int, ...]:
        """The slices that some test which the arm serves still reads. 0 is the whole set."""
        criteria, state = self.design.criteria, self.state
        if not criteria.members:
            return (0,)
        self._catch_up()
        is_baseline = arm == self.design.baseline
        served = np.flatnonzero(state.arms["settled"] == 0) if is_baseline else np.array([arm])
        served = served[served != self.design.baseline]
        passing = state.evidence.tallies["proof"][served, : 2 * len(criteria.faces) : 2]
        is_open = ((passing == 0) | state.faces["violated"][served]).any(axis=0)
        streams = state.forms.heads["stream"][: len(is_open)][is_open].tolist()
        kinds = state.streams.kinds[
            [*streams, criteria.score.stream] if criteria.score else streams
        ]
        slices = np.unique(kinds["slice"][kinds["paired"] | (not is_baseline)])
        return tuple(slices.tolist()) if len(slices) and slices.all() else (0,)

    def in_slices(self, slices: Sequence[int], items: Integers) -> Flags:
        """Whether each item is in one of these slices, as `open_slices` gave them."""
        if not slices[0]:
            return np.ones(len(items), bool)
        return np.asarray(self.state.streams.members[np.array(slices)[:, None], items].any(axis=0))

    def fair_count(self, arm: int) -> float:
        """How many of the arm's trials an equal share of the budget pays for, at its price."""
        self._catch_up()
        share, own = self.design.limit / self.design.arms, self.state.costs[arm]
        if not self.design.priced or share == math.inf:
            return share
        if not own.prices:
            return 1.0
        price, left = own.price_total / own.prices, self.design.budget - self._budget.costs.spent
        return float(min(share, left) / price) if price else math.inf

    def room(self) -> float:
        """How many more measurements the budget would pay for, besides those handed out."""
        self._catch_up()
        return float(spending.room(self._budget))

    def progress(self) -> tuple[float, str]:
        """What is spent, and a few words on it for a progress bar."""
        self._catch_up()
        spent, arms = float(self._budget.costs.spent), self.design.arms
        still = self.state.arms["open"].sum()
        return spent, f"{spent:,.6g} spent, {still:,} of {arms:,} candidates still open"

    def verdicts(self) -> bytes:
        """A value that changes whenever an arm's verdict or its status does."""
        self._catch_up()
        return self.state.arms["settled"].tobytes() + self.state.candidates["status"].tobytes()

    def snapshot(self, done: bool) -> Snapshot:
        """`done` says that no more results are awaited, nor can be asked for."""
        if done and not self.decided:
            self._steps += (steps.CONCLUDE, -1, -1)
        self._steps += (steps.ANSWER, -1, -1)
        chosen = self.state.best[: self._flush(_NONE)].copy()
        return take_snapshot(self.design, self.state, chosen, done)

    def checkpoint(self) -> Checkpoint:
        self._catch_up()
        content = tuple(each.copy() for each in changing_bytes(self.state))
        return Checkpoint(content, int(self.state.table.used[0]))

    def restore(self, checkpoint: Checkpoint) -> None:
        """Go back to a moment in this game's past."""
        self._steps.clear()
        for now, then in zip(changing_bytes(self.state), checkpoint.content, strict=True):
            now[:] = then
        with np.errstate(over="ignore"):
            row_table.shorten(self.state.table, checkpoint.entries)

    def prepare(self, trials: int) -> None:
        """Load the compiled engine now, if the steps so far and so many more would call for it."""
        if self._compiled is None:
            effort = self.effort * (
                len(self._steps) / self._step_size + trials + self.design.arms + _AHEAD
            )
            arguments = (self.state, np.zeros(0), _NONE)
            steps.advance.prepare(arguments, effort, self.callees)

    def raise_faults(self) -> None:
        """Raise what went wrong in a user's region or strategy, out of compiled code's reach."""
        if self._errors:
            raise self._errors[0]
        if self._schedule.broken:
            raise InputError(
                f"The strategy {self.design.strategy.name} raised an error or gave NaN. "
                "Check it for an index out of range, 0/0, or the root or log of a negative."
            )

    def make_room(self, entries: int) -> None:
        """Let the row table take so many more."""
        if row_table.room(self.state.table) < entries:
            self.state = self.state._replace(table=row_table.enlarged(self.state.table, entries))
        self._table_room = row_table.room(self.state.table)

    def _catch_up(self) -> None:
        if self._steps:
            self._flush(_NONE)

    def _flush(self, chosen: Integers) -> int:
        listed, self._steps = np.array(self._steps, np.float64), []
        if (most := len(listed) // 3 + len(chosen)) > self._table_room:
            self.make_room(most + 256)
        self._table_room -= most
        return self._apply(listed, chosen)

    def _apply(self, listed: Floats, chosen: Integers) -> int:
        arguments = (self.state, listed, chosen)
        if (run := self._compiled) is None:
            work = len(listed) / self._step_size + len(chosen)
            if self._schedule.clock == 0:  # The first step looks at every arm.
                work += self.design.arms
            run = steps.advance.prepare(arguments, self.effort * work, self.callees)
        count = run(*arguments)
        self._compiled = self._compiled or steps.advance.unchecked(run)
        if count < max(len(chosen), 1) or self._errors:
            self.raise_faults()
        return count
