"""From what a user requires to what the engine knows: faces over derived metrics."""

import dataclasses
import difflib
import itertools
import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from feasarm import checks
from feasarm.checks import Floats
from feasarm.errors import InputError, RequirementError
from feasarm.limits import listed_within_limit, within_limit
from feasarm.regions.polyhedron import Polyhedron, refuse_empty
from feasarm.regions.region import Region
from feasarm.requirements.conditions import Condition, Quantity, span
from feasarm.requirements.forms import Form, dense
from feasarm.requirements.parser import parse
from feasarm.text import quote, suggest

Require = str | Iterable[str] | Region
Ranges = dict[str, tuple[float, float]]
LARGEST = 1e100  # whose cube is still a float
_TOO_LARGE = f"is too large: the limit is {LARGEST:g}. Give a failed measurement as a blank."


class Face(NamedTuple):
    """A condition's form at its bound, and at the bounds that its tolerance allows."""

    nominal: Form
    lenient: Form
    strict: Form


@dataclass(frozen=True)
class Criteria:
    """Everything that decides whether an arm is feasible.

    `conditions` and `faces` run in step, and are empty when the region is curved.
    `region` is over a row: `metrics`, then `indicators` as (source column, sign, threshold).
    """

    metrics: tuple[str, ...]
    conditions: tuple[Condition, ...]
    faces: tuple[Face, ...]
    indicators: tuple[tuple[int, float, float], ...]
    region: Region
    tolerance: float
    ranges: Ranges

    @property
    def curved(self) -> bool:
        return not self.faces

    @property
    def banded(self) -> bool:
        """Whether some requirement has a ± of its own."""
        return not self.tolerance and any(condition.tolerance for condition in self.conditions)

    @property
    def width(self) -> int:
        return len(self.metrics) + len(self.indicators)

    @cached_property
    def failure_mark(self) -> str | None:
        """The metric whose 1 marks a failed trial, unless a bound or a range shows it a count."""
        bounds = [each.bound for each in self.conditions if each.quantity.metrics == ["failed"]]
        return "failed" if max([self.ranges.get("failed", (0, 1))[1], *bounds]) <= 1 else None

    @cached_property
    def allows_failures(self) -> bool:
        """Whether `failed` is bounded, so that the other requirements ask about the rest."""
        rate = Quantity((("failed", 1.0),))
        bounded = any(each.upper and each.quantity == rate for each in self.conditions)
        return bounded and self.failure_mark is not None

    def allowed(self, cost: str | None) -> dict[str, tuple[float, float, str]]:
        """For each metric that a result is checked for: its limits, and why another is refused."""
        rules = dict.fromkeys(self.metrics, (-LARGEST, LARGEST, _TOO_LARGE))
        positive = [name for each in self.conditions for name, _ in each.quantity.denominator]
        for name in filter(None, [*positive, cost]):
            role = "the cost" if name == cost else "a denominator"
            rules[name] = (0.0, LARGEST, f"cannot be {role}, which must be from 0 to {LARGEST:g}.")
        for name, (low, high) in self.ranges.items():
            least, most, _ = rules.get(name, (-LARGEST, LARGEST, ""))
            low, high = max(low, least), min(high, most)
            why = f"is outside its range, {low:g} to {high:g}. Correct it, or widen the range."
            rules[name] = (low, high, why)
        return rules

    def column_ranges(self, undeclared: tuple[float, float] = (-math.inf, math.inf)) -> Floats:
        """The (low, high) of each column of a row."""
        measured = [self.ranges.get(name, undeclared) for name in self.metrics]
        return np.array(measured + [(0.0, 1.0)] * len(self.indicators))

    def relaxed(self, amounts: Sequence[float]) -> "Criteria":
        """With this ± on each condition, or with the one amount as a curved region's tolerance."""
        if self.curved:
            return dataclasses.replace(self, tolerance=amounts[0])
        conditions = [
            dataclasses.replace(each, tolerance=amount, grace=amount)
            for each, amount in zip(self.conditions, amounts, strict=True)
        ]
        return _assemble(self.metrics, conditions, 0.0, self.ranges)

    def refuse_too_many(self, arms: int) -> None:
        within_limit("arms", arms)
        within_limit("arms × faces", arms * (len(self.faces) or len(self.metrics)))
        within_limit("arms × metrics", arms * self.width)


