"""The worlds that a pilot allows, if slices or a baseline need all arms to meet the same items."""

import dataclasses
from typing import Any

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.findings.history import History
from feasarm.goals.question import Question
from feasarm.planning.pilots import unknown_arms
from feasarm.planning.worlds import whole_rows
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.ordering import ordering_of
from feasarm.simulation.populations import Resampled
from feasarm.simulation.world import World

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
        columns = tuple(dict.fromkeys([*criteria.metrics, *filter(None, [cost])]))
        rows = rows.results()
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

    def draw(self, items: int | None, rng: np.random.Generator) -> World:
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
        return self._world(np.concatenate(parts, axis=1), np.concatenate(sources))

    def _world(self, values: Floats, sources: Integers) -> World:
        """`sources` has, for each item, a pilot's item like it. Those alike stand together."""
        criteria, names, items = self.criteria, tuple(self.params), len(sources)
        baseline = names.index(self.question.baseline) if self.question.baseline else None
        members = {key: np.flatnonzero(np.isin(sources, x)) for key, x in criteria.members.items()}
        criteria = dataclasses.replace(criteria, members=members, items=items if members else 0)
        rows, columns = whole_rows(
            criteria, baseline, values, self.columns[len(criteria.metrics) :]
        )
        starts = np.flatnonzero(np.diff(sources, prepend=-1))
        blocks = starts.repeat(np.diff(starts, append=items))
        population = Resampled(rows, np.arange(len(names) + 1) * items, blocks=blocks)
        goal, ordering = self.question.goal(self.params), ordering_of(criteria, self.params)
        return World(
            population,
            names,
            columns,
            criteria,
            goal,
            (),
            ordering,
            baseline,
            self.question.together,
        )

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
