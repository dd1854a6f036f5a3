"""About how many more measurements would settle an arm, if its means stay where they are.

`by_bets` and `by_t_test` are the formulas behind every forecast, of a study or of a plan.
"""

import math
from typing import Any

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, compilable, inline
from feasarm.compiled.arithmetic import log, sqrt, square
from feasarm.evidence import betting, mean_test, polyhedral, student, tails
from feasarm.evidence.layout import Evidence
from feasarm.evidence.tally import EXACT, UNPROVEN, mean, pool, slack

# What a test pays, in log wealth, for not knowing the effect size beforehand.
_BETTING_PRICE, _STUDENT_PRICE = 1.5, 2.0
_TELLING = 4  # fewer values than this say too little of skew or constancy


@inline
def by_bets(room: Any, variance: Any, high: Any, nats: Any) -> Any:
    """The values that a bet takes if their mean is `room` inside the bound. `nats` is -log(level).

    It takes numbers or arrays, as does `by_t_test`.
    """
    return (_BETTING_PRICE + nats) / tails.growth(room, variance, high)


@inline
def by_t_test(room: Any, variance: Any, nats: Any) -> Any:
    return 2 * (_STUDENT_PRICE + nats) * (variance / square(room) + 0.5)


@compilable
def more_needed(evidence: Evidence, arm: int, faces: Records) -> float:
    """It is infinite or NaN if the arm sits on a bound or has no data."""
    if evidence.rules[0].curved:
        return _more(evidence.tallies[arm, 0], _for_a_box(evidence, arm, faces[0]))
    to_pass, to_fail, violated = 0.0, math.inf, False
    for face in range(len(faces)):
        index = 2 * face + 1 if faces[face].violated else polyhedral.passing_test(evidence, face)
        tally = evidence.tallies[arm, index]
        more = 0.0 if tally.proof else _more(tally, _count_needed(evidence, arm, index))
        if faces[face].violated:
            to_fail, violated = min(to_fail, more), True
        else:
            to_pass = max(to_pass, more)
    more = to_fail if violated else to_pass
    return more if more else 1.0


@inline
def _more(tally: Record, count: float) -> float:
    """In trials, from the count of values that it takes. Blanks will go on at the same rate."""
    if tally.count < 2 or math.isnan(count) or tally.seen == tally.items:
        return math.inf
    more = (count - tally.count) * (tally.seen - tally.known) / tally.count
    return min(max(more, math.ceil(0.05 * tally.seen)), tally.items - tally.seen)


@compilable
def _count_needed(evidence: Evidence, arm: int, index: int) -> float:
    test, tally = evidence.tests[index], evidence.tallies[arm, index]
    level, nats, room = tally.level, -log(tally.level), slack(tally)
    if tally.count < 2:
        return math.inf
    variance = tally.squares / tally.count
    if test.passes and tally.unsure:
        values, squares, _ = mean_test.moments_at_worst(test, tally)
        room, variance = -mean_test.mean_at_worst(test, tally), squares / values
    if not room > 0:
        return math.inf
    if tally.block > 1:
        spread = tally.blocks.squares / tally.blocks.count if tally.blocks.count > 1 else variance
        return tally.block * max(by_t_test(room, spread, nats), mean_test.FEWEST_BLOCKS)
    if test.of_averages:  # With an overlap, the error of their mean has a floor.
        room_left = square(room) - 2 * (nats + 1) * test.overlap * variance
        count = by_t_test(sqrt(room_left), variance, nats) if room_left > 0 else math.inf
    elif test.support != UNPROVEN:
        count = by_bets(room, variance, test.high, nats)
    else:
        plain = by_t_test(room, variance, nats)
        # A term that never varied takes a part of the slack that shrinks as 1 / count.
        flat = polyhedral.hidden(evidence, arm, index, level) * tally.count / room
        count = square(sqrt(plain / 4) + sqrt(plain / 4 + flat))
    return max(_from_pool(tally, count), _fewest_allowed(evidence, arm, index))


def fewest(evidence: Evidence, arm: int, faces: Records) -> float:
    """The least count that the guards allow the verdict to which the arm leans."""
    to_pass, to_fail = 0.0, math.inf
    if evidence.rules[0].curved:
        return to_pass
    for face in range(len(faces)):
        index = 2 * face + int(faces[face].violated)
        level = evidence.tallies[arm, index].level
        least = min(_fewest_allowed(evidence, arm, index), 2 * tails.enough_to_meet(level))
        if evidence.tallies[arm, index].count < _TELLING:
            least = min(least, student.MINIMUM)
        if faces[face].violated:
            to_fail = min(to_fail, least)
        else:
            to_pass = max(to_pass, least)
    return to_fail if to_fail < math.inf else to_pass


@compilable
def _fewest_allowed(evidence: Evidence, arm: int, index: int) -> float:
    """The least count that the guards allow a test to win with, however clear its mean is."""
    test, tally = evidence.tests[index], evidence.tallies[arm, index]
    level, offset = tally.level, test.offset
    if test.of_averages:
        return student.FEWEST_AVERAGES
    if test.support == EXACT:
        return float(test.fewest)
    least = polyhedral.fewest_guarded(evidence, arm, index, level)
    if test.support != UNPROVEN:
        return least
    if not student.is_constant(tally, offset):
        return max(least, student.enough_for_skew(tally, level))
    return max(least, student.constant_reach(1, offset + mean(tally), offset, level) / slack(tally))


@inline
def _for_a_box(evidence: Evidence, arm: int, face: Record) -> float:
    """The box must clear the tangent plane, which takes D times the variance."""
    tally, room = evidence.tallies[arm, 0], abs(face.excess) + face.tolerance
    level = tally.level
    count = by_t_test(room, face.squares / face.count * len(evidence.columns), -log(level))
    for index in range(evidence.rules[0].scores):
        test, each = evidence.tests[index], evidence.tallies[arm, index]
        if test.support != EXACT:
            count = max(count, each.count + tails.enough_to_watch(test, level) - test.watched)
        if test.support == UNPROVEN and student.is_constant(each, 0.0):
            count = max(count, student.constant_reach(1, mean(each), 0.0, level) / room)
    return _from_pool(tally, max(count, student.MINIMUM))


@inline
def _from_pool(tally: Record, count: float) -> float:
    return 1 / (1 / count + 1 / pool(tally))


def usual_counts(
    room: Floats, variance: Floats, high: Any, support: Any, level: Floats, items: Floats
) -> Floats:
    """The values that tests usually take in all, for whole arrays of means at once."""
    with np.errstate(all="ignore"):
        testing = np.maximum(by_t_test(room, variance, -np.log(level)), student.MINIMUM)
        counts = np.where(support, by_bets(room, variance, high, -np.log(level)), testing)
        return np.asarray(1 / (1 / np.nan_to_num(counts, nan=np.inf) + 1 / items))


def fewest_ever(low: float, high: float, level: float) -> float:
    """The least count with which a test on values between these limits could win at all."""
    if high <= 0:
        return 1
    if high == math.inf:
        return student.MINIMUM
    if not -math.inf < low < 0:
        return 1
    plan, counts = betting.plan_for(low, high), np.unique(np.geomspace(1, 1e7, 700).round())
    logs = np.log(plan[1]) + counts[:, None] * np.log1p(plan[0] * -low / high)
    return float(counts[(np.logaddexp.reduce(logs, axis=1) >= -math.log(level)).argmax()])
