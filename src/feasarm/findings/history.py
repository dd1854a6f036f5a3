"""The results behind a snapshot, arm after arm."""

from dataclasses import dataclass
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
    slots: Integers | None = None  # by default, they have no gaps
    errors: tuple[tuple[str, int], ...] = ()

    def where(self, mask: Flags) -> "History":
        if mask.all():
            return self
        columns = {name: values[mask] for name, values in self.columns.items()}
        return History(count=self.count, arms=self.arms[mask], columns=columns)

    def without_failures(self) -> "History":
        return self if self.failed is None else self.where(~self.failed)

    def before(self, slots: Integers) -> "History":
        """Of each arm, the outcomes before its slot."""
        return self if self.slots is None else self.where(self.slots < slots[self.arms])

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
