"""Verdicts for a curved region, from a box that holds all of an arm's means at once.

The arm is feasible when the box lies in the region, and infeasible when a tangent plane parts them.
"""

import math

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, call, inline, kernel, pointer, routine
from feasarm.compiled.arithmetic import log, sqrt, square
from feasarm.evidence import betting, student, tails
from feasarm.evidence.layout import CompiledRegion, Evidence
from feasarm.evidence.tally import (
    APPROXIMATE,
    EFFECT_VARIANCE,
    EXACT,
    UNPROVEN,
    average,
    left,
    margin_at_worst,
    mean,
    mean_at_worst,
    pool,
    unseen,
)

_MOST_CORNERS = 8  # dimensions; past 2**8 corners, only the ball around the box is tried


@routine
def confidence_box(evidence: Evidence, arm: int, box: Floats) -> int:
    """Write each metric's upper limit to box[0] and its lower to box[1]; return their grade."""
    account, grade = evidence.accounts[arm], EXACT
    for index in range(evidence.rules[0].scores):
        test, tally = evidence.tests[index], evidence.tallies[arm, index]
        if tally.count + tally.known and left(tally) == 0:
            limit = average(tally)
        else:
            limit = _limit(test, tally, account.share * test.portion)
            # Finite items only narrow the spread, but the bet's floor has no proof for them.
            if test.support != EXACT or tally.items < math.inf:
                grade = min(grade, APPROXIMATE)
        if tally.unsure:
            grade = min(grade, APPROXIMATE)
        if limit == math.inf:
            grade = UNPROVEN
        box[index % 2, index // 2] = -limit if index % 2 else limit
    return grade


@inline
def _limit(test: Record, tally: Record, level: float) -> float:
    """An upper limit of the mean over all items, from the values that were drawn."""
    rare = tails.enough_to_meet(level)
    guarded = tally.count >= student.MINIMUM and test.watched >= tails.drawn_from(tally, rare)
    if not tally.count or not (guarded or test.support == EXACT):
        return math.inf
    if test.support != UNPROVEN and test.low > -math.inf:
        limit = min(mean(tally) + betting.reach(tally, test.high - test.low, level), test.high)
    elif tally.count < student.enough_for_skew(tally, level):
        return math.inf
    else:
        if student.is_constant(tally, 0.0):
            reach = student.constant_reach(tally.count, mean(tally), 0.0, level)
        else:
            reach = student.reach(tally, unseen(tally), level, EFFECT_VARIANCE)
        limit = mean(tally) + max(reach, -log(level) * test.tail * unseen(tally) / tally.count)
    if not tally.known:
        return limit
    return (limit * pool(tally) + tally.known_total) / (pool(tally) + tally.known)


@routine
def _worst_box(evidence: Evidence, arm: int, box: Floats, surely: bool) -> bool:
    """Write how far the missing values could move the sample means; False if there are none.

    If `surely`, only as far as chance does not explain.
    """
    missing = False
    for index in range(evidence.rules[0].scores):
        test, tally = evidence.tests[index], evidence.tallies[arm, index]
        if not tally.count + tally.known:
            return False
        worst = mean_at_worst(test, tally)
        if surely:
            margin = margin_at_worst(test, tally, evidence.accounts[arm].share)
            worst = max(worst - margin, average(tally))
        box[index % 2, index // 2] = -worst if index % 2 else worst
        missing |= tally.missing + tally.lost > 0
    return missing


@kernel
def confidence_boxes(evidence: Evidence, boxes: Floats) -> None:
    for arm in range(len(boxes)):
        confidence_box(evidence, arm, boxes[arm])


def judge(
    evidence: Evidence, arm: int, faces: Records, region: CompiledRegion, work: Floats
) -> float:
    """As `polyhedral.judge`. `work` has four rows."""
    violated, account = faces[0].violated, evidence.accounts[arm]
    account.doubtful = account.lasting = False
    if _worst_box(evidence, arm, work, False) and not _agrees(violated, region, work):
        account.doubtful = _worst_box(evidence, arm, work, True)
        account.lasting = not _agrees(violated, region, work)
    grade = confidence_box(evidence, arm, work)
    if grade == UNPROVEN or not _agrees(violated, region, work):
        return UNPROVEN
    for index in range(evidence.rules[0].scores):
        evidence.tallies[arm, index].limit = work[index % 2, index // 2]
    return -grade if violated else grade


@routine
def _agrees(violated: bool, region: CompiledRegion, work: Floats) -> bool:
    """Whether all of the box in work[:2] is outside the region, if `violated`, or else inside."""
    locate, tangent, data, tolerance = region
    high, low, point, out = work[0], work[1], work[2], work[3]
    arguments, size, squared = (pointer(data), pointer(point), pointer(out)), len(point), 0.0
    for j in range(size):
        point[j] = (high[j] + low[j]) / 2
        squared += square(high[j] - point[j])
    if violated:
        excess, length = call(tangent, arguments), 0.0
        for j in range(size):
            excess -= abs(out[j]) * (high[j] - point[j])
            length += square(out[j])
        return excess > -tolerance * sqrt(length)
    if squared == 0 or call(locate, arguments) + sqrt(squared) <= tolerance:
        return True
    if size > _MOST_CORNERS:
        return False
    # Distance to a convex set is convex, so over a box it peaks at a corner.
    for corner in range(2**size):
        for j in range(size):
            point[j] = high[j] if corner >> j & 1 else low[j]
        if not call(locate, arguments) <= tolerance:
            return False
    return True
