"""The results behind a snapshot, arm after arm."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.requirements.conditions import Quantity, Weights


@dataclass(frozen=True, kw_only=True)
class History:
    """Outcomes, arm after arm and each in its arm's order. NaN is a blank."""

    count: int  # of arms
    arms: Integers
    columns: dict[str, Floats]
    failed: Flags | None = None  # by default, none did
    known: Flags | None = None  # imported as a part of finite items; by default, none is
    items: Integers | None = None  # needed if results are read by stream
    slots: Integers | None = None  # by default, they have no gaps
    repeats: "History | None" = None  # the rows that these average, with their items
    errors: tuple[tuple[str, int], ...] = ()
    retried: Mapping[int, int] = field(default_factory=dict)  # trials, by arm
    released: Mapping[int, int] = field(default_factory=dict)

    def where(self, mask: Flags | Integers) -> "History":
        if mask.dtype == bool and mask.all():
            return self
        columns = {name: values[mask] for name, values in self.columns.items()}
        flags = {name: getattr(self, name) for name in ("failed", "known", "items", "slots")}
        kept = {name: each[mask] for name, each in flags.items() if each is not None}
        return dataclasses.replace(self, arms=self.arms[mask], columns=columns, **kept)

    def find(self, arms: Integers, items: Integers) -> Integers:
        """The places of these trials, which must all be here."""
        assert self.items is not None
        ranked = (keys := self.arms << 31 | self.items).argsort()
        return ranked[keys[ranked].searchsorted(arms << 31 | items)]

    def missing(self, quantity: Quantity, failures_allowed: bool) -> Flags:
        """The outcomes whose value of this quantity is unknown."""
        blank = np.isnan(np.sum([self.columns[name] for name in quantity.columns], axis=0))
        return blank & ~self.failed if failures_allowed and self.failed is not None else blank

    def without_failures(self) -> "History":
        return self if self.failed is None else self.where(~self.failed)

    def before(self, slots: Integers) -> "History":
        """Of each arm, the outcomes before its slot, and those that are known wherever they are."""
        if self.slots is None:
            return self
        in_turn = self.slots < slots[self.arms]
        return self.where(in_turn if self.known is None else in_turn | self.known)

    @property
    def starts(self) -> Integers:
        return np.searchsorted(self.arms, np.arange(self.count + 1))

    def combine(self, quantity: Quantity) -> tuple[Floats, Floats]:
        """The quantity's values and denominators, both blank wherever either is or both are 0."""
        top = self._sum(quantity.weights)
        if not quantity.denominator:
            return top, top
        bottom = self._sum(quantity.denominator)
        blank = np.where((top == 0) & (bottom == 0), np.nan, 0 * top + 0 * bottom)
        return top + blank, bottom + blank

    def _sum(self, weights: Weights) -> Floats:
        return np.sum([weight * self.columns[name] for name, weight in weights], axis=0)

    def tally(self, flags: Flags) -> Integers:
        return np.bincount(self.arms[flags], minlength=self.count)

    def means(self, values: Floats) -> Floats:
        known: Any = ~np.isnan(values) if np.isnan(values).any() else slice(None)
        arms, values, counts = self.arms[known], values[known], self.tally(known)
        with np.errstate(all="ignore"):
            rough = np.bincount(arms, values, self.count) / counts
            # A second pass wins back what a long sum of large values loses.
            fine = np.bincount(arms, values - rough[arms], self.count) / counts
        return rough + np.where(np.abs(fine) > 2 * np.spacing(np.abs(rough)), fine, 0.0)

    def ranked(self, values: Floats) -> Floats:
        """Sorted within each arm, blanks last."""
        return values[np.lexsort((values, self.arms))]
