"""Which arm is measured next: the strategy's choice, within the rules that hold for every one."""

import math

from feasarm.compiled import Record, call, compilable, inline
from feasarm.engine import guessing, queue, spending
from feasarm.engine.state import State
from feasarm.engine.trend_state import ASIDE, CHECKING, ON_EDGE
from feasarm.goals.goal import BASELINE

_EARLY, _LATE = -1e300, 1e290  # tiers around any priority that a strategy gives
_SEARCHING = -1e282
MOST = 1e280  # The priorities that a strategy gives are cut to this size.
_REVIEW_GROWTH = 1.2


@inline
def choose(state: State) -> int:
    """The arm to measure next, or -1 if none can be now. Asking twice changes nothing."""
    game = state.game[0]
    schedule, budget, progress = game.schedule, game.budget, game.progress
    if progress.decided or not progress.open or schedule.broken or not spending.room(budget) > 0:
        return -1
    if schedule.stale >= 0:
        _refresh(state)
    while True:
        if schedule.clock < schedule.next_review:
            if queue.first(state.queue) >= 0 or budget.pending or schedule.stalled:
                return queue.first(state.queue)
            schedule.stalled = True
        _review(state)


@inline
def pass_over(state: State, arm: int) -> None:
    """Nothing can be done for the arm until it changes, or until the next review."""
    queue.place(state.queue, arm, math.inf)


@inline
def touch(state: State, arm: int) -> None:
    """Note that an arm changed. Its priority waits, so an ask and its result share one update."""
    schedule = state.game[0].schedule
    if schedule.stale >= 0 and schedule.stale != arm and not state.game[0].round.is_whole:
        _refresh_apart(state)
    schedule.stale, schedule.stalled = arm, False


@inline
def _priority(state: State, arm: int) -> float:
    schedule, view, pairing = state.game[0].schedule, state.arms[arm], state.streams.pairing[0]
    has_ended = view.pulls >= view.items and not pairing.compares
    if has_ended or state.candidates[arm].status == BASELINE or spending.is_held_back(state, arm):
        return math.inf
    if view.role != ON_EDGE:
        return _by_role(view)
    if view.pulls < schedule.warmup and view.open:
        return _EARLY / float(view.pulls + 1)
    if state.game[0].budget.priced:
        own = state.costs[arm]
        view.cost = (own.price_total + schedule.typical_cost) / (own.prices + 1)
    priority = call(state.links[0].priority, (view, state.faces[arm], state.memory))
    if priority == math.inf:
        return priority
    # An arm that gives no data keeps pace with the average, and a failing one never leads it.
    blind = view.wasted + view.pending == view.pulls and (
        view.wasted > 0 or not schedule.starts_lazily
    )
    blind = blind and not guessing.has_data(state, arm)
    if (blind or spending.is_failing(state, arm)) and view.pulls >= schedule.average_pulls:
        return _LATE * float(view.pulls + 1)
    if blind:
        return _EARLY / float(view.pulls + 1)
    if math.isnan(priority):
        schedule.broken = True
        return math.inf
    return min(max(priority, -MOST), MOST)


@compilable
def _by_role(view: Record) -> float:
    """Under trends, for an arm that is not left to the strategy."""
    if view.role == ASIDE:
        return math.inf
    if view.pending > 2 + view.pulls // 2:
        return _LATE * float(view.pulls + 1)
    if view.role == CHECKING:
        return _EARLY / float(view.pulls + 1)
    return _SEARCHING * view.weight / (1 + view.pending)


@compilable
def _review(state: State) -> None:
    """Let the strategy see all arms. Reviews grow apart, so they add O(1) to each step."""
    schedule, budget = state.game[0].schedule, state.game[0].budget
    count, costs, review = len(state.arms), budget.costs, state.links[0].review
    schedule.next_review = max(int(schedule.clock * _REVIEW_GROWTH), schedule.clock + count)
    if schedule.starts_lazily and budget.priced:  # The typical cost is needed long before that.
        schedule.next_review = min(schedule.next_review, 2 * schedule.clock + 2)
    schedule.average_pulls = (schedule.clock + budget.pending) / (2 * count)
    schedule.typical_cost = costs.price_total / costs.prices if costs.price_total else 1.0
    if state.links[0].survey.function:
        call(state.links[0].survey, (state, 1))
    if review.function:
        arguments = (state.arms, state.faces, state.memory, int(schedule.stalled))
        schedule.broken |= math.isnan(call(review, arguments))
    for arm in range(count):
        queue.stage(state.queue, arm, _priority(state, arm))
    queue.rebuild(state.queue)
    schedule.stale = -1


@inline
def _refresh(state: State) -> None:
    schedule = state.game[0].schedule
    queue.place(state.queue, schedule.stale, _priority(state, schedule.stale))
    schedule.stale = -1


@compilable
def _refresh_apart(state: State) -> None:
    """The same, as one shared copy for the paths that are seldom taken."""
    _refresh(state)
