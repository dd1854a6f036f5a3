"""All that upper layers may know of the engine, at one moment."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.compiled import Records, kernel
from feasarm.engine import spending
from feasarm.engine.design import Design
from feasarm.engine.implying import AGAINST
from feasarm.engine.state import State
from feasarm.engine.trend_state import ASIDE
from feasarm.evidence.forecast import more_needed
from feasarm.evidence.layout import Evidence
from feasarm.evidence.proofs import Proofs, read_proofs
from feasarm.evidence.tally import APPROXIMATE
from feasarm.goals.goal import ACCEPTED, BEATEN, DOUBTFUL, STALLED
from feasarm.records import Stop


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """Each array has an entry for each arm. Nothing here changes as the game goes on."""

    design: Design
    total_spent: float
    decided: bool
    stopped: Stop | None
    chosen: Integers  # the goal's answer
    guesses: Integers  # 1 if the arm looks feasible, -1 if not, 0 for want of data
    grades: Integers  # of a settled verdict's proof; else UNPROVEN
    cleared: Flags  # for a gate
    finished: Integers  # trials with an outcome
    whole: Integers  # those with every required metric
    pending: Integers
    weighed: Integers  # (arms, streams): the slots before this one are in the evidence
    statuses: Integers
    merits: Floats  # by the objective, where less is better; NaN if there is none
    candidates: Records  # with what ranking.py makes of a measured objective
    faces: Records  # (arms, faces): the estimates
    tests: Records
    scores_test: int  # the first of a measured objective's two
    is_aside: Flags  # Trends are expected to settle it.
    rests_on: Flags  # a decided answer depends on its status
    status_grades: Integers  # of the proof behind that, which may be its duels
    leaders: Integers
    leaders_needs: Floats  # for each, the results that the guard on its duels asks for, or 0
    spent: Floats
    settled_at: Floats
    needed: Floats  # about how many more results would settle it; NaN or infinite if unknown
    limiting: Integers  # the face that it most clearly breaks, or least clearly meets
    exhausted: Flags  # every item has an outcome
    failing: Flags  # most of its results have been of no use
    out_of_free_trials: Flags
    proofs: Proofs
    implied_by: dict[int, list[int]]  # for each arm that is settled by other arms' results
    contradictions: Integers  # as in `Trends`


def take_snapshot(design: Design, state: State, chosen: Integers, done: bool) -> Snapshot:
    """The engine must just have worked out its answer, which is `chosen`."""
    arms, candidates, evidence = state.arms.copy(), state.candidates.copy(), state.evidence
    finished = arms["pulls"] - arms["pending"]
    statuses = candidates["status"]
    needed = np.empty(len(arms))
    proofs = read_proofs(evidence, design.criteria, arms["settled"] != 0)
    _forecast(evidence, state.faces, needed, effort=2e-5 * state.faces.size)
    if design.withheld is not None:
        needed[design.withheld] = np.nan
    needed[statuses == STALLED] = np.nan
    limiting = _limiting(state, proofs)
    if design.goal.chooses:  # No arm that may be chosen is settled by another's results.
        candidates["implied"][chosen] = 0
    settled = np.where(candidates["implied"], candidates["implied"], arms["settled"])
    cleared = (statuses == ACCEPTED) & design.goal.clears
    progress = state.game[0].progress
    if progress.clears and progress.decided and not progress.rejected:  # All are settled together.
        settled = np.maximum(settled, evidence.accounts["cleared"])
        proofs = dataclasses.replace(proofs, passed=proofs.suffices)
    needed[cleared] = np.nan
    implied_by = _sources(state, candidates["implied"], proofs, limiting)
    proofs = dataclasses.replace(proofs, doubtful=proofs.doubtful & (candidates["implied"] == 0))
    grades = np.where(statuses == BEATEN, candidates["beaten"], np.abs(settled))
    places = state.leaders.arms >= 0
    return Snapshot(
        design=design,
        total_spent=float(state.game[0].budget.costs.spent),
        decided=bool(state.game[0].progress.decided),
        stopped=_stopped(state, done),
        chosen=design.goal.in_order(chosen[design.is_candidate[chosen]]),
        guesses=candidates["guess"],
        grades=np.abs(settled),
        cleared=cleared,
        finished=finished,
        whole=finished - arms["wasted"],
        pending=arms["pending"],
        weighed=state.streams.cursors["read"].copy(),
        statuses=statuses,
        merits=candidates["merit"] if design.criteria.objective else np.full(len(arms), np.nan),
        candidates=candidates,
        faces=state.faces.copy(),
        tests=evidence.tests.copy(),
        scores_test=int(evidence.rules[0].scores),
        is_aside=arms["role"] == ASIDE,
        rests_on=design.goal.rests_on(statuses, chosen),
        status_grades=np.where(statuses == DOUBTFUL, APPROXIMATE, grades),
        leaders=state.leaders.arms[places],
        leaders_needs=state.leaders.duels.each["leader_needs"].max(axis=1, initial=0)[places],
        spent=state.costs["spent"].copy(),
        settled_at=candidates["settled_at"],
        needed=needed,
        limiting=limiting,
        exhausted=finished == arms["items"],
        failing=spending.mostly_wasted(arms["wasted"], finished),
        out_of_free_trials=state.costs["free"] >= spending.MOST_FREE,
        proofs=proofs,
        implied_by=implied_by,
        contradictions=state.trends.contradictions.copy(),
    )


@kernel
def _forecast(evidence: Evidence, faces: Records, needed: Floats) -> None:
    for arm in range(len(needed)):
        needed[arm] = more_needed(evidence, arm, faces[arm])


def _stopped(state: State, done: bool) -> Stop | None:
    game, cursors = state.game[0], state.streams.cursors
    if game.progress.decided or not done:
        return "decided" if game.progress.decided else None
    is_doubtful = np.isin(state.candidates["status"], (DOUBTFUL, STALLED))
    wanted = np.flatnonzero(state.arms["open"] | state.arms["leads"] | is_doubtful)
    if (cursors["read"] == cursors["size"])[wanted].all():
        return "items"
    if not game.progress.open:
        return "doubtful"
    budget, is_finite = game.budget, state.arms["items"][wanted].min() < np.inf
    is_held_back = all(spending.is_held_back(state, arm) for arm in wanted.tolist())
    return "items" if is_finite and spending.room(budget) > 0 and not is_held_back else "budget"


def _sources(
    state: State, implied: Integers, proofs: Proofs, limiting: Integers
) -> dict[int, list[int]]:
    """The arms behind each implied verdict. An implied failure's face is made its `limiting`."""
    if not implied.any():
        return {}
    claims, failing, passing = state.trends.claims, np.flatnonzero(implied < 0), implied > 0
    limiting[failing] = np.where(claims["lead"] < AGAINST, claims["broken"], 0).argmax(axis=0)[
        failing
    ]
    broken_by = claims["broken_by"][limiting[failing], failing].tolist()
    sources = {arm: [by] for arm, by in zip(failing.tolist(), broken_by, strict=True)}
    is_own = proofs.passed & ~state.faces["violated"]
    passed_by = np.where(is_own, -1, claims["passed_by"].T)[passing].tolist()
    for arm, each in zip(np.flatnonzero(passing).tolist(), passed_by, strict=True):
        sources[arm] = sorted(set(each) - {-1})
    return {arm: each for arm, each in sources.items() if each != [arm]}


def _limiting(state: State, proofs: Proofs) -> Integers:
    """The face with the largest excess in standard errors."""
    count, excess, squares = (state.faces[name] for name in ("count", "excess", "squares"))
    if not count.size:
        return np.zeros(len(count), np.int64)
    with np.errstate(all="ignore"):
        # One observation's worth of the spread over all arms stands in where an arm has none.
        spread = (squares + excess**2).sum(axis=0) / count.sum(axis=0)
        score = np.arctan(np.nan_to_num(excess * count / np.sqrt(squares + spread)))
    # Before that: a face that is proved to fail, one that looks so, then one not proved to pass.
    violated = state.faces["violated"]
    proved = proofs.failed[:, : score.shape[1]] & violated
    score += 4 * ~proofs.suffices[:, : score.shape[1]] + 8 * violated + 16 * proved
    return score.argmax(axis=1)
