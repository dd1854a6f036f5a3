"""The one test that everything is settled by: that the mean of some values is below 0.

Faces, sums of faces, duels and intervals all use it. It bets if the values have a known limit, and
is a t-test if they have none. It is run twice, on the values as they were seen and with every
unknown value at its worst. Where neighbouring values are alike, it is a t-test of blocks of them.
"""

import math

from feasarm.checks import Floats
from feasarm.compiled import Record, compilable, inline, struct
from feasarm.compiled.arithmetic import log, sqrt, square
from feasarm.evidence import betting, student
from feasarm.evidence.tally import (
    EFFECT_VARIANCE,
    EXACT,
    UNPROVEN,
    add,
    average,
    left,
    mean,
    slack,
    total,
    unseen,
)
from feasarm.requirements.forms import tie_margin

TEST = struct(
    plan=("f8", (2, betting.BETS)),  # the stakes, and each one's share of the wealth
    offset="f8",  # the bound that was taken off the values
    high="f8",  # the limit of the values
    binary="?",  # That limit takes each metric with no range to be 0 or 1.
    plausible="?",  # Some 0/1 values would meet the bound, and some would not.
    only_counts="?",  # It keeps tallies for others to read, and never wins.
    takes_ties="?",  # A mean of exactly 0 counts as a win.
    passes="?",  # Its win speaks for an arm, and not against it.
    clears="?",  # Its win clears a face for a gate.
    fewest="i8",  # values, before it wins
    is_cross_check="?",  # It needs only two standard errors, and adds nothing to the guarantee.
    of_averages="?",  # These three are from `Batches`.
    overlap="f8",
    is_count="?",
    excused="?",  # A bound on `failed` allows for the failures among its rows.
    # The other fields change with the values of all arms.
    support="i1",  # the best grade that a bet on the limit can earn; UNPROVEN if it cannot bet
    limited="?",  # No value so far contradicts the limit.
    worst="f8",  # the value that it would have with each metric at the worst seen in any arm
    watched="i8",  # the number of values that were watched for a tail
    fewest_watched="f8",  # It wins no sooner than this many have been.
    tail="f8",  # how far the longest tail reached
)
AS_SEEN, AT_WORST = range(2)  # These are the two rows of a test's wealth.
FEWEST_BLOCKS = 20
MOST_MISSING = 1 / 20  # of the results, for which the worst value seen may stand in

# What is unknown of an observation: its share, and then the observation with that share at the
# metrics' limits, and at the worst values seen.
Unknown = tuple[float, float, float]
NOTHING_UNKNOWN = (0.0, 0.0, 0.0)


@inline
def observe(
    test: Record,
    tally: Record,
    wealth: Floats,
    value: float,
    unknown: Unknown,
    is_drawn: bool,
    share_left: float,
) -> None:
    """Take in one observation. A value of NaN is missing if some is `unknown`, and else void.

    A void one uses up its item and counts as 0, as a ratio's 0 over 0 or an excused failure does.
    `share_left` is 1 unless the caller has itself allowed for a finite test set.
    """
    share, at_limits, at_extremes = unknown
    is_blank = math.isnan(value)
    played = 0.0 if is_blank else value
    if test.limited and not test.only_counts and tally.block <= 1:
        if tally.seen == 0:
            betting.open_account(wealth[AS_SEEN], test.plan)
        if share and not tally.unsure:  # Until now, the two accounts were the same.
            for bet in range(betting.BETS):
                wealth[AT_WORST, bet] = wealth[AS_SEEN, bet]
        if is_drawn and (share or tally.unsure):
            worst, rest = at_limits if share else played, tally.items - tally.seen
            _bet(test, tally, wealth[AT_WORST], worst, tally.at_limits, rest, share_left)
        if is_drawn and not (is_blank and share):
            _bet(test, tally, wealth[AS_SEEN], played, total(tally), left(tally), share_left)
    tally.seen += 1
    tally.at_limits += at_limits if share else played
    tally.at_extremes += at_extremes - share * test.worst if share else played
    if share:
        tally.unsure, tally.unknown = tally.unsure + 1, tally.unknown + share
        tally.missing += is_blank or share < 1
    if is_blank:
        tally.void += not share
    elif is_drawn:
        add(tally, value)
        if tally.block > 1:
            tally.block_total += value
            if tally.count % tally.block == 0:
                add(tally.blocks, tally.block_total / tally.block)
                tally.block_total = 0.0
    else:
        tally.known, tally.known_total = tally.known + 1, tally.known_total + value


@inline
def _bet(
    test: Record,
    tally: Record,
    wealth: Floats,
    value: float,
    so_far: float,
    rest: float,
    share_left: float,
) -> None:
    """Were the mean of finite items 0, the `rest` of them would have to make up for `so_far`."""
    if tally.items < math.inf:
        share_left = rest / (tally.items - tally.known)
    betting.stake(wealth, test.plan, max(test.high, 0.0), value, -so_far / rest, share_left)


@inline
def is_below(test: Record, tally: Record, value: float) -> bool:
    """Whether a mean is on the test's side of 0, with rounding taken for a tie."""
    size = tally.size + abs(tally.known_total) / 8  # A plain sum rounds more than the moments do.
    margin = tie_margin(test.offset, size, tally.squares / max(tally.count, 1))
    return value <= margin if test.takes_ties else value < -margin


