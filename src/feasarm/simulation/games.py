"""Whole games, played with the engine's own transitions."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.compiled import kernel, routine
from feasarm.engine import choosing, guessing, items, judging, transitions
from feasarm.engine.design import Design
from feasarm.engine.engine import Engine
from feasarm.engine.state import State
from feasarm.evidence.layout import Evidence
from feasarm.requirements.forms import derive
from feasarm.simulation.populations import UNUSED_ROWS, Sampler, draw


class Totals(NamedTuple):
    """Sums over games, so that memory does not grow with their number."""

    errors: Floats  # games with a wrong answer, at each checkpoint; the last is the end
    pulls: Floats  # for each arm
    arm_errors: Floats
    sums: Floats  # spent, spent², games with a wrongly settled arm, games with all settled


@dataclass(frozen=True)
class Game:
    """All that a worker needs. It can be pickled, as it holds no compiled address."""

    design: Design
    sampler: Sampler
    truth: Integers
    checkpoints: Floats  # rising amounts spent, closed by infinity
    cost_column: int = 0

    def play(
        self, seed: tuple[int, ...], runs: int, stop: Integers, trace: Floats | None = None
    ) -> Totals:
        """Play until done or `stop[0]` is set. `trace` takes rows of an arm and its values."""
        return self._play(seed, runs, stop, trace, runs)

    def prepare(self, runs: float) -> None:
        """Compile now, if so many runs repay it. In a worker thread, Ctrl-C could not stop that."""
        self._play((0,), 0, np.zeros(1, np.int64), None, runs)

    def _play(
        self, seed: tuple[int, ...], runs: int, stop: Integers, trace: Floats | None, ahead: float
    ) -> Totals:
        engine, arms = Engine(self.design, lean=True), self.design.arms
        pulls = ahead * (math.inf if self.design.priced else self.design.budget)
        sampler = self.sampler
        if sampler.kind == UNUSED_ROWS or not sampler.values.flags.writeable:
            sampler = sampler._replace(values=sampler.values.copy())
        totals = Totals(
            np.zeros(len(self.checkpoints)), np.zeros(arms), np.zeros(arms), np.zeros(4)
        )
        _play(
            engine.state,
            engine.evidence,
            (sampler, self.truth, self.checkpoints, self.cost_column),
            np.random.default_rng(seed),
            runs,
            totals,
            (
                np.zeros(self.design.criteria.width + 1),
                stop,
                np.zeros((0, 0)) if trace is None else trace,
            ),
            effort=3 * engine.effort * pulls,
            callees=engine.callees,
        )
        engine.raise_faults()
        return totals


@routine
def _is_wrong(state: State, truth: Integers, arm_errors: Floats, weight: float) -> bool:
    wrong = False
    for arm in range(len(truth)):
        if truth[arm] != 0 and (guessing.guess(state, arm) > 0) != (truth[arm] > 0):
            wrong = True
            arm_errors[arm] += weight
    return wrong


@kernel
def _play(
    state: State,
    evidence: Evidence,
    game: tuple[Sampler, Integers, Floats, int],
    generator: np.random.Generator,
    runs: int,
    totals: Totals,
    aids: tuple[Floats, Integers, Floats],
) -> None:
    (sampler, truth, checkpoints, cost_column), (drawn, stop, trace) = game, aids
    status, row = state.status[0], drawn[:-1]
    for _ in range(runs):
        transitions.reset(state, evidence)
        reached = 0
        while not stop[0]:
            arm = choosing.choose(state)
            if arm < 0:
                break
            item = items.next_item(state, arm)
            draw(sampler, generator, arm, item, drawn)
            if status.asked < len(trace):
                trace[status.asked, 0] = arm
                for column in range(trace.shape[1] - 1):
                    trace[status.asked, column + 1] = drawn[column]
            cost = 0.0 if drawn[cost_column] < 0 else drawn[cost_column]
            derive(state.indicators, row)
            transitions.commit(state, arm, item)
            transitions.receive(state, evidence, arm, item, row, cost)
            while status.spent >= checkpoints[reached]:
                totals.errors[reached] += _is_wrong(state, truth, totals.arm_errors, 0.0)
                reached += 1
        if status.settling:
            judging.conclude(state, evidence)
        wrong, misjudged = _is_wrong(state, truth, totals.arm_errors, 1.0), False
        for later in range(reached, len(checkpoints)):
            totals.errors[later] += wrong
        for arm in range(len(truth)):
            totals.pulls[arm] += state.arms[arm].pulls
            misjudged |= state.arms[arm].settled * truth[arm] < 0
        totals.sums[0] += status.spent
        totals.sums[1] += status.spent * status.spent
        totals.sums[2] += misjudged
        totals.sums[3] += status.decided
