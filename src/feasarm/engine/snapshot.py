"""All that upper layers may know of the engine, at one moment."""

from dataclasses import dataclass

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.engine import spending
from feasarm.engine.design import Design
from feasarm.engine.state import State
from feasarm.evidence.forecast import more_needed
from feasarm.evidence.layout import Evidence
from feasarm.evidence.proofs import Proofs, read_proofs
from feasarm.goals.goal import OPEN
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
    pending: Integers
    weighed: Integers  # the slots before this one are in the evidence
    spent: Floats
    settled_at: Floats
    needed: Floats  # about how many more results would settle it; NaN or infinite if unknown
    limiting: Integers  # the face that it most clearly breaks, or least clearly meets
    exhausted: Flags  # every item has an outcome
    failing: Flags  # most of its results have been of no use
    out_of_free_trials: Flags
    proofs: Proofs


def take_snapshot(
    design: Design, state: State, evidence: Evidence, guesses: Integers, done: bool
) -> Snapshot:
    arms, books = state.arms.copy(), state.books.copy()
    finished = arms["pulls"] - arms["pending"]
    proofs = read_proofs(evidence, design.criteria, state.faces["violated"], arms["settled"] != 0)
    return Snapshot(
        design=design,
        total_spent=float(state.status[0].spent),
        decided=bool(state.status[0].decided),
        stopped=_stopped(state, done),
        chosen=design.goal.chosen(state.candidates, guesses),
        guesses=guesses,
        grades=np.abs(arms["settled"]),
        finished=finished,
        pending=arms["pending"],
        weighed=books["weighed"],
        spent=books["spent"],
        settled_at=books["settled_at"],
        needed=more_needed(evidence, state.faces),
        limiting=_limiting(state, proofs),
        exhausted=finished == arms["items"],
        failing=spending.mostly_wasted(arms["wasted"], finished),
        out_of_free_trials=books["free"] >= spending.MOST_FREE,
        proofs=proofs,
    )


def _stopped(state: State, done: bool) -> Stop | None:
    if state.status[0].decided:
        return "decided"
    spent = (state.arms["pulls"] >= state.arms["items"])[state.candidates["standing"] == OPEN]
    out_of_items = spent.all() or (spent.any() and spending.room(state) > 0)
    return None if not done else "items" if out_of_items else "budget"


def _limiting(state: State, proofs: Proofs) -> Integers:
    """The face with the largest excess in standard errors."""
    count, excess, squares = (state.faces[name] for name in ("count", "excess", "squares"))
    with np.errstate(all="ignore"):
        # One observation's worth of the spread over all arms stands in where an arm has none.
        spread = (squares + excess**2).sum(axis=0) / count.sum(axis=0)
        score = np.arctan(np.nan_to_num(excess * count / np.sqrt(squares + spread)))
    # Before that: a face that is proved to fail, one that looks so, then one with no data.
    violated = state.faces["violated"]
    proved = proofs.failed[:, : score.shape[1]] & violated
    score += 4 * (count == 0) + 8 * violated + 16 * proved
    return score.argmax(axis=1)
