"""Which arm is measured next: the strategy's choice, within the rules that hold for every one."""

import math

from feasarm.compiled import call, inline, routine
from feasarm.engine import guessing, queue, spending
from feasarm.engine.state import State

_EARLY, _LATE = -1e300, 1e290  # tiers around any priority that a strategy gives
_REVIEW_GROWTH = 1.2


@inline
def choose(state: State) -> int:
    """The arm to measure next, or -1 if none can be now. Asking twice changes nothing."""
    status = state.status[0]
    if status.decided or status.broken or not spending.room(state) > 0:
        return -1
    if status.stale >= 0:
        _refresh(state)
    while True:
        if status.clock < status.next_review:
            if queue.first(state.queue) >= 0 or status.pending or status.stalled:
                return queue.first(state.queue)
            status.stalled = True
        _review(state)


@inline
def pass_over(state: State, arm: int) -> None:
    """Nothing can be done for the arm until it changes, or until the next review."""
    queue.place(state.queue, arm, math.inf)


@inline
def touch(state: State, arm: int) -> None:
    """Note that an arm changed. Its priority waits, so an ask and its result share one update."""
    status = state.status[0]
    if status.stale >= 0 and status.stale != arm:
        _refresh_apart(state)
    status.stale, status.stalled = arm, False


@inline
def _priority(state: State, arm: int) -> float:
    status, view = state.status[0], state.arms[arm]
    if spending.is_cut_off(state, arm) or arm == status.baseline:
        return math.inf
    if view.pulls < status.warmup and view.open:
        return _EARLY / float(view.pulls + 1)
    if status.priced:
        book = state.books[arm]
        view.cost = (book.price_total + status.typical_cost) / (book.prices + 1)
    priority = call(state.links[0].priority, (view, state.faces[arm], state.memory[0]))
    if priority == math.inf:
        return priority
    # An arm that gives no data keeps pace with the average, and a failing one never leads it.
    blind = view.wasted + view.pending == view.pulls and (
        view.wasted > 0 or not status.starts_lazily
    )
    blind = blind and not guessing.has_data(state, arm)
    if (blind or spending.is_failing(state, arm)) and view.pulls >= status.average_pulls:
        return _LATE * float(view.pulls + 1)
    if blind:
        return _EARLY / float(view.pulls + 1)
    if math.isnan(priority):
        status.broken = True
        return math.inf
    return min(max(priority, -1e280), 1e280)


@routine
def _review(state: State) -> None:
    """Let the strategy see all arms. Reviews grow apart, so they add O(1) to each step."""
    status, count, review = state.status[0], len(state.arms), state.links[0].review
    status.next_review = max(int(status.clock * _REVIEW_GROWTH), status.clock + count)
    if status.starts_lazily and status.priced:  # the typical cost is needed long before that
        status.next_review = min(status.next_review, 2 * status.clock + 2)
    status.average_pulls = (status.clock + status.pending) / (2 * count)
    status.typical_cost = status.price_total / status.prices if status.price_total else 1.0
    if review.function:
        arguments = (state.arms, state.faces, state.memory[0], int(status.stalled))
        status.broken |= math.isnan(call(review, arguments))
    for arm in range(count):
        queue.stage(state.queue, arm, _priority(state, arm))
    queue.rebuild(state.queue)
    status.stale = -1


@inline
def _refresh(state: State) -> None:
    status = state.status[0]
    queue.place(state.queue, status.stale, _priority(state, status.stale))
    status.stale = -1


@routine
def _refresh_apart(state: State) -> None:
    """The same, as one shared copy for the paths that are seldom taken."""
    _refresh(state)
