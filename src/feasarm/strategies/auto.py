"""The default rule. docs/auto.md derives it, and benchmarks/tuning.py found its constants."""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, compilable, inline
from feasarm.compiled.arithmetic import log, sqrt, square
from feasarm.strategies.strategy import Setting, Strategy


class Constants(NamedTuple):
    patience: float = 0.69  # the weight of ln n beside z
    cusp: float = 0.37  # of sqrt(z), as a toss-up gains most from one more result
    overlap: float = 1.2  # faces this many standard errors inside still add to a rejection
    discount: float = 0.2  # taken off a rejection, since its faces are seldom independent
    slack: float = 0.3  # the share of a tolerance that counts as distance
    nearness: float = 2.0  # how much the pooled variance favours arms near the bound
    least_weight: float = 18.0  # of the pooled variance, in results, when arms differ in spread
    most_weight: float = 75.0  # what is added to that when they do not
    gap_weight: float = 0.75  # the share of the squared gap that counts as variance, as in a t-test


_PATIENCE, _CUSP, _OVERLAP, _DISCOUNT, _SLACK = range(5)
_NEARNESS, _LEAST_WEIGHT, _MOST_WEIGHT, _GAP_WEIGHT = range(5, 9)
_SETTLING_Z, _SETTLING_PRICE, _ALLOWANCE, _POOLS = range(9, 13)
_WORTH_OF_SETTLING = 0.05  # settling every arm counts as much as this chance of a wrong answer
_SETTLING_SHARE = 0.5  # of the average arm's spending; an arm that this would settle goes first
_SETTLED_SHARE = 0.12  # of all spending; so much may go to the arms that are cheapest to settle
_LEEWAY = 1.3  # such an arm is given up once its price has risen by this factor
_FEWEST_TO_SETTLE = 30
_FAR = 1e4  # standard errors; further than this makes no difference


@dataclass(frozen=True)
class Auto(Strategy):
    """Each arm twice, then the least h(z) + ln(n · cost), and nothing for a settled arm.

    z is the arm's distance from a changed verdict, in standard errors, so units do not matter.
    The index is about minus the log of the error that one more unit of budget would remove.
    It can overlook an arm whose mean is decided by outliers that have not come up yet.
    """

    name = "auto"
    warmup = 2
    reads_gap = False
    skips_settled = True
    round_margin = math.inf  # Each open arm needs its pairs sooner or later.
    _constants: ClassVar[Constants] = Constants()

    def memory(self, setting: Setting) -> Floats:
        """The constants, three numbers for settling, then each face's prior squares and weight."""
        settling = [0.0, setting.arms / _WORTH_OF_SETTLING, 0.0]
        if setting.confidence is not None:
            settling[0] = 2 * (math.log(setting.arms / (1 - setting.confidence)) + 2)
        return np.concatenate([self._constants, settling, np.tile([0.0, 1.0], setting.faces)])

    @staticmethod
    def priority(arm: Record, faces: Records, memory: Floats) -> float:
        if not arm.open:
            return math.inf
        unseen = share_unseen(arm)
        # Pending trials count as if they had confirmed the means, which spreads a batch.
        z, single, violated = distance(faces, memory, float(arm.pending), 1 / unseen)
        shape = z + memory[_CUSP] * sqrt(z + 0.05) - violated * memory[_DISCOUNT]
        index = shape + memory[_PATIENCE] * log((arm.pulls - 1) * unseen * arm.cost)
        if not memory[_SETTLING_Z]:
            return index
        # An obvious arm is no risk to the answer, but to have it settled is worth something too.
        enough = _enough(arm, single, memory)
        if arm.pending and arm.pulls >= enough:
            return index
        more = max(enough - arm.pulls, 0.2 * arm.pulls)
        if (arm.pulls + more) * arm.cost <= max(memory[_ALLOWANCE], arm.note):
            return index - _FAR
        return min(index, memory[_PATIENCE] * log(more * arm.cost * memory[_SETTLING_PRICE]))

    @staticmethod
    def review(arms: Records, faces: Records, memory: Floats, stalled: int) -> float:
        review_pools(faces, memory)
        if memory[_SETTLING_Z]:
            memory[_ALLOWANCE] = _allowance(arms, faces, memory)
        return 0.0


@compilable
def review_pools(faces: Records, memory: Floats) -> None:
    """Work out each face's prior variance and its weight, which `distance` reads."""
    for index in range(faces.shape[1]):
        variance, spread = _pool(faces, index, memory[_NEARNESS])
        weight = memory[_LEAST_WEIGHT] + 1 / (1 / memory[_MOST_WEIGHT] + spread / 2)
        memory[_POOLS + 2 * index] = weight * variance
        memory[_POOLS + 2 * index + 1] = weight


@inline
def _enough(arm: Record, z: float, memory: Floats) -> float:
    """About how many results would settle the arm, were it to keep this distance."""
    unseen = share_unseen(arm)
    return max(arm.pulls / (unseen * z * z / memory[_SETTLING_Z] + 1 - unseen), _FEWEST_TO_SETTLE)


