"""From what a user writes to `Criteria`, checked once."""

import dataclasses
import difflib
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from feasarm import checks
from feasarm.errors import InputError, RequirementError
from feasarm.limits import listed_within_limit, within_limit
from feasarm.regions.polyhedron import Polyhedron, corner_reach, refuse_empty
from feasarm.regions.region import Region, description_of
from feasarm.requirements import slices
from feasarm.requirements.clashes import refuse_clash
from feasarm.requirements.conditions import Condition, Objective, Quantity, baseline_of
from feasarm.requirements.criteria import Allowance, Criteria, Face, Ranges, Stream
from feasarm.requirements.forms import Form, dense
from feasarm.requirements.parser import parse
from feasarm.requirements.trends import parse_trend, refuse_unknown
from feasarm.text import quote, suggest

Require = str | Iterable[str] | Region
_A_PASS, _A_FAILURE = range(2)


def compile_criteria(
    require: Require,
    metrics: Sequence[str] | None = None,
    tolerance: float = 0.0,
    ranges: Any = None,
    objective: Objective | None = None,
    may_be_empty: bool = False,
) -> Criteria:
    """`metrics` orders a region's columns, or lists what text may name.

    If the result has `attributes`, it must go through `with_slices` before it is used.
    """
    tolerance = checks.real("tolerance", tolerance, 0)
    scored = objective.quantity.metrics if objective and objective.is_measured else []
    if isinstance(require, Region):
        names = _region_metrics(require, metrics)
        conditions = _rows(require, names) if isinstance(require, Polyhedron) else []
    else:
        conditions = parse_all(requirement_texts(require, may_be_empty or bool(objective)), metrics)
        used = [name for each in conditions for name in each.quantity.metrics] + scored
        names = tuple(
            dict.fromkeys(used if metrics is None else filter(used.__contains__, metrics))
        )
    if unknown := [name for name in scored if name not in names]:
        hint = suggest(unknown[0], metrics or names)
        raise InputError(f"The objective uses {quote(unknown[0])}, which is no metric. {hint}")
    within_limit("metrics", len(names))
    bare = Criteria(metrics=names, ranges=_ranges(ranges, names), objective=objective)
    if isinstance(require, Region) and not conditions:
        if bare.objective and bare.objective.quantity.where:
            raise InputError("An objective on a slice cannot go with a curved region.")
        score = _score(objective, names, {Stream(None, False): 0})
        return dataclasses.replace(bare, region=require, tolerance=tolerance, score=score)
    return _assemble(bare, conditions, tolerance)


def with_slices(criteria: Criteria, attributes: slices.Attributes) -> Criteria:
    """With `for each` spelt out, and each slice's items."""
    if not criteria.attributes:
        return criteria
    conditions = _distinct(
        dataclasses.replace(each, quantity=quantity)
        for each in criteria.conditions
        for quantity in slices.expanded(each.quantity, attributes, each.text)
    )
    if objective := criteria.objective:
        (quantity, *_) = slices.expanded(objective.quantity, attributes, objective.text)
        objective = dataclasses.replace(objective, quantity=quantity)
    made = _assemble(dataclasses.replace(criteria, objective=objective), conditions, 0.0)
    within_limit("slices", len(made.slices) - 1)
    members = {where: slices.members(where, attributes) for where in made.slices if where}
    items = len(attributes[made.attributes[0]].codes)
    return dataclasses.replace(made, members=members, items=items)


def with_objective(criteria: Criteria, objective: Objective | None) -> Criteria:
    """The same requirements, with this objective."""
    if criteria.curved:
        assert criteria.region is not None
        return compile_criteria(
            criteria.region, criteria.metrics, criteria.tolerance, criteria.ranges, objective
        )
    scored = objective.quantity.metrics if objective and objective.is_measured else []
    metrics = tuple(dict.fromkeys([*criteria.metrics, *scored]))
    bare = dataclasses.replace(criteria, metrics=metrics, objective=objective)
    made = _assemble(bare, list(criteria.conditions), 0.0)  # any tolerance is in them already
    return dataclasses.replace(made, tolerance=criteria.tolerance)


