"""The running summary of one form's values for one arm."""

from feasarm.compiled import Record, inline, struct

UNPROVEN, APPROXIMATE, EXACT = 0, 1, 2

TALLY = struct(
    count="i8",
    origin="f8",  # the first value; measuring from it keeps 1e9 ± 1e-3 precise
    shift="f8",  # the mean, less the origin
    squares="f8",  # sums of powers of the deviations from the mean
    cubes="f8",
    size="f8",  # of the largest terms that were summed, which sets the rounding
    proof="i8",
    limit="f8",  # for a curved region: this side of the box that last settled the arm
)


@inline
def clear(tally: Record) -> None:
    tally.count = tally.proof = 0
    tally.origin = tally.shift = tally.squares = tally.cubes = tally.size = 0.0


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
    return tally.origin + tally.shift