@inline
def wins_as_seen(test: Record, tally: Record, wealth: Floats, level: float, hidden: float) -> bool:
    """`hidden` is how much a t-test must allow for beyond the spread of the values."""
    if tally.block > 1:
        return slack(tally) - hidden > reach_of_blocks(test, tally, level)
    if test.of_averages:
        if student.is_constant(tally, test.offset):
            return test.is_count and tally.count > 1
        return slack(tally) > student.reach_of_averages(tally, test.overlap, level)
    if test.support == UNPROVEN:
        return student.has_won(tally, test.offset, slack(tally) - hidden, unseen(tally), level)
    utmost = average(tally) + left(tally) * test.high / (tally.count + tally.known)
    return (
        test.high <= 0 or is_below(test, tally, utmost) or betting.has_won(wealth[AS_SEEN], level)
    )


@compilable
def wins_at_worst(test: Record, tally: Record, wealth: Floats, level: float) -> bool:
    """For a tally with unsure trials. An exact win stands while the mean at worst is below 0."""
    worst = mean_at_worst(test, tally)
    if not is_below(test, tally, worst):
        return False
    if tally.seen == tally.items or (tally.proof == EXACT and tally.block <= 1):
        return True
    if test.support == UNPROVEN or tally.block > 1:
        return worst + reach_at_worst(test, tally, level) < 0
    utmost = (tally.at_limits + (tally.items - tally.seen) * test.high) / tally.seen
    return (
        test.high <= 0 or is_below(test, tally, utmost) or betting.has_won(wealth[AT_WORST], level)
    )


@inline
def mean_at_worst(test: Record, tally: Record) -> float:
    """With each unknown value at its limit or, if the test has none, at the worst seen."""
    if not tally.unsure:
        return average(tally)
    if lacks_too_many(test, tally):
        return math.inf
    filled = tally.at_limits if test.limited else tally.at_extremes + tally.unknown * test.worst
    return filled / (tally.seen - tally.void)


@inline
def lacks_too_many(test: Record, tally: Record) -> bool:
    """Whether so much is unknown that the values seen say nothing of how bad it may be."""
    is_past = tally.unknown > MOST_MISSING * (tally.seen - tally.void) + 1e-9
    return is_past and test.passes and not test.limited


@inline
def moments_at_worst(test: Record, tally: Record) -> tuple[int, float, float]:
    """The count, squares and cubes of the values, with the unknown ones at their worst."""
    count = tally.seen - tally.void
    share = min(tally.unknown / count, 1.0)
    gap = (mean_at_worst(test, tally) - average(tally)) / share
    squares = count * share * (1 - share) * square(gap)
    return count, tally.squares + squares, tally.cubes + squares * gap * (1 - 2 * share)


@compilable
def reach_at_worst(test: Record, tally: Record, level: float) -> float:
    """How far above `mean_at_worst` the true one can be, by the t-test."""
    count, squares, cubes = moments_at_worst(test, tally)
    if tally.seen == tally.items or squares == 0:
        return 0.0
    share_left = (tally.items - tally.seen) / (tally.items - tally.known)
    share_left = share_left if tally.items < math.inf else 1.0
    reach = student.reach(count - tally.known, squares, cubes, share_left, level, EFFECT_VARIANCE)
    return reach + reach_of_blocks(test, tally, level) if tally.block > 1 else reach


@compilable
def reach_of_blocks(test: Record, tally: Record, level: float) -> float:
    """How far above the sample mean the true one can be, by a t-test of the blocks' means."""
    blocks = tally.blocks
    if blocks.count < FEWEST_BLOCKS:
        return math.inf
    behind = max(mean(blocks) - mean(tally), 0.0)  # Values of an unfinished block must not help.
    reach, cubes = 0.0, blocks.cubes
    if test.high < math.inf:
        # A kind of block that has not come up may be at the limit. Beside that floor, half of the
        # usual allowance for skew is enough.
        reach = (test.high - mean(blocks)) * student.unseen_share(blocks.count, level)
        cubes = cubes / 2
    if blocks.squares > blocks.count * square(1e-12 * (abs(mean(blocks)) + abs(test.offset))):
        reach = max(
            reach, student.reach(blocks.count, blocks.squares, cubes, 1.0, level, EFFECT_VARIANCE)
        )
    elif test.high == math.inf:
        reach = student.constant_reach(blocks.count, test.offset + mean(blocks), test.offset, level)
    return behind + reach


@compilable
def least_at_worst(test: Record, tally: Record, level: float) -> float:
    """`mean_at_worst`, less what chance may have added, by a normal mixture over all times."""
    if lacks_too_many(test, tally) and tally.at_extremes < math.inf and tally.seen < tally.items:
        # That may be bad luck. This is Chernoff's bound, with an allowance for looking often.
        count, share = tally.seen - tally.void, min(tally.unknown / (tally.seen - tally.void), 0.99)
        surprise = share * log(share / MOST_MISSING)
        surprise += (1 - share) * log((1 - share) / (1 - MOST_MISSING))
        return math.inf if count * surprise > log(sqrt(count) / level) else average(tally)
    worst = mean_at_worst(test, tally)
    if not tally.unsure or worst == math.inf:
        return worst
    count, squares, _ = moments_at_worst(test, tally)
    gain = EFFECT_VARIANCE * count
    threshold = (1 + 1 / gain) * (log(1 + gain) - 2 * log(level))
    return worst - sqrt(threshold * squares * (1 - tally.seen / tally.items)) / count
