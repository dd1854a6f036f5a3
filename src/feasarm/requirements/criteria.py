"""What a user requires, as the engine knows it: faces over the columns of a row."""

import dataclasses
import math
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.limits import within_limit
from feasarm.regions.region import Region
from feasarm.requirements.conditions import Condition, Objective, Quantity, Slice, baseline_of
from feasarm.requirements.forms import Form
from feasarm.requirements.percents import is_percent_bound, margins_in_percent
from feasarm.requirements.trends import Trend

Ranges = dict[str, tuple[float, float]]
LARGEST = 1e100  # whose cube is still a float
_TOO_LARGE = f"is too large: the limit is {LARGEST:g}. Give a failed measurement as a blank."


class Face(NamedTuple):
    """A condition's form at its bound, and at the bounds that its tolerance allows."""

    nominal: Form
    lenient: Form
    strict: Form


class Stream(NamedTuple):
    """A sequence of rows that some faces read: a slice's items in order, alone or in pairs."""

    where: Slice | None
    paired: bool  # each row also holds the baseline's result on its item


@dataclass(frozen=True)
class Batches:
    """Each observation is the mean of many values, as that of a process or of a fold is.

    `overlap` is a fold's test set over its training set. A metric among the `counts` is compared
    as it stands if it is the same in every observation.
    """

    overlap: float = 0.0
    counts: frozenset[str] = frozenset()

    @property
    def counts_and_baselines(self) -> frozenset[str]:
        return self.counts | {baseline_of(name) for name in self.counts}


class Allowance(NamedTuple):
    """A pass, and a failure, must still hold with these metrics moved against it by a factor."""

    metrics: frozenset[str]
    alone: tuple[float, float]
    compared: tuple[float, float]  # for a comparison of arms


