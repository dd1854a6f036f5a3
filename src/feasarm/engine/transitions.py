"""What changes the engine: a trial is chosen and handed out, and its result comes in.

State is a function of the sequence of these alone, so replaying a log restores it, and the
simulator and a study make the same choices from the same results.
"""

import math

from feasarm.checks import Floats
from feasarm.compiled import call, inline, routine
from feasarm.engine import choosing, guessing, items, judging, shelf, spending
from feasarm.engine.layout import Streams
from feasarm.engine.routing import ITEM_BITS, NO_TRIAL
from feasarm.engine.state import State
from feasarm.evidence.layout import Evidence
from feasarm.evidence.weighing import FORGET
from feasarm.goals.goal import APART, OPEN


@routine
def reset(state: State, evidence: Evidence, streams: Streams) -> None:
    """Go to the start of the game."""
    status, progress = state.status[0], state.progress[0]
    status.asked = status.pending = status.clock = status.prices = status.unpriced = 0
    status.spent = status.price_total = status.next_nomination = 0.0
    status.decided = status.stalled = False
    status.stale, status.next_review = -1, 0
    progress.open = len(state.arms) - int(status.baseline >= 0)
    progress.accepted = progress.doubtful = progress.beaten = 0
    shelf.clear(state.shelf)
    if status.weighing:
        call(state.links[0].weigh, (evidence, 0, state.work[0], FORGET, 0))
    for at in range(state.memory.shape[1]):
        state.memory[0, at] = state.memory[1, at]
    for seat in range(len(streams.leaders)):
        streams.leaders[seat] = -1
    for cursors in streams.cursors:
        for cursor in cursors:
            cursor.handed = cursor.read = 0
    for arm in range(len(state.arms)):
        view, book, candidate = state.arms[arm], state.books[arm], state.candidates[arm]
        view.pulls = view.pending = view.wasted = view.settled = 0
        book.prices = book.free = book.handed = book.weighed = book.patience = book.beaten = 0
        view.gap = view.note = view.fewest = book.spent = book.price_total = book.settled_at = 0.0
        view.leads = view.duels = book.shelved = candidate.spare = False
        view.cost, view.worse, view.open = 1.0, -1.0, arm != status.baseline
        candidate.standing = OPEN if view.open else APART
        guessing.forget(state, arm)
    if state.faces.shape[1] == 0:  # with nothing required, every arm is feasible already
        judging.judge(state, evidence, -1)


@inline
def next_trial(state: State, evidence: Evidence, streams: Streams) -> tuple[int, int]:
    """The arm and the item to measure next; an arm of -1 if there is none now."""
    status, links, nominated = state.status[0], state.links[0], False
    while True:
        arm = choosing.choose(state)
        if not status.keeps_all:
            return arm, items.next_item(state, arm) if arm >= 0 else -1
        if arm >= 0:
            trial = int(call(links.route, (state, evidence, streams, arm)))
            if trial != NO_TRIAL:
                return trial >> ITEM_BITS, trial & ((1 << ITEM_BITS) - 1)
            choosing.pass_over(state, arm)
        elif status.contested and not (nominated or status.pending or status.decided):
            nominated = True  # other leaders may have something left to do
            call(links.follow, (state, evidence, streams, -1))
        else:
            return -1, -1


@inline
def commit(state: State, arm: int, item: int) -> None:
    """Count a trial of this arm on this item as under way."""
    status, view = state.status[0], state.arms[arm]
    items.hand_out(state, arm, item)
    status.asked += 1
    status.pending += 1
    view.pulls += 1
    view.pending += 1
    status.clock += 1
    choosing.touch(state, arm)


@inline
def book(state: State, arm: int, row: Floats, cost: float, asked: bool) -> None:
    """Enter a result as it arrives. It is free unless it was `asked` for.

    Unless results are read by stream, the strategy and the best guess have it at once.
    """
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
        state.books[arm].spent += 1
    blank = False
    for column in range(status.metrics):
        blank |= math.isnan(row[column])
    if not status.keeps_all:
        guessing.take_in(state, arm, row, 0)
        if not blank and view.wasted + view.pending + 1 == view.pulls:
            blank = not guessing.has_data(state, arm)  # a ratio has had nothing but 0 over 0
    view.wasted += blank
    status.clock += 1
    choosing.touch(state, arm)


@inline
def weigh(
    state: State, evidence: Evidence, streams: Streams, arm: int, item: int, row: Floats, way: int
) -> None:
    """Pass a result that is booked to the evidence, in its turn."""
    status, links = state.status[0], state.links[0]
    if status.keeps_all:
        shelf.put(state.shelf, arm, item, row, way)
        if not status.at_once:
            call(links.take, (state, evidence, streams, arm, item))
            if status.contested:
                call(links.follow, (state, evidence, streams, arm))
    elif status.at_once:
        state.books[arm].weighed += 1
        call(links.weigh, (evidence, arm, row, way, 0))
    elif status.weighing:
        judging.weigh_in_turn(state, evidence, arm, item, row, way)


@routine
def conclude(state: State, evidence: Evidence, streams: Streams) -> None:
    """Judge every arm, now that no more results will come."""
    status, links = state.status[0], state.links[0]
    status.concluding = True
    if status.keeps_all:
        call(links.take, (state, evidence, streams, -1, -1))
    else:
        judging.judge(state, evidence, -1)
    if status.contested:
        call(links.follow, (state, evidence, streams, -1))
    status.concluding = False
