"""The approximate test that a mean is below 0, for values with no known limit.

It is the t-mixture: the likelihood ratio of the t statistic, averaged over a normal prior on the
effect size (Wang and Ramdas, "Anytime-valid t-tests and confidence sequences for Gaussian means
with unknown variance"). That is exact for normal values. For others an arm's own values give three
guards: a count that grows with the skew, a variance that grows toward a long tail, and a rule for
constant runs. tails.py has the guard that other arms give.
"""

import math

from feasarm.compiled import Record, compilable, inline
from feasarm.compiled.arithmetic import expm1, log, log1p, sqrt, square
from feasarm.evidence.tally import EFFECT_VARIANCE, mean

MINIMUM, FEWEST_AVERAGES = 30, 5
RAREST = 20  # a kind of value that comes up once in this many is not to be missed


@inline
def enough_for_skew(tally: Record, level: float) -> float:
    """How many values show the upper tail.

    Cochran's rule asks for 25·skew². One spike would make that endless, so it stops at the count
    that misses a one-in-20 kind of value with a chance of at most `level`.
    """
    if tally.cubes <= 0:
        return MINIMUM
    skewed = 25 * tally.count * square(tally.cubes / tally.squares) / tally.squares
    return max(min(skewed, -RAREST * log(level)), MINIMUM)


@compilable
def reach(
    count: int, squares: float, cubes: float, unseen: float, level: float, prior: float
) -> float:
    """How far above the sample mean the true one can be. `unseen` is the share of items left."""
    gain = prior * count / unseen
    needed = 2 * log((1 / level + 1) / 2) + log1p(gain)
    # The least share of the mean square that the mean must explain for the mixture to win.
    share = -expm1(-needed / count) * (1 + gain) / gain
    if share >= 1:
        return math.inf
    factor = unseen * share / (1 - share)
    # Were the true mean d higher, a tail on that side would add about d·m3/m2 to the variance.
    half = factor / unseen * max(cubes / squares, 0.0) / 2
    return half + sqrt(square(half) + factor * squares / count)


@compilable
def reach_of_averages(tally: Record, overlap: float, level: float) -> float:
    """The same for values that each average many, and so need none of the guards.

    The prior is wide enough for five of them to win at this level. With an `overlap`, the variance
    of their mean is that of Nadeau and Bengio, "Inference for the generalization error".
    """
    if tally.count < FEWEST_AVERAGES:
        return math.inf
    squares = tally.squares * (1 + overlap * tally.count)
    return reach(tally.count, squares, 0.0, 1.0, level, max(10.0, 1 / sqrt(level)))


@inline
def unseen_share(count: int, level: float) -> float:
    """The share of values that could differ from `count` equal ones."""
    return max(log(1 / level), 3.0) / count


@compilable
def constant_reach(count: int, value: float, bound: float, level: float) -> float:
    """The same after `count` equal values, which say nothing about the spread.

    A share of up to ln(1/α) / count could still differ. Such values are taken to differ by the
    value's own size, or by 20 times its distance from the bound if that is more: no run under 60
    settles. Zeros have no size and are what rare events look like, so they need ten times as many.
    """
    size = max(abs(value), RAREST * abs(value - bound)) if value else 10 * RAREST * abs(bound)
    return size * unseen_share(count, level) if size else math.inf


@inline
def is_constant(tally: Record, offset: float) -> bool:
    """Whether the values differ by no more than rounding."""
    size = abs(tally.origin) + abs(offset) + tally.size
    return tally.squares <= tally.count * square(1e-15 * size)


@inline
def has_won(tally: Record, offset: float, slack: float, unseen: float, level: float) -> bool:
    """Whether the mean is surely less than `slack` above the values' own.

    `offset` is the bound that the form took off the values.
    """
    if slack <= 0 or tally.count < MINIMUM:
        return False
    if is_constant(tally, offset):
        return slack > constant_reach(tally.count, offset + mean(tally), offset, level)
    if square(slack * tally.count) < unseen * tally.squares:
        return False  # within one standard error: spare the logarithms
    if tally.count < enough_for_skew(tally, level):
        return False
    return slack > reach(tally.count, tally.squares, tally.cubes, unseen, level, EFFECT_VARIANCE)
