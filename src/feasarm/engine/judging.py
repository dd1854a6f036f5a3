"""From results to verdicts, and from verdicts to whether the goal is decided."""

from feasarm.checks import Floats
from feasarm.compiled import call, inline, routine
from feasarm.engine import choosing, guessing, shelf, spending
from feasarm.engine.items import item_at
from feasarm.engine.state import State
from feasarm.evidence.layout import Evidence
from feasarm.evidence.weighing import EARLY, KNOWN
from feasarm.goals.goal import ACCEPTED, OPEN, REJECTED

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
    if view.settled and view.settled * guessing.guess(state, arm) <= 0:
        _record(state, arm, 0)  # withdrawing a verdict can never make it wrong
    in_turn = item == item_at(state, arm, book.weighed)
    if not in_turn:
        book.shelved = True
        shelf.put(state.shelf, arm, item, row, way)
        way = way if way == KNOWN else EARLY
    while True:
        book.weighed += in_turn
        afresh = call(weigh, (evidence, arm, row, way)) > 0
        if afresh or way != EARLY:
            judge(state, evidence, -1 if afresh else arm)
        while True:
            if not book.shelved or book.weighed == view.items:
                return
            place = shelf.find_row(state.shelf, arm, item_at(state, arm, book.weighed))
            if place < 0:
                return
            row, way, in_turn = state.shelf.rows[place], int(state.shelf.entries[place].way), True
            if way != KNOWN:
                break
            book.weighed += 1


@inline
def conclude(state: State, evidence: Evidence) -> None:
    """Judge every arm, now that no more results will come."""
    status = state.status[0]
    status.concluding = True
    judge(state, evidence, -1)
    status.concluding = False


@routine
def judge(state: State, evidence: Evidence, only: int) -> None:
    """Bring one arm's verdict up to date, or with -1 every arm's."""
    status, links = state.status[0], state.links[0]
    region = (links.locate, links.tangent, state.region, status.tolerance)
    for arm in range(len(state.arms)) if only < 0 else range(only, only + 1):
        view, book = state.arms[arm], state.books[arm]
        verdict = int(call(links.judge, (evidence, arm, state.faces[arm], region, state.work)))
        if evidence.accounts[arm].improvable and not view.settled and not status.concluding:
            book.patience = book.patience or int(_PATIENCE * book.weighed)
            if book.weighed < book.patience and not spending.is_cut_off(state, arm):
                verdict = 0
        # A box that once fitted a curved region still holds the mean, so that verdict stands.
        stands = status.curved and not verdict and (only >= 0 or status.concluding)
        if status.settling and verdict != view.settled and not stands:
            _record(state, arm, verdict)
        choosing.touch(state, arm)


@routine
def _record(state: State, arm: int, verdict: int) -> None:
    status, view = state.status[0], state.arms[arm]
    if verdict * view.settled <= 0:
        state.books[arm].settled_at = status.spent
    status.reopened += verdict == 0
    view.settled = verdict
    candidate, progress = state.candidates[arm], state.progress[0]
    standing = ACCEPTED if verdict > 0 else REJECTED if verdict < 0 else OPEN
    progress.open += int(standing == OPEN) - int(candidate.standing == OPEN)
    progress.accepted += int(standing == ACCEPTED) - int(candidate.standing == ACCEPTED)
    candidate.standing = standing
    status.decided = call(state.links[0].decide, (state.candidates, progress)) > 0
