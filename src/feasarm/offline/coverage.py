"""Arms that are compared though their items differ, as after a run that was cut short."""

from collections.abc import Sequence

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.engine.orders import twins
from feasarm.text import listing

_SURE = 3.5  # standard errors; chance gives that about once in 2,000 times


def unlike(arms: Integers, items: Integers, values: Floats, reference: int) -> Flags:
    """Whether the items that an arm shares with the reference are plainly no random sample.

    That shows in either one's `values`, which have a column for each metric.
    """
    count, is_theirs = arms.max() + 1, arms == reference
    found = np.zeros(count, bool)
    theirs = np.full((items.max() + 1, values.shape[1]), np.nan)
    theirs[items[is_theirs]] = values[is_theirs]
    is_shared = np.isin(items, items[is_theirs])
    for own, other in zip(values.T, theirs[items].T, strict=True):
        whole = _moments(arms, own, count)
        found |= _strays(_moments(arms[is_shared], own[is_shared], count), whole)
        found |= _strays(_moments(arms, other, count), whole[:, [reference]])
    return found


def _moments(arms: Integers, values: Floats, count: int) -> Floats:
    """Rows of each arm's count, mean and variance."""
    arms, values = arms[~np.isnan(values)], values[~np.isnan(values)]
    sizes = np.bincount(arms, minlength=count)
    means = np.bincount(arms, values, count) / sizes.clip(1)
    squares = np.bincount(arms, (values - means[arms]) ** 2, count)
    return np.array([sizes, means, squares / (sizes - 1).clip(1)])


def _strays(part: Floats, whole: Floats) -> Flags:
    """By more than chance, and by a standard error at least: one odd item left out is harmless."""
    with np.errstate(all="ignore"):
        limit = np.maximum(_SURE**2 * (1 - part[0] / whole[0]), 1) * whole[2] / part[0]
    return np.asarray((part[1] - whole[1]) ** 2 > limit + (1e-12 * whole[1]) ** 2)


def on_coverage(
    names: Sequence[str], arms: Integers, items: Integers | None, reference: int, odd: Flags
) -> list[str]:
    """`odd` are the arms that are `unlike` the reference."""
    if items is None:
        return [
            "Arms are compared unpaired, since no column names their items. If they do share "
            "items, pairs take fewer results: name that column with --item."
        ] * (len(names) > 1)
    groups, sizes = twins(arms, items), np.bincount(arms)
    shared = np.bincount(arms, np.isin(items, items[arms == reference]))
    notes, other = [], listing([names[reference]])
    if apart := np.flatnonzero(groups != groups[reference]).tolist():
        counts = (f"{names[at]} ({sizes[at]:,} items, {shared[at]:,.0f} shared)" for at in apart)
        notes.append(
            f"Compared unpaired with {other} ({sizes[reference]:,} items), as if their items were "
            f"drawn at random: {listing(counts, 4)}. Pairs take fewer results."
        )
    if doubted := [names[at] for at in np.flatnonzero(odd).tolist()]:
        notes.append(
            f"Doubtful: {listing(doubted, 4)}. The items shared with {other} are plainly unlike "
            "the rest, so the comparison is unfair. Finish the run, or keep only the shared items."
        )
    return notes
