"""A problem whose answer is known: arms with their distributions, and requirements."""

import dataclasses
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from feasarm import checks
from feasarm.checks import Floats
from feasarm.errors import InputError
from feasarm.goals.question import Question
from feasarm.requirements.compiling import Require, compile_criteria
from feasarm.simulation.populations import Bernoulli, Gaussian, Population
from feasarm.simulation.world import World, world_of_table
from feasarm.tables.hyphens import with_column_names
from feasarm.tables.measurements import (
    read_measurements,
    read_options,
)
from feasarm.text import plural


class Problem:
    """Made by `gaussian`, `bernoulli` or `from_table`.

    Attributes:
        arms, metrics: names. `means` has a row for each arm and a column for each metric.
        feasible, infeasible: the arms that an answer must accept, and must reject. An arm within
            the tolerance of the boundary is in neither.
    """

    def __init__(self, world: World, metrics: tuple[str, ...]) -> None:
        self._world, self.arms, self.metrics = world, world.arms, metrics or world.columns
        self.means = world.population.means[:, : len(self.metrics)]

    @classmethod
    def gaussian(
        cls,
        means: ArrayLike,
        sd: ArrayLike | None = None,
        *,
        require: Require,
        metrics: Sequence[str] | None = None,
        tolerance: float = 0.0,
        cov: ArrayLike | None = None,
    ) -> "Problem":
        """Normal arms. `means` is (arms, metrics), and metrics are x1, x2, ... unless named.

        Give `sd` (one number, one a metric, or one an arm and metric; by default 1), or `cov`
        (one matrix, or one an arm).
        """
        centers, metrics = _means(means, metrics)
        if cov is None:
            sds = _spread("sd", 1.0 if sd is None else _in_order(sd, metrics), centers.shape)
            if (sds < 0).any():
                raise InputError("sd must not be negative.")
            return cls._synthetic(Gaussian(centers, sds), require, metrics, tolerance)
        if sd is not None:
            raise InputError("Give sd or cov, not both.")
        given = checks.array("cov", _in_order(cov, metrics, square=True), 2, 3)
        matrices = _spread("cov", given, (*centers.shape, centers.shape[1]))
        sds = np.sqrt(np.abs(matrices.diagonal(axis1=1, axis2=2)))
        scale = np.where(sds > 0, sds, 1.0)[:, None, :]
        unit = matrices / scale / scale.mT
        if not np.allclose(unit, unit.mT) or np.linalg.eigvalsh(unit).min() < -1e-9:
            raise InputError("cov must be symmetric and positive semi-definite.")
        return cls._synthetic(Gaussian(centers, sds, matrices), require, metrics, tolerance)

    @classmethod
    def bernoulli(
        cls,
        means: ArrayLike,
        *,
        require: Require,
        metrics: Sequence[str] | None = None,
        tolerance: float = 0.0,
    ) -> "Problem":
        """Arms whose metrics are independent 0/1 values with these rates."""
        rates, metrics = _means(means, metrics)
        if rates.min() < 0 or rates.max() > 1:
            raise InputError("The means of Bernoulli arms must lie from 0 to 1.")
        return cls._synthetic(Bernoulli(rates), require, metrics, tolerance)

    @classmethod
    def from_table(
        cls,
        table: Any,
        *,
        arm: str | Sequence[str] | None = None,
        require: Require,
        tolerance: float = 0.0,
        ranges: Any = None,
        metrics: Sequence[str] | None = None,
        item: str | Sequence[str] | None = None,
        **reading: Any,
    ) -> "Problem":
        """Arms that draw their own rows of a table, with replacement.

        With `item`, all arms meet the items in one random order, each once, as in `replay`. Rows
        that lack a required metric are left out, with a warning. `reading` is as for `check`.
        """
        options = read_options(reading)
        table, question = with_column_names(table, arm, options, Question.of(require, {}))
        criteria = compile_criteria(question.require, metrics, tolerance, ranges, may_be_empty=True)
        read = read_measurements(
            table, arm, criteria, item=item, every_number=True, options=options
        )
        return cls(world_of_table(read, criteria, None), criteria.metrics)

    @classmethod
    def _synthetic(
        cls, population: Population, require: Require, metrics: Any, tolerance: float
    ) -> "Problem":
        count, size = population.means.shape
        given = [f"x{index + 1}" for index in range(size)] if metrics is None else metrics
        if len(names := checks.names("metrics", given)) != size:
            raise InputError(f"The means have {size} columns, but there are {len(names)} metrics.")
        criteria = compile_criteria(require, names, tolerance, may_be_empty=True)
        if isinstance(population, Bernoulli):
            criteria = dataclasses.replace(criteria, ranges=dict.fromkeys(names, (0.0, 1.0)))
        return cls(World(population, tuple(map(str, range(count))), names, criteria), names)

    @property
    def feasible(self) -> list[str]:
        return list(itertools.compress(self.arms, self._world.truth > 0))

    @property
    def infeasible(self) -> list[str]:
        return list(itertools.compress(self.arms, self._world.truth < 0))

    def __repr__(self) -> str:
        return f"Problem({plural(len(self.arms), 'arm')}, {plural(len(self.metrics), 'metric')})"


def world_of(problem: Problem) -> World:
    return problem._world


def _means(given: Any, metrics: Any) -> tuple[Floats, Any]:
    """The means and the metrics' names. A frame's columns go by their own, in any order."""
    means = checks.array("means", given, 1, 2)
    labels = list(getattr(given, "columns", ()))
    if labels and all(isinstance(label, str) for label in labels):
        metrics = labels if metrics is None else checks.names("metrics", metrics)
        means = checks.array("means", _in_order(given, metrics), 2)
    return means.reshape(len(means), -1), metrics


def _in_order(given: Any, metrics: Any, square: bool = False) -> Any:
    """A frame's or a series' numbers in the order of `metrics`, if its labels name them all."""
    labels = list(getattr(given, "columns", given.index if hasattr(given, "iloc") else ()))
    if not labels or metrics is None or not set(checks.names("metrics", metrics)) <= set(labels):
        return given
    order, values = [labels.index(name) for name in metrics], np.asarray(given)
    rows = values[order] if square and len(values) == len(labels) else values
    return np.ascontiguousarray(rows[..., order])


def _spread(name: str, given: ArrayLike, shape: tuple[int, ...]) -> Floats:
    values = checks.array(name, given, 0, 1, 2, 3)
    if shape[1:] == (1,) and values.shape == shape[:1]:
        values = values[:, None]  # with one metric, a vector has one number an arm
    try:
        return np.broadcast_to(values, shape).copy()
    except ValueError:
        raise InputError(
            f"{name} has the shape {values.shape}, which does not fit {shape}."
        ) from None
