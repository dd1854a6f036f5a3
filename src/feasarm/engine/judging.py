"""From results to verdicts, and from verdicts to whether the goal is decided."""

import math

from feasarm.checks import Floats
from feasarm.compiled import Record, call, inline, routine
from feasarm.engine import choosing, guessing, shelf, spending
from feasarm.engine.items import item_at
from feasarm.engine.state import State
from feasarm.evidence.layout import Evidence
from feasarm.evidence.weighing import AHEAD, DRAWN, DUE, EARLY, KNOWN
from feasarm.goals.goal import ACCEPTED, APART, BEATEN, DOUBTFUL, OPEN, REJECTED

_PATIENCE = 1.5  # an arm may have half as much again, to make its verdict exact


@routine
def weigh_in_turn(
    state: State, evidence: Evidence, arm: int, item: int, row: Floats, way: int
) -> None:
    """Pass a result to the evidence if it is the arm's next, and then those that waited for it.

    Quick results arrive first, and evidence in that order would be biased toward them. A KNOWN
    one does not wait, and is passed over when its turn comes.
    """
    book, view, weigh = state.books[arm], state.arms[arm], state.links[0].weigh
    withdraw_if_belied(state, evidence, arm)
    in_turn = item == item_at(state, arm, book.weighed)
    if not in_turn:
        book.shelved = True
        shelf.put(state.shelf, arm, item, row, way)
        way = way if way == KNOWN else AHEAD if way == DRAWN and view.items < math.inf else EARLY
    while True:
        book.weighed += in_turn
        afresh = call(weigh, (evidence, arm, row, way, 0)) > 0
        if afresh or way != EARLY:
            judge(state, evidence, -1 if afresh else arm)
        while True:
            if not book.shelved or book.weighed == view.items:
                return
            place = shelf.find_row(state.shelf, arm, item_at(state, arm, book.weighed))
            if place < 0:
                return
            row, way, in_turn = state.shelf.rows[place], int(state.shelf.entries[place].way), True
            if way == DRAWN and view.items < math.inf:
                call(weigh, (evidence, arm, row, DUE, 0))
            if way != KNOWN:
                break
            book.weighed += 1


@inline
def withdraw_if_belied(state: State, evidence: Evidence, arm: int) -> None:
    """Withdrawing a verdict can never make it wrong."""
    view = state.arms[arm]
    if view.settled and view.settled * guessing.guess(state, arm) <= 0:
        view.settled = 0
        restand(state, evidence, arm)


@routine
def judge(state: State, evidence: Evidence, only: int) -> None:
    """Bring one arm's verdict up to date, or with -1 every arm's."""
    status, links = state.status[0], state.links[0]
    region = (links.locate, links.tangent, state.region, status.tolerance)
    for arm in range(len(state.arms)) if only < 0 else range(only, only + 1):
        view, book = state.arms[arm], state.books[arm]
        if arm == status.baseline:
            continue
        verdict = int(call(links.judge, (evidence, arm, state.faces[arm], region, state.work)))
        account = evidence.accounts[arm]
        account.doubtful |= account.unlike
        if account.improvable and not view.settled and not status.concluding:
            results = view.pulls - view.pending
            book.patience = book.patience or int(_PATIENCE * results)
            if results < book.patience and not spending.is_cut_off(state, arm):
                verdict = 0
        # A box that once fitted a curved region still holds the mean, so that verdict stands.
        stands = status.curved and not verdict and (only >= 0 or status.concluding)
        if status.settling and not stands:
            if verdict * view.settled <= 0:
                book.settled_at = status.spent
            view.settled = verdict
        if view.settled or not view.open:
            restand(state, evidence, arm)
        if links.fewest.function and not view.settled:
            view.fewest = call(links.fewest, (evidence, arm, state.faces[arm]))
        choosing.touch(state, arm)


@routine
def restand(state: State, evidence: Evidence, arm: int) -> None:
    """Bring the arm's standing in line with its verdict and its duels, and tell the goal."""
    status, view, candidate = state.status[0], state.arms[arm], state.candidates[arm]
    progress, standing = state.progress[0], OPEN
    account = evidence.accounts[arm]
    doubtful = view.settled != 0 and account.doubtful
    if view.settled < 0 and not doubtful:
        standing = REJECTED
    elif state.books[arm].beaten and not account.unlike:
        standing = BEATEN
    elif doubtful:  # a choice must not pass over an arm whose doubt is only bad luck
        standing = DOUBTFUL if account.lasting or not progress.chooses else OPEN
    elif view.settled > 0 and (view.leads or not status.contested):
        standing = ACCEPTED
    if candidate.standing in (standing, APART):
        return
    _count(progress, candidate.standing, -1)
    _count(progress, standing, 1)
    candidate.standing = standing
    view.open = standing == OPEN and not candidate.spare
    status.decided = call(state.links[0].decide, (state.candidates, progress)) > 0
    status.reopened += standing == OPEN or progress.respared
    if progress.respared:
        progress.respared, status.next_review = False, 0
        for each in range(len(state.arms)):
            other, spare = state.candidates[each].standing, state.candidates[each].spare
            state.arms[each].open = other == OPEN and not spare


@inline
def _count(progress: Record, standing: int, change: int) -> None:
    progress.open += change * int(standing == OPEN)
    progress.accepted += change * int(standing == ACCEPTED)
    progress.doubtful += change * int(standing == DOUBTFUL)
    progress.beaten += change * int(standing == BEATEN)
