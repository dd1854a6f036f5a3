"""Whole games, played with the engine's own transitions."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.compiled import Records, compilable, inline, kernel
from feasarm.engine import row_table, transitions
from feasarm.engine.design import Design
from feasarm.engine.engine import Engine
from feasarm.engine.state import State, changing_bytes
from feasarm.engine.streams import NO_TRIAL
from feasarm.requirements.forms import COST, FACTS, derive
from feasarm.simulation.populations import PLACED_ROWS, UNUSED_ROWS, Sampler, begin, draw
from feasarm.simulation.scoring import Truth, is_wrong, shortfall
from feasarm.trial_keys import arm_and_item

Start = tuple[tuple[Any, ...], tuple[Any, ...]]  # a state's changing bytes, and their first values


class Totals(NamedTuple):
    """Sums over games, so that memory does not grow with their number."""

    errors: Floats  # games with a wrong answer, at each checkpoint; the last is the end
    settled: Floats  # arms, at each checkpoint
    shortfalls: Floats  # of the choice, by the objective, at each checkpoint
    pulls: Floats  # for each arm
    chosen: Floats
    arm_errors: Floats
    sums: Floats  # spent, spent², games with something wrongly settled, games that are decided


@dataclass(frozen=True)
class Game:
    """All that a worker needs. It can be pickled, as it holds no compiled address."""

    design: Design
    sampler: Sampler
    truth: Truth
    checkpoints: Floats  # rising amounts spent, closed by infinity
    cost_column: int = 0
    most_wrong: float = math.inf  # play ends once more games err at the last finite checkpoint

    def play(
        self, seed: tuple[int, ...], runs: int, stop: Integers, trace: Floats | None = None
    ) -> Totals:
        """Play until done or `stop[0]` is set. `trace` takes rows of an arm and its values."""
        return self._play(seed, runs, stop, np.zeros((0, 0)) if trace is None else trace, runs)

    def prepare(self, runs: float) -> None:
        """Compile now, if so many runs repay it. In a worker thread, Ctrl-C could not stop that."""
        self._play((0,), 0, np.zeros(1, np.int64), np.zeros((0, 0)), runs)

    def _play(
        self, seed: tuple[int, ...], runs: int, stop: Integers, trace: Floats, ahead: float
    ) -> Totals:
        design, engine = self.design, Engine(self.design, lean=True)
        effort = 3 * engine.effort * ahead * (math.inf if design.priced else design.budget)
        effort *= design.arms if design.together else 1
        room = 2 * min(design.budget, 2**14) if design.shares_rows else 0
        start = start_of(engine.state)
        while True:  # A game that outgrows the row table is played again, with a larger one.
            engine.make_room(int(room))
            sampler = self.sampler._replace(shared=self.sampler.shared.copy())
            if sampler.kind == UNUSED_ROWS or not sampler.values.flags.writeable:
                sampler = sampler._replace(values=sampler.values.copy())
            arms, marks = design.arms, len(self.checkpoints)
            totals = Totals(
                *(np.zeros(size) for size in (marks, marks, marks, arms, arms, arms, 4))
            )
            truth = self.truth._replace(chosen=self.truth.chosen.copy())
            finished = _play(
                engine.state,
                start,
                (sampler, truth, self.checkpoints, self.cost_column, float(self.most_wrong)),
                np.random.default_rng(seed),
                runs,
                totals,
                (np.zeros(design.criteria.width + FACTS), stop, trace),
                effort=effort,
                callees=engine.callees,
            )
            engine.raise_faults()
            if finished:
                return totals
            room *= 8


def start_of(state: State) -> Start:
    """It leaves out the last two arrays, which a test fills before it reads them."""
    *others, tallies = changing_bytes(state)[:-2]
    now = (*others, tallies if state.links[0].weigh.function else tallies[:0])
    return now, tuple(each.copy() for each in now)


@inline
def restart(state: State, start: Start) -> None:
    for part in range(len(start[0])):
        now, first = start[0][part], start[1][part]
        for at in range(len(now)):
            now[at] = first[at]
    row_table.shorten(state.table, 0)
    transitions.start(state)


@compilable
def _settled(arms: Records) -> int:
    count = 0
    for view in arms:
        count += int(view.settled != 0)
    return count


@kernel
def _play(
    state: State,
    start: Start,
    game: tuple[Sampler, Truth, Floats, int, float],
    generator: np.random.Generator,
    runs: int,
    totals: Totals,
    aids: tuple[Floats, Integers, Floats],
) -> bool:
    """Returns False if the row table was too small."""
    sampler, truth, checkpoints, cost_column, most_wrong = game
    row, stop, trace = aids
    budget, progress = state.game[0].budget, state.game[0].progress
    for _ in range(runs):
        restart(state, start)
        begin(sampler, generator)
        reached = 0
        while not stop[0]:
            trial = transitions.next_trial(state)
            if trial == NO_TRIAL:
                break
            arm, item = arm_and_item(trial)
            if state.streams.cursors[arm, 0].uses_table and row_table.room(state.table) < 2:
                return False
            draw(sampler, generator, arm, item, row)
            if budget.asked < len(trace):
                trace[budget.asked, 0] = arm
                for column in range(trace.shape[1] - 1):
                    trace[budget.asked, column + 1] = row[column]
            row[COST] = max(row[cost_column], 0.0) if budget.priced else 1.0
            if budget.counts_rounds:  # Checkpoints see a round once all of it is in.
                row[COST] = state.game[0].round.turn == state.game[0].round.size
            derive(state.indicators, row, sampler.kind == PLACED_ROWS)
            transitions.ask(state, arm, item)
            transitions.tell(state, arm, item, row, True)
            while budget.costs.spent >= checkpoints[reached]:
                totals.errors[reached] += is_wrong(state, truth, totals.arm_errors, 0.0)
                totals.settled[reached] += _settled(state.arms)
                totals.shortfalls[reached] += shortfall(truth)
                reached += 1
        if progress.settling and not progress.decided:
            transitions.conclude(state)
        wrong = is_wrong(state, truth, totals.arm_errors, 1.0)
        misjudged = wrong and progress.decided and (progress.chooses or progress.clears)
        for later in range(reached, len(checkpoints)):
            totals.errors[later] += wrong
            totals.shortfalls[later] += shortfall(truth)
            totals.settled[later] += _settled(state.arms)
        for arm in range(len(state.arms)):
            totals.pulls[arm] += state.arms[arm].pulls
            totals.chosen[arm] += truth.chosen[arm]
            misjudged |= state.arms[arm].settled * truth.sides[arm] < 0
        totals.sums[0] += budget.costs.spent
        totals.sums[1] += budget.costs.spent * budget.costs.spent
        totals.sums[2] += misjudged
        totals.sums[3] += progress.decided
        if len(checkpoints) > 1 and totals.errors[-2] > most_wrong:
            break
    return True
