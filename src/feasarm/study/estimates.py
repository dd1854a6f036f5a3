"""Each arm's estimate and interval of a quantity, in the user's terms."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.engine.engine import Engine
from feasarm.evidence import curved, intervals
from feasarm.evidence.columns import known_ranges
from feasarm.regions.conditions import Quantity, Weights, span
from feasarm.regions.criteria import Ranges


@dataclass(frozen=True)
class Rows:
    """Results, arm after arm."""

    count: int  # of arms
    arms: Integers
    columns: dict[str, Floats]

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


def estimate(quantity: Quantity, rows: Rows, upper: bool) -> Floats:
    """NaN without data. Where a percentile falls between two values, `upper` takes the lower.

    That is the one which meets an upper bound exactly when the face does.
    """
    values, below = rows.combine(quantity)
    if quantity.kind == "mean":
        return rows.means(values)
    if quantity.kind == "ratio":
        with np.errstate(all="ignore"):
            return rows.means(values) / rows.means(below)
    counts = rows.tally(~np.isnan(values))
    past = np.floor(counts * quantity.share_past(1 if upper else -1) + 1e-9).astype(np.int64)
    rank = counts - 1 - past if upper else past
    return np.append(rows.ranked(values), np.nan)[np.where(counts, rows.starts[:-1] + rank, -1)]


def interval(
    quantity: Quantity, rows: Rows, engine: Engine, value: Floats
) -> tuple[Floats, Floats]:
    """Around `value`, from the weighed rows. Each end is as sure as the test that it would win."""
    criteria, evidence = engine.design.criteria, engine.evidence
    own = [(face, c) for face, c in enumerate(criteria.conditions) if c.quantity == quantity]
    known = dict(zip(criteria.metrics, map(tuple, known_ranges(evidence.columns)), strict=False))
    tests = [2 * face + side for face, _ in own for side in (0, 1)]
    ranges = known if not own or evidence.tests["presumed"][tests].any() else criteria.ranges
    (values, aid), limits = rows.combine(quantity), span(quantity.weights, ranges)
    least, most = span(quantity.denominator, ranges) if quantity.denominator else (1.0, 1.0)
    kind = {"mean": intervals.MEAN, "ratio": intervals.RATIO}.get(
        quantity.kind, intervals.PERCENTILE
    )
    violated, proofs = engine.state.faces["violated"], evidence.tallies["proof"]
    ends, hidden = [], _hidden(quantity, rows, engine, known)
    for sign in (-1.0, 1.0):
        sample = intervals.Sample(
            kind,
            sign * values,
            rows.ranked(sign * values) if quantity.percent else aid,
            rows.starts,
            hidden,
            min(sign * limit for limit in limits),
            max(sign * limit for limit in limits),
            max(float(least), 0.0),
            float(most),
            quantity.share_past(sign) if quantity.percent else 0.0,
        )
        levels, proven = evidence.accounts["share"].copy(), np.full(rows.count, np.inf)
        for face, each in own:
            passes = each.sign == sign
            if not passes:
                levels = np.where(
                    violated[:, face], evidence.accounts["share"] / len(criteria.faces), levels
                )
            # The tests hold at all times at once, so what one has proved still bounds the interval.
            bound = sign * (each.lenient_bound if passes else each.strict_bound)
            proven = np.where(
                proofs[:, 2 * face + (not passes)] > 0, np.minimum(proven, bound), proven
            )
        end = intervals.upper_ends(sample, levels, evidence.accounts["items"].copy())
        ends.append(sign * np.minimum(np.fmax(end, sign * value), proven))
    return ends[0], ends[1]


def _hidden(quantity: Quantity, rows: Rows, engine: Engine, ranges: Ranges) -> Floats:
    """For each arm, how far the terms that have never varied could move a sum and a denominator."""
    hidden, runs = np.zeros((2, rows.count)), engine.evidence.runs
    if len(quantity.metrics) == 1 or not runs.size:
        return hidden
    counts = np.diff(rows.starts).clip(1)
    share = np.maximum(-np.log(engine.evidence.accounts["share"]), 3) / counts
    for total, weights in zip(hidden, (quantity.weights, quantity.denominator), strict=True):
        for name, weight in weights:
            at, (low, high) = engine.design.criteria.metrics.index(name), ranges[name]
            run, column = runs[:, at], engine.evidence.columns[at]
            guess = np.where(run["value"] == 0, np.inf, np.abs(run["value"]))
            limited = high - low < np.inf and (column["sized"] or not column["presumed"])
            size = high - low if limited else guess
            total += np.where(run["broken"], 0.0, abs(weight) * size * share)
    return hidden


def box(engine: Engine) -> Floats:
    """For a curved region: (arms, upper and lower, metrics) of the limits that verdicts use.

    A settled arm has the last box that settled it.
    """
    limits = np.empty((engine.design.arms, 2, engine.design.criteria.width))
    for arm, each in enumerate(limits):
        curved.confidence_box(engine.evidence, arm, each)
    proving = engine.evidence.tallies["limit"].reshape(len(limits), -1, 2).swapaxes(1, 2)
    return np.where(engine.state.arms["settled"][:, None, None] != 0, proving, limits)
