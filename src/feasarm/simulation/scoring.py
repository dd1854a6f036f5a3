"""Whether a game's answer is wrong."""

import math
from typing import NamedTuple

from feasarm.checks import Flags, Floats, Integers
from feasarm.compiled import inline, routine
from feasarm.engine import guessing
from feasarm.engine.state import State
from feasarm.evidence.layout import Evidence
from feasarm.evidence.tally import average
from feasarm.goals.goal import ACCEPTED, BEATEN


class Truth(NamedTuple):
    sides: Integers  # 1 where an arm must be accepted, -1 where it must be rejected
    merits: Floats  # by the objective, where less is better; all 0 if there is none
    find: int  # 0 if every arm is to be sorted
    tolerance: float
    answer: Flags  # scratch


@routine
def is_wrong(state: State, evidence: Evidence, truth: Truth, errors: Floats, weight: float) -> bool:
    """Adds `weight` to the `errors` of each arm that is wrongly in the answer, or out of it."""
    count, worst = _answer(state, evidence, truth), -math.inf
    for arm in range(len(truth.sides)):
        worst = max(worst, truth.merits[arm] if truth.answer[arm] else -math.inf)
    wrong, has_room = False, count < truth.find or truth.find == 0
    for arm in range(len(truth.sides)):
        is_better = worst - truth.merits[arm] > truth.tolerance + 1e-12 * abs(worst)
        missed = truth.sides[arm] > 0 and not truth.answer[arm] and (has_room or is_better)
        if missed or (truth.sides[arm] < 0 and truth.answer[arm]):
            wrong = True
            errors[arm] += weight
    return wrong


@inline
def _answer(state: State, evidence: Evidence, truth: Truth) -> int:
    """Mark the arms that `Goal.chosen` would give, and return their number."""
    for arm in range(len(truth.answer)):
        truth.answer[arm] = truth.find == 0 and guessing.guess(state, arm) > 0
    for count in range(truth.find):
        best, least = -1, math.inf
        for arm in range(len(truth.answer)):
            key = math.inf if truth.answer[arm] else _key(state, evidence, arm)
            if key < least:
                best, least = arm, key
        if best < 0:
            return count
        truth.answer[best] = True
    return truth.find


@inline
def _key(state: State, evidence: Evidence, arm: int) -> float:
    """The least is chosen first, and infinity not at all."""
    status, candidate = state.status[0], state.candidates[arm]
    if candidate.standing != ACCEPTED and (
        status.decided or candidate.standing == BEATEN or guessing.guess(state, arm) <= 0
    ):
        return math.inf
    if status.contested:
        tally = evidence.tallies[arm, evidence.rules[0].scores]
        return average(tally) if tally.count else math.inf
    if state.arms[arm].rank or state.candidates[-1].ranked:
        return float(state.arms[arm].rank)
    return -math.inf if candidate.standing == ACCEPTED else -float(state.arms[arm].pulls)
