"""The engine's steps: choose an arm, commit to it, observe a result, and weigh it as evidence.

State is a function of the sequence of commits, observations and weighings alone, so replaying a
log restores it, and the simulator and a study make the same choices from the same results.
"""

import math

from feasarm.checks import Floats
from feasarm.compiled import call, inline, routine
from feasarm.engine import estimates, queue, spending
from feasarm.engine.state import State
from feasarm.evidence.layout import Evidence
from feasarm.evidence.weighing import forget

_EARLY, _LATE = -1e300, 1e290  # tiers around any priority that a strategy gives
_REVIEW_GROWTH = 1.2
NO_ARM, ITS_ARM, EVERY_ARM = range(3)


@routine
def reset(state: State, evidence: Evidence) -> None:
    """Go to the start of the game."""
    status = state.status[0]
    status.asked = status.pending = status.clock = status.prices = status.unpriced = 0
    status.spent = status.price_total = 0.0
    status.unsettled, status.stalled = len(state.arms), False
    status.stale, status.next_review = -1, 0
    if status.settling:
        forget(evidence)
    for at in range(state.memory.shape[1]):
        state.memory[0, at] = state.memory[1, at]
    for arm in range(len(state.arms)):
        view, book = state.arms[arm], state.books[arm]
        view.pulls = view.pending = view.wasted = view.settled = book.prices = book.free = 0
        view.gap = view.note = book.spent = book.price_total = book.settled_at = 0.0
        view.cost = 1.0
        for sums in state.means[arm]:
            sums.count = sums.origin = sums.total = sums.squares = 0.0
        for index in range(state.faces.shape[1]):
            face = state.faces[arm, index]
            face.count = face.excess = face.squares = face.tolerance = face.size = 0.0
            face.violated = False
            if not status.tangent:
                face.tolerance = status.tolerance * state.forms.heads[index].length


@inline
def _priority(state: State, arm: int) -> float:
    """The strategy's priority, within the rules that hold for every strategy."""
    status, view = state.status[0], state.arms[arm]
    if spending.is_cut_off(state, arm):
        return math.inf
    if view.pulls < status.warmup and not view.settled:
        return _EARLY / float(view.pulls + 1)
    if status.priced:
        book = state.books[arm]
        view.cost = (book.price_total + status.typical_cost) / (book.prices + 1)
    priority = call(status.priority, (view, state.faces[arm], state.memory[0]))
    if priority == math.inf:
        return priority
    # An arm that gives no data keeps pace with the average, and a failing one never leads it.
    blind = view.wasted + view.pending == view.pulls and not estimates.has_data(state, arm)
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
    status, count = state.status[0], len(state.arms)
    status.next_review = max(int(status.clock * _REVIEW_GROWTH), status.clock + count)
    status.average_pulls = (status.clock + status.pending) / (2 * count)
    status.typical_cost = status.price_total / status.prices if status.price_total else 1.0
    if status.review:
        arguments = (state.arms, state.faces, state.memory[0], int(status.stalled))
        status.broken |= math.isnan(call(status.review, arguments))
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


@inline
def _touch(state: State, arm: int) -> None:
    """Note that an arm changed. Its priority waits, so an ask and its result share one update."""
    status = state.status[0]
    if status.stale >= 0 and status.stale != arm:
        _refresh_apart(state)
    status.stale, status.stalled = arm, False


@inline
def choose(state: State) -> int:
    """The arm to measure next, or -1 if none can be now. Asking twice changes nothing."""
    status = state.status[0]
    if status.unsettled == 0 or status.broken or not spending.can_afford(state):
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
def commit(state: State, arm: int) -> None:
    """Count a trial of this arm as under way."""
    status, view = state.status[0], state.arms[arm]
    status.asked += 1
    status.pending += 1
    view.pulls += 1
    view.pending += 1
    status.clock += 1
    _touch(state, arm)


@inline
def observe(state: State, arm: int, row: Floats, cost: float, asked: bool) -> None:
    """Take a derived row as it arrives. One that was not `asked` for is imported, and free."""
    status, view = state.status[0], state.arms[arm]
    if asked:
        status.pending -= 1
        view.pending -= 1
    else:
        view.pulls += 1
        status.clock += 1
    if status.priced:
        spending.charge(state, arm, cost, asked)
    elif asked:
        status.spent += 1
    blank = False
    for column in range(len(row) - len(state.indicators)):
        blank |= math.isnan(row[column])
    estimates.take_in(state, arm, row)
    if not blank and view.wasted + view.pending + 1 == view.pulls:
        blank = not estimates.has_data(state, arm)  # a ratio has had nothing but 0 over 0
    view.wasted += blank
    if view.settled and view.settled * estimates.guess(state, arm) <= 0:
        _record(state, arm, 0)  # withdrawing a verdict can never make it wrong
    status.clock += 1
    _touch(state, arm)


@inline
def _record(state: State, arm: int, verdict: int) -> None:
    status, view = state.status[0], state.arms[arm]
    status.unsettled += (verdict == 0) - (view.settled == 0)
    if verdict * view.settled <= 0:
        state.books[arm].settled_at = status.spent
    view.settled = verdict


@routine
def weigh(state: State, evidence: Evidence, arm: int, row: Floats, judge: int) -> None:
    """Pass an observed row to the evidence, and judge NO_ARM, ITS_ARM or EVERY_ARM again.

    An arm's rows must come in the order of asking. One that is early has no arm (-1) for now, and
    can only show that a metric is not 0/1.
    """
    status = state.status[0]
    afresh = call(status.weigh, (evidence, arm, row)) > 0 or judge == EVERY_ARM
    if judge == NO_ARM:
        return
    region = (status.locate, status.tangent, state.region, status.tolerance)
    for each in range(len(state.arms)) if afresh else range(max(arm, 0), arm + 1):
        verdict = int(call(status.judge, (evidence, each, state.faces[each], region, state.work)))
        # A box that once fitted a curved region still holds the mean, so that verdict stands.
        if verdict or afresh or not status.tangent:
            _record(state, each, verdict)
        _touch(state, each)