@dataclass(frozen=True, kw_only=True)
class Criteria:
    """Everything that decides whether an arm is feasible, and which is best.

    A row has `columns`, and then `indicators`, each of which marks the rows that break a form.
    `conditions` and `faces` run in step.
    `region` is over the row; it is None if the faces do not all read the same rows, or are none.
    """

    metrics: tuple[str, ...]  # what is measured
    compared: tuple[str, ...] = ()  # those of them whose baseline is used
    conditions: tuple[Condition, ...] = ()
    faces: tuple[Face, ...] = ()
    indicators: tuple[Form, ...] = ()
    region: Region | None = None
    tolerance: float = 0.0
    ranges: Ranges = field(default_factory=dict)
    objective: Objective | None = None
    score: Form | None = None  # of a measured objective; the least mean is best
    streams: tuple[Stream, ...] = (Stream(None, False),)  # the first is always this one
    members: dict[Slice, Integers] = field(default_factory=dict)  # each slice's items
    items: int = 0  # how many the slices select from
    trends: tuple[Trend, ...] = ()
    batches: Batches | None = None
    allowance: Allowance | None = None
    leaders_score: Form | None = None  # the score with that allowance against it
    fewest_to_pass: int = 0
    fewest: int = 0  # Nothing is settled on fewer observations.
    cross_checks: tuple[str, ...] = ()  # requirements that pass by two standard errors

    def is_cross_check(self, condition: Condition) -> bool:
        return condition.text in self.cross_checks

    @property
    def curved(self) -> bool:
        return self.region is not None and not self.faces

    @property
    def banded(self) -> bool:
        """Whether some requirement has a ± of its own."""
        return not self.tolerance and any(condition.tolerance for condition in self.conditions)

    @property
    def compares(self) -> bool:
        """Whether arms are set beside a baseline, or beside each other."""
        return bool(self.compared or self.score)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return (*self.metrics, *map(baseline_of, self.compared))

    @property
    def width(self) -> int:
        return len(self.columns) + len(self.indicators)

    @cached_property
    def thresholds(self) -> dict[int, tuple[int, float, float]]:
        """By their place in a row, the indicators that need no pair: see `Form.threshold`."""
        placed = enumerate(self.indicators, len(self.columns))
        return {at: form.threshold() for at, form in placed if len(form.terms) == 1}

    @cached_property
    def faces_of(self) -> dict[Quantity, list[int]]:
        found = defaultdict(list)
        for face, each in enumerate(self.conditions):
            found[each.quantity].append(face)
        return dict(found)

    @cached_property
    def slices(self) -> tuple[Slice | None, ...]:
        """None, for the whole set, comes first."""
        return tuple(dict.fromkeys(stream.where for stream in self.streams))

    @property
    def attributes(self) -> list[str]:
        """The names that slices select by."""
        return list(dict.fromkeys(where.name for where in self.slices if where))

    @cached_property
    def failure_mark(self) -> str | None:
        """The metric whose 1 marks a failed trial, unless a bound or a range shows it a count."""
        bounds = [each.bound for each in self.conditions if each.quantity.metrics == ["failed"]]
        return "failed" if max([self.ranges.get("failed", (0, 1))[1], *bounds]) <= 1 else None

    @cached_property
    def excused(self) -> set[Slice | None]:
        """The slices on which `failed` is bounded, so that other requirements ask about the rest.

        None stands for the whole set, which is also excused if such slices hold all of its items.
        """
        rate = Quantity((("failed", 1.0),))
        found = {
            each.quantity.where
            for each in self.conditions
            if self.failure_mark and each.upper
            if dataclasses.replace(each.quantity.without_baseline(), where=None) == rate
        }
        held = [self.members[where] for where in found if where in self.members]
        return found | {None} if held and len(np.unique(np.hstack(held))) == self.items else found

    @cached_property
    def percent_bounds(self) -> dict[str, Condition]:
        """By metric, a condition written with % whose metric has no range to show its scale."""
        found = {c.quantity.metrics[0]: c for c in self.conditions if is_percent_bound(c)}
        unknown = (-math.inf, math.inf)
        return {name: c for name, c in found.items() if self.ranges.get(name, unknown) == unknown}

    @cached_property
    def percent_margins(self) -> dict[str, str]:
        """By metric, why a margin with % is refused if any of its values is neither 0 nor 1."""
        found = margins_in_percent(self.conditions, self.objective).items()
        return {name: why for name, why in found if self.ranges.get(name) != (0, 1)}

    def allowed(self, cost: str | None) -> dict[str, tuple[float, float, str]]:
        """For each metric that a result is checked for: its limits, and why another is refused."""
        rules = dict.fromkeys(self.metrics, (-LARGEST, LARGEST, _TOO_LARGE))
        below = [name for each in self.conditions for name, _ in each.quantity.denominator]
        positive = [getattr(name, "metric", name) for name in below]
        for name in filter(None, [*positive, cost]):
            role = "the cost" if name == cost else "a denominator"
            rules[name] = (0.0, LARGEST, f"cannot be {role}, which must be from 0 to {LARGEST:g}.")
        for name, (low, high) in self.ranges.items():
            least, most, _ = rules.get(name, (-LARGEST, LARGEST, ""))
            low, high = max(low, least), min(high, most)
            why = f"is outside its range, {low:g} to {high:g}. Correct it, or widen the range."
            rules[name] = (low, high, why)
        return rules

    def column_ranges(self) -> Floats:
        """The declared (low, high) of each place in a row."""
        names = (*self.metrics, *self.compared)
        measured = [self.ranges.get(name, (-math.inf, math.inf)) for name in names]
        return np.array(measured + [(0.0, 1.0)] * (self.width - len(names))).reshape(-1, 2)

    @property
    def with_timed_limits(self) -> set[str]:
        """The metrics that have a limit with a unit of time, and so must be in seconds."""
        limited = (each.quantity for each in self.conditions if each.is_timed)
        return {getattr(x, "metric", x) for each in limited for x, _ in each.weights}

    @property
    def with_bare_limits(self) -> set[str]:
        """The metrics whose unit matters to a limit that names none."""
        bare = (x for x in self.conditions if not x.is_timed and (x.bound or x.tolerance))
        return {name for x in bare if not x.quantity.is_pair_ratio for name in x.quantity.metrics}

    def refuse_too_many(self, arms: int) -> None:
        within_limit("arms", arms)
        within_limit("arms × faces", arms * (len(self.faces) or len(self.metrics)))
        within_limit("arms × metrics", arms * self.width)
