"""Rough readings of one face's results. They steer the search under trends, and prove nothing."""

import math

from feasarm.compiled import Record, inline
from feasarm.compiled.arithmetic import expm1, sqrt, square

_FEWEST, _FEWEST_EQUAL = 4, 12  # values that give a range, and equal values that do


@inline
def _is_two_valued(face: Record, high: float, low: float) -> bool:
    """Whether all of its values have been at their two limits, as those of a 0/1 metric are."""
    most = face.count * (high - face.excess) * (face.excess - low)
    return high - low < math.inf and abs(face.squares - most) <= 1e-7 * square(high - low)


@inline
def variance_at_bound(face: Record, high: float, low: float) -> float:
    """That of one value, if the mean were at the bound."""
    if _is_two_valued(face, high, low) and low < 0 < high:
        return -low * high
    return face.squares / max(face.count, 1.0) + square(face.excess)


@inline
def lead(face: Record, high: float, low: float) -> float:
    """By how many standard errors its mean is inside the bound; below 0 if it is outside."""
    variance = variance_at_bound(face, high, low)
    size = abs(face.excess) * sqrt(face.count / variance) if variance > 0 else 0.0
    return 0.0 if not face.count else -max(size, 1e-3) if face.violated else max(size, 1e-3)


@inline
def mean_range(face: Record, high: float, low: float, reach: float) -> tuple[float, float]:
    """Where its true excess lies, but for a chance like that of `reach` normal deviations."""
    count, squared = face.count, square(reach)
    if count and _is_two_valued(face, high, low):  # This is Wilson's interval.
        middle = (count * face.excess + squared * (high + low) / 2) / (count + squared)
        half = reach * sqrt(face.squares + squared * square(high - low) / 4) / (count + squared)
        return middle - half, middle + half
    if count < (_FEWEST if face.squares > 0 else _FEWEST_EQUAL):
        return -math.inf, math.inf
    half = sqrt(expm1(squared / (count - 1.5)) * face.squares / count)  # nearly Student's
    half += 1e-9 * (abs(face.excess) + face.size)
    return face.excess - half, face.excess + half
