"""What is asked, as one value. It is made once, from keywords, flags, a spec or the log."""

import dataclasses
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self, TypedDict, TypeVar

from feasarm import checks
from feasarm.errors import InputError
from feasarm.goals.enough import AnyArm
from feasarm.goals.gate import Gate
from feasarm.goals.goal import Goal
from feasarm.goals.lookup import checked_baseline, checked_find, goal_for
from feasarm.regions.region import Region
from feasarm.requirements.compiling import compile_criteria, requirement_texts, with_trends
from feasarm.requirements.conditions import Objective
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.parser import parse_objective
from feasarm.requirements.trends import axes_of, parse_trend, trend_texts
from feasarm.text import quote

Function = TypeVar("Function", bound=Callable[..., Any])


class GoalKeywords(TypedDict, total=False):
    """Those of `Question` that can be asked of a `Problem`, which has its own requirements."""

    confidence: float | None
    find: int | str | None
    minimize: str | None
    maximize: str | None
    assume: str | Sequence[str] | None
    gate: str | None
    together: bool


class PlanKeywords(GoalKeywords, total=False):
    tolerance: float
    ranges: Mapping[str, tuple[float, float]] | None
    metrics: Sequence[str] | None
    scope: str | None


class QuestionKeywords(PlanKeywords, total=False):
    baseline: str | None
    independent: bool


class StudyKeywords(QuestionKeywords, total=False):
    """With those for a program that is built on a `Study`, as `compare` is."""

    fewest: int
    fewest_to_pass: int
    cross_check: str | Sequence[str] | None
    per_result: int
    units: Mapping[str, str] | None


