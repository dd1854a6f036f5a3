"""Verdicts for a curved region, from a box that holds all of an arm's means at once.

The arm is feasible when the box lies in the region, and infeasible when a tangent plane parts them.
"""

import math

from feasarm.checks import Floats
from feasarm.compiled import Records, call, inline, kernel, pointer, routine
from feasarm.compiled.arithmetic import sqrt, square
from feasarm.evidence import betting, student
from feasarm.evidence.layout import CompiledRegion, Evidence
from feasarm.evidence.tally import APPROXIMATE, EXACT, UNPROVEN, mean
from feasarm.evidence.weighing import is_bounded, is_trusted

_MOST_CORNERS = 8  # dimensions; past 2**8 corners, only the ball around the box is tried


@routine
def confidence_box(evidence: Evidence, arm: int, box: Floats) -> int:
    """Write each metric's upper limit to box[0] and its lower to box[1]; return their grade."""
    account, grade = evidence.accounts[arm], EXACT
    for index in range(len(evidence.tests)):
        test, tally = evidence.tests[index], evidence.tallies[arm, index]
        level, limit = account.share * test.portion, math.inf
        trusted = is_bounded(test) and test.low > -math.inf and is_trusted(test, tally.count, level)
        if tally.count and account.seen == account.items:
            limit = mean(tally)
        elif tally.count and trusted:
            # Finite items only narrow the spread, but this floor has no proof for them.
            grade = grade if account.items == math.inf else min(grade, APPROXIMATE)
            limit = min(mean(tally) + betting.reach(tally, test.high - test.low, level), test.high)
        elif student.has_enough(tally, level):
            grade, unseen = min(grade, APPROXIMATE), 1 - account.seen / account.items
            if student.is_constant(tally, 0.0):
                limit = mean(tally) + student.constant_reach(tally.count, mean(tally), 0.0, level)
            else:
                limit = mean(tally) + student.reach(tally, unseen, level, student.EFFECT_VARIANCE)
        if limit == math.inf:
            grade = UNPROVEN
        box[index % 2, index // 2] = -limit if index % 2 else limit
    return grade


@kernel
def confidence_boxes(evidence: Evidence, boxes: Floats) -> None:
    for arm in range(len(boxes)):
        confidence_box(evidence, arm, boxes[arm])


def judge(
    evidence: Evidence, arm: int, faces: Records, region: CompiledRegion, work: Floats
) -> float:
    """As `weighing.judge`. `work` has four rows."""
    verdict = _verdict(evidence, arm, faces, region, work)
    for index in range(len(evidence.tests) if verdict else 0):
        evidence.tallies[arm, index].limit = work[index % 2, index // 2]
    return verdict


@inline
def _verdict(
    evidence: Evidence, arm: int, faces: Records, region: CompiledRegion, work: Floats
) -> int:
    locate, tangent, data, tolerance = region
    grade = confidence_box(evidence, arm, work)
    if grade == UNPROVEN:
        return UNPROVEN
    high, low, point, out = work[0], work[1], work[2], work[3]
    arguments, size, squared = (pointer(data), pointer(point), pointer(out)), len(point), 0.0
    for j in range(size):
        point[j] = (high[j] + low[j]) / 2
        squared += square(high[j] - point[j])
    if faces[0].violated:
        excess, length = call(tangent, arguments), 0.0
        for j in range(size):
            excess -= abs(out[j]) * (high[j] - point[j])
            length += square(out[j])
        return -grade if excess > -tolerance * sqrt(length) else UNPROVEN
    if squared == 0 or call(locate, arguments) + sqrt(squared) <= tolerance:
        return grade
    if size > _MOST_CORNERS:
        return UNPROVEN
    # Distance to a convex set is convex, so over a box it peaks at a corner.
    for corner in range(2**size):
        for j in range(size):
            point[j] = high[j] if corner >> j & 1 else low[j]
        if not call(locate, arguments) <= tolerance:
            return UNPROVEN
    return grade
