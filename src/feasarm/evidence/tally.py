"""The running summary of the values that one test has had of one arm."""

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.compiled import Record, Records, inline, struct

UNPROVEN, APPROXIMATE, EXACT = 0, 1, 2  # These are the grades of a proof.
EFFECT_VARIANCE = 0.08  # of the prior that a mixture test puts on mean / spread

_MOMENTS = {
    "count": "i8",
    "origin": "f8",  # the first value; measuring from it keeps 1e9 ± 1e-3 precise
    "shift": "f8",  # the mean, less the origin
    "squares": "f8",  # sums of powers of the deviations from the mean
    "cubes": "f8",
}
TALLY = struct(
    **_MOMENTS,  # of the values that were drawn at random
    level="f8",  # the test's chance of winning wrongly, from error_budget.py
    block="i8",  # If this is above 1, so many neighbouring values make one observation.
    block_total="f8",  # of the block that is being filled
    # These are the moments of the full blocks' means. In the same order, numba would take a tally
    # for a subtype of them, and warn.
    blocks=struct(**dict(reversed(_MOMENTS.items()))),
    size="f8",  # of the largest terms that were summed, which sets the rounding
    items="f8",  # in the population; infinite unless they are finite
    void="i8",  # items that are used up, and add nothing to the total
    known="i8",  # items whose values were imported, and not drawn
    known_total="f8",
    ahead="i8",  # values that have arrived before their turn
    ahead_total="f8",
    seen="i8",  # trials of every kind
    unsure="i4",  # those that failed, were blank, retried or released, or lack some repeats
    missing="i4",  # those of them that still lack a value, or a part of one
    unknown="f8",  # the unsure trials, where one that lacks some repeats counts by their share
    at_limits="f8",  # the total, with all that is unknown at its limit
    at_extremes="f8",  # and with it at the worst value seen, less `unknown` times the test's worst
    watched="i4",  # values that were watched for a tail
    median="f8",  # of the first values
    fence="f8",  # A value above this one belongs to a tail.
    guarded="f8",  # the test's tail when the guards last let a proof stand, or -1
    end="f8",  # for a curved region, this end of the box that settled the arm
    won="?",  # The test has won on the values as they were seen.
    support="i1",  # for a duel or a sum, the best grade that its bets so far can earn
    proof="i1",  # the grade of what it has shown
)


@inline
def restart(tally: Record) -> None:
    tally.count = tally.void = tally.known = tally.seen = tally.unsure = tally.missing = 0
    tally.origin = tally.shift = tally.squares = tally.cubes = tally.known_total = 0.0
    tally.unknown = tally.at_limits = tally.at_extremes = 0.0
    tally.blocks.count, tally.block_total = 0, 0.0
    tally.blocks.shift = tally.blocks.squares = tally.blocks.cubes = 0.0
    tally.won, tally.proof = False, UNPROVEN


@inline
def add(tally: Record, value: float) -> None:
    """Welford's update, with Terriberry's third moment."""
    if tally.count == 0:
        tally.origin = value
    tally.count += 1
    deviation = value - tally.origin - tally.shift
    step = deviation / tally.count
    gain = deviation * (deviation - step)
    tally.shift += step
    tally.cubes += step * (gain * (tally.count - 2) - 3 * tally.squares)
    tally.squares += gain


def moments(values: Floats, counts: Integers) -> tuple[Floats, Floats, Floats, Floats]:
    """The origin, shift, squares and cubes of each arm's values, which stand arm after arm."""
    found, has_any = np.zeros((4, len(counts))), counts > 0
    starts, sizes = (counts.cumsum() - counts)[has_any], counts[has_any]
    deviations = values - values[starts].repeat(sizes)
    shifts = np.add.reduceat(deviations, starts) / sizes
    deviations -= shifts.repeat(sizes)
    squares = deviations * deviations
    powers = (np.add.reduceat(each, starts) for each in (squares, squares * deviations))
    found[:, has_any] = values[starts], shifts, *powers
    return found[0], found[1], found[2], found[3]


def add_all(tallies: Records, values: Floats, counts: Integers) -> None:
    """`add` for many arms' values at once, by Pébay's formulas for joining two samples."""
    (origins, shifts, squares, cubes), had = moments(values, counts), tallies["count"].astype(float)
    tallies["origin"] = np.where(had > 0, tallies["origin"], origins)
    count = (had + counts).clip(1)
    step = np.where(counts > 0, origins - tallies["origin"] + shifts - tallies["shift"], 0) / count
    gain = step**2 * count * had * counts
    cubes += step * (gain * (had - counts) + 3 * (had * squares - counts * tallies["squares"]))
    tallies["cubes"] += cubes
    tallies["squares"] += squares + gain
    tallies["shift"] += step * counts
    tallies["count"] += counts


@inline
def mean(tally: Record) -> float:
    """Of the values that were drawn."""
    return tally.origin + tally.shift


@inline
def total(tally: Record) -> float:
    """Of all values."""
    return tally.count * mean(tally) + tally.known_total


@inline
def average(tally: Record) -> float:
    """Of all values."""
    return total(tally) / (tally.count + tally.known) if tally.known else mean(tally)


@inline
def pool(tally: Record) -> float:
    """The number of items that the values were drawn from."""
    return tally.items - tally.known - tally.void


@inline
def left(tally: Record) -> float:
    """The number of items whose values are unknown. A failed or blank one is among them."""
    return pool(tally) - tally.count


@inline
def unseen(tally: Record) -> float:
    """The share of the pool that is left."""
    return 1 - tally.count / pool(tally)


@inline
def slack(tally: Record) -> float:
    """How far the drawn values' mean is below that which would bring all items' mean to 0."""
    return -mean(tally) - tally.known_total / pool(tally)
