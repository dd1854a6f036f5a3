"""Whether the items that an arm has look like a random sample of all arms' items."""

from collections.abc import Collection
from statistics import NormalDist

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.trial_keys import trial_key

_FALSE_ALARMS = 0.005  # the share of tables with random gaps in which some arm may be doubted
_LEAST_Z, _ROUNDS = 3.5, 20


def has_gaps(arms: Integers, items: Integers, count: int) -> bool:
    """Whether the arms share a test set, and some lack a part of it.

    If no two arms share any item, as with the numbers of runs, each has a set of its own.
    """
    size, pairs = int(items.max()) + 1, len(_distinct(arms, items))
    return pairs < count * size and (size < pairs or arms.min() == arms.max())


def unlike(
    arms: Integers, items: Integers, values: Floats, count: int, slices: Collection[Integers]
) -> Flags:
    """Whether the other arms score or fail plainly differently on an arm's items and on the rest.

    `values` has a column for each metric. It looks at all items, and at those of each slice.
    """
    found, firsts = np.zeros(count, bool), _distinct(arms, items)
    if not has_gaps(arms, items, count):
        return found
    arms, items, values = arms[firsts], items[firsts], values[firsts]
    values = np.column_stack([values, np.isnan(values).any(axis=1)])
    looks = 2 * values.shape[1] * count * (1 + len(slices))
    least = max(NormalDist().inv_cdf(1 - _FALSE_ALARMS / looks), _LEAST_Z)
    for rows in filter(np.any, [items >= 0, *(np.isin(items, each) for each in slices)]):
        for column in values[rows].T:
            with np.errstate(all="ignore"):
                found |= _strays(arms[rows], items[rows], column, count, least)
    return found


def _strays(arms: Integers, items: Integers, values: Floats, count: int, least: float) -> Flags:
    is_known, size = ~np.isnan(values), items.max() + 1
    weights, values = 1.0 * is_known, np.where(is_known, values, 0.0)
    # Take out each arm's own level, allowing for the items that it has had.
    sizes, counts = np.bincount(arms, weights, count), np.bincount(items, weights, size)
    ease = np.zeros(size)
    for _ in range(_ROUNDS):
        levels = np.bincount(arms, weights * (values - ease[items]), count) / sizes.clip(1)
        totals = np.bincount(items, own := weights * (values - levels[arms]), size)
        ease = totals / counts.clip(1)
    # On an arm's own items only the others' scores count, so its own luck plays no part.
    others, by_others = counts[items] - weights, (totals[items] - own) / (counts[items] - weights)
    inside = _sums(arms[others > 0], by_others[others > 0], count)
    everywhere = _sums(np.zeros((counts > 0).sum(), np.int64), ease[counts > 0], 1)
    outside = everywhere - _sums(arms[counts[items] > 0], ease[items][counts[items] > 0], count)
    (n, here, _), (m, there, _) = inside, outside
    squares = inside[2] + outside[2] - (here + there) ** 2 / (n + m)
    variance, gap = squares / (n + m - 1), here / n - there / m
    # It must also move the mean by a standard error: one odd item that is left out is harmless.
    limit = np.maximum(least**2 * (1 / n + 1 / m), (n + m) ** 2 / (m**2 * n)) * variance
    is_plain = gap**2 > limit + 1e-20 * np.mean(values**2)
    return np.asarray(is_plain & (m > 0))


def _sums(arms: Integers, values: Floats, count: int) -> Floats:
    """Rows of each arm's count, sum, and sum of squares."""
    return np.array([np.bincount(arms, values**power, count) for power in range(3)])


def _distinct(arms: Integers, items: Integers) -> Integers:
    """The first row of each arm and item."""
    return np.unique(trial_key(arms, items), return_index=True)[1]
