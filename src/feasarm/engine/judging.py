"""From the evidence to verdicts, and from verdicts to whether the goal is decided."""

from feasarm.compiled import Record, call, compilable, inline
from feasarm.engine import choosing, guessing
from feasarm.engine.state import State
from feasarm.evidence.layout import LASTING, NO_DOUBT, OVERTURNED
from feasarm.goals.goal import ACCEPTED, BASELINE, BEATEN, DOUBTFUL, OPEN, REJECTED, STALLED


@compilable
def judge(state: State, only: int) -> None:
    """Bring one arm's verdict up to date or, with -1, judge every arm afresh."""
    links, evidence, estimates = state.links[0], state.evidence, state.game[0].estimates
    region = (links.locate, links.tangent, state.region, estimates.tolerance)
    first, stop = (0, len(state.arms)) if only < 0 else (only, only + 1)
    for arm in range(first, stop):
        view, account = state.arms[arm], evidence.accounts[arm]
        if state.candidates[arm].status == BASELINE:
            continue
        verdict = int(call(links.judge, (evidence, arm, state.faces[arm], region, state.work)))
        # A box that once fitted a curved region still holds the mean, so that verdict stands.
        may_stand = estimates.curved and not verdict and only >= 0 and not account.doubt
        if may_stand and view.settled * guessing.guess(state, arm) > 0:
            verdict = view.settled
        if account.withheld:
            verdict, account.cleared = min(verdict, 0), 0
        elif account.cleared:  # It holds even with its missing results at their worst.
            account.doubt = NO_DOUBT
        if account.unlike:  # It stays open, so that no choice passes over it either.
            account.doubt = OVERTURNED
        if links.imply.function:
            state.candidates[arm].proved = verdict
            verdict = int(call(links.imply, (state, arm)))
        set_verdict(state, arm, verdict)
        if links.fewest.function and not view.settled:
            view.fewest = call(links.fewest, (evidence, arm, state.faces[arm]))


@inline
def set_verdict(state: State, arm: int, verdict: int) -> None:
    """Every verdict is set and withdrawn here, whatever it follows from."""
    view, game, account = state.arms[arm], state.game[0], state.evidence.accounts[arm]
    is_implied = verdict != 0 and verdict == state.candidates[arm].implied
    view.doubtful = account.doubt > 0 and not is_implied
    if game.progress.settling:
        if verdict * view.settled <= 0:
            state.candidates[arm].settled_at = game.budget.costs.spent
        view.settled = verdict
        if verdict or view.doubtful or not view.open or account.on_a_bound or account.cleared:
            update_status(state, arm)
    choosing.touch(state, arm)


@compilable
def update_status(state: State, arm: int) -> None:
    """Bring the arm's status in line with its verdict and its duels, and tell the goal."""
    progress, view, candidate = state.game[0].progress, state.arms[arm], state.candidates[arm]
    account, status = state.evidence.accounts[arm], OPEN
    if view.settled < 0 and not (view.doubtful and (progress.chooses or progress.clears)):
        status = REJECTED
    elif candidate.beaten and not account.unlike:
        status = BEATEN
    elif view.doubtful:  # It stays open for as long as its doubt may be bad luck.
        status = DOUBTFUL if account.doubt == LASTING and account.holds_as_seen else OPEN
    elif account.cleared or (view.settled > 0 and (view.leads or not len(state.leaders.arms))):
        status = ACCEPTED
    elif _is_stalled(state, arm):
        status = STALLED
    if candidate.status in (status, BASELINE):
        return
    _count(progress, candidate.status, -1)
    _count(progress, status, 1)
    candidate.status = status
    view.open = status == OPEN and not candidate.unneeded
    progress.reopened += status == OPEN
    if not progress.is_deferred:
        decide(state)


@inline
def _is_stalled(state: State, arm: int) -> bool:
    """Whether it can neither be settled as the answer needs, nor be put out by a duel."""
    if state.arms[arm].settled:
        return state.candidates[arm].cannot_lose
    may_lose = state.arms[arm].worse > -1 and not state.candidates[arm].cannot_lose
    return state.evidence.accounts[arm].on_a_bound and not may_lose


@compilable
def decide(state: State) -> None:
    """Ask the goal whether it is decided, and which arms it still needs."""
    progress = state.game[0].progress
    progress.decided = call(state.links[0].decide, (state.candidates, progress)) > 0
    progress.reopened += progress.needs_changed
    if progress.needs_changed:
        progress.needs_changed, state.game[0].schedule.next_review = False, 0
        for each in range(len(state.arms)):
            other = state.candidates[each]
            state.arms[each].open = other.status == OPEN and not other.unneeded


@inline
def _count(progress: Record, status: int, change: int) -> None:
    progress.open += change * int(status == OPEN)
    progress.accepted += change * int(status == ACCEPTED)
    progress.rejected += change * int(status == REJECTED)
    progress.doubtful += change * int(status == DOUBTFUL)
    progress.beaten += change * int(status == BEATEN)
    progress.stalled += change * int(status == STALLED)
