"""What trials cost, and which arms may not have more."""

import math
from typing import Any

from feasarm.compiled import Record, compilable, inline
from feasarm.engine.state import State

_FEWEST_WASTED = 3  # before an arm counts as failing
MOST_FREE = 10_000  # free trials an arm, so that a budget in money cannot last for ever
MOST_FREE_FAILURES = 100


@inline
def charge(state: State, arm: int, cost: float, is_billed: bool) -> None:
    """Count what a result cost. Under a budget in measurements that is 1, unless it is 0."""
    budget, own = state.game[0].budget, state.costs[arm]
    if budget.priced:
        cost = _price(budget, own, cost, is_billed)
    elif budget.counts_rounds:
        budget.costs.spent, own.spent = budget.costs.spent + cost * is_billed, own.spent + is_billed
        return
    elif cost == 0:  # A replay has come to an item that the arm lacks.
        budget.asked -= is_billed
    else:
        cost = 1.0
    if is_billed:
        budget.costs.spent += cost
        own.spent += cost


@compilable
def _price(budget: Record, own: Record, cost: float, is_billed: bool) -> float:
    """An unknown cost is taken to be the arm's mean cost, or else that of all arms."""
    every = budget.costs
    if not math.isnan(cost):
        every.spent, budget.unpriced = every.spent + budget.unpriced * cost, 0
        every.prices, every.price_total = every.prices + 1, every.price_total + cost
        own.prices, own.price_total = own.prices + 1, own.price_total + cost
    elif every.prices:
        cost = own.price_total / own.prices if own.prices else every.price_total / every.prices
    else:
        cost, budget.unpriced = 0.0, budget.unpriced + is_billed
    own.free += is_billed and cost <= 1e-9 * budget.limit
    return cost


@inline
def room(budget: Record) -> float:
    """How many more trials the budget would pay for, once those under way are paid for."""
    if not budget.priced:
        return budget.limit - budget.asked
    price = budget.costs.price_total / max(budget.costs.prices, 1)
    left = budget.limit - (budget.costs.spent + budget.pending * price)
    return left / price if price else math.inf if left > 0 else 0.0


@inline
def mostly_wasted(wasted: Any, finished: Any) -> Any:
    """For one arm's counts, or for arrays of them."""
    return (wasted >= _FEWEST_WASTED) & (2 * wasted > finished)


@inline
def is_failing(state: State, arm: int) -> bool:
    """Whether most of the arm's results have been of no use."""
    view = state.arms[arm]
    return mostly_wasted(view.wasted, view.pulls - view.pending)


@inline
def is_held_back(state: State, arm: int) -> bool:
    """Whether the arm has run out of free trials or, if it is failing, of its equal share."""
    budget, view, own = state.game[0].budget, state.arms[arm], state.costs[arm]
    failing = is_failing(state, arm)
    if not budget.priced:
        return (
            failing and view.pulls + 1 > budget.limit / len(state.arms) and not budget.counts_rounds
        )
    if failing and own.spent + view.pending * view.cost >= budget.limit / len(state.arms):
        return True
    return view.items == math.inf and own.free >= (MOST_FREE_FAILURES if failing else MOST_FREE)


@inline
def has_room(state: State, arm: int) -> bool:
    """Whether it can have another trial."""
    view = state.arms[arm]
    return view.pulls - view.pending < view.items and not is_held_back(state, arm)
