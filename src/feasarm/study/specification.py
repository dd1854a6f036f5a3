"""All that defines a study, checked once, and its form in the log."""

import json
import math
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from feasarm import checks
from feasarm.engine.design import Design, checked_budget
from feasarm.engine.orders import Orders
from feasarm.errors import InputError, newer_format
from feasarm.evidence.error_budget import RESERVE
from feasarm.goals.question import DEFAULTS, Question, StudyKeywords
from feasarm.limits import listed_within_limit
from feasarm.regions.region import Region
from feasarm.requirements import stored
from feasarm.requirements.compiling import with_slices
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.rows import BUILT_IN_METRICS, Rules
from feasarm.requirements.slices import as_value, attribute
from feasarm.strategies.lookup import BUILT_IN, Absent, resolve
from feasarm.strategies.strategy import Strategy, description_of
from feasarm.tables.writing import cell
from feasarm.text import listing, quote, suggest


@dataclass(frozen=True, eq=False, kw_only=True)
class Specification:
    arms: dict[str, Any]  # name to parameters
    question: Question
    budget: float | None
    cost: str | None
    strategy: Strategy
    items: tuple[Any, ...] | None
    seed: int
    cohorts: tuple[int, ...]
    attributes: dict[str, list[Any]] | None  # for each name, each item's value
    skipped: tuple[tuple[int, ...], ...]  # for each addition of arms, the items that it skips
    untuned: tuple[int, ...]  # the additions that keep the first order of the items
    reserve: float
    withheld: dict[str, str]  # by arm, why it may not pass
    left_out: tuple[str, ...]  # the arms that a gate skips
    scales: dict[str, dict[str, float]]  # by arm and metric, a factor for its results
    criteria: Criteria

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.arms)

    @cached_property
    def arm_indexes(self) -> dict[str, int]:
        return {name: at for at, name in enumerate(self.arms)}

    def arm_index(self, name: object) -> int:
        if (index := self.arm_indexes.get(str(name))) is None:
            hint = suggest(str(name), self.names[:5000])
            raise InputError(f"The study has no candidate {quote(name)}. {hint}")
        return index

    @cached_property
    def item_indexes(self) -> dict[str, int]:
        """By the text that stands for the item in a table."""
        indexes = {str(cell(item)): at for at, item in enumerate(self.items or ())}
        if len(indexes) < len(self.items or ()):
            raise InputError("The study's items are not distinct, so they cannot be named.")
        return indexes

    def refuse_skipped(self, arm: int, item: int) -> None:
        cohort = int(np.searchsorted(np.cumsum(self.cohorts), arm, "right"))
        if self.items and cohort and self.skipped and item in self._skipped[cohort - 1]:
            raise InputError(
                f"{quote(self.names[arm])} was added after the item {quote(self.items[item])} was "
                "seen, and skips it under scope='population'. Leave that result out."
            )

    @cached_property
    def _skipped(self) -> list[set[int]]:
        return list(map(set, self.skipped))

    @cached_property
    def names_items(self) -> bool:
        """Whether the log has each trial's item. Otherwise that is its place among its arm's."""
        return bool(self.items) or self.design.numbers_rounds

    @cached_property
    def rules(self) -> Rules:
        is_region = isinstance(self.question.require, Region)
        return Rules(self.criteria, self.cost, self.question.metrics, is_region)

    @cached_property
    def design(self) -> Design:
        size = len(self.items or ())
        return Design.of(
            self.question,
            self.criteria,
            self.arms,
            cohorts=self.cohorts,
            reserve=self.reserve,
            may_grow=self.reserve > 0,
            left_out=np.isin(self.names, self.left_out) if self.left_out else None,
            strategy=self.strategy,
            seed=self.seed,
            withheld=np.array([name in self.withheld for name in self.arms]),
            is_sample=self.question.is_sample(bool(size)),
            budget=self.budget or math.inf,
            priced=self.cost is not None,
            booleans=frozenset(self.criteria.metrics),
            orders=Orders.of_test_set(size, self.cohorts, self.seed, self.skipped, self.untuned)
            if size
            else Orders.endless(),
        )

    def keywords(self) -> dict[str, Any]:
        """The arguments of `specify` that give this specification."""
        own = [field.name for field in fields(self) if field.name not in ("question", "criteria")]
        return {key: getattr(self, key) for key in own} | self.question.keywords()

    def to_json(self) -> dict[str, Any]:
        ranges = self.criteria.ranges.items()
        parts = self.keywords() | {
            "require": stored.describe(self.question.require),
            "strategy": description_of(self.strategy),
            "ranges": {
                name: [e if math.isfinite(e) else None for e in ends] for name, ends in ranges
            },
        }
        return {key: _plain(key, value) for key, value in parts.items()}


