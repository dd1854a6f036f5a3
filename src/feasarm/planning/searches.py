"""The budget that one world needs, found by playing it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.evidence.forecast import by_t_test
from feasarm.planning import worlds
from feasarm.planning.outlook import round_budgets
from feasarm.simulation.games import Game, Totals
from feasarm.simulation.simulate import new_game
from feasarm.simulation.world import World
from feasarm.strategies.auto import Auto
from feasarm.strategies.strategy import Strategy
from feasarm.strategies.uniform import Uniform

# The length of one game: pulls an arm, and the least in all.
_SEARCHING = 45, 2_400
_MOST_SETTLING = 1_000, 20_000  # what would take longer is worked out, not played
_STEP, _STEPS = 6, 7  # so the search ends at 2 million measurements an arm, or more with few arms
_ENDLESS = 3e7  # measurements of one arm


@dataclass(frozen=True)
class BudgetSearch:
    """If `finite`, the world is a table whose rows are each used at most once.

    Otherwise the outlook gives an arm at `most` so many draws, and the needs pay no heed to that.
    """

    world: World
    confidence: float
    cost: str | None
    finite: bool
    seed: tuple[int, ...]
    stop: Integers
    most: float = math.inf

    def for_error(self, strategy: Strategy, error: float, runs: int) -> float:
        """The budget from which on the error stays at or under the target."""
        confidence = self.confidence if self._is_narrow else None
        allowed = math.floor(error * runs + 1e-9)
        for size, world in self._ever_larger_pulls(self._first_step(strategy, error)):
            budget = self._budget(_SEARCHING)
            least = budget / _STEP**2 if size > 1 else self._prices.sum()
            # A look at all arms costs as much as a pull of each, and few runs need no fine grid.
            marks = np.geomspace(min(least, budget), budget, min(runs // 2, 40)).clip(None, budget)
            game = replace(
                self._game(world, strategy, budget, confidence, marks), most_wrong=allowed
            )
            errors = game.play(self.seed, runs, self.stop).errors[:-1]
            if errors[-1] <= allowed or self.finite:
                enough = np.minimum.accumulate(errors[::-1] <= allowed)[::-1]
                return size * float(marks[enough.argmax() if enough.any() else -1])
        return math.inf

    def _first_step(self, strategy: Strategy, error: float) -> int:
        """Past the sizes that are surely too small: the closest call alone needs (z / effect)²."""
        if self._is_narrow or self.finite:
            return 0
        effects = worlds.effects(self.world, self._spread).clip(1e-6)
        pulls = (NormalDist().inv_cdf(min(error, 0.4)) / effects) ** 2
        need = (
            pulls.max() * self._prices.sum()
            if isinstance(strategy, Uniform) or self._counts_rounds
            else pulls @ self._prices
        )
        steps = math.log(max(need / self._budget(_SEARCHING), 1), _STEP)
        return min(math.ceil(steps), _STEPS - 1)

    def budgets(self) -> Floats:
        """Those of an outlook, for a world like this one."""
        most = min(self._budget(_MOST_SETTLING), self.most * self._prices.sum())
        least = min(self._prices.sum() * (2 if self._is_narrow else 10), most)
        budgets = round_budgets(least, most if self.cost else math.ceil(most))
        return budgets if self.finite or self.most < math.inf else budgets[:-1]

    def settling(self, budgets: Floats, runs: int = 1) -> Totals:
        """Games under `auto`, with their settled arms at each budget."""
        game = self._game(self.world, Auto(), budgets[-1], self.confidence, budgets, self.most)
        return game.play(self.seed, runs, self.stop)

    def to_settle(self, games: Totals, runs: int) -> Floats:
        """What each arm takes until it is settled, or the goal decided. It begins from `games`."""
        budget, totals = self._budget(_MOST_SETTLING), games
        for size, world in self._ever_larger_pulls(0):
            if size > 1:
                game = self._game(world, Auto(), budget, self.confidence, ())
                totals = game.play(self.seed, runs, self.stop)
            pulls = size * totals.pulls / runs
            if totals.sums[3] == runs or (self.finite and self._is_narrow):
                break
            if not self._is_narrow:
                pulls = np.maximum(pulls, self._by_formula())
                break
        else:
            pulls[pulls > pulls.mean() / 2] = np.inf
        return np.where(self._prices > 0, pulls, 0.0) * self._prices

    def total(self, each: Floats) -> float:
        """Of what `to_settle` gives. Whole rounds go on for as long as any arm needs them."""
        return float(each.max() * len(each) if self._counts_rounds else each.sum())

    @property
    def _counts_rounds(self) -> bool:
        return self.world.together and not self.cost

    def _by_formula(self) -> Floats:
        """A close call is further from the test's prior than a usual one, which costs one nat."""
        effects = worlds.effects(self.world, self._spread)
        design = self._game(self.world, Auto(), self._prices.sum(), self.confidence, ()).design
        with np.errstate(divide="ignore"):
            slow = by_t_test(effects, 1.0, 1 - np.log(design.levels.passing))
        return np.where(slow < _ENDLESS, slow, np.inf)

    def _ever_larger_pulls(self, first: int) -> Iterator[tuple[int, World]]:
        """The world, and then versions of it in which one pull stands for so many."""
        steps = 1 if self.finite else _STEPS
        for size in (_STEP**step for step in range(first, steps)):
            batched = size > 1 and worlds.in_batches(self.world, self._spread, size, self.cost)
            yield size, batched or self.world

    def _budget(self, length: tuple[int, int]) -> float:
        if not self.finite:
            return max(length[0], length[1] / len(self._prices)) * self._prices.sum()
        return float(np.diff(self.world.table.starts) @ self._prices)

    def _game(
        self,
        world: World,
        strategy: Strategy,
        budget: float,
        confidence: float | None,
        marks: Floats | tuple[()],
        most: float = math.inf,
    ) -> Game:
        budget = float(budget) if self.cost else math.ceil(budget)
        return new_game(
            world, strategy, budget, confidence, self.cost, list(marks), self.finite, most
        )

    @property
    def _is_narrow(self) -> bool:
        """Whether the answer can do without measuring some of the arms."""
        return self.world.goal.stops_early or self.world.ordering is not None

    @cached_property
    def _prices(self) -> Floats:
        """The arms of a whole round share its price."""
        sharing = len(self.world.arms) if self._counts_rounds else 1
        return worlds.prices(self.world, self.cost) / sharing

    @cached_property
    def _spread(self) -> Floats:
        return worlds.covariances(self.world)
