"""From results to verdicts, and from verdicts to whether the goal is decided."""

from feasarm.checks import Floats
from feasarm.compiled import call, inline, routine
from feasarm.engine import choosing, guessing, shelf
from feasarm.engine.items import item_at
from feasarm.engine.state import State
from feasarm.evidence.layout import Evidence
from feasarm.goals.goal import ACCEPTED, OPEN, REJECTED


@routine
def weigh_in_turn(state: State, evidence: Evidence, arm: int, item: int, row: Floats) -> None:
    """Pass a result to the evidence if it is the arm's next, and then those that waited for it.

    Quick results arrive first, and evidence in that order would be biased toward them. One that is
    early can only show that a metric is not 0/1.
    """
    book, view, weigh = state.books[arm], state.arms[arm], state.links[0].weigh
    if view.settled and view.settled * guessing.guess(state, arm) <= 0:
        _record(state, arm, 0)  # withdrawing a verdict can never make it wrong
    if item != item_at(state, arm, book.weighed):
        book.shelved = True
        shelf.put(state.shelf, arm, item, row)
        if call(weigh, (evidence, -1, row)):
            judge_all(state, evidence)
        return
    while True:
        book.weighed += 1
        if call(weigh, (evidence, arm, row)):
            judge_all(state, evidence)
        else:
            _judge(state, evidence, arm, False)
        if not book.shelved or book.weighed == view.items:
            return
        place = shelf.find_row(state.shelf, arm, item_at(state, arm, book.weighed))
        if place < 0:
            return
        row = state.shelf.rows[place]


@inline
def weigh_unjudged(state: State, evidence: Evidence, arm: int, row: Floats) -> None:
    """For results that all exist already. They are judged once, so their order cannot matter."""
    state.books[arm].weighed += 1
    call(state.links[0].weigh, (evidence, arm, row))


@routine
def judge_all(state: State, evidence: Evidence) -> None:
    for arm in range(len(state.arms)):
        _judge(state, evidence, arm, True)


@inline
def _judge(state: State, evidence: Evidence, arm: int, afresh: bool) -> None:
    status, links = state.status[0], state.links[0]
    region = (links.locate, links.tangent, state.region, status.tolerance)
    verdict = int(call(links.judge, (evidence, arm, state.faces[arm], region, state.work)))
    # A box that once fitted a curved region still holds the mean, so that verdict stands.
    if verdict != state.arms[arm].settled and (verdict or afresh or not status.curved):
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
