"""What trials cost, and which arms may not have more."""

import math
from typing import Any

from feasarm.compiled import inline, routine
from feasarm.engine.state import State

_FEWEST_WASTED = 3  # before an arm counts as failing
MOST_FREE = 10_000  # free trials an arm, so that a budget in money cannot last for ever
MOST_FREE_FAILURES = 100


@routine
def charge(state: State, arm: int, cost: float, billed: bool) -> None:
    """Book a result under a budget in cost. An unknown cost is taken as the arm's mean cost."""
    status, book = state.status[0], state.books[arm]
    if not math.isnan(cost):
        status.spent += status.unpriced * cost
        status.unpriced = 0
        status.prices, status.price_total = status.prices + 1, status.price_total + cost
        book.prices, book.price_total = book.prices + 1, book.price_total + cost
    elif book.prices:
        cost = book.price_total / book.prices
    elif status.prices:
        cost = status.price_total / status.prices
    else:
        cost, status.unpriced = 0.0, status.unpriced + billed
    if billed:
        status.spent += cost
        book.spent += cost
        book.free += cost <= 1e-9 * status.budget


@inline
def room(state: State) -> float:
    """How many more trials the budget would pay for, once those under way are paid for."""
    status = state.status[0]
    if not status.priced:
        return status.budget - status.asked
    price = status.price_total / max(status.prices, 1)
    left = status.budget - (status.spent + status.pending * price)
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
def is_cut_off(state: State, arm: int) -> bool:
    """Whether the arm has run out: of items, of free trials, or, if failing, of its equal share."""
    status, view = state.status[0], state.arms[arm]
    if view.pulls >= view.items and not status.keeps_all:  # else a comparison may still lack rows
        return True
    if not status.priced:
        return is_failing(state, arm) and view.pulls + 1 > status.budget / len(state.arms)
    book, failing = state.books[arm], is_failing(state, arm)
    if failing and book.spent + view.pending * view.cost >= status.budget / len(state.arms):
        return True
    return view.items == math.inf and book.free >= (MOST_FREE_FAILURES if failing else MOST_FREE)
