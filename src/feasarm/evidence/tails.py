"""The guard against long tails: a tail that one arm has shown, any arm may have.

A value belongs to a tail if it is past the bound, and 6 robust deviations above the median of its
own arm's first values. No approximate test wins until enough values, over all arms, have been
watched to have met a one-in-20 tail. After one has shown, a test must also have had as many values
as a bet would need if they could reach that far.
"""

import math
from typing import Any

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.compiled import Record, Records, compilable, inline
from feasarm.compiled.arithmetic import expm1, log, square
from feasarm.evidence.tally import pool

FIRSTS = 15
_FEWEST = 7  # values that give a median and quartiles
_FENCE = 6 / 1.349  # in interquartile ranges, of which a normal's deviation is 1 / 1.349
_PER_NAT = -1 / math.log(1 - 1 / 20)
_MOST_BOUNDS, _MOST_SLACKS = 19, 40  # past the bound; further tails count as reaching this far
_HEADROOM = 1.05  # so that a tail which creeps up has all arms judged again only now and then


@compilable
def watch(test: Record, tally: Record, firsts: Floats, value: float, unbound: bool) -> bool:
    """Take in a value, and say whether the tail has grown. If `unbound`, 0 is no bound."""
    tally.watched += 1
    count, highest = tally.watched, value
    if count <= FIRSTS:
        at = count - 1
        while at and firsts[at - 1] > value:
            firsts[at], at = firsts[at - 1], at - 1
        firsts[at] = value
        if count < _FEWEST:
            return False
        if count in (_FEWEST, FIRSTS):
            quartile = (count + 1) // 4
            tally.median, highest = firsts[count // 2], firsts[count - 1]
            tally.fence = tally.median + _FENCE * (firsts[count - quartile] - firsts[quartile - 1])
    test.watched += _FEWEST if count == _FEWEST else 1
    # An arm that is usually past the bound lends others only what it adds to its usual value.
    reach = highest - (tally.median if unbound else max(tally.median, 0.0))
    if highest <= tally.fence or reach <= test.tail:
        return False
    test.tail = _HEADROOM * reach
    return True


def watch_all(test: Record, tallies: Records, values: Floats, counts: Integers) -> None:
    """`watch` for many values of a face, arm after arm, once each arm has had its first ones."""
    tallies["watched"] += counts
    test.watched += len(values)
    reaches = values - tallies["median"].clip(0).repeat(counts)
    for reach in np.unique(
        np.maximum.accumulate(reaches[values > tallies["fence"].repeat(counts)])
    ):
        if reach > test.tail:
            test.tail = _HEADROOM * reach


@inline
def enough_to_meet(level: float) -> float:
    """So many values miss a one-in-20 kind with a chance of at most `level`."""
    return -_PER_NAT * log(level)


@inline
def enough_to_watch(test: Record, level: float) -> float:
    """How many values, over all arms, an approximate test must have watched before it wins."""
    return max(enough_to_meet(level), test.fewest_watched)


@inline
def drawn_from(tally: Record, count: float) -> float:
    """How many draws without replacement find a rare value as surely as `count` with it."""
    return count if tally.items == math.inf else -pool(tally) * expm1(-count / pool(tally))


@inline
def counted(tail: float, offset: float, slack: float) -> float:
    return min(tail, max(_MOST_BOUNDS * abs(offset), _MOST_SLACKS * slack))


@inline
def growth(slack: Any, variance: Any, high: Any) -> Any:
    """The log wealth gained a round by the best bet on values up to `high`, to second order.

    It takes numbers or arrays.
    """
    mean_square = variance + square(slack)
    bet = slack / np.maximum(mean_square, slack * high)
    return bet * slack - square(bet) * mean_square / 2


@compilable
def fewest(test: Record, tally: Record, offset: float, slack: float, level: float) -> float:
    """The least count of this arm's values that the guard allows a win, at this `slack`."""
    rare = enough_to_watch(test, level)
    least = min(tally.count + rare - test.watched, drawn_from(tally, rare))
    if test.tail > 0:
        gain = growth(slack, tally.squares / tally.count, counted(test.tail, offset, slack))
        least = max(least, drawn_from(tally, -log(level) / gain))
    return least
