"""The order in which each arm meets the items. It is random, and fixed before any result.

An item is an index. With no test set, an arm's items are simply 0, 1, 2, ... in the order of
asking. An item's slot is its place in an arm's order.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.randomness import shuffled

COUNTING = -1  # as a start: the order is 0, 1, 2, ...


@dataclass(frozen=True)
class Orders:
    """An arm's order is `items[start : start + size]`. Arms with one start share an order.

    `starts` and `sizes` have an entry for each arm, or one for all.
    """

    items: Integers
    starts: Integers
    sizes: Floats

    @classmethod
    def endless(cls) -> Self:
        return cls.counting(np.array([math.inf]))

    @classmethod
    def counting(cls, sizes: Floats) -> Self:
        """For a source that shuffles by itself."""
        return cls(np.zeros(0, np.int64), np.full(len(sizes), COUNTING), sizes.astype(float))

    @classmethod
    def of_test_set(cls, size: int, cohorts: Sequence[int], seed: int) -> Self:
        """Arms that are added get a new order, as they may have been tuned on the items seen."""
        items = [shuffled(size, seed + (cohort << 48)) for cohort in range(len(cohorts))]
        starts = np.repeat(size * np.arange(len(cohorts)), cohorts)
        return cls(np.concatenate(items), starts, np.full(len(starts), float(size)))

    @classmethod
    def of_table(cls, arms: Integers, items: Integers, seed: int) -> Self:
        """From each row's arm and item: one order of all items, less those that an arm lacks."""
        slots = shuffled(int(items.max()) + 1, seed).argsort()
        ordered, sizes = items[np.lexsort((slots[items], arms))], np.bincount(arms)
        firsts: dict[bytes, int] = {}
        starts = [
            firsts.setdefault(ordered[stop - size : stop].tobytes(), stop - size)
            for stop, size in zip(sizes.cumsum().tolist(), sizes.tolist(), strict=True)
        ]
        return cls(ordered, np.array(starts), sizes.astype(float))

    @cached_property
    def is_endless(self) -> bool:
        return bool(self.sizes[0] == math.inf)

    def slots(self, arms: Integers, items: Integers) -> Integers:
        """The slot of each of these items in its arm's order."""
        if not len(self.items):
            return items
        starts, firsts = np.unique(self.starts, return_index=True)
        sizes = self.sizes[firsts].astype(np.int64)
        owners = starts.repeat(sizes)
        slots = np.arange(len(owners)) - (sizes.cumsum() - sizes).repeat(sizes)
        keys = owners << 31 | self.items[owners + slots]
        ranked = keys.argsort()
        return slots[ranked[keys[ranked].searchsorted(self.starts[arms] << 31 | items)]]
