"""The goal that a user's keywords ask for."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from feasarm import checks
from feasarm.calling import option
from feasarm.errors import InputError
from feasarm.goals.best_known import BestKnown
from feasarm.goals.best_measured import BestMeasured
from feasarm.goals.enough import Enough
from feasarm.goals.every_arm import EveryArm
from feasarm.goals.goal import Goal
from feasarm.limits import within_limit
from feasarm.requirements.conditions import PARAMETER, Objective
from feasarm.requirements.ordering import NOBODY, axis_ranks, parameters_of
from feasarm.requirements.percents import is_in_percent
from feasarm.text import plural, quote, suggest


def checked_find(find: object) -> int | None:
    """None for "all", which is the same as giving none."""
    if find is None or (isinstance(find, str) and find == "all"):
        return None
    if isinstance(find, str | bool):
        raise InputError(
            f"find must be a number of candidates, as in find=1, or 'all'; not {quote(find)}."
        )
    return checks.whole("find", find, 1)


def checked_baseline(baseline: object, arms: Collection[str]) -> str | None:
    if baseline is None:
        return None
    if (name := str(baseline)) not in arms:
        hint = suggest(name, list(arms)[:5000])
        raise InputError(
            f"The baseline must be one of the candidates, and {quote(baseline)} is not. {hint}"
        )
    if len(arms) == 1:
        raise InputError(
            f"The baseline {quote(name)} is the only candidate. Give others to compare."
        )
    return name


def goal_for(
    count: int | None,
    objective: Objective | None,
    arms: Mapping[str, Any],
    baseline: str | None = None,
    axes: Mapping[str, Sequence[str]] | None = None,
) -> Goal:
    """`arms` maps name to parameters. `axes` are as `axes_of` gives them."""
    candidates = len(arms) - (baseline is not None)
    if count is not None and count > candidates:
        raise InputError(f"find={count} asks for more than the {plural(candidates, 'candidate')}.")
    if objective is None:
        return EveryArm() if count is None else Enough(count)
    if objective.is_measured:
        within_limit("find × arms, with a measured objective", (count or 1) * len(arms))
        return BestMeasured(count or 1, objective.tolerance)
    if is_in_percent(objective.text, objective.tolerance, after_band=True):
        raise InputError(
            f"In {quote(objective.text)}, % means hundredths of one unit, and a parameter is no "
            f"share. Give the margin in the parameter's own unit, as in ± {objective.tolerance:g}."
        )
    values = []
    for name, params in _with_places(arms, objective, axes or {}).items():
        try:
            values.append(_value(objective, name, params))
        except InputError:
            if name != baseline:  # which is no candidate, and needs no price
                raise
            values.append(math.inf)
    return BestKnown(count or 1, objective.tolerance, tuple(values))


def _with_places(
    arms: Mapping[str, Any], objective: Objective, axes: Mapping[str, Sequence[str]]
) -> Mapping[str, Any]:
    """A parameter such as a commit, which has an order but is no number, counts by its place."""
    for axis, order in axes.items():
        values = [parameters_of(params).get(axis) for params in arms.values()]
        is_used = PARAMETER + axis in objective.quantity.columns
        if is_used and any(isinstance(value, str) for value in values):
            places = zip(arms.items(), axis_ranks(axis, order, values).tolist(), strict=True)
            arms = {
                name: params if at == NOBODY else {**parameters_of(params), axis: at}
                for (name, params), at in places
            }
    return arms


def _value(objective: Objective, arm: str, params: Any) -> float:
    total = 0.0
    for name, weight in objective.quantity.weights:
        key, value = name.removeprefix(PARAMETER), params
        path = [key] if isinstance(params, Mapping) and key in params else key.split(".")
        for part in path:
            known = value if isinstance(value, Mapping) else getattr(value, "__dict__", {})
            if part not in known:
                remedy = (
                    f"Give arms as a mapping, as in {{{quote(arm)}: {{{quote(key)}: 3}}}}; or for "
                    f"a table, fill in its cell or use {option('params')}."
                )
                raise InputError(
                    f"The objective uses {quote(name)}, which {quote(arm)} does not have. "
                    + (suggest(part, map(str, known)) if known else remedy)
                )
            value = known[part]
        total += objective.sign * weight * checks.real(f"{quote(name)} of {quote(arm)}", value)
    return total
