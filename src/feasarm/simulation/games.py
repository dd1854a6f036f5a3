"""Whole games, played with the engine's own transitions."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.compiled import kernel, routine
from feasarm.engine import transitions
from feasarm.engine.design import Design
from feasarm.engine.engine import Engine
from feasarm.engine.layout import Streams
from feasarm.engine.state import State
from feasarm.evidence.layout import Evidence
from feasarm.evidence.weighing import DRAWN
from feasarm.requirements.forms import derive
from feasarm.simulation.populations import SHARED_ROWS, UNUSED_ROWS, Sampler, draw
from feasarm.simulation.scoring import Truth, is_wrong


class Totals(NamedTuple):
    """Sums over games, so that memory does not grow with their number."""

    errors: Floats  # games with a wrong answer, at each checkpoint; the last is the end
    settled: Floats  # arms, at each checkpoint
    pulls: Floats  # for each arm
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
        room = min(design.budget, 2**14) * design.keeps_all
        while True:  # a game that outgrows the shelf is played again, with a larger one
            engine.make_room(int(room))
            sampler = self.sampler._replace(shared=self.sampler.shared.copy())
            if sampler.kind == UNUSED_ROWS or not sampler.values.flags.writeable:
                sampler = sampler._replace(values=sampler.values.copy())
            arms, marks = design.arms, len(self.checkpoints)
            totals = Totals(*(np.zeros(size) for size in (marks, marks, arms, arms, 4)))
            truth = self.truth._replace(answer=self.truth.answer.copy())
            finished = _play(
                engine.state,
                engine.evidence,
                engine.streams,
                (sampler, truth, self.checkpoints, self.cost_column, float(self.most_wrong)),
                np.random.default_rng(seed),
                runs,
                totals,
                (np.zeros(design.criteria.width + 1), stop, trace),
                effort=effort,
                callees=engine.callees,
            )
            engine.raise_faults()
            if finished:
                return totals
            room *= 8


@routine
def _settled(state: State) -> int:
    count = 0
    for view in state.arms:
        count += int(view.settled != 0)
    return count


@kernel
def _play(
    state: State,
    evidence: Evidence,
    streams: Streams,
    game: tuple[Sampler, Truth, Floats, int, float],
    generator: np.random.Generator,
    runs: int,
    totals: Totals,
    aids: tuple[Floats, Integers, Floats],
) -> bool:
    """False if the shelf was too small."""
    (sampler, truth, checkpoints, cost_column, most_wrong), (drawn, stop, trace) = game, aids
    status, row = state.status[0], drawn[:-1]
    for _ in range(runs):
        transitions.reset(state, evidence, streams)
        if sampler.kind == SHARED_ROWS:
            sampler.shared[-1] = 0
        reached = 0
        while not stop[0]:
            arm, item = transitions.next_trial(state, evidence, streams)
            if arm < 0:
                break
            if status.keeps_all and 2 * state.shelf.used[0] >= len(state.shelf.entries):
                return False
            draw(sampler, generator, arm, item, drawn)
            if status.asked < len(trace):
                trace[status.asked, 0] = arm
                for column in range(trace.shape[1] - 1):
                    trace[status.asked, column + 1] = drawn[column]
            cost = 0.0 if drawn[cost_column] < 0 else drawn[cost_column]
            derive(state.indicators, row)
            transitions.commit(state, arm, item)
            transitions.book(state, arm, row, cost, True)
            transitions.weigh(state, evidence, streams, arm, item, row, DRAWN)
            while status.spent >= checkpoints[reached]:
                totals.errors[reached] += is_wrong(state, evidence, truth, totals.arm_errors, 0.0)
                totals.settled[reached] += _settled(state)
                reached += 1
        if status.settling and not status.decided:
            transitions.conclude(state, evidence, streams)
        wrong = is_wrong(state, evidence, truth, totals.arm_errors, 1.0)
        misjudged = wrong and status.decided and truth.find > 0
        for later in range(reached, len(checkpoints)):
            totals.errors[later] += wrong
            totals.settled[later] += _settled(state)
        for arm in range(len(state.arms)):
            totals.pulls[arm] += state.arms[arm].pulls
            misjudged |= state.arms[arm].settled * truth.sides[arm] < 0
        totals.sums[0] += status.spent
        totals.sums[1] += status.spent * status.spent
        totals.sums[2] += misjudged
        totals.sums[3] += status.decided
        if len(checkpoints) > 1 and totals.errors[-2] > most_wrong:
            break
    return True