def specify(
    arms: Any,
    require: Any,
    *,
    budget: Any = None,
    cost: Any = None,
    strategy: Any = "auto",
    items: Any = None,
    seed: Any = 0,
    cohorts: Iterable[int] | None = None,
    attributes: Any = None,
    skipped: Any = (),
    untuned: Any = (),
    reserve: float = RESERVE,
    withheld: Any = None,
    left_out: Any = (),
    scales: Any = None,
    **asked: Any,
) -> Specification:
    """Check the keywords of `Study`, and the `INTERNAL` ones that a log has too."""
    parameters, question = checked_arms(arms), Question.of(require, asked, StudyKeywords)
    if cost is not None and not (isinstance(cost, str) and cost):
        raise InputError(f"cost must be the name of a metric, not {quote(cost)}.")
    if isinstance(items, Mapping):
        attributes = _attributes(items)
    items, criteria = None if items is None else _items(items), question.criteria(BUILT_IN_METRICS)
    selecting = (attributes or {}).items() if criteria.attributes else ()
    criteria = with_slices(criteria, {name: attribute(values) for name, values in selecting})
    goal, is_sample = question.goal(parameters), question.is_sample(bool(items))
    criteria.refuse_too_many(len(parameters))
    units = {"seconds": "s", **(question.units or {})}
    if unclear := [name for name in criteria.with_timed_limits if units.get(name) != "s"]:
        raise InputError(
            f"A study cannot tell the unit of {quote(min(unclear))}. Write its limit as a bare "
            "number, in the unit that you report it in."
        )
    if budget is None and items is None:
        raise InputError("Give a budget, such as budget=1000, or a finite set of items.")
    scope = None if not items else "population" if is_sample else "items"
    return Specification(
        arms=parameters,
        question=replace(question, scope=scope, ranges=criteria.ranges),
        budget=None
        if budget is None
        else checked_budget(budget, cost, criteria, goal, len(parameters), question.together),
        cost=cost,
        strategy=resolve(strategy),
        items=items,
        seed=checks.whole("seed", 0 if seed is None else seed),
        cohorts=tuple(cohorts or [len(parameters)]),
        attributes=attributes or None,
        skipped=tuple(map(tuple, skipped)),
        untuned=tuple(untuned),
        reserve=0.0 if reserve == 0 else checks.probability("reserve", reserve),
        left_out=tuple(left_out) if question.gate == "all" else (),
        withheld=withheld or {},
        scales=scales or {},
        criteria=criteria,
    )


INTERNAL = (
    "cohorts",
    "attributes",
    "skipped",
    "untuned",
    "reserve",
    "withheld",
    "left_out",
    "scales",
)
_DEFAULTS: dict[str, Any] = dict(specify.__kwdefaults__ or {}) | DEFAULTS
_LOGGED_DEFAULTS = _DEFAULTS | {"strategy": {"name": _DEFAULTS["strategy"]}, "ranges": {}}


