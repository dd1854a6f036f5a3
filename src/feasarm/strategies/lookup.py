"""Strategies by name, as flags, specs and study files give them."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from feasarm import checks
from feasarm.errors import InputError
from feasarm.strategies.auto import Auto
from feasarm.strategies.auto_edge import AutoEdge
from feasarm.strategies.auto_enough import AutoEnough
from feasarm.strategies.auto_gate import AutoGate
from feasarm.strategies.auto_known import AutoKnown
from feasarm.strategies.auto_measured import AutoMeasured
from feasarm.strategies.md_apt import MDAPT
from feasarm.strategies.md_sar import MDSAR
from feasarm.strategies.md_ucbe import MDUCBE
from feasarm.strategies.oracle import Oracle
from feasarm.strategies.settle import Settle
from feasarm.strategies.strategy import Described, Strategy, description_of
from feasarm.strategies.uniform import Uniform
from feasarm.text import quote, suggest

BUILT_IN: dict[str, Any] = {
    rule.name: rule for rule in (Auto, Settle, Uniform, MDAPT, MDSAR, MDUCBE, Oracle)
}
_AUTO_BY_GOAL = {
    "enough": AutoEnough,
    "best known": AutoKnown,
    "best measured": AutoMeasured,
    "gate": AutoGate,
}
_AUTO_UNDER_TRENDS = _AUTO_BY_GOAL | {"all": AutoEdge, "gate": AutoEdge, "best known": AutoEdge}


def serving(strategy: Strategy, goal: str, has_trends: bool) -> Strategy:
    """The rule that stands for a strategy under the goal of that name."""
    if type(strategy) is not Auto:
        return strategy
    rules = _AUTO_UNDER_TRENDS if has_trends else _AUTO_BY_GOAL
    return rules.get(goal, Auto)()


class Absent(Described, Uniform):
    """Stands for a user's own strategy in a study opened without it: enough for all but `ask`."""

    def error(self) -> InputError:
        return InputError(
            f"This study uses your own strategy, {quote(self.description)}, and code is never "
            "stored. To ask for trials, pass it again: Study.open(path, strategy=...)."
        )


def resolve(strategy: object) -> Strategy:
    """From an object, a name, text such as "md-ucbe:a=2", or a mapping with a "name"."""
    if isinstance(strategy, Strategy):
        return strategy
    if isinstance(strategy, str):
        name, _, settings = strategy.partition(":")
        parameters: dict[str, Any] = {}
        for setting in filter(None, settings.split(",")):
            key, _, value = setting.partition("=")
            try:
                parameters[key.strip()] = float(value)
            except ValueError:
                raise InputError(
                    f"Write {quote(setting)} as key=number, as in md-ucbe:a=2."
                ) from None
    elif isinstance(strategy, Mapping):
        parameters = dict(strategy)
        name = str(parameters.pop("name", ""))
    else:
        raise InputError(f"strategy must be a name or a Strategy instance, not {quote(strategy)}.")
    if name not in BUILT_IN:
        raise InputError(f"There is no strategy {quote(name)}. {suggest(name, BUILT_IN)}")
    known = [field.name for field in dataclasses.fields(BUILT_IN[name])]
    checks.keywords(parameters, known, f"{name} has no parameter")
    built: Strategy = BUILT_IN[name](**parameters)
    return built


def label(strategy: Strategy) -> str:
    """The text that `resolve` takes, without parameters left at their defaults."""
    settings = [
        f"{key}={value:g}" if isinstance(value, float) else f"{key}={value}"
        for key, value in description_of(strategy).items()
        if key != "name" and value != getattr(type(strategy), key, None)
    ]
    return ":".join(filter(None, [strategy.name, ",".join(settings)]))
