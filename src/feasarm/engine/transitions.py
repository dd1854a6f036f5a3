"""What changes the engine: a trial is handed out, and its result comes in.

State is a function of the sequence of these alone, so replaying a log restores it, and the
simulator and a study make the same choices from the same results.
"""

import math

from feasarm.checks import Floats
from feasarm.compiled import call, inline, routine
from feasarm.engine import choosing, guessing, items, judging, shelf, spending
from feasarm.engine.state import State
from feasarm.evidence.layout import Evidence
from feasarm.evidence.weighing import DRAWN, FORGET
from feasarm.goals.goal import OPEN


@routine
def reset(state: State, evidence: Evidence) -> None:
    """Go to the start of the game."""
    status, progress = state.status[0], state.progress[0]
    status.asked = status.pending = status.clock = status.prices = status.unpriced = 0
    status.spent = status.price_total = 0.0
    status.decided = status.stalled = False
    status.stale, status.next_review = -1, 0
    progress.open, progress.accepted = len(state.arms), 0
    shelf.clear(state.shelf)
    if status.weighing:
        call(state.links[0].weigh, (evidence, 0, state.work[0], FORGET))
    for at in range(state.memory.shape[1]):
        state.memory[0, at] = state.memory[1, at]
    for arm in range(len(state.arms)):
        view, book = state.arms[arm], state.books[arm]
        view.pulls = view.pending = view.wasted = view.settled = book.prices = book.free = 0
        book.patience = 0
        view.gap = view.note = book.spent = book.price_total = book.settled_at = 0.0
        book.handed, book.weighed, book.shelved, view.cost = 0, 0, False, 1.0
        state.candidates[arm].standing = OPEN
        guessing.forget(state, arm)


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
def receive(
    state: State, evidence: Evidence, arm: int, item: int, row: Floats, cost: float
) -> None:
    """Take the result of a trial that is under way."""
    observe(state, arm, row, cost, True)
    if state.status[0].weighing:
        judging.weigh_in_turn(state, evidence, arm, item, row, DRAWN)


@inline
def observe(state: State, arm: int, row: Floats, cost: float, asked: bool) -> None:
    """Book a result, and let the strategy and the best guess have it. It is free unless `asked`."""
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
    for column in range(len(row) - len(state.indicators)):
        blank |= math.isnan(row[column])
    guessing.take_in(state, arm, row)
    if not blank and view.wasted + view.pending + 1 == view.pulls:
        blank = not guessing.has_data(state, arm)  # a ratio has had nothing but 0 over 0
    view.wasted += blank
    status.clock += 1
    choosing.touch(state, arm)
