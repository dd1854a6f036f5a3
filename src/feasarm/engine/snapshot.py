"""All that upper layers may know of the engine, at one moment."""

from dataclasses import dataclass

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.engine import spending
from feasarm.engine.design import Design
from feasarm.engine.layout import Streams
from feasarm.engine.state import State
from feasarm.evidence.forecast import more_needed
from feasarm.evidence.layout import Evidence
from feasarm.evidence.proofs import Proofs, read_proofs
from feasarm.evidence.tally import APPROXIMATE
from feasarm.goals.goal import BEATEN, DOUBTFUL, Field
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
    finished: Integers  # trials with an outcome
    whole: Integers  # those with every required metric
    pending: Integers
    weighed: Integers  # (arms, streams): the slots before this one are in the evidence
    standings: Integers
    merits: Floats  # by the objective, where less is better; NaN if there is none
    objective_errors: Floats  # the standard error of a measured one, were its items a sample
    rests_on: Flags  # a decided answer depends on its standing
    standing_grades: Integers  # of the proof behind that, which may be its duels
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


def take_snapshot(
    design: Design,
    state: State,
    evidence: Evidence,
    streams: Streams,
    guesses: Integers,
    done: bool,
) -> Snapshot:
    arms, books = state.arms.copy(), state.books.copy()
    finished = arms["pulls"] - arms["pending"]
    proofs = read_proofs(evidence, design.criteria, state.faces["violated"], arms["settled"] != 0)
    decided, standings = bool(state.status[0].decided), state.candidates["standing"].copy()
    needed, merits = more_needed(evidence, state.faces), _merits(design, evidence)
    grades = np.where(standings == BEATEN, books["beaten"], np.abs(arms["settled"]))
    usable = ~proofs.doubtful & (~np.isnan(merits) if design.criteria.objective else True)
    field = Field(
        standings=standings,
        eligible=(guesses > 0) & usable & (standings != BEATEN),
        looks_feasible=guesses > 0,
        merits=merits,
        grades=grades,
        needed=needed,
    )
    chosen = design.goal.chosen(field, decided)
    return Snapshot(
        design=design,
        total_spent=float(state.status[0].spent),
        decided=decided,
        stopped=_stopped(state, done, design.keeps_all),
        chosen=chosen,
        guesses=guesses,
        grades=np.abs(arms["settled"]),
        finished=finished,
        whole=finished - arms["wasted"],
        pending=arms["pending"],
        weighed=streams.cursors["read"].copy() if design.keeps_all else books["weighed"][:, None],
        standings=standings,
        merits=merits,
        objective_errors=_objective_errors(design, evidence),
        rests_on=design.goal.rests_on(field, chosen),
        standing_grades=np.where(standings == DOUBTFUL, APPROXIMATE, grades),
        leaders=streams.leaders[streams.leaders >= 0],
        leaders_needs=streams.duels.tallies["limit"].max(axis=1, initial=0)[streams.leaders >= 0],
        spent=books["spent"],
        settled_at=books["settled_at"],
        needed=needed,
        limiting=_limiting(state, proofs),
        exhausted=finished == arms["items"],
        failing=spending.mostly_wasted(arms["wasted"], finished),
        out_of_free_trials=books["free"] >= spending.MOST_FREE,
        proofs=proofs,
    )


def _stopped(state: State, done: bool, keeps_all: bool) -> Stop | None:
    if state.status[0].decided:
        return "decided"
    if not done:
        return None
    arms, has_room = state.arms[state.arms["open"]], spending.room(state) > 0
    ended = (arms["pulls"] >= arms["items"]) | (arms["items"] < np.inf) & keeps_all
    if has_room:
        return "items" if ended.any() or state.status[0].budget == np.inf else "budget"
    return "items" if ended.any() and ended.all() and not keeps_all else "budget"


def _merits(design: Design, evidence: Evidence) -> Floats:
    """Rounded, so that arms which tie on all items go by their order."""
    if (known := design.goal.merits()) is not None or not design.criteria.score:
        return np.full(design.arms, np.nan) if known is None else known
    tallies = evidence.tallies[:, evidence.rules[0].scores]
    totals = tallies["count"] * (tallies["origin"] + tallies["shift"]) + tallies["known_total"]
    with np.errstate(invalid="ignore"):
        fraction, exponent = np.frexp(totals / (tallies["count"] + tallies["known"]))
    return np.ldexp(fraction.round(13), exponent)


def _objective_errors(design: Design, evidence: Evidence) -> Floats:
    if not design.criteria.score:
        return np.zeros(design.arms)
    tallies = evidence.tallies[:, evidence.rules[0].scores]
    return np.sqrt(tallies["squares"]) / tallies["count"].clip(1)


def _limiting(state: State, proofs: Proofs) -> Integers:
    """The face with the largest excess in standard errors."""
    count, excess, squares = (state.faces[name] for name in ("count", "excess", "squares"))
    if not count.size:
        return np.zeros(len(count), np.int64)
    with np.errstate(all="ignore"):
        # One observation's worth of the spread over all arms stands in where an arm has none.
        spread = (squares + excess**2).sum(axis=0) / count.sum(axis=0)
        score = np.arctan(np.nan_to_num(excess * count / np.sqrt(squares + spread)))
    # Before that: a face that is proved to fail, one that looks so, then one with no data.
    violated = state.faces["violated"]
    proved = proofs.failed[:, : score.shape[1]] & violated
    score += 4 * (count == 0) + 8 * violated + 16 * proved
    return score.argmax(axis=1)
