"""The default rule. docs/auto.md derives it, and benchmarks/tuning.py found its constants."""

import math
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, inline, routine
from feasarm.strategies.strategy import Setting, Strategy


class Constants(NamedTuple):
    patience: float = 0.6  # the weight of ln n beside z
    curve: float = 0.05  # of z², as a normal tail falls faster than an exponential one
    cusp: float = 0.3  # of sqrt(z), as a toss-up gains most from one more result
    overlap: float = 0.8  # faces this many standard errors inside still add to a rejection
    pooling: float = 0.7  # what other faces add to a rejection, were they independent: 1
    crowding: float = 0.5  # what other close faces take from an acceptance
    caution: float = 0.0  # the head start of an arm that looks feasible
    least_weight: float = 10.0  # of the pooled variance, in results, when arms differ in spread
    most_weight: float = 60.0  # ... and when they do not
    nearness: float = 2.0  # how much the pool favours arms near the bound
    tail: float = 0.3  # the share of a skewed metric's extra variance at the bound that counts
    doubt: float = 0.1  # the share of the squared gap that counts as variance, as in a t-test


(_PATIENCE, _CURVE, _CUSP, _OVERLAP, _POOLING, _CROWDING, _CAUTION) = range(7)
(_LEAST_WEIGHT, _MOST_WEIGHT, _NEARNESS, _TAIL, _DOUBT) = range(7, 12)
_SETTLING_Z, _SETTLING_PRICE, _POOLS = range(12, 15)
_WORTH_OF_SETTLING = 0.05  # settling every arm counts as much as this chance of a wrong answer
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
    _constants: ClassVar[Constants] = Constants()

    def memory(self, setting: Setting) -> Floats:
        """The constants, then for each face a prior sum of squares and its weight in results."""
        settling = [0.0, 0.0]
        if setting.confidence is not None:
            needed = 2 * (math.log(setting.arms / (1 - setting.confidence)) + 2)
            settling = [needed, setting.arms / _WORTH_OF_SETTLING]
        return np.concatenate([self._constants, settling, np.tile([0.0, 1.0], setting.faces)])

    @staticmethod
    def priority(arm: Record, faces: Records, memory: Floats) -> float:
        if arm.settled:
            return math.inf
        unseen = 1 - arm.pulls / arm.items
        # Pending trials count as if they had confirmed the means, which spreads a batch.
        z = _distance(faces, memory, float(arm.pending), 1 / unseen)
        shape = z + memory[_CURVE] * z * z + memory[_CUSP] * math.sqrt(max(z, 0.0) + 0.05)
        index = shape + memory[_PATIENCE] * math.log(arm.pulls * unseen * arm.cost)
        if not memory[_SETTLING_Z]:
            return index
        # An obvious arm is no risk to the answer, but it is cheap to settle, and that has a worth.
        growth = max(memory[_SETTLING_Z] / (z * z + 1e-9) - 1, 0.5)
        more = max(arm.pulls * unseen * growth, _FEWEST_TO_SETTLE - arm.pulls)
        return min(index, memory[_PATIENCE] * math.log(more * arm.cost * memory[_SETTLING_PRICE]))

    @staticmethod
    def review(arms: Records, faces: Records, memory: Floats, stalled: int) -> float:
        for index in range(faces.shape[1]):
            variance = _pooled_variance(faces, index, memory[_NEARNESS])
            spread = _spread_of_variances(faces, index, variance, memory[_NEARNESS])
            weight = memory[_LEAST_WEIGHT] + 1 / (1 / memory[_MOST_WEIGHT] + spread / 2)
            memory[_POOLS + 2 * index] = weight * variance
            memory[_POOLS + 2 * index + 1] = weight
        return 0.0


@inline
def _distance(faces: Records, memory: Floats, pending: float, gain: float) -> float:
    """In standard errors. Close faces add up: each makes a rejection surer, an acceptance less so."""
    violated, worst, against, nearest, second = False, 0.0, 0.0, _FAR, _FAR
    for index in range(len(faces)):
        face = faces[index]
        prior, weight = memory[_POOLS + 2 * index], memory[_POOLS + 2 * index + 1]
        base, excess = face.squares + prior, face.excess
        # What the squares would be, were the mean at the bound and a long tail the cause.
        skew = -memory[_TAIL] * excess * face.cubes / (face.squares + 1e-9 * prior + 1e-300)
        squares = base + max(skew, -0.5 * base) + memory[_DOUBT] * face.count * excess * excess
        count = (face.count + pending) * gain
        precision = math.sqrt(count * (face.count - 1 + weight) / (squares + 1e-280))
        violated |= excess * precision > 1e-7  # not by rounding alone
        outside = min((face.tolerance + excess) * precision, _FAR)
        inside = (face.tolerance - excess) * precision if squares > 0 or count == 0 else _FAR
        worst = max(worst, outside)
        against += max(outside + memory[_OVERLAP], 0.0) ** 2
        nearest, second = min(nearest, inside), min(second, max(nearest, inside))
    if violated:
        return worst + memory[_POOLING] * (math.sqrt(against) - memory[_OVERLAP] - worst)
    crowding = memory[_CROWDING] / (1 + 2 * (second - nearest)) ** 2
    return max(nearest, 0.0) - memory[_CAUTION] - crowding * min(nearest, 1.0)


@inline
def _relevance(face: Record, variance: float, nearness: float) -> float:
    """An arm's weight in a pool. Spread often grows with the mean, and it matters at the bound."""
    return 1 / (1 / max(face.count - 1, 1e-9) + 0.02) / (1 + nearness * face.excess**2 / variance)


@routine
def _pooled_variance(faces: Records, index: int, nearness: float) -> float:
    squares = count = gaps = 0.0
    for arm in range(len(faces)):
        face = faces[arm, index]
        squares, count = squares + face.squares, count + max(face.count - 1, 0.0)
        gaps += face.excess**2 / len(faces)
    if squares <= 1e-24 * gaps * count:
        return 4 * gaps  # no spread so far is what a rare event looks like
    variance = squares / count
    for _ in range(2):
        total, weights = variance, 1.0
        for arm in range(len(faces)):
            face = faces[arm, index]
            weight = _relevance(face, variance, nearness)
            total += weight * face.squares / max(face.count - 1, 1.0)
            weights += weight
        variance = total / weights
    return variance


@routine
def _spread_of_variances(faces: Records, index: int, variance: float, nearness: float) -> float:
    """The arms' variances about the pooled one, as a relative mean square beyond that of chance."""
    total, weights = 1.0, 10.0
    for arm in range(len(faces) if variance > 0 else 0):
        face = faces[arm, index]
        if face.count >= 4:
            weight = _relevance(face, variance, nearness)
            ratio = face.squares / (face.count - 1) / variance
            total += weight * ((ratio - 1) ** 2 - 2 / (face.count - 1))
            weights += weight
    return max(total / weights, 0.0)
