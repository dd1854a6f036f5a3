"""A declared trend, such as "latency rises with rate", and the direction that it gives a face."""

import dataclasses
import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from feasarm.errors import InputError, RequirementError
from feasarm.limits import listed_within_limit
from feasarm.requirements.conditions import PARAMETER, Condition, Quantity
from feasarm.requirements.parser import parse
from feasarm.text import quote, suggest

_NAME = r"(`[^`]+`|[^`]+?)"
_TREND = re.compile(
    rf"\s*(.+?)\s+(rises|falls)\s+with\s+{_NAME}\s*(?::([^`]*<.*))?", re.IGNORECASE | re.DOTALL
)


class Trend(NamedTuple):
    text: str
    metric: str
    sign: int  # 1 if the metric rises with the parameter, and -1 if it falls
    param: str
    order: tuple[str, ...] = ()  # of the parameter's values, if it is spelt out
    quantity: Quantity | None = None  # if `metric` is a ratio or a percentile

    def is_about(self, quantity: Quantity) -> bool:
        if self.quantity is None:
            return self.metric in quantity.metrics
        return self.quantity == dataclasses.replace(quantity, where=None)


def trend_texts(key: str, given: Any) -> tuple[str, ...]:
    """One trend or several, checked."""
    is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    texts = tuple(listed_within_limit("trends", given)) if is_list else (given,)
    signs: dict[tuple[str, str], Trend] = {}
    for trend in map(parse_trend, texts):
        if (other := signs.setdefault((trend.metric, trend.param), trend)).sign != trend.sign:
            raise InputError(f"{key} has both {quote(other.text)} and {quote(trend.text)}.")
        if trend.order:
            signs[trend.metric, trend.param] = trend
    axes_of(map(parse_trend, texts))
    return tuple(trend.text for trend in signs.values())


def axes_of(trends: Iterable[Trend]) -> dict[str, tuple[str, ...]]:
    """The parameters that they name, each with the order that is spelt out for it, if any is."""
    axes: dict[str, tuple[str, ...]] = {}
    for trend in trends:
        axes[trend.param] = axes.get(trend.param) or trend.order
        if trend.order not in ((), axes[trend.param]):
            raise InputError(f"The trends give {quote(trend.param)} two orders. Give it one.")
    return axes


def parse_trend(text: object) -> Trend:
    if not (isinstance(text, str) and len(text) < 5000 and (found := _TREND.fullmatch(text))):
        raise RequirementError(
            f"Cannot read the trend {quote(text)}. Write a metric, 'rises with' or 'falls with', "
            "and a parameter, as in 'latency rises with rate'."
        )
    metric, quantity, param = found[1], None, found[3].strip("`").removeprefix(PARAMETER)
    if "(" in re.sub("`[^`]*`", "", metric):
        quantity = parse(f"{metric} <= 1")[0].quantity
        metric, quantity = quantity.label, None if quantity.kind == "mean" else quantity
    order = tuple(each.strip().strip("`'\"") for each in found[4].split("<")) if found[4] else ()
    if "" in order or len(set(order)) < len(order):
        raise RequirementError(
            f"In the trend {quote(text)}, name each value once, as in 'size: small < large'."
        )
    sign = 1 if found[2].lower() == "rises" else -1
    return Trend(text, metric if quantity else metric.strip("`"), sign, param, order, quantity)


def refuse_unknown(trend: Trend, name: str, what: str, known: Sequence[str]) -> None:
    """`what` says what is wrong with the name if it is not known, as in "no arm has"."""
    if name not in known:
        raise RequirementError(
            f"The trend {quote(trend.text)} names {quote(name)}, which {what}. "
            + suggest(name, known)
        )


def direction(condition: Condition, trends: Sequence[Trend], param: str) -> int:
    """1 if a later value of the parameter makes the face harder to pass, -1 if easier, else 0.

    All terms must agree, but for the baseline's, which are the same for every arm.
    """
    quantity = condition.quantity
    for trend in trends:
        if trend.param == param and trend.quantity and trend.is_about(quantity):
            return trend.sign * int(condition.sign)
    if quantity.percent and quantity.compared:
        return 0
    signs = {trend.metric: trend.sign for trend in trends if trend.param == param}
    weights = dict(quantity.without_baseline().weights)
    for name, weight in quantity.denominator:
        weights[name] = weights.get(name, 0.0) - condition.bound * weight
    found = {
        signs.get(name, 0) * (1 if condition.sign * weight > 0 else -1)
        for name, weight in weights.items()
        if weight
    }
    return found.pop() if len(found) == 1 else 0