def from_json(
    data: Mapping[str, Any], strategy: Strategy | None, region: Region | None
) -> Specification:
    """Read the log's form. A user's own `strategy` and `region` are code, and so are passed in."""
    if unknown := data.keys() - {*_DEFAULTS, "arms", "require"}:
        raise newer_format(f"the keyword {quote(min(unknown))}")
    rule = data.get("strategy", _LOGGED_DEFAULTS["strategy"])
    if strategy is not None and _plain("strategy", description_of(strategy)) == rule:
        rule = strategy
    elif rule["name"] not in BUILT_IN:
        rule = Absent(rule)
    own = region is not None and stored.describe(region) == data["require"]
    require = region if own else stored.restore(data["require"])
    return specify(**{**with_scope(data), "strategy": rule, "require": require})


def with_scope(data: Mapping[str, Any]) -> Mapping[str, Any]:
    """Up to format 3, a log left out the scope if it was that of a replay."""
    if data.get("scope") or not data.get("items"):
        return data
    return {**data, "scope": "population" if data.get("assume") else "items"}


def checked_arms(arms: Any) -> dict[str, Any]:
    if hasattr(arms, "columns"):
        raise InputError("Give arms as names, or as a mapping of name to parameters, not a frame.")
    names = checks.names("arms", arms)
    if isinstance(arms, Mapping):
        return dict(zip(names, arms.values(), strict=True))
    return {name: {} for name in names}


def differences(kept: Mapping[str, Any], given: Mapping[str, Any]) -> list[str]:
    """How two specifications in the log's form differ, in words."""
    found = []
    kept, given = {**_LOGGED_DEFAULTS, **kept}, {**_LOGGED_DEFAULTS, **given}
    for key in given:
        if (key in INTERNAL and key != "attributes") or kept[key] == given[key]:
            continue
        if key != "arms":
            found.append(f"{key} is {quote(kept[key])} there and {quote(given[key])} here")
            continue
        there, here = kept[key], given[key]
        for what, names in {
            "only there": [name for name in there if name not in here],
            "only here": [name for name in here if name not in there],
            "with other parameters": [n for n in here if there.get(n, here[n]) != here[n]],
        }.items():
            if names:
                found.append(f"arms {what}: {listing(names)}")
    return found


def _attributes(items: Mapping[Any, Any]) -> dict[str, list[Any]]:
    """Each one's values, where a slice could select by them: a number or a short text."""
    for item, each in items.items():
        if not isinstance(each, Mapping):
            raise InputError(
                f"The item {quote(item)} has {quote(each)} for its attributes. Write them as in "
                "items={'q1': {'level': 'hard'}}, or give items as a list."
            )
    names = dict.fromkeys(name for each in items.values() for name in each)
    return {str(name): [_selectable(each.get(name)) for each in items.values()] for name in names}


def _selectable(value: Any) -> str | None:
    plain = isinstance(value, numbers.Real | np.bool_) or (
        isinstance(value, str) and len(value) <= 200
    )
    return as_value(value) if plain else None


def _items(items: Any) -> tuple[Any, ...]:
    if isinstance(items, str | bytes) or hasattr(items, "columns"):
        raise InputError("Give items as a list, such as range(len(test_set)).")
    if isinstance(items, numbers.Integral) and not isinstance(items, bool):
        items = range(int(items))
    if not isinstance(items, Iterable):
        raise InputError(f"items must be a list or a count, not {quote(items)}.")
    given = listed_within_limit("items", items)
    listed = tuple(sorted(given, key=str) if isinstance(items, set | frozenset) else given)
    if not listed:
        raise InputError("items is empty. Give at least one, or leave it out.")
    return listed


def _plain(what: str, value: Any) -> Any:
    """The value as it comes back from JSON."""

    def convert(unknown: Any) -> Any:
        if isinstance(unknown, np.generic | np.ndarray):
            return unknown.tolist()
        if isinstance(unknown, Mapping):
            return dict(unknown)
        raise TypeError(f"{quote(unknown)} is not text, a number or a list")

    try:
        return json.loads(json.dumps(value, default=convert, allow_nan=False))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A study's file holds only JSON, and its {what} cannot be stored: {error}. "
            "Give names or indexes, and look the objects up when you measure."
        ) from None
