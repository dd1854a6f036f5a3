"""A problem whose answer is known: arms with their distributions, and requirements."""

import dataclasses
import itertools
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from feasarm import checks
from feasarm.checks import Floats, Integers
from feasarm.engine.orders import Orders
from feasarm.errors import FeasarmWarning, InputError, RequirementError
from feasarm.goals.every_arm import EveryArm
from feasarm.goals.goal import Goal
from feasarm.goals.lookup import goal_for
from feasarm.goals.question import Question
from feasarm.regions.region import ROUNDING
from feasarm.requirements.compiling import Require, compile_criteria, with_objective, with_trends
from feasarm.requirements.conditions import PARAMETER
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.forms import dense
from feasarm.requirements.ordering import Ordering, ordering_of
from feasarm.simulation.populations import Bernoulli, Gaussian, Population, Resampled
from feasarm.tables.hyphens import with_column_names
from feasarm.tables.measurements import (
    Measurements,
    binary_columns,
    read_measurements,
    read_options,
)
from feasarm.text import listing, plural, quote, suggest

_NO_STREAMS = (
    "A simulation cannot have slices or a baseline. Use plan with a pilot table, or replay to see "
    "what a full table would have cost."
)


class Problem:
    """Made by `gaussian`, `bernoulli` or `from_table`.

    Attributes:
        arms, metrics: names. `means` has a row for each arm and a column for each metric.
        feasible, infeasible: the arms that an answer must accept, and must reject. An arm within
            the tolerance of the boundary is in neither.
    """

    _has_streams = False  # whether it can have slices and a baseline

    def __init__(
        self,
        population: Population,
        arms: tuple[str, ...],
        columns: tuple[str, ...],
        criteria: Criteria,
        metrics: tuple[str, ...] | None = None,
        goal: Goal | None = None,
    ) -> None:
        if (criteria.attributes or criteria.compared) and not self._has_streams:
            raise InputError(_NO_STREAMS)
        criteria.refuse_too_many(len(arms))
        self._goal = goal or EveryArm()
        self._params: tuple[Mapping[str, Any], ...] = ()  # of each arm, if they are from a table
        self._ordering: Ordering | None = None
        self._population, self._columns, self._criteria = population, columns, criteria
        self.arms, self.metrics = arms, metrics or columns
        self.means = population.means[:, : len(self.metrics)]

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
        return cls._from_rows(read, criteria, None)

    @classmethod
    def _from_rows(
        cls, read: Measurements, criteria: Criteria, cost: str | None, goal: Goal | None = None
    ) -> "Problem":
        needed = [name in criteria.metrics or name == cost for name in read.columns]
        whole: Any = ~np.isnan(read.values[:, needed]).any(axis=1)
        if "failed" not in criteria.metrics:
            whole &= ~read.failed
        if read.item_index is not None:  # only the items that every arm has can be shared
            whole &= (np.bincount(read.item_index, whole) == len(read.arms))[read.item_index]
        counts = np.bincount(read.arm_index[whole], minlength=len(read.arms))
        notes = list(read.warnings)
        if not whole.any():
            raise InputError(f"No row has a value for all of {listing(criteria.metrics)}.")
        if not whole.all():
            gone = [name for name, count in zip(read.arms, counts, strict=True) if not count]
            notes.append(
                f"Left out {plural((~whole).sum(), 'row')} with a failure or a required blank"
                + (f", and with them all of {listing(gone)}." if gone else ".")
            )
        for note in notes:
            warnings.warn(note, FeasarmWarning, stacklevel=3)
        items = np.arange(len(whole)) if read.item_index is None else read.item_index
        rows = read.values[whole][np.lexsort((items[whole], read.arm_index[whole]))]
        starts = np.append(0, counts[counts > 0].cumsum())
        population = Resampled(rows, starts, shared=read.item_index is not None)
        arms = tuple(name for name, count in zip(read.arms, counts, strict=True) if count)
        made = cls(population, arms, read.columns, criteria, criteria.metrics, goal)
        made._params = tuple(itertools.compress(read.params, counts))
        made._ordering = ordering_of(criteria, dict(zip(arms, made._params, strict=True)))
        return made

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
        return cls(population, tuple(map(str, range(count))), names, criteria)

    @property
    def feasible(self) -> list[str]:
        return [name for name, truth in zip(self.arms, self._truth, strict=True) if truth > 0]

    @property
    def infeasible(self) -> list[str]:
        return [name for name, truth in zip(self.arms, self._truth, strict=True) if truth < 0]

    def __repr__(self) -> str:
        return f"Problem({plural(len(self.arms), 'arm')}, {plural(len(self.metrics), 'metric')})"

    def _asking(self, question: Question) -> "Problem":
        """The same arms and requirements, with this question's goal."""
        find, objective, criteria = question.find, question.objective, self._criteria
        if objective is None and not (criteria.faces or criteria.curved):
            raise RequirementError("require may be empty only with minimize or maximize.")
        if objective is None and find is None and not question.assume:
            return self
        params = [dict(own) for own in self._params or self._settings(question)]
        for name in objective.quantity.columns if objective else ():
            key = name.removeprefix(PARAMETER)
            if objective and not objective.is_measured and key in params[0]:
                continue
            column = self._column(name if name in self._columns else key, "in the objective")
            if np.isnan(means := self._population.means[:, column]).any():
                raise InputError(f"{quote(name)} has blanks, so it cannot be the objective here.")
            for own, value in zip(params, means.tolist(), strict=True):
                own |= {key: value} if name.startswith(PARAMETER) else {}
        arms, goal = dict(zip(self.arms, params, strict=True)), self._goal
        if objective or find:
            goal = goal_for(find, objective, arms, axes=question.axes)
            criteria = with_objective(criteria, objective)
        criteria = with_trends(criteria, question.assume or ())
        made = Problem(self._population, self.arms, self._columns, criteria, self.metrics, goal)
        made._params, made._ordering = self._params, ordering_of(criteria, arms)
        return made

    def _settings(self, question: Question) -> list[dict[str, float]]:
        """For trends, arms with no parameters have the true means that nothing else uses."""
        objective = question.objective
        used = [*self._criteria.metrics, *(objective.quantity.columns if objective else ())]
        names = [name for name in self._columns if question.assume and name not in used]
        columns = self._population.means[:, list(map(self._columns.index, names))]
        return [dict(zip(names, row, strict=True)) for row in columns.tolist()]

    def _like(
        self,
        population: Population,
        criteria: Criteria | None = None,
        columns: tuple[str, ...] = (),
    ) -> "Problem":
        """The same arms and goal, in another world."""
        criteria = criteria or self._criteria
        made = Problem(population, self.arms, columns or self._columns, criteria, goal=self._goal)
        made._ordering = self._ordering
        return made

    def _with_criteria(self, criteria: Criteria) -> "Problem":
        return self._like(self._population, criteria)

    def _item_rules(self, finite: bool, most: float) -> dict[str, Any]:
        """For a `Design`. If `finite`, each row serves once; else an arm has at `most` so many."""
        sizes = np.diff(self._population.sampler([0]).starts) if finite else np.array([most])
        return {"orders": Orders.counting(sizes), "is_sample": most < np.inf}

    @property
    def _drawn(self) -> list[int]:
        """The population's columns that a game draws, with which the engine's row starts."""
        return self._required

    @property
    def _has_goal(self) -> bool:
        return not isinstance(self._goal, EveryArm)

    @cached_property
    def _merits(self) -> Floats:
        """Each arm's true objective, where less is better; 0 if there is none."""
        if score := self._criteria.score:
            return self._points @ dense([score], self._criteria.width)[0][0]
        return np.zeros(len(self.arms)) if (known := self._goal.merits()) is None else known

    def _column(self, name: str, use: str = "as the cost") -> int:
        if name not in self._columns:
            hint = suggest(str(name), self._columns)
            raise InputError(f"The problem has no metric {quote(name)} to use {use}. {hint}")
        return self._columns.index(name)

    @cached_property
    def _required(self) -> list[int]:
        """The population's columns that the requirements use."""
        return [self._columns.index(name) for name in self._criteria.metrics]

    @cached_property
    def _booleans(self) -> frozenset[str]:
        """The metrics whose whole population is known to be 0/1."""
        if not isinstance(self._population, Resampled):
            return frozenset()
        return binary_columns(self._columns, self._population.values)

    @cached_property
    def _points(self) -> Floats:
        """Each arm's mean row, indicators included."""
        shares = [
            self._population.share_past(self._required[source], sign, threshold)
            for source, sign, threshold in self._criteria.thresholds.values()
        ]
        return np.column_stack([self._population.means[:, self._required], *shares])

    @cached_property
    def _distances(self) -> Floats:
        """To the boundary; negative inside."""
        if (region := self._criteria.region) is None:
            return np.full(len(self.arms), -np.inf)
        return region._survey(self._points)[0]

    @cached_property
    def _gaps(self) -> Floats:
        if not self._criteria.banded:
            return np.abs(self._distances) + self._criteria.tolerance
        nominal, lenient, strict = (self._excesses(at)[0] for at in range(3))
        bands = np.take_along_axis((strict - lenient) / 2, nominal.argmax(axis=1)[:, None], axis=1)
        return np.abs(self._distances) + bands.ravel()

    @cached_property
    def _truth(self) -> Integers:
        """The paper's loss: 1 where an arm must be accepted, -1 where it must be rejected."""
        criteria = self._criteria
        inside: Any
        reject: Any
        if criteria.region is None:
            return np.ones(len(self.arms), np.int64)
        if criteria.curved:
            inside = np.array([criteria.region.contains(point) for point in self._points])
            reject = ~inside
        else:
            (strict, strict_margin), (lenient, margin) = self._excesses(2), self._excesses(1)
            open_ = [face.nominal.open for face in criteria.faces]
            inside = np.where(open_, strict < -strict_margin, strict <= strict_margin).all(axis=1)
            reject = np.where(open_, lenient >= -margin, lenient > margin).any(axis=1)
        if criteria.tolerance:  # some benchmark arms sit exactly at the tolerance
            clear = np.abs(self._distances) >= criteria.tolerance * (1 - 1e-9)
            return -np.sign(self._distances).astype(np.int64) * clear
        return inside.astype(np.int64) - reject

    def _excesses(self, which: int) -> tuple[Floats, Floats]:
        """For each arm and face, a form's mean as a distance, and the rounding that it may hold."""
        rows, bounds = dense([face[which] for face in self._criteria.faces], self._criteria.width)
        lengths = np.linalg.norm(rows, axis=1)
        margins = 2 * ROUNDING * (np.abs(self._points) @ np.abs(rows.T) + np.abs(bounds))
        return (self._points @ rows.T - bounds) / lengths, margins / lengths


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
