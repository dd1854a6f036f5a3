"""Verdicts for a curved region, from a box that holds all of an arm's means at once.

The arm is feasible when the box lies in the region, and infeasible when a tangent plane parts them.
"""

import math

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, call, compilable, inline, kernel, pointer
from feasarm.compiled.arithmetic import log, sqrt, square
from feasarm.evidence import betting, mean_test, student, tails
from feasarm.evidence.layout import (
    LASTING,
    NO_DOUBT,
    OVERTURNED,
    UNPROVED,
    CompiledRegion,
    Evidence,
)
from feasarm.evidence.tally import (
    APPROXIMATE,
    EFFECT_VARIANCE,
    EXACT,
    UNPROVEN,
    average,
    left,
    mean,
    pool,
    unseen,
)
from feasarm.requirements.criteria import LARGEST

_MOST_CORNERS = 8  # dimensions; past 2**8 corners, only the ball around the box is tried


@compilable
def confidence_box(evidence: Evidence, arm: int, box: Floats) -> int:
    """Write each metric's upper limit to box[0] and its lower to box[1]; return their grade."""
    account, grade = evidence.accounts[arm], EXACT
    for index in range(evidence.rules[0].scores):
        test, tally = evidence.tests[index], evidence.tallies[arm, index]
        if tally.count + tally.known and left(tally) == 0:
            limit = average(tally)
        else:
            limit = _limit(test, evidence.tests[index ^ 1], tally, tally.level)
            # Finite items only narrow the spread, but the bet's floor has no proof for them.
            if test.support != EXACT or tally.items < math.inf:
                grade = min(grade, APPROXIMATE)
        if tally.unsure or account.rough:
            grade = min(grade, APPROXIMATE)
        if limit == math.inf:
            grade = UNPROVEN
        box[index % 2, index // 2] = -limit if index % 2 else limit
    return grade


@inline
def _limit(test: Record, opposite: Record, tally: Record, level: float) -> float:
    """An upper limit of the mean over all items, from the values that were drawn."""
    rare = tails.enough_to_watch(test, level)
    guarded = tally.count >= student.MINIMUM and test.watched >= tails.drawn_from(tally, rare)
    if not tally.count or not (guarded or test.support == EXACT):
        return math.inf
    if tally.block > 1:
        limit = mean(tally) + mean_test.reach_of_blocks(test, tally, level)
    elif test.support != UNPROVEN and opposite.limited:
        limit = min(mean(tally) + betting.reach(tally, test.high + opposite.high, level), test.high)
    elif tally.count < student.enough_for_skew(tally, level):
        return math.inf
    else:
        if student.is_constant(tally, 0.0):
            reach = student.constant_reach(tally.count, mean(tally), 0.0, level)
        else:
            reach = student.reach(
                tally.count, tally.squares, tally.cubes, unseen(tally), level, EFFECT_VARIANCE
            )
        limit = mean(tally) + max(reach, -log(level) * test.tail * unseen(tally) / tally.count)
    if not tally.known:
        return limit
    return (limit * pool(tally) + tally.known_total) / (pool(tally) + tally.known)


@compilable
def _widen(evidence: Evidence, arm: int, box: Floats, doubt: int) -> None:
    """Write the box that the unknown values, at their worst, give. It tells this `doubt`.

    That is the box of the sample means for OVERTURNED, as much of it as chance does not explain
    for LASTING, and the box that holds the true means for UNPROVED.
    """
    level = evidence.accounts[arm].doubt_level
    for index in range(evidence.rules[0].scores):
        test, tally = evidence.tests[index], evidence.tallies[arm, index]
        end, sign = mean_test.mean_at_worst(test, tally), -1.0 if index % 2 else 1.0
        if doubt == LASTING:
            end = max(mean_test.least_at_worst(test, tally, level), average(tally))
        elif doubt == UNPROVED:
            if tally.unsure:
                end += mean_test.reach_at_worst(test, tally, tally.level)
            end = max(end, sign * box[index % 2, index // 2])
        box[index % 2, index // 2] = sign * min(end, LARGEST)


@kernel
def confidence_boxes(evidence: Evidence, boxes: Floats) -> None:
    for arm in range(len(boxes)):
        confidence_box(evidence, arm, boxes[arm])


def judge(
    evidence: Evidence, arm: int, faces: Records, region: CompiledRegion, work: Floats
) -> float:
    """As `polyhedral.judge`. `work` has four rows."""
    violated, account = faces[0].violated, evidence.accounts[arm]
    account.doubt, unsure = NO_DOUBT, False
    for tally in evidence.tallies[arm, : evidence.rules[0].scores]:
        unsure |= (tally.missing if violated else tally.unsure) > 0 and faces[0].count > 0
    if unsure:
        for doubt in range(OVERTURNED, LASTING + 1):
            _widen(evidence, arm, work, doubt)
            if _agrees(violated, region, work):
                break
            account.doubt = doubt
    grade = confidence_box(evidence, arm, work)
    account.holds_as_seen = grade != UNPROVEN and _agrees(violated, region, work)
    if not account.holds_as_seen:
        return UNPROVEN
    if unsure and not violated:
        _widen(evidence, arm, work, UNPROVED)
        if not _agrees(violated, region, work):
            account.doubt = max(account.doubt, UNPROVED)
            return UNPROVEN
    for index in range(evidence.rules[0].scores):
        evidence.tallies[arm, index].end = work[index % 2, index // 2]
    return -grade if violated else grade


@compilable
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