@dataclass(frozen=True, eq=False)
class Question:
    """Its fields are the keywords that `Study` describes, checked and in one spelling."""

    require: Any  # a region, or a tuple of text
    confidence: float | None = 0.95
    tolerance: float = 0.0
    ranges: Any = None
    metrics: tuple[str, ...] | None = None
    find: int | None = None
    minimize: str | None = None
    maximize: str | None = None
    baseline: str | None = None
    scope: str | None = None
    independent: bool = False
    assume: tuple[str, ...] | None = None
    gate: str | None = None
    together: bool = False
    fewest: int = 0
    fewest_to_pass: int = 0
    cross_check: tuple[str, ...] | None = None
    per_result: int = 1
    units: Mapping[str, str] | None = None

    @classmethod
    def of(cls, require: Any, given: Mapping[str, Any], allowed: Any = QuestionKeywords) -> Self:
        """`allowed` is the TypedDict of all keywords that may be given. Some may not be ours."""
        checks.keywords(given, allowed.__annotations__, "There is no keyword")
        own = {key: value for key, value in given.items() if key in DEFAULTS}
        if own.get("scope") not in (None, "items", "population"):
            raise InputError(f"scope must be 'items' or 'population', not {quote(own['scope'])}.")
        for key, check in _CHECKS.items():
            if own.get(key) is not None:
                own[key] = check(key, own[key])
        is_all = own.get("find") is not None and checked_find(own["find"]) is None
        if is_all and (own.get("minimize") or own.get("maximize")):
            raise InputError(
                "find='all' sorts every candidate, so it takes no objective. Give a number."
            )
        own["assume"] = own.get("assume") or None
        own["find"] = checked_find(own.get("find")) if own.get("gate") is None else _find_of(own)
        require = require if isinstance(require, Region) else requirement_texts(require)
        checked = set(own.get("cross_check") or ())
        if checked and (isinstance(require, Region) or not checked < set(require)):
            raise InputError("cross_check must name some of the requirements, and not all.")
        return cls(require, **own)

    def keywords(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

    @cached_property
    def objective(self) -> Objective | None:
        return parse_objective(self.minimize, self.maximize)

    @cached_property
    def axes(self) -> dict[str, tuple[str, ...]]:
        return axes_of(map(parse_trend, self.assume or ()))

    def criteria(self, also_known: Sequence[str] = ()) -> Criteria:
        """`also_known` are metrics that text may name though `metrics` does not list them."""
        known = self.metrics
        if known and not isinstance(self.require, Region):
            known = tuple(dict.fromkeys([*known, *also_known]))
        made = compile_criteria(self.require, known, self.tolerance, self.ranges, self.objective)
        made = dataclasses.replace(
            made,
            fewest=self.fewest,
            fewest_to_pass=max(self.fewest, self.fewest_to_pass),
            cross_checks=self.cross_check or (),
        )
        return with_trends(made, self.assume or ())

    @property
    def chooses(self) -> bool:
        """Whether it asks for a choice among the arms."""
        return bool(self.find or self.objective)

    def has_goal_of(self, other: "Question") -> bool:
        return (self.find, self.objective, self.gate) == (other.find, other.objective, other.gate)

    def goal(self, arms: Mapping[str, Any]) -> Goal:
        """`arms` maps name to parameters."""
        baseline = checked_baseline(self.baseline, arms)
        if self.gate == "all":
            return Gate()
        if self.gate == "any":
            return AnyArm(1)
        return goal_for(self.find, self.objective, arms, baseline, self.axes)

    def is_sample(self, has_items: bool) -> bool:
        """Whether verdicts are about a population, as they are unless the scope is "items"."""
        if self.scope == "items" and not has_items:
            raise InputError("scope='items' is about one pass over a test set. Give items too.")
        return self.scope != "items"

    def about_fixed_results(self) -> Self:
        """With the default scope of a replay, which is "items" unless a trend is assumed."""
        scope = self.scope or ("population" if self.assume else "items")
        return dataclasses.replace(self, scope=scope)


def _find_of(own: Mapping[str, Any]) -> int | None:
    """For keywords that have a gate, which is a goal of its own."""
    if (gate := own["gate"]) not in ("all", "any"):
        raise InputError(f"gate must be 'all' or 'any', not {quote(gate)}.")
    find = 1 if gate == "any" else None
    others = [key for key in ("minimize", "maximize") if own.get(key) is not None]
    if others or own.get("find") not in (None, find):
        raise InputError(
            f"gate cannot go with {others[0] if others else 'find'}, since each is a goal. Leave "
            f"it out, and read that goal's answer with result.passes({gate!r})."
        )
    return find


def names_a_goal(keywords: Mapping[str, Any]) -> bool:
    """find="all" does, as it asks for a verdict on every arm."""
    return any(keywords.get(key) is not None for key in GOAL_KEYWORDS)


GOAL_KEYWORDS = ("find", "minimize", "maximize", "gate")
# These are the keywords that a spec, a marked test and Inspect's hook pass on to a study.
KEYWORDS = ["budget", "cost", "strategy", "items", "seed", *QuestionKeywords.__annotations__]
DEFAULTS = {field.name: field.default for field in dataclasses.fields(Question)[1:]}
_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "confidence": checks.probability,
    "tolerance": lambda key, value: checks.real(key, value, 0),
    "metrics": checks.names,
    "baseline": lambda _, value: str(value),
    "independent": checks.flag,
    "assume": trend_texts,
    "together": checks.flag,
    "fewest": checks.whole,
    "fewest_to_pass": checks.whole,
    "units": lambda _, value: {str(name): str(unit) for name, unit in dict(value).items()},
    "cross_check": lambda _, value: requirement_texts(value),
    "per_result": lambda key, value: checks.whole(key, value, 1),
}


def spelling_out(keywords: Any, **defaults: Any) -> Callable[[Function], Function]:
    """Have `help` and editors show each key of a function's `**keywords`, with its default."""

    def decorate(function: Function) -> Function:
        signature, known = inspect.signature(function), DEFAULTS | defaults
        *own, _ = signature.parameters.values()
        own += [
            inspect.Parameter(
                key, inspect.Parameter.KEYWORD_ONLY, default=known[key], annotation=kind
            )
            for key, kind in keywords.__annotations__.items()
        ]
        vars(function)["__signature__"] = signature.replace(parameters=own)
        return function

    return decorate
