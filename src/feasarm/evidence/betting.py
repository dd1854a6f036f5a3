"""The exact test that a mean is below 0, for values with a known upper limit.

A gambler stakes a fraction of her wealth on each value being low. Were the mean 0 or more, the
game would be at best fair, and by Ville's inequality her wealth would ever reach 1/α with a chance
of at most α. The best fraction is unknown, so the wealth is split among fixed ones.
After Waudby-Smith and Ramdas, "Estimating means of bounded random variables by betting".
"""

import functools
import math

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Record, compilable, inline
from feasarm.compiled.arithmetic import expm1, log, log1p, sqrt, square

BETS = 16
_SMALLEST_EFFECT, _BOLDEST_ODDS = 0.005, 30.0
_BOLDEST = _BOLDEST_ODDS / (1 + _BOLDEST_ODDS)
# In a gate most arms are perfect or nearly so, and the boldest stakes clear those soonest.
_GATE_STAKES = np.array([_BOLDEST, 0.85, 0.7, 0.55, 0.42, 0.31, *(0.22 * 0.68 ** np.arange(10))])
_GATE_SHARES = (
    np.array([36, 14, 12, 9, 7.5, 6, 4.5, 3.3, 2.4, 1.7, 1.2, 0.8, 0.6, 0.4, 0.3, 0.3]) / 100
)
_PAIRS_LEAN = 30.0  # benchmarks/goal_tuning.py found it
_RICHEST, _BROKE = 1e100, 1e-200  # discarding wealth is always allowed, and keeps floats normal


@compilable
def plan_bets(low: float, high: float, plan: Floats, for_a_gate: bool) -> None:
    """Fill plan[0] with the fractions and plan[1] with their shares, for values in [low, high].

    A 0/1 metric whose mean is e standard deviations below 0 is best played at odds of about
    e·sqrt(high / -low). Most wealth goes on e near 0.1, since close calls use most measurements.
    The boldest bet keeps a fair share, for values that vary far less than their range allows.
    """
    if for_a_gate:
        for bet in range(BETS):
            plan[0, bet], plan[1, bet] = _GATE_STAKES[bet], _GATE_SHARES[bet]
        return
    lean = sqrt(high / -low) if -math.inf < low < 0 < high else 1.0
    lean = min(max(lean, 0.01), 30.0)
    ratio = (_BOLDEST_ODDS / (lean * _SMALLEST_EFFECT)) ** (1 / (BETS - 1))
    effect, total = _SMALLEST_EFFECT, 0.0
    for bet in range(BETS):
        plan[0, bet] = effect * lean / (1 + effect * lean)
        plan[1, bet] = 1 / (square(0.05 / effect) + sqrt(effect / 0.05) + effect / 0.25)
        total += plan[1, bet]
        effect *= ratio
    for bet in range(BETS):
        plan[1, bet] *= 0.92 / total
    plan[1, BETS - 1] += 0.08


@functools.lru_cache(256)
def plan_for(low: float, high: float, for_a_gate: bool = False) -> Floats:
    """The plan that `plan_bets` makes, as an array of its own."""
    plan_bets(low, high, plan := np.empty((2, BETS)), for_a_gate)
    return plan


def plan_for_pairs() -> Floats:
    """Bolder bets, since the results of a pair differ far less than their range allows."""
    return plan_for(-1.0, _PAIRS_LEAN)


@inline
def open_account(wealth: Floats, plan: Floats) -> None:
    for bet in range(BETS):
        wealth[bet] = plan[1, bet]


@inline
def stake(
    wealth: Floats, plan: Floats, high: float, value: float, fair: float, unseen: float
) -> None:
    """Settle one round against the mean `fair`, which the items left would have at the bound.

    Finite items are drawn without replacement, so the stakes rise as the share `unseen` falls.
    """
    floor = 1e-9 * max(abs(value), abs(fair)) + 1e-300  # bites only when no value can lose
    boldness = 1 / (unseen * max(high, floor))
    most = _BOLDEST / max(high - fair, floor)
    for bet in range(BETS):
        grown = wealth[bet] * (1 + min(plan[0, bet] * boldness, most) * (fair - value))
        wealth[bet] = min(grown, _RICHEST) if grown > _BROKE else 0.0


@inline
def has_won(wealth: Floats, level: float) -> bool:
    total = 0.0
    for bet in range(BETS):
        total += wealth[bet]
    return total * level >= 1


@inline
def wins_on_two_values(
    plan: Floats, low: float, high: float, highs: float, count: float, level: float
) -> bool:
    """`has_won`, after `count` values from a population. All are `low` but for so many `highs`."""
    total = 0.0
    for bet in range(BETS):
        gain = highs * log1p(-plan[0, bet]) + (count - highs) * log1p(-plan[0, bet] * low / high)
        total += plan[1, bet] * (expm1(gain) + 1)
    return total * level >= 1


def stake_all(wealth: Floats, plan: Floats, high: float, values: Floats) -> None:
    """`stake` on each of these values from a population, whose order then makes no difference."""
    if high > 0:
        distinct, counts = np.unique(values, return_counts=True)
        with np.errstate(all="ignore"):
            gains = counts @ np.log1p(np.outer(distinct / -high, plan[0]))
            wealth[:] = np.exp(np.log(wealth) + gains).clip(max=_RICHEST)


_FRACTIONS = 0.9 * 0.55 ** np.arange(10)
_PENALTIES = -np.log1p(-_FRACTIONS) - _FRACTIONS


@compilable
def reach(tally: Record, width: float, level: float) -> float:
    """How far above the sample mean the true one can be, from the tally alone.

    For curved regions, which have no fixed bound to bet against. By Fan's inequality,
    log(1 + λy) >= λy - ψy² for y >= -1, the wealth of a bet against any mean has a floor that is
    quadratic in that mean. This is the first point at which one of ten bets has won.
    """
    nearest = 1.0
    needed = log(len(_FRACTIONS) / level) / tally.count
    for bet in range(len(_FRACTIONS)):
        constant = needed + _PENALTIES[bet] * tally.squares / (tally.count * square(width))
        discriminant = square(_FRACTIONS[bet]) - 4 * _PENALTIES[bet] * constant
        if discriminant >= 0:
            nearest = min(nearest, 2 * constant / (_FRACTIONS[bet] + sqrt(discriminant)))
    return nearest * width
