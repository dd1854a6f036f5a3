"""The running summary of one form's values for one arm."""

from feasarm.compiled import Record, inline, routine, struct
from feasarm.compiled.arithmetic import log, sqrt, square

UNPROVEN, APPROXIMATE, EXACT = 0, 1, 2  # grades
EFFECT_VARIANCE = 0.08  # of the prior that a mixture test puts on mean / spread

TALLY = struct(
    count="i8",  # of the values that were drawn at random
    origin="f8",  # the first value; measuring from it keeps 1e9 ± 1e-3 precise
    shift="f8",  # the mean, less the origin
    squares="f8",  # sums of powers of the deviations from the mean
    cubes="f8",
    size="f8",  # of the largest terms that were summed, which sets the rounding
    items="f8",  # in the population; infinite unless they are finite
    void="i8",  # items that are used up, and add nothing to the total
    known="i8",  # items whose values were imported, and not drawn
    known_total="f8",
    ahead="i8",  # values that wait behind a gap in the order
    ahead_total="f8",
    seen="i8",  # trials of every kind
    missing="i4",  # failures and blanks, whose values are unknown
    unsure="i4",  # those, and the trials that were retried or released
    watched="i4",  # values that were watched for a tail
    worst_total="f8",  # of all values, with each unsure one at the test's limit
    lost="f8",  # the sum of the shares of rows' repeats that are missing
    lost_total="f8",  # and of each share times its row's value
    median="f8",  # of the first values
    fence="f8",  # a value above this one belongs to a tail
    guarded="f8",  # the test's tail when the guards last let a proof stand, or -1
    limit="f8",  # a number of the test's own: see curved.py, sums.py and duels.py
    won="?",  # the test has won on the values as they were seen
    proof="i1",  # its grade
)


@inline
def restart(tally: Record) -> None:
    tally.count = tally.void = tally.known = tally.ahead = 0
    tally.origin = tally.shift = tally.squares = tally.cubes = tally.size = tally.known_total = 0.0
    tally.seen = tally.missing = tally.unsure = tally.watched = 0
    tally.worst_total = tally.lost = tally.lost_total = tally.ahead_total = 0.0
    tally.guarded, tally.won, tally.proof = -1.0, False, UNPROVEN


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


@inline
def mean_at_worst(test: Record, tally: Record) -> float:
    """With each missing value at the test's limit or, if it has none, at the worst seen."""
    worst = test.high if test.limited else test.worst
    filled = total(tally) - tally.lost_total + (tally.missing + tally.lost) * worst
    return filled / (tally.seen - tally.void)


@routine
def margin_at_worst(test: Record, tally: Record, level: float) -> float:
    """How far chance may have raised `mean_at_worst`, by a normal mixture over all times."""
    count, worst = tally.seen - tally.void, test.high if test.limited else test.worst
    share = min((tally.missing + tally.lost) / count, 1.0)
    variance = tally.squares / count + share * (1 - share) * square(worst - average(tally))
    gain = EFFECT_VARIANCE * count
    threshold = (1 + 1 / gain) * (log(1 + gain) - 2 * log(level))
    return sqrt(threshold * variance * (1 - tally.seen / tally.items) / count)
