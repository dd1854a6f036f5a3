"""Arms whose distributions are known, with a question about them and so its true answer."""

import dataclasses
import itertools
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.engine.orders import Orders
from feasarm.errors import FeasarmWarning, InputError, RequirementError
from feasarm.goals.every_arm import EveryArm
from feasarm.goals.goal import Goal
from feasarm.goals.question import Question
from feasarm.regions.region import ROUNDING, survey
from feasarm.requirements.compiling import with_objective, with_trends
from feasarm.requirements.conditions import PARAMETER, Objective
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.forms import Form, dense
from feasarm.requirements.ordering import Ordering, ordering_of
from feasarm.simulation.populations import Population, Resampled
from feasarm.tables.measurements import binary_columns
from feasarm.tables.results import Measurements
from feasarm.text import listing, plural, quote, suggest


@dataclass(frozen=True, eq=False)
class World:
    """What `simulate` and `plan` play games in. A user sees one through a `Problem`.

    Only a population whose items are placed can serve slices or a baseline. Its values are then
    the engine's whole rows, followed by the cost.
    """

    population: Population
    arms: tuple[str, ...]
    columns: tuple[str, ...]  # the population's
    criteria: Criteria
    goal: Goal = field(default_factory=EveryArm)
    params: tuple[Mapping[str, Any], ...] = ()  # of each arm, if they are from a table
    ordering: Ordering | None = None
    baseline: int | None = None
    together: bool = False

    def __post_init__(self) -> None:
        if (self.criteria.attributes or self.criteria.compared) and not self.is_placed:
            raise InputError(
                "A simulation cannot have slices or a baseline. Use plan with a pilot table, or "
                "replay to see what a full table would have cost."
            )
        self.criteria.refuse_too_many(len(self.arms))

    def asking(self, question: Question) -> "World":
        """The same arms and requirements, with this question's goal and trends."""
        objective, criteria, goal = question.objective, self.criteria, self.goal
        if objective is None and not (criteria.faces or criteria.curved):
            raise RequirementError("require may be empty only with minimize or maximize.")
        if question.gate == "all":
            goal = question.goal(dict.fromkeys(self.arms))
        if not (question.chooses or question.assume):
            return dataclasses.replace(self, goal=goal, together=question.together or self.together)
        params = [dict(own) for own in self.params or self._settings(question)]
        if objective:
            self._add_objective(objective, params)
        arms = dict(zip(self.arms, params, strict=True))
        if question.chooses:
            goal, criteria = question.goal(arms), with_objective(criteria, objective)
        criteria = with_trends(criteria, question.assume or ())
        ordering = ordering_of(criteria, arms)
        return dataclasses.replace(
            self,
            criteria=criteria,
            goal=goal,
            ordering=ordering,
            together=question.together or self.together,
        )

    def _add_objective(self, objective: Objective, params: list[dict[str, Any]]) -> None:
        """A parameter that the arms lack is taken to be the true mean of a column of that name."""
        for name in objective.quantity.columns:
            key = name.removeprefix(PARAMETER)
            if not objective.is_measured and key in params[0]:
                continue
            column = self.column(name if name in self.columns else key, "in the objective")
            if np.isnan(means := self.population.means[:, column]).any():
                raise InputError(f"{quote(name)} has blanks, so it cannot be the objective here.")
            if not objective.is_measured:
                for own, value in zip(params, means.tolist(), strict=True):
                    own[key] = value

    def _settings(self, question: Question) -> list[dict[str, float]]:
        """For trends, arms with no parameters have the true means that nothing else uses."""
        objective = question.objective
        used = [*self.criteria.metrics, *(objective.quantity.columns if objective else ())]
        names = [name for name in self.columns if question.assume and name not in used]
        columns = self.population.means[:, list(map(self.columns.index, names))]
        return [dict(zip(names, row, strict=True)) for row in columns.tolist()]

    def column(self, name: str, use: str = "as the cost") -> int:
        if name not in self.columns:
            hint = suggest(str(name), self.columns)
            raise InputError(f"The problem has no metric {quote(name)} to use {use}. {hint}")
        return self.columns.index(name)

    @property
    def is_placed(self) -> bool:
        return isinstance(self.population, Resampled) and self.population.blocks is not None

    @property
    def table(self) -> Resampled:
        """The population, for a caller that knows it to be a table."""
        assert isinstance(self.population, Resampled)
        return self.population

    def rows(self, stream: int = 0) -> Floats:
        """Of placed items: the values by arm, item and column, on this stream's slice."""
        rows = self.table.values.reshape(len(self.arms), -1, len(self.columns))
        where = self.criteria.streams[stream].where
        return rows[:, self.criteria.members[where]] if where else rows

    def item_rules(self, finite: bool, most: float) -> dict[str, Any]:
        """For a `Design`. If `finite`, each row serves once; else an arm has at `most` so many."""
        if self.is_placed:
            orders = Orders.of_test_set(self.rows().shape[1], (len(self.arms),), 0)
            return {"orders": orders, "is_sample": not finite}
        sizes = np.diff(self.table.starts) if finite else np.array([most])
        return {"orders": Orders.counting(sizes), "is_sample": most < np.inf}

    @cached_property
    def drawn(self) -> list[int]:
        """The population's columns that a game draws, with which the engine's row starts."""
        if self.is_placed:
            return list(range(self.criteria.width))
        return [self.columns.index(name) for name in self.criteria.metrics]

    @cached_property
    def booleans(self) -> frozenset[str]:
        """The metrics whose whole population is known to be 0/1."""
        if not isinstance(self.population, Resampled):
            return frozenset()
        return binary_columns(self.columns, self.population.values)

    @cached_property
    def points(self) -> Floats:
        """Each arm's mean row, indicators included."""
        if self.is_placed:
            return self.rows()[..., : self.criteria.width].mean(axis=1)
        shares = [
            self.population.share_past(self.drawn[source], sign, threshold)
            for source, sign, threshold in self.criteria.thresholds.values()
        ]
        return np.column_stack([self.population.means[:, self.drawn], *shares])

    def means_of(self, forms: Sequence[Form]) -> tuple[Floats, Floats]:
        """For each arm and form, its mean, and the rounding that this may hold."""
        (weights, bounds), width = dense(forms, self.criteria.width), self.criteria.width
        means, sizes = np.zeros((2, len(self.arms), len(forms)))
        for stream in {form.stream for form in forms}:
            own = [form.stream == stream for form in forms]
            points = self.rows(stream)[..., :width].mean(axis=1) if stream else self.points
            means[:, own] = points @ weights[own].T
            sizes[:, own] = np.abs(points) @ np.abs(weights[own].T)
        return means - bounds, 2 * ROUNDING * (sizes + np.abs(bounds))

    @cached_property
    def merits(self) -> Floats:
        """Each arm's true objective, where less is better; 0 if there is none."""
        if self.criteria.score:
            return self.means_of([self.criteria.score])[0].ravel()
        return np.zeros(len(self.arms)) if (known := self.goal.merits()) is None else known

    @cached_property
    def distances(self) -> Floats:
        """To the boundary; negative inside."""
        if self.criteria.region is None:
            return np.full(len(self.arms), -np.inf)
        return survey(self.criteria.region, self.points)[0]

    @cached_property
    def gaps(self) -> Floats:
        if not self.criteria.banded:
            return np.abs(self.distances) + self.criteria.tolerance
        nominal, lenient, strict = (
            self.means_of(forms)[0] / np.linalg.norm(dense(forms, self.criteria.width)[0], axis=1)
            for forms in zip(*self.criteria.faces, strict=True)
        )
        bands = np.take_along_axis((strict - lenient) / 2, nominal.argmax(axis=1)[:, None], axis=1)
        return np.abs(self.distances) + bands.ravel()

    @cached_property
    def truth(self) -> Integers:
        """The paper's loss: 1 where an arm must be accepted, -1 where it must be rejected."""
        criteria = self.criteria
        sides: Any
        if criteria.tolerance and criteria.region:  # Some benchmark arms sit exactly at it.
            clear = np.abs(self.distances) >= criteria.tolerance * (1 - 1e-9)
            sides = np.where(clear, -np.sign(self.distances), 0)
        elif criteria.curved and criteria.region:
            sides = np.where([criteria.region.contains(point) for point in self.points], 1, -1)
        else:
            strict, strict_margin = self.means_of([face.strict for face in criteria.faces])
            lenient, margin = self.means_of([face.lenient for face in criteria.faces])
            open_ = [face.nominal.open for face in criteria.faces]
            inside = np.where(open_, strict < -strict_margin, strict <= strict_margin).all(axis=1)
            sides = 1 * inside - np.where(open_, lenient >= -margin, lenient > margin).any(axis=1)
        return np.where(np.arange(len(sides)) == self.baseline, -1, sides).astype(np.int64)


def world_of_table(read: Measurements, criteria: Criteria, cost: str | None) -> World:
    """Each arm draws its own whole rows. The user is warned of those that are left out."""
    whole = read.whole_rows(criteria, cost)
    if read.item_index is not None:  # only the items that every arm has can be shared
        whole &= (np.bincount(read.item_index, whole) == len(read.arms))[read.item_index]
    counts = np.bincount(read.arm_index[whole], minlength=len(read.arms))
    notes = list(read.warnings)
    if not whole.any():
        raise InputError(f"No row has a value for all of {listing(criteria.metrics)}.")
    if not whole.all():
        gone = list(itertools.compress(read.arms, counts == 0))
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
    arms = tuple(itertools.compress(read.arms, counts))
    params = tuple(itertools.compress(read.params, counts))
    ordering = ordering_of(criteria, dict(zip(arms, params, strict=True)))
    return World(population, arms, read.columns, criteria, params=params, ordering=ordering)
