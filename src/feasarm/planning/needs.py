"""The budget that one world needs, found by playing it."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.planning import worlds
from feasarm.simulation.games import Totals
from feasarm.simulation.problem import Problem
from feasarm.simulation.simulate import new_game
from feasarm.strategies.auto import Auto
from feasarm.strategies.strategy import Strategy

_PULLS_AN_ARM, _STEP, _STEPS = 120, 6, 7  # so the search ends at 5.6 million measurements an arm
_MOST_SETTLING = 1_500  # pulls an arm; what would take longer is worked out, not played


@dataclass(frozen=True)
class Needs:
    """If `finite`, the world is a table whose rows are each used at most once."""

    world: Problem
    cost: str | None
    finite: bool
    seed: tuple[int, ...]
    stop: Integers

    def for_error(self, strategy: Strategy, error: float, runs: int) -> float:
        """The budget from which on the error stays at or under the target."""
        for size in [1] if self.finite else (_STEP**step for step in range(_STEPS)):
            world = self.world
            if size > 1:
                world = worlds.in_batches(world, self._spread, size, self.cost)
            budget = self._budget(_PULLS_AN_ARM)
            least = budget / _STEP if size > 1 else self._prices.sum()
            marks = np.geomspace(min(least, budget), budget, 40).clip(None, budget)
            errors = self._play(world, strategy, budget, None, runs, marks).errors[:-1] / runs
            if errors[-1] <= error or self.finite:
                enough = np.minimum.accumulate(errors[::-1] <= error)[::-1]
                return size * float(marks[enough.argmax() if enough.any() else -1])
        return math.inf

    def to_settle(self, confidence: float, runs: int) -> Floats:
        """What each arm takes until it is settled."""
        totals = self._play(self.world, Auto(), self._budget(_MOST_SETTLING), confidence, runs, ())
        pulls = totals.pulls / runs
        if totals.sums[3] < runs:  # a mixture test needs about 2 (ln 1/α + 3) / effect²
            effects = worlds.effects(self.world, self._spread)
            with np.errstate(divide="ignore"):
                slow = 2 * (math.log(len(pulls) / (1 - confidence)) + 3) / effects**2
            pulls = np.maximum(pulls, np.where(slow < _PULLS_AN_ARM * _STEP**_STEPS, slow, np.inf))
        return np.where(self._prices > 0, pulls, 0.0) * self._prices

    def _budget(self, pulls_an_arm: int) -> float:
        if not self.finite:
            return pulls_an_arm * max(1, 20 / len(self._prices)) * self._prices.sum()
        return float(np.diff(self.world._population.sampler([0]).starts) @ self._prices)

    def _play(
        self,
        world: Problem,
        strategy: Strategy,
        budget: float,
        confidence: float | None,
        runs: int,
        marks: Floats | tuple[()],
    ) -> Totals:
        budget = budget if self.cost else math.ceil(budget)
        game = new_game(world, strategy, budget, confidence, self.cost, list(marks), self.finite)
        return game.play(self.seed, runs, self.stop)

    @cached_property
    def _prices(self) -> Floats:
        return worlds.prices(self.world, self.cost)

    @cached_property
    def _spread(self) -> Floats:
        return worlds.covariances(self.world)
