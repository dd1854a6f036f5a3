"""Worlds for a question with slices or a baseline. In these, all arms meet the same items."""

import dataclasses
from functools import cached_property
from typing import Any

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.engine.orders import Orders
from feasarm.findings.history import History
from feasarm.goals.question import Question
from feasarm.planning.pilots import unknown_arms
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.forms import dense
from feasarm.requirements.ordering import ordering_of
from feasarm.simulation.populations import Resampled
from feasarm.simulation.problem import Problem
from feasarm.tables.measurements import binary_columns

_FEWEST_ITEMS, _RESULTS_IN_ALL = 2_000, 24_000  # of a world whose items stand for a population


@dataclasses.dataclass(frozen=True)
class ItemPilot:
    """`values` are by arm, item and column, with NaN where an arm has no whole result."""

    question: Question
    criteria: Criteria
    params: dict[str, Any]
    columns: tuple[str, ...]  # the metrics, and then the cost if that is none of them
    values: Floats
    cells: Integers  # for each item, a number that it shares with those in just the same slices

    @classmethod
    def of(
        cls,
        question: Question,
        criteria: Criteria,
        params: dict[str, Any],
        rows: History,
        cost: str | None,
    ) -> "ItemPilot":
        columns, rows = (
            tuple(dict.fromkeys([*criteria.metrics, *filter(None, [cost])])),
            rows.results(),
        )
        values = np.full(
            (rows.count, criteria.items or rows.items.max(initial=0) + 1, len(columns)), np.nan
        )
        values[rows.arms, rows.items] = np.column_stack([rows.columns[name] for name in columns])
        values[np.isnan(values).any(axis=2)] = np.nan
        unknown_arms(list(params), (~np.isnan(values[..., 0])).sum(axis=1), criteria)
        inside = [np.isin(np.arange(values.shape[1]), each) for each in criteria.members.values()]
        cells = np.unique(
            np.array([np.ones(values.shape[1], bool), *inside]), axis=1, return_inverse=True
        )[1]
        return cls(question, criteria, params, columns, values, cells.ravel())

    def world(self, items: int | None, rng: np.random.Generator) -> "ItemWorld":
        """The Bayesian bootstrap of whole items, slice by slice, which keeps each pair together."""
        size = items or max(_FEWEST_ITEMS, _RESULTS_IN_ALL // len(self.params))
        shares, parts, sources = np.bincount(self.cells) / len(self.cells), [], []
        for cell, share in enumerate(shares):
            own, count = np.flatnonzero(self.cells == cell), max(round(share * size), 2)
            seen = self._filled(own, rng)
            edges = np.cumsum(rng.exponential(size=len(seen[0])))
            drawn = edges.searchsorted((np.arange(count) + rng.random()) / count * edges[-1])
            if items:  # The pilot's own items are among them, and the others are a matter of luck.
                drawn = np.append(
                    np.arange(seen.shape[1]), edges.searchsorted(rng.random(count) * edges[-1])
                )[:count]
            parts.append(seen[:, drawn])
            sources.append(np.full(count, own[0]))
        return ItemWorld(self, np.concatenate(parts, axis=1), np.concatenate(sources))

    def _filled(self, items: Integers, rng: np.random.Generator) -> Floats:
        """The items that any arm has had. An arm's gaps take its other results, or any arm's."""
        is_known = ~np.isnan(self.values[..., 0])
        had = items[is_known[:, items].any(axis=0)]
        values = self.values[:, had if len(had) else items]
        for arm, own in enumerate(values):
            gaps = np.isnan(own[:, 0])
            pools = (own[~gaps], self.values[arm, is_known[arm]], self.values[is_known])
            pool = next(each for each in pools if len(each) > 1)
            own[gaps] = pool[rng.integers(len(pool), size=gaps.sum())]
        return values


class ItemWorld(Problem):
    """Items of the same slices stand together. `sources` has, for each, a pilot's item like it.

    With a `size` above 1, a result stands for the mean of so many, and is nearer to the true mean.
    """

    _has_streams = True

    def __init__(self, pilot: ItemPilot, values: Floats, sources: Integers, size: int = 1) -> None:
        self._pilot, self._values, self._sources = pilot, values, sources
        criteria, (arms, items, _), names = pilot.criteria, values.shape, list(pilot.params)
        self._baseline = names.index(pilot.question.baseline) if pilot.question.baseline else None
        members = {
            where: np.flatnonzero(np.isin(sources, each))
            for where, each in criteria.members.items()
        }
        criteria = dataclasses.replace(criteria, members=members, items=items if members else 0)
        starts = np.flatnonzero(np.diff(sources, prepend=-1))
        counts, rows = np.diff(starts, append=items), self._whole_rows(criteria)
        means = (np.add.reduceat(rows, starts, axis=1) / counts[:, None]).repeat(counts, axis=1)
        self._rows = rows if size == 1 else means + (rows - means) / size**0.5
        population = Resampled(
            self._rows.reshape(arms * items, -1),
            np.arange(arms + 1) * items,
            blocks=starts.repeat(counts),
        )
        others = [f"column {at}" for at in range(len(criteria.metrics), criteria.width)]
        columns = (*criteria.metrics, *others, *pilot.columns[len(criteria.metrics) :])
        super().__init__(
            population, tuple(names), columns, criteria, goal=pilot.question.goal(pilot.params)
        )
        self._ordering = ordering_of(criteria, pilot.params)

    def _whole_rows(self, criteria: Criteria) -> Floats:
        """The engine's rows, with the baseline's values and the indicators, and then the cost."""
        count = len(criteria.metrics)
        own, cost = self._values[..., :count], self._values[..., count:]
        theirs = own[self._baseline or 0][:, list(map(criteria.metrics.index, criteria.compared))]
        rows = np.concatenate([own, np.broadcast_to(theirs, (len(own), *theirs.shape))], axis=2)
        weights, bounds = dense(criteria.indicators, rows.shape[2])
        past = rows @ weights.T - bounds
        is_open = np.array([form.open for form in criteria.indicators], bool)
        return np.concatenate([rows, (past > 0) | (past == 0) & is_open, cost], axis=2)

    def in_batches(self, size: int) -> "ItemWorld":
        return ItemWorld(self._pilot, self._values, self._sources, size)

    def _with_criteria(self, criteria: Criteria) -> "ItemWorld":
        criteria = dataclasses.replace(criteria, members=self._pilot.criteria.members)
        return ItemWorld(
            dataclasses.replace(self._pilot, criteria=criteria), self._values, self._sources
        )

    def _item_rules(self, finite: bool, most: float) -> dict[str, Any]:
        orders = Orders.of_test_set(len(self._sources), (len(self.arms),), 0)
        return {"orders": orders, "is_sample": not finite, "baseline": self._baseline}

    @property
    def _drawn(self) -> list[int]:
        return list(range(self._criteria.width))

    @cached_property
    def _booleans(self) -> frozenset[str]:
        metrics = self._criteria.metrics
        return binary_columns(metrics, self._rows[..., : len(metrics)].reshape(-1, len(metrics)))

    @cached_property
    def _points(self) -> Floats:
        return self._of_stream(0).mean(axis=1)

    def _of_stream(self, stream: int) -> Floats:
        where = self._criteria.streams[stream].where
        return self._rows[
            :, self._criteria.members[where] if where else slice(None), : self._criteria.width
        ]

    def moments(self, which: int) -> tuple[Floats, Floats]:
        """For each arm and face, the mean and variance of its nominal, lenient or strict form."""
        forms = [face[which] for face in self._criteria.faces]
        (weights, bounds), found = (
            dense(forms, self._criteria.width),
            np.zeros((2, len(self.arms), len(forms))),
        )
        for at, form in enumerate(forms):
            values = self._of_stream(form.stream) @ weights[at] - bounds[at]
            found[:, :, at] = values.mean(axis=1), values.var(axis=1)
        return found[0], found[1]

    @cached_property
    def _merits(self) -> Floats:
        if (score := self._criteria.score) is None:
            return np.zeros(len(self.arms)) if (known := self._goal.merits()) is None else known
        return np.asarray(
            self._of_stream(score.stream).mean(axis=1) @ dense([score], self._criteria.width)[0][0]
        )

    @cached_property
    def _truth(self) -> Integers:
        sides = (self.moments(2)[0] < -1e-12).all(axis=1) * 1 - (self.moments(1)[0] > 1e-12).any(
            axis=1
        )
        return np.where(np.arange(len(self.arms)) == self._baseline, -1, sides)
