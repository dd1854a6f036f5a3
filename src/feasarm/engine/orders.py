"""The order in which each arm meets the items. It is random, and fixed before any result.

An item is an index. With no test set, an arm's items are simply 0, 1, 2, ... in the order of
asking, or with a baseline the numbers of its rounds. An item's slot is its place in an arm's order.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.randomness import scramble, shuffled
from feasarm.trial_keys import trial_key

COUNTING = -1  # as a start: the order is 0, 1, 2, ...


@dataclass(frozen=True)
class Orders:
    """An arm's order is `items[start : start + size]`. Arms with one start share an order.

    `starts` and `sizes` have an entry for each arm, or one for all.
    """

    items: Integers
    starts: Integers
    sizes: Floats
    common: bool = True  # any arm can be measured on any other's items

    @classmethod
    def endless(cls) -> Self:
        return cls.counting(np.array([math.inf]))

    @classmethod
    def counting(cls, sizes: Floats) -> Self:
        """For a source that shuffles by itself."""
        return cls(
            np.zeros(0, np.int64),
            np.full(len(sizes), COUNTING),
            sizes.astype(float),
            len(set(sizes.tolist())) == 1,
        )

    @classmethod
    def of_test_set(
        cls,
        size: int,
        cohorts: Sequence[int],
        seed: int,
        skipped: Sequence[Sequence[int]] = (),
        untuned: Collection[int] = (),
    ) -> Self:
        """Arms that are added get a new order, as they may have been tuned on the items seen.

        `skipped` has, for each addition, the items that it is not to meet at all. The `untuned`
        additions were fixed before any result, and so keep the first order.
        """
        turns = (0 if cohort in untuned else cohort for cohort in range(len(cohorts)))
        items = [shuffled(size, seed + (turn << 48)) for turn in turns]
        for cohort, seen in enumerate(skipped, 1):
            items[cohort] = items[cohort][~np.isin(items[cohort], seen)]
        sizes = np.array(list(map(len, items)))
        starts = np.repeat(sizes.cumsum() - sizes, cohorts)
        return cls(np.concatenate(items), starts, np.repeat(sizes, cohorts).astype(float))

    @classmethod
    def of_table(
        cls, arms: Integers, items: Integers, count: int, seed: int, compared: bool
    ) -> Self:
        """From each row's arm and item: one order of all items, less those that an arm lacks.

        If arms are `compared`, those with the same items share an order. It is unrelated to the
        others', or rows at the same slot would not be independent.
        """
        slots = shuffled(int(items.max()) + 1, seed).argsort()[items]
        sizes = np.bincount(arms, minlength=count)
        common = len(items) == len(sizes) * len(np.unique(items))
        if compared and not common:
            slots = shuffled(len(items), seed)[np.lexsort((items, arms)).argsort()]
        starts = np.zeros_like(sizes) if common else sizes.cumsum() - sizes
        starts = starts[twins(arms, items, count)] if compared and not common else starts
        ordered = items[np.lexsort((slots, arms))][: sizes[0] if common else None]
        return cls(ordered, starts, sizes.astype(float), common)

    @classmethod
    def as_listed(cls, items: Integers, sizes: Integers) -> Self:
        """Each arm has its own items, which stand arm after arm."""
        return cls(items, sizes.cumsum() - sizes, sizes.astype(float), common=False)

    def of_slice(self, members: Integers) -> "Orders":
        """The same orders with only these items, which leaves each as random as it was."""
        kept = np.isin(self.items, members)
        before = np.append(0, kept.cumsum())
        starts, stops = before[self.starts], before[self.starts + self.sizes.astype(np.int64)]
        return Orders(self.items[kept], starts, (stops - starts).astype(float), self.common)

    def of_arm(self, arm: int) -> Integers:
        return self.items[self.starts[arm] :][: int(self.sizes[arm])]

    def firsts(self, counts: Integers, of: int | None = None) -> tuple[Integers, Integers]:
        """The first so many items of each arm's order, or of arm `of`'s, beside their arms."""
        arms = np.arange(len(counts)).repeat(counts)
        slots = np.arange(len(arms)) - (counts.cumsum() - counts).repeat(counts)
        if self.starts[0] == COUNTING:
            return arms, slots
        return arms, self.items[self.starts[arms if of is None else of] + slots]

    @cached_property
    def is_endless(self) -> bool:
        return bool(self.sizes[0] == math.inf)

    def slots(self, arms: Integers, items: Integers) -> Integers:
        """The slot of each of these items in its arm's order."""
        if not len(self.items):
            return items
        starts, groups = np.unique(self.starts, return_inverse=True)
        sizes = np.zeros(len(starts), np.int64)
        np.maximum.at(sizes, groups, self.sizes.astype(np.int64))  # An empty order has no start.
        owners = starts.repeat(sizes)
        slots = np.arange(len(owners)) - (sizes.cumsum() - sizes).repeat(sizes)
        keys = trial_key(np.arange(len(starts)).repeat(sizes), self.items[owners + slots])
        ranked = keys.argsort()
        places = keys[ranked].searchsorted(trial_key(starts.searchsorted(self.starts[arms]), items))
        return slots[ranked[places.clip(max=len(keys) - 1)]]


def twins(arms: Integers, items: Integers, count: int) -> Integers:
    """From each row's arm and item: for each arm, the first that has just the same items."""
    keys = np.zeros(count, np.uint64)
    np.add.at(keys, arms, scramble(items.astype(np.uint64) + 1))
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[groups]