def with_trends(criteria: Criteria, texts: Sequence[str]) -> Criteria:
    if not texts:
        return criteria
    if criteria.curved or not criteria.faces:
        raise InputError("assume needs requirements with bounds, such as 'latency <= 200'.")
    for trend in (trends := tuple(map(parse_trend, texts))):
        if trend.quantity is None:
            refuse_unknown(trend, trend.metric, "no requirement uses", criteria.metrics)
        elif not any(trend.is_about(each.quantity) for each in criteria.conditions):
            labels = [each.quantity.label for each in criteria.conditions]
            refuse_unknown(trend, trend.metric, "no requirement uses", labels)
    return dataclasses.replace(criteria, trends=trends)


def with_allowance(criteria: Criteria, allowance: Allowance) -> Criteria:
    if criteria.curved:
        raise InputError("Timings from a tool's file need bounds, and not a curved region.")
    made = _assemble(
        dataclasses.replace(criteria, allowance=allowance), [*criteria.conditions], 0.0
    )
    return dataclasses.replace(made, tolerance=criteria.tolerance)


def relaxed(criteria: Criteria, amounts: Sequence[float]) -> Criteria:
    """With this ± on each condition, or with the one amount as a curved region's tolerance."""
    if criteria.curved:
        return dataclasses.replace(criteria, tolerance=amounts[0])
    conditions = [
        dataclasses.replace(each, tolerance=amount, grace=amount)
        for each, amount in zip(criteria.conditions, amounts, strict=True)
    ]
    return _assemble(criteria, conditions, 0.0)


def _assemble(bare: Criteria, conditions: list[Condition], tolerance: float) -> Criteria:
    """`bare` gives the metrics, the ranges and the objective."""
    by_slice = defaultdict(list)
    for each in conditions:
        by_slice[each.quantity.where].append(each)
    for group in by_slice.values():
        refuse_clash(group, bare.ranges)
    compared = tuple(dict.fromkeys(name for each in conditions for name in each.quantity.compared))
    columns = (*bare.metrics, *map(baseline_of, compared))
    streams, indicators = {Stream(None, False): 0}, dict[Form, int]()

    def form(condition: Condition, bound: float, against: int | None = None) -> Form:
        stream = Stream(condition.quantity.where, bool(condition.quantity.compared))
        if bare.allowance and against is not None:
            condition, bound = _allowing(condition, bound, bare.allowance, against)
        made = _form(condition, bound, columns, indicators)
        return dataclasses.replace(made, stream=streams.setdefault(stream, len(streams)))

    nominal = [form(each, each.bound) for each in conditions]
    if tolerance and conditions:
        _refuse_euclidean(conditions)
        conditions = _widen(conditions, tolerance, Polyhedron(*dense(nominal, len(columns))))
    faces = tuple(
        Face(
            made, form(each, each.lenient_bound, _A_PASS), form(each, each.strict_bound, _A_FAILURE)
        )
        for each, made in zip(conditions, nominal, strict=True)
    )
    score, region = _score(bare.objective, bare.metrics, streams), None
    if faces and len(streams) == 1:
        rows, bounds = dense(nominal, len(columns) + len(indicators))
        refuse_empty(rows, bounds, [quote(each.text) for each in conditions])
        region = Polyhedron(rows, bounds)
    return dataclasses.replace(
        bare,
        compared=compared,
        conditions=tuple(conditions),
        faces=faces,
        indicators=tuple(indicators),
        region=region,
        tolerance=tolerance,
        score=score,
        leaders_score=score and _handicapped(score, bare),
        streams=tuple(streams),
    )


def _allowing(
    condition: Condition, bound: float, allowance: Allowance, against: int
) -> tuple[Condition, float]:
    """With the arm's own timings made worse for a pass, or better for a failure."""
    quantity = condition.quantity
    factor = (allowance.compared if quantity.compared else allowance.alone)[against]
    factor **= condition.sign if against == _A_PASS else -condition.sign
    weights = tuple(
        (name, weight * factor ** math.copysign(1, weight) if name in allowance.metrics else weight)
        for name, weight in quantity.weights
    )
    if len(weights) == 1:  # An indicator's one term has to keep its weight.
        return condition, bound * quantity.weights[0][1] / weights[0][1]
    moved = dataclasses.replace(quantity, weights=weights)
    return dataclasses.replace(condition, quantity=moved), bound