def compile_criteria(
    require: Require,
    metrics: Sequence[str] | None = None,
    tolerance: float = 0.0,
    ranges: Any = None,
) -> Criteria:
    """Check and compile. `metrics` orders a region's columns, or lists what text may name."""
    tolerance = checks.real("tolerance", tolerance, 0)
    if isinstance(require, Region):
        names = _region_metrics(require, metrics)
        conditions = _rows(require, names) if isinstance(require, Polyhedron) else []
    else:
        conditions = parse_all(require, metrics)
        used = dict.fromkeys(name for each in conditions for name in each.quantity.metrics)
        names = tuple(used if metrics is None else (name for name in metrics if name in used))
    within_limit("metrics", len(names))
    limits = _ranges(ranges, names)
    if isinstance(require, Region) and not conditions:
        return Criteria(names, (), (), (), require, tolerance, limits)

    _refuse_clash(conditions, limits)
    return _assemble(names, conditions, tolerance, limits)


def _assemble(
    names: tuple[str, ...], conditions: list[Condition], tolerance: float, limits: Ranges
) -> Criteria:
    indicators: dict[tuple[int, float, float], int] = {}
    nominal = [_form(each, each.bound, names, indicators) for each in conditions]
    if tolerance:
        _refuse_euclidean(conditions)
        conditions = _widen(conditions, tolerance, Polyhedron(*dense(nominal, len(names))))
    faces = tuple(
        Face(form, *(_form(c, at, names, indicators) for at in (c.lenient_bound, c.strict_bound)))
        for c, form in zip(conditions, nominal, strict=True)
    )
    rows, bounds = dense(nominal, len(names) + len(indicators))
    refuse_empty(rows, bounds, [quote(each.text) for each in conditions])
    region = Polyhedron(rows, bounds)
    return Criteria(names, tuple(conditions), faces, tuple(indicators), region, tolerance, limits)


def requirement_texts(require: Any) -> tuple[str, ...]:
    """One requirement or several, as a tuple of text."""
    listed = isinstance(require, Iterable) and not isinstance(require, str | bytes | Mapping)
    texts = tuple(listed_within_limit("faces", require)) if listed else (require,)
    if not texts or not all(isinstance(text, str) for text in texts):
        raise RequirementError(
            f"require must be a region or a list like ['accuracy >= 0.8'], not {quote(require)}."
        )
    return texts


def parse_all(require: Any, known: Collection[str] | None = None) -> list[Condition]:
    """The distinct conditions of all requirements: a repeat must not thin the error budget."""
    distinct: dict[Condition, Condition] = {}
    for text in requirement_texts(require):
        for condition in parse(text, known):
            distinct.setdefault(dataclasses.replace(condition, text=""), condition)
        within_limit("faces", len(distinct))
    return list(distinct.values())


def _region_metrics(region: Region, metrics: Sequence[str] | None) -> tuple[str, ...]:
    if metrics is None:
        if region.dimension is None:
            raise InputError("Name this region's columns with metrics=, or give its dimension.")
        return tuple(f"x{index + 1}" for index in range(region.dimension))
    if region.dimension not in (None, len(metrics)):
        raise InputError(
            f"The region has {region.dimension} dimensions, but there are {len(metrics)} metrics."
        )
    return tuple(metrics)


def _rows(region: Polyhedron, names: tuple[str, ...]) -> list[Condition]:
    """A polyhedron's distinct rows, as the requirements that one would have written."""
    conditions: dict[Condition, None] = {}
    for row, offset in zip(region._rows.tolist(), region._bounds.tolist(), strict=True):
        terms = [(name, weight) for name, weight in zip(names, row, strict=True) if weight]
        scale = terms[0][1] if len(terms) == 1 else math.copysign(1, terms[0][1])
        quantity = Quantity(tuple((name, weight / scale) for name, weight in terms))
        text = f"{quantity.label} {'<=' if scale > 0 else '>='} {offset / scale + 0.0:.12g}"
        conditions[Condition(text, quantity, scale > 0, offset / scale)] = None
    return list(conditions)


