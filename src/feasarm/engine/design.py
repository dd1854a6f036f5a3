"""The rules of one game: a study, a replay, a check or a simulated run."""

import math
from dataclasses import dataclass, field

from feasarm import checks
from feasarm.checks import Floats
from feasarm.engine.orders import Orders
from feasarm.errors import InputError
from feasarm.goals.every_arm import EveryArm
from feasarm.goals.goal import Goal
from feasarm.limits import within_limit
from feasarm.requirements.criteria import Criteria
from feasarm.strategies.strategy import Strategy
from feasarm.text import plural


@dataclass(frozen=True, kw_only=True)
class Design:
    criteria: Criteria
    cohorts: tuple[int, ...]  # the number of first arms, then of each later addition
    strategy: Strategy
    goal: Goal = field(default_factory=EveryArm)
    budget: float = math.inf
    priced: bool = False  # whether the budget is a cost, and not a count
    confidence: float | None = None
    orders: Orders = field(default_factory=Orders.endless)
    booleans: frozenset[str] = frozenset()  # the metrics that are sure to be 0/1, so far
    gaps: Floats | None = field(default=None, repr=False)  # the true ones, in the simulator

    @property
    def arms(self) -> int:
        return sum(self.cohorts)


def checked_budget(budget: object, cost: str | None, arms: int) -> float:
    """Any positive amount of a cost, or a count that lets each arm be tried."""
    if cost is not None:
        return checks.positive("budget", budget)
    count = checks.whole("budget", budget)
    within_limit("measurements in a budget", count)
    if count < arms:
        raise InputError(
            f"A budget of {count:,} is too small to try each of the {plural(arms, 'arm')}. "
            f"Raise it to at least {arms:,}; 100 an arm is a usual start."
        )
    return count