def _handicapped(score: Form, bare: Criteria) -> Form | None:
    if bare.allowance is None:
        return None
    factor, moved = bare.allowance.compared[_A_PASS], bare.allowance.metrics
    terms = tuple(
        (at, weight * factor ** math.copysign(1, weight) if bare.metrics[at] in moved else weight)
        for at, weight in score.terms
    )
    return dataclasses.replace(score, terms=terms)


def _score(
    objective: Objective | None, names: Sequence[str], streams: dict[Stream, int]
) -> Form | None:
    if objective is None or not objective.is_measured:
        return None
    terms = tuple((names.index(n), objective.sign * w) for n, w in objective.quantity.weights)
    stream = Stream(objective.quantity.where, False)
    return Form(terms, 0.0, stream=streams.setdefault(stream, len(streams)))


def requirement_texts(require: Any, may_be_empty: bool = True) -> tuple[str, ...]:
    """One requirement or several, as a tuple of text."""
    listed = isinstance(require, Iterable) and not isinstance(require, str | bytes | Mapping)
    texts = tuple(listed_within_limit("faces", require)) if listed else (require,)
    if not (texts or may_be_empty):
        raise RequirementError(
            "Nothing is asked. Give require, as in 'accuracy >= 0.8', or minimize or maximize."
        )
    if not all(isinstance(text, str) for text in texts):
        raise RequirementError(
            f"require must be a region or a list like ['accuracy >= 0.8'], not {quote(require)}."
        )
    return texts


def parse_all(texts: Iterable[str], known: Collection[str] | None = None) -> list[Condition]:
    return _distinct(condition for text in texts for condition in parse(text, known))


def _distinct(conditions: Iterable[Condition]) -> list[Condition]:
    """A repeat must not thin the error budget."""
    distinct: dict[Condition, Condition] = {}
    for condition in conditions:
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
    written = description_of(region)
    for row, offset in zip(written["A"], written["b"], strict=True):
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


def _refuse_euclidean(conditions: list[Condition]) -> None:
    for each in conditions:
        if each.tolerance or each.quantity.kind != "mean" or each.quantity.where:
            raise InputError(
                f"tolerance is a Euclidean distance between plain means, so it cannot go with "
                f"{quote(each.text)}. Drop tolerance, and write ± on each bound that needs it."
            )


def _widen(conditions: list[Condition], tolerance: float, region: Polyhedron) -> list[Condition]:
    """Spread a Euclidean tolerance over the faces.

    Missing several faces by `tolerance` each can put a point much further than that from a
    corner, so a pass forgives only as much as keeps every corner within the tolerance.
    """
    reach = corner_reach(region)
    amounts = [tolerance * math.hypot(*dict(c.quantity.weights).values()) for c in conditions]
    return [
        dataclasses.replace(each, tolerance=amount, grace=amount / reach)
        for each, amount in zip(conditions, amounts, strict=True)
    ]


def _form(
    condition: Condition,
    bound: float,
    names: tuple[str, ...],
    indicators: dict[Form, int],
) -> Form:
    """The condition's form at this bound. Registers any indicator that it needs."""
    quantity, sign = condition.quantity, condition.sign
    weights = dict(quantity.weights)
    for name, weight in quantity.denominator:
        weights[name] = weights.get(name, 0.0) - bound * weight
    terms = tuple((names.index(name), sign * weight) for name, weight in weights.items() if weight)
    if not terms:
        raise RequirementError(f"{quote(condition.text)} does not depend on any metric.")
    form = Form(terms, sign * bound, open=condition.open)
    if quantity.denominator:
        form = Form(terms, 0.0, ratio=all(weights.values()), open=condition.open)
    if quantity.percent is None:
        return form
    column = indicators.setdefault(form, len(names) + len(indicators))
    return Form(((column, 1.0),), quantity.share_past(sign))
