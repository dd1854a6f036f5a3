"""A declared trend, such as "latency rises with rate", and the direction that it gives a face."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from feasarm.errors import InputError, RequirementError
from feasarm.limits import listed_within_limit
from feasarm.requirements.conditions import PARAMETER, Condition
from feasarm.text import quote, suggest

_NAME = r"(`[^`]+`|[^`]+?)"
_TREND = re.compile(rf"\s*{_NAME}\s+(rises|falls)\s+with\s+{_NAME}\s*", re.IGNORECASE)


class Trend(NamedTuple):
    text: str
    metric: str
    sign: int  # 1 if the metric rises with the parameter, and -1 if it falls
    param: str


def trend_texts(key: str, given: Any) -> tuple[str, ...]:
    """One trend or several, checked."""
    is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    texts = tuple(listed_within_limit("trends", given)) if is_list else (given,)
    signs: dict[tuple[str, str], Trend] = {}
    for trend in map(parse_trend, texts):
        if (other := signs.setdefault((trend.metric, trend.param), trend)).sign != trend.sign:
            raise InputError(f"{key} has both {quote(other.text)} and {quote(trend.text)}.")
    return tuple(trend.text for trend in signs.values())


def parse_trend(text: object) -> Trend:
    if not (isinstance(text, str) and len(text) < 1000 and (found := _TREND.fullmatch(text))):
        raise RequirementError(
            f"Cannot read the trend {quote(text)}. Write a metric, 'rises with' or 'falls with', "
            "and a parameter, as in 'latency rises with rate'."
        )
    metric, verb, param = (each.strip("`") for each in found.groups())
    return Trend(text, metric, 1 if verb.lower() == "rises" else -1, param.removeprefix(PARAMETER))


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
