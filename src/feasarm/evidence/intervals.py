"""Intervals, by running the verdicts' own tests against other bounds.

An upper end is the least bound that an arm's results would pass. A lower end is the same for the
negated values.
"""

import math
from typing import NamedTuple

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.compiled import Record, Records, compilable, inline, kernel, struct
from feasarm.compiled.arithmetic import sqrt
from feasarm.evidence import betting, mean_test, student
from feasarm.evidence.mean_test import NOTHING_UNKNOWN, TEST
from feasarm.evidence.tally import (
    EFFECT_VARIANCE,
    EXACT,
    TALLY,
    add_all,
    mean,
    restart,
    slack,
    total,
    unseen,
)

MEAN, RATIO, PERCENTILE = range(3)
_EARLY_PRIOR = 4.0  # below the minimum count nothing settles, and a wide prior shows more
_MOST_REPLAYED = 5_000  # past this, a closed form is all but as tight
_SCRATCH = struct(test=TEST, tally=TALLY, wealth=("f8", (2, betting.BETS)))


_ARM = struct(
    tally=TALLY,  # of all of its values
    below="f8",  # their number, or the sum of a ratio's denominators
    level="f8",
    items="f8",
    is_counted="?",  # Its test needs only the number of values that are at their upper limit.
)


class Sample(NamedTuple):
    """One quantity's results, arm after arm and in order. NaN uses up an item for nothing."""

    kind: int
    values: Floats
    aid: Floats  # a ratio's denominators, or a percentile's values sorted within each arm
    starts: Integers
    hidden: Floats  # (2, arms): what terms that never varied could add to the mean of each of those
    blocks: Integers  # for each arm, how many neighbouring values make one observation
    low: float  # the range of a value
    high: float
    aid_low: float = 1.0  # the range of a denominator
    aid_high: float = 1.0
    share: float = 0.0  # of values that may lie above a percentile
    overlap: float = -1.0  # as in `Batches`, if the values are averages
    for_a_gate: bool = False  # It bets as a gate's tests do.
    known: Flags = np.zeros(0, np.bool_)  # the values that were not drawn; empty if all were


def upper_ends(sample: Sample, levels: Floats, items: Floats) -> Floats:
    """For each arm, a limit that its true value passes with a chance of at most its level."""
    ends = np.empty(len(levels))
    is_known = ~np.isnan(sample.values)
    arms = np.arange(len(levels)).repeat(np.diff(sample.starts))[is_known]
    own = np.zeros(len(levels), _ARM)
    own["level"], own["items"], values = levels, items, sample.values[is_known]
    add_all(own["tally"], values, np.bincount(arms, minlength=len(levels)))
    own["below"] = own["tally"]["count"]
    if sample.kind == RATIO:
        own["below"] = np.bincount(arms, sample.aid[is_known], len(levels))
    is_two_valued = sample.kind == PERCENTILE or (
        sample.kind == MEAN and ((values == sample.low) | (values == sample.high)).all()
    )
    own["is_counted"] = (
        (is_two_valued and sample.overlap < 0) & (items == math.inf) & (sample.blocks == 1)
    )
    is_closed = sample.kind == MEAN and sample.high == math.inf and sample.blocks.max() == 1
    replayed = 0 if is_closed else own["tally"]["count"][~own["is_counted"]].sum()
    effort = 2e-4 * (replayed + 10 * len(levels))
    _upper_ends(sample, own, np.zeros(1, _SCRATCH), ends, effort=effort)
    return ends


