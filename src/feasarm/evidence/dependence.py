"""Noticing results that follow each other, as a queue's waits do, and how long a block must be.

It is a diagnostic and no proof: it cannot see a spell that is as long as the whole series.
"""

import math

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.trial_keys import trial_key

_FALSE_ALARMS = 0.01  # the share of studies of independent values that may raise the alarm
_SCALES = (1, 4, 16, 64)
_LITTLE_ALIKE = 0.3  # a correlation; one more doubling leaves less than half of it
_MUCH_ALIKE = 1.3  # times the variance of a mean of independent values
_FEWEST = 8  # values or blocks that can show anything


def block_sizes(arms: Integers, values: Floats, count: int, series: int) -> Integers:
    """For each of `count` arms, how many neighbours make one observation; 1 if they stand alone.

    The values come arm after arm, each in the order in which they were measured. `series` is the
    number of such series, over all arms, that the study watches.
    """
    arms, values = arms[~np.isnan(values)], values[~np.isnan(values)]
    sizes, blocks = np.bincount(arms, minlength=count), np.ones(count, np.int64)
    if sizes.max() < _FEWEST:
        return blocks
    ranks = _ranks(arms, values)
    scores = ranks - (np.bincount(arms, ranks, count) / sizes.clip(1))[arms]
    threshold = math.log(series / _FALSE_ALARMS)  # The bounds are loose enough for many looks.
    starts = sizes.cumsum() - sizes
    alarms = _surprises(arms, scores, sizes) > threshold
    for arm in np.flatnonzero(alarms.any(axis=0)).tolist():
        own = scores[starts[arm] : starts[arm] + sizes[arm]]
        blocks[arm] = _enough(own, least=_SCALES[alarms[:, arm].argmax()])
        while _still_alike(own, blocks[arm], threshold):
            blocks[arm] *= 2
    return blocks


def are_alike_within(groups: Integers, arms: Integers, values: Floats, looks: int) -> bool:
    """Whether an arm's values that share a group are plainly alike. They stand arm after arm.

    This is Kruskal and Wallis's ratio over all arms, against Chernoff's bound for a chi-square.
    """
    known = ~np.isnan(values)
    arms, cells = arms[known], np.unique(trial_key(arms, groups)[known], return_inverse=True)[1]
    if not len(arms):
        return False
    ranks, sizes = _ranks(arms, values[known]), np.bincount(arms).clip(1)
    scores = ranks - (np.bincount(arms, ranks) / sizes)[arms]
    variances = np.bincount(arms, scores**2) / (sizes - 1).clip(1)
    varies = variances[arms] > 0
    scores = np.where(varies, scores / np.sqrt(variances[arms] + 1e-300), 0)
    freedom = len(np.unique(cells[varies])) - np.count_nonzero(variances)
    ratio = (np.bincount(cells, scores) ** 2 / np.bincount(cells)).sum() / max(freedom, 1)
    surprise = freedom * (ratio - 1 - math.log(ratio)) / 2 if ratio > _MUCH_ALIKE else 0.0
    return bool(surprise > math.log(looks / _FALSE_ALARMS))


def _ranks(arms: Integers, values: Floats) -> Floats:
    """Within each arm but for a constant, with equal values at their mean rank."""
    order = values.argsort()
    order = order[
        arms[order].astype(np.min_scalar_type(arms.max(initial=0))).argsort(kind="stable")
    ]
    is_new = (np.diff(values[order], prepend=np.nan) != 0) | (np.diff(arms, prepend=-1) != 0)
    firsts, ranks = np.flatnonzero(is_new), np.empty(len(values))
    lengths = np.diff(firsts, append=len(values))
    ranks[order] = (firsts + lengths / 2).repeat(lengths)
    return ranks


def _surprises(arms: Integers, scores: Floats, sizes: Integers) -> Floats:
    """For each scale and arm, minus the log of the chance that independent values are so alike.

    At the scale 1 that is each value and the next. Two rare events side by side are very alike, so
    the tail is that of a Poisson count with the same skew, which is normal where there is none. At
    other scales it is all pairs within a block, which shows a weak likeness that lasts.
    """
    count, is_pair, squared = len(sizes), arms[1:] == arms[:-1], scores * scores
    squares, cubes = np.bincount(arms, squared, count), np.bincount(arms, squared * scores, count)
    products = np.bincount(arms[1:], np.where(is_pair, scores[1:] * scores[:-1], 0), count)
    places = np.arange(len(arms)) - (sizes.cumsum() - sizes)[arms]
    with np.errstate(all="ignore"):
        skew = np.maximum(sizes * (cubes / squares) ** 2 / squares, 1e-4)
        excess = np.maximum(products / squares, 0) * skew
        nats = [sizes / skew**2 * ((1 + excess) * np.log1p(excess) - excess)]
        for scale in _SCALES[1:]:
            firsts = np.flatnonzero(places & (scale - 1) == 0)
            sums = np.bincount(arms[firsts], np.add.reduceat(scores, firsts) ** 2, count)
            spread = (scale + skew) / (scale - 1)  # This is the tail of a gamma variable.
            excess = np.maximum(sums / squares - 1, 0) * spread
            nats.append(sizes / (2 * (scale - 1) * spread**2) * (excess - np.log1p(excess)))
    return np.where((sizes >= _FEWEST) & (squares > 0), nats, 0.0)


def _still_alike(scores: Floats, block: int, threshold: float) -> bool:
    """Whether the blocks raise the alarm too, as they do when a weak likeness lasts long."""
    count = len(scores) // block
    if count < _FEWEST:
        return False
    means = scores[: count * block].reshape(count, block).mean(axis=1)
    surprises = _surprises(np.zeros(count, np.int64), means - means.mean(), np.array([count]))
    return bool(surprises.max() > threshold)


def _enough(scores: Floats, least: int) -> int:
    """Twice the first block size at which the means of neighbouring blocks are little alike."""
    block, means = 1, scores
    while len(means) >= _FEWEST and (
        block < least or means[1:] @ means[:-1] > _LITTLE_ALIKE * (means @ means)
    ):
        means = means[: len(means) // 2 * 2].reshape(-1, 2).mean(axis=1)
        block, means = 2 * block, means - means.mean()
    return 2 * block
