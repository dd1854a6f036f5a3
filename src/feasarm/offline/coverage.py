"""The items that arms lack in a table, as after a run that was cut short."""

from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.engine.orders import twins
from feasarm.limits import within_limit
from feasarm.text import listing
from feasarm.trial_keys import trial_key

_FALSE_ALARMS = 0.005  # the share of tables with random gaps in which some arm may be doubted
_LEAST_Z, _ROUNDS = 3.5, 20


def has_gaps(arms: Integers, items: Integers, count: int) -> bool:
    """Whether the arms share a test set, and some lack a part of it.

    If no two arms share any item, as with the numbers of runs, each has a set of its own.
    """
    size, pairs = int(items.max()) + 1, len(distinct(arms, items))
    return pairs < count * size and (size < pairs or arms.min() == arms.max())


def absent(arms: Integers, items: Integers, count: int) -> tuple[Integers, Integers]:
    """Each arm beside each item that it lacks."""
    size = items.max() + 1
    remedy = "Keep the rows of one test set, as with --only."
    within_limit("arms × items, where some arms lack items", count * size, remedy)
    lacking = np.ones((count, size), bool)
    lacking[arms, items] = False
    return np.nonzero(lacking)  # type: ignore[return-value]


def unlike(arms: Integers, items: Integers, values: Floats, count: int) -> Flags:
    """Whether the other arms score plainly differently on an arm's items and on the rest.

    `values` has a column for each metric.
    """
    least = max(NormalDist().inv_cdf(1 - _FALSE_ALARMS / (2 * values.shape[1] * count)), _LEAST_Z)
    found = np.zeros(count, bool)
    for column in values.T:
        with np.errstate(all="ignore"):
            found |= _strays(arms, items, column, count, least)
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
    squares = inside[2] - here**2 / n + outside[2] - there**2 / m
    variance, gap = squares / (n + m - 2), here / n - there / m
    # It must also move the mean by a standard error: one odd item that is left out is harmless.
    limit = np.maximum(least**2 * (1 / n + 1 / m), (n + m) ** 2 / (m**2 * n)) * variance
    is_plain = gap**2 > limit + 1e-20 * np.mean(values**2)
    return np.asarray(is_plain & (m > 0) & (n + m > 2 * least**2))


def _sums(arms: Integers, values: Floats, count: int) -> Floats:
    """Rows of each arm's count, sum, and sum of squares."""
    return np.array([np.bincount(arms, values**power, count) for power in range(3)])


def distinct(arms: Integers, items: Integers) -> Integers:
    """The first row of each arm and item."""
    return np.unique(trial_key(arms, items), return_index=True)[1]


def on_gaps(names: Sequence[str], lacking: Integers, size: int, why: str) -> str:
    counts = np.bincount(lacking, minlength=len(names))
    worst = [at for at in np.argsort(-counts, kind="stable").tolist() if counts[at]]
    found = listing((f"{names[at]} lacks {counts[at]:,}" for at in worst), 4)
    return f"Of the table's {size:,} items, {found}. {why}"


def on_pairing(
    names: Sequence[str], arms: Integers, items: Integers | None, reference: int
) -> Iterator[str]:
    """`reference` is the baseline, or else the arm that has most items."""
    if items is None:
        yield from [
            "Arms are compared unpaired, since no column names their items. If they do share "
            "items, pairs take fewer results: name that column with --item."
        ] * (len(names) > 1)
        return
    groups, sizes = twins(arms, items, len(names)), np.bincount(arms, minlength=len(names))
    shared = np.bincount(arms, np.isin(items, items[arms == reference]), len(names))
    if apart := np.flatnonzero((groups != groups[reference]) & (sizes > 0)).tolist():
        counts = (f"{names[at]} ({sizes[at]:,} items, {shared[at]:,.0f} shared)" for at in apart)
        yield (
            f"Compared unpaired with {listing([names[reference]])} ({sizes[reference]:,} items), "
            f"as if their items were drawn at random: {listing(counts, 4)}. Pairs take fewer "
            "results."
        )