def _ranges(given: Any, names: tuple[str, ...]) -> Ranges:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError(f"ranges must look like {{'accuracy': (0, 1)}}, not {quote(given)}.")
    ranges = {}
    for name, ends in given.items():
        try:
            low, high = ends
            low, high = -math.inf if low is None else +low, math.inf if high is None else +high
            valid = isinstance(name, str) and float(low) < float(high)
        except (TypeError, ValueError, OverflowError):
            valid = False
        if not valid:
            raise InputError(
                f"The range of {quote(name)} must be (low, high), low < high, not {quote(ends)}."
            )
        lacking = [metric for metric in names if metric not in given]
        if name not in names and difflib.get_close_matches(name, lacking, cutoff=0.85):
            raise InputError(f"No requirement uses {quote(name)}. {suggest(name, lacking)}")
        ranges[name] = (float(low), float(high))
    return ranges


def _refuse_clash(conditions: list[Condition], ranges: Ranges) -> None:
    """Look for a clash in the user's own terms, where each percentile and ratio is a variable."""
    columns: dict[str | Quantity, int] = {}
    forms, labels = [], []

    def add(terms: Iterable[tuple[str | Quantity, float]], offset: float, label: str) -> None:
        placed = tuple((columns.setdefault(key, len(columns)), weight) for key, weight in terms)
        forms.append(Form(placed, offset))
        labels.append(label)

    for each in conditions:
        terms = each.quantity.weights if each.quantity.kind == "mean" else ((each.quantity, 1.0),)
        add(((key, each.sign * w) for key, w in terms), each.sign * each.bound, quote(each.text))
    within_limit("metrics", len(columns), "Each percentile and ratio counts as one.")
    percentiles = sorted(
        (key for key in columns if isinstance(key, Quantity) and key.percent),
        key=lambda quantity: (quantity.weights, quantity.percent),
    )
    for lower, higher in itertools.pairwise(percentiles):
        if lower.weights == higher.weights:
            add([(lower, 1), (higher, -1)], 0, f"the fact that {lower.label} <= {higher.label}")
    ranged: list[str | Quantity] = [*(k for k in columns if isinstance(k, str)), *percentiles]
    for key in ranged:
        name = key if isinstance(key, str) else key.metrics[0]
        low, high = span(((name, 1.0),), ranges)
        for sign, end in ((-1, low), (1, high)):
            if math.isfinite(end):
                add([(key, sign)], sign * end, f"the range {low:g} to {high:g} of {quote(name)}")
    refuse_empty(*dense(forms, len(columns)), labels)


def _refuse_euclidean(conditions: list[Condition]) -> None:
    for each in conditions:
        if each.tolerance or each.quantity.kind != "mean":
            raise InputError(
                f"tolerance is a Euclidean distance between plain means, so it cannot go with "
                f"{quote(each.text)}. Drop tolerance, and write ± on each bound that needs it."
            )


def _widen(conditions: list[Condition], tolerance: float, region: Polyhedron) -> list[Condition]:
    """Spread a Euclidean tolerance over the faces.

    Missing several faces by `tolerance` each can put a point much further than that from a
    corner, so a pass forgives only as much as keeps every corner within the tolerance.
    """
    reach = region._corner_reach()
    amounts = [tolerance * math.hypot(*dict(c.quantity.weights).values()) for c in conditions]
    return [
        dataclasses.replace(each, tolerance=amount, grace=amount / reach)
        for each, amount in zip(conditions, amounts, strict=True)
    ]


def _form(
    condition: Condition,
    bound: float,
    names: tuple[str, ...],
    indicators: dict[tuple[int, float, float], int],
) -> Form:
    """The condition's form at this bound. Registers any indicator that it needs."""
    quantity, sign = condition.quantity, condition.sign
    if quantity.percent is not None:
        # Under < and >, a value that equals the bound counts as past it.
        threshold = math.nextafter(bound, -sign * math.inf) if condition.open else bound
        key = (names.index(quantity.metrics[0]), sign, threshold)
        column = indicators.setdefault(key, len(names) + len(indicators))
        return Form(((column, 1.0),), quantity.share_past(sign))
    weights = dict(quantity.weights)
    for name, weight in quantity.denominator:
        weights[name] = weights.get(name, 0.0) - bound * weight
    terms = tuple((names.index(name), sign * weight) for name, weight in weights.items() if weight)
    if not terms:
        raise RequirementError(f"{quote(condition.text)} does not depend on any metric.")
    if quantity.denominator:
        return Form(terms, 0.0, ratio=all(weights.values()), open=condition.open)
    return Form(terms, sign * bound, open=condition.open)
