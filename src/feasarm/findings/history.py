"""The results behind a snapshot, arm after arm."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.requirements.conditions import Quantity, Weights, baseline_of
from feasarm.trial_keys import trial_key


@dataclass(frozen=True, kw_only=True)
class History:
    """Outcomes, arm after arm and each in its arm's order. NaN is a blank."""

    count: int  # of arms
    arms: Integers
    items: Integers
    columns: dict[str, Floats]
    failed: Flags | None = None  # by default, none did
    known: Flags | None = None  # imported as a part of finite items; by default, none is
    absent: Flags | None = None  # stand-ins for the items that an arm lacks in a table
    repeats: "History | None" = None  # the rows that these average, with their items
    errors: tuple[tuple[str, int], ...] = ()
    retried: Mapping[int, int] = field(default_factory=dict)  # trials, by arm
    timeouts: Collection[int] = ()  # the arms that had any
    released: Mapping[int, int] = field(default_factory=dict)

    def where(self, mask: Flags | Integers) -> "History":
        if mask.dtype == bool and mask.all():
            return self
        columns = {name: values[mask] for name, values in self.columns.items()}
        flags = {name: getattr(self, name) for name in ("failed", "known", "absent", "items")}
        kept = {name: each[mask] for name, each in flags.items() if each is not None}
        return dataclasses.replace(self, arms=self.arms[mask], columns=columns, **kept)

    @property
    def keys(self) -> Integers:
        return trial_key(self.arms, self.items)

    def find(self, arms: Integers, items: Integers) -> Integers:
        """The places of these trials, which must all be here."""
        ranked, keys = self._sorted
        return ranked[keys.searchsorted(trial_key(arms, items))]

    @cached_property
    def _sorted(self) -> tuple[Integers, Integers]:
        ranked = self.keys.argsort()
        return ranked, self.keys[ranked]

    def of_items(self, items: Integers) -> "History":
        return self.where(np.isin(self.items, items))

    def paired_with(self, baseline: int | None, names: Sequence[str]) -> "History":
        """The outcomes on the items that the baseline has, each beside the baseline's."""
        places = np.flatnonzero(np.isin(self.items, self.items[self.arms == baseline]))
        return self.beside(places, baseline, self.items[places], names)

    def beside(
        self, places: Integers, baseline: int | None, items: Integers, names: Sequence[str]
    ) -> "History":
        """These outcomes, with columns for these metrics of the baseline on these items."""
        partners, own = self.find(np.full(len(places), baseline), items), self.where(places)
        theirs = {str(baseline_of(name)): self.columns[name][partners] for name in names}
        return dataclasses.replace(own, columns=own.columns | theirs, known=None)

    def missing(self, quantity: Quantity, is_excused: bool) -> Flags:
        """The outcomes whose value of this quantity is unknown."""
        blank = np.isnan(np.sum([self.columns[name] for name in quantity.columns], axis=0))
        return blank & ~self.failed if is_excused and self.failed is not None else blank

    def results(self) -> "History":
        """The outcomes that neither failed nor are absent."""
        rows = self if self.absent is None else self.where(~self.absent)
        return rows if rows.failed is None else rows.where(~rows.failed)

    @property
    def starts(self) -> Integers:
        return np.searchsorted(self.arms, np.arange(self.count + 1))

    def combine(self, quantity: Quantity) -> tuple[Floats, Floats]:
        """The quantity's values and denominators, both blank wherever either is or both are 0.

        A percentile's values are already divided.
        """
        top = self._sum(quantity.weights)
        if not quantity.denominator:
            return top, top
        bottom = self._sum(quantity.denominator)
        if quantity.percent:
            with np.errstate(all="ignore"):
                return top / bottom, top
        blank = np.where((top == 0) & (bottom == 0), np.nan, 0 * top + 0 * bottom)
        return top + blank, bottom + blank

    def _sum(self, weights: Weights) -> Floats:
        return np.sum([weight * self.columns[name] for name, weight in weights], axis=0)

    def extremes(self, names: Sequence[str]) -> dict[int, tuple[float, float]]:
        """The least and greatest value of each of these columns, by its place among them."""
        columns = (self.columns[name] for name in names)
        return {
            at: (np.fmin.reduce(each, initial=np.inf), np.fmax.reduce(each, initial=-np.inf))
            for at, each in enumerate(columns)
        }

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