@compilable
def _allowance(arms: Records, faces: Records, memory: Floats) -> float:
    """An arm that this much would settle goes first.

    The arms that are cheapest to settle get a larger allowance of their own, as their `note`.
    """
    spent = invested = 0.0
    for arm in arms:
        spent += arm.pulls * arm.cost
        invested += arm.pulls * arm.cost if arm.settled else 0.0
    purse = _SETTLED_SHARE * spent - invested
    for arm in arms:
        arm.note = 0.0
        if purse > 0 and arm.open:
            z = distance(faces[arm.index], memory, 0.0, 1 / share_unseen(arm))[1]
            arm.note = max(_enough(arm, z, memory), 1.2 * arm.pulls) * arm.cost
    low, high = 0.0, purse
    if not purse > 0:
        return _SETTLING_SHARE * spent / len(arms)
    for _ in range(8):  # the price up to which the purse holds all arms
        middle, total = (low + high) / 2, 0.0
        for arm in arms:
            total += arm.note if arm.note <= middle else 0.0
        low, high = (middle, high) if total <= purse else (low, middle)
    for arm in arms:
        purse -= arm.note if arm.note <= low else 0.0
    for arm in arms:
        fits = low < arm.note <= min(high, purse)
        purse -= arm.note if fits else 0.0
        arm.note *= _LEEWAY if fits or arm.note <= low else 0.0
    return _SETTLING_SHARE * spent / len(arms)


@inline
def share_unseen(arm: Record) -> float:
    """Above 0, since an arm that has had all of its items may still wait for another's results."""
    return max(1 - arm.pulls / arm.items, 1e-9)


@inline
def distance(
    faces: Records, memory: Floats, pending: float, gain: float
) -> tuple[float, float, bool]:
    """z; the same for the one face that would settle the arm; and whether it looks infeasible.

    From inside, z is to the nearest face. From outside, the faces that are broken or close add up.
    """
    against, worst, nearest, violated = 0.0, 0.0, _FAR, False
    for index in range(len(faces)):
        face = faces[index]
        prior, weight = memory[_POOLS + 2 * index], memory[_POOLS + 2 * index + 1]
        excess = face.excess
        squares = face.squares + prior + memory[_GAP_WEIGHT] * face.count * excess * excess
        count = (face.count + pending) * gain
        precision = sqrt(count * (face.count - 1 + weight) / (squares + 1e-280))
        violated |= excess * precision > 1e-7  # not by rounding alone
        tolerance = memory[_SLACK] * face.tolerance
        outside = min((tolerance + excess) * precision, _FAR)
        inside = (tolerance - excess) * precision if squares > 0 or count == 0 else _FAR
        worst, nearest = max(worst, outside), min(nearest, inside)
        against += square(max(outside + memory[_OVERLAP], 0.0))
    if violated:
        return sqrt(against) - memory[_OVERLAP], worst, True
    return max(nearest, 0.0), max(nearest, 0.0), False


@compilable
def _pool(faces: Records, index: int, nearness: float) -> tuple[float, float]:
    """One face's variance for an arm at its bound, and how far arms differ from it in spread.

    Spread often grows with the mean, so arms count by their nearness to the bound. Among rare
    events the nearest are those that have had none; a line through the variances mends that.
    """
    variance, gaps = math.inf, 0.0
    for turn in range(3):
        weights = squares = excess = excess_squared = product = 0.0
        for arm in range(len(faces)):
            face = faces[arm, index]
            # An arm counts for at most 50 results, or the most measured would speak for all.
            share = 1 / (
                (1 + 0.02 * (face.count - 1)) * (1 + nearness * square(face.excess) / variance)
            )
            weight = share * max(face.count - 1, 0.0)
            weights, squares = weights + weight, squares + share * face.squares
            excess += weight * face.excess
            excess_squared += weight * square(face.excess)
            product += share * face.squares * face.excess
            gaps += 0.0 if turn else square(face.excess) / len(faces)
        if squares <= 1e-24 * gaps * weights and not turn:
            return 4 * gaps, 0.1  # no spread so far is what a rare event looks like
        variance, excess = squares / weights, excess / weights
        if turn:
            scatter = excess_squared / weights - square(excess) + 0.02 * variance
            variance += max(-excess * ((product / weights - excess * variance) / scatter), 0.0)
    return variance, _unevenness(faces, index, variance)


@inline
def _unevenness(faces: Records, index: int, variance: float) -> float:
    """The relative mean square of arms' variances about this one, less what chance would give."""
    total, weights = 1.0, 10.0
    for arm in range(len(faces)):
        face = faces[arm, index]
        if face.count >= 4:
            freedom = face.count - 1
            deviation = square(face.squares / variance - freedom) - 2 * freedom
            share = 1 / (freedom * (1 + 0.02 * freedom))
            total, weights = total + share * deviation, weights + share * square(freedom)
    return max(total / weights, 0.0)