@compilable
def _passes(sample: Sample, arm: int, own: Record, bound: float, scratch: Record) -> bool:
    """Run the test of the arm's values against a bound."""
    test, tally, level, items = scratch.test, scratch.tally, own.level, own.items
    ends = (sample.aid_low, sample.aid_high) if bound > 0 else (sample.aid_high, sample.aid_low)
    high = sample.high - (bound * ends[0] if bound else 0.0)
    low = sample.low - (bound * ends[1] if bound else 0.0)
    if sample.kind == PERCENTILE:
        low, high = -sample.share, 1 - sample.share
    test.high, test.limited, test.support = high, 0 < high < math.inf, EXACT
    if test.limited:
        betting.plan_bets(low, high, test.plan, sample.for_a_gate)
    if test.limited and own.is_counted:
        highs, count = _highs(sample, arm, own.tally, bound), own.tally.count
        return betting.wins_on_two_values(test.plan, low, high, highs, count, level)
    restart(tally)
    tally.items, tally.block, test.offset = items, sample.blocks[arm], 0.0
    for at in range(sample.starts[arm], sample.starts[arm + 1]):
        value = sample.values[at]
        if sample.kind != PERCENTILE:
            value -= bound * sample.aid[at] if sample.kind == RATIO else bound
        elif value == value:
            value = high if value > bound else low
        is_drawn = len(sample.known) == 0 or not sample.known[at]
        mean_test.observe(test, tally, scratch.wealth, value, NOTHING_UNKNOWN, is_drawn, 1.0)
    if tally.seen == items:
        return total(tally) <= 1e-15 * tally.seen
    if sample.overlap >= 0 and tally.block <= 1:
        return slack(tally) > student.reach_of_averages(tally, sample.overlap, level)
    if high < math.inf or tally.block > 1:
        test.offset = 0.0 if high < math.inf else bound
        return mean_test.wins_as_seen(test, tally, scratch.wealth, level, 0.0)
    room = slack(tally) - sample.hidden[0, arm] - abs(bound) * sample.hidden[1, arm]
    return tally.count > 1 and room > _reach(tally, bound, unseen(tally), level)


@inline
def _highs(sample: Sample, arm: int, tally: Record, bound: float) -> float:
    """How many of the arm's values are past a percentile's bound, or else at the upper limit."""
    if sample.kind != PERCENTILE:
        return tally.count * (mean(tally) - sample.low) / (sample.high - sample.low)
    ranked = sample.aid[sample.starts[arm] : sample.starts[arm] + tally.count]
    return float(tally.count - np.searchsorted(ranked, bound, "right"))


@compilable
def _reach(tally: Record, offset: float, share_left: float, level: float) -> float:
    if student.is_constant(tally, offset):
        value = mean(tally) + offset
        return student.constant_reach(tally.count, value, 0.0, level)
    prior = EFFECT_VARIANCE if tally.count >= student.MINIMUM else _EARLY_PRIOR
    return student.reach(tally.count, tally.squares, tally.cubes, share_left, level, prior)


@kernel
def _upper_ends(sample: Sample, arms: Records, scratches: Records, ends: Floats) -> None:
    for arm in range(len(arms)):
        start, stop, own = sample.starts[arm], sample.starts[arm + 1], arms[arm]
        tally, below, level = own.tally, own.below, own.level
        count, ends[arm] = tally.count, math.inf if sample.kind == RATIO else sample.high
        if below == 0:
            continue
        low, step = mean(tally) * (count / below), 3 * sqrt(tally.squares) / below
        if sample.kind == PERCENTILE:
            low, step = start - 1.0, count + 1.0  # search the ranks; the last stands for "none"
        elif stop - start == own.items:
            ends[arm] = low
            continue
        elif sample.blocks[arm] > 1:
            step = step if step else (abs(low) if low else 1.0) / count
        elif sample.kind == MEAN and sample.overlap >= 0:
            ends[arm] = min(
                low + student.reach_of_averages(tally, sample.overlap, level), sample.high
            )
            continue
        elif sample.kind == MEAN and sample.high == math.inf and not len(sample.known):
            reach = _reach(tally, 0.0, 1 - (stop - start) / own.items, level)
            ends[arm] = low + reach + sample.hidden[0, arm]
            continue
        elif sample.kind == MEAN and sample.high < math.inf:
            width = sample.high - sample.low
            if count > _MOST_REPLAYED and own.items == math.inf and width < math.inf:
                ends[arm] = min(low + betting.reach(tally, width, level), sample.high)
                continue
            step += (sample.high - low) / count
        elif step == 0:
            step = (abs(low) if low else 1.0) / count
        # Double the step until it passes, then halve the gap.
        bracketed, halvings = sample.kind == PERCENTILE, 0
        for _ in range(64):
            move = step / 2 if bracketed else step
            if sample.kind == PERCENTILE:
                move = move // 1
            if move == 0 or (halvings == 9 and sample.kind != PERCENTILE):
                break
            bound = sample.aid[np.int64(low + move)] if sample.kind == PERCENTILE else low + move
            halvings += bracketed
            if _passes(sample, arm, own, bound, scratches[0]):
                ends[arm], step, bracketed = bound if bound < ends[arm] else ends[arm], move, True
            else:
                low, step = low + move, step - move if bracketed else 2 * step
