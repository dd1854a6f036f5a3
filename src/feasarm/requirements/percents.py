"""A bound such as 80% means 0.8, which any accuracy on a scale of 0 to 100 would pass."""

import functools
from contextlib import suppress

from feasarm.errors import RequirementError
from feasarm.requirements.conditions import Condition
from feasarm.requirements.tokens import Token, tokenize
from feasarm.text import quote

LARGEST_RATIO = 2  # a median above this shows a metric to be in percent already


def is_in_percent(text: str, value: float) -> bool:
    """Whether this number was written with % in a requirement or an objective."""
    return any(each.kind == "percent" and each.value == abs(value) for each in _tokens(text))


@functools.lru_cache(1024)
def _tokens(text: str) -> list[Token]:
    with suppress(RequirementError):  # a polyhedron's rows have a text that nobody wrote
        return list(tokenize(text))
    return []


def is_percent_bound(condition: Condition) -> bool:
    """Whether it bounds one metric by at most 100%."""
    (_, weight), *others = condition.quantity.weights
    is_plain = not (others or condition.quantity.denominator) and weight == 1
    return is_plain and 0 < condition.bound <= 1 and is_in_percent(condition.text, condition.bound)


def refuse_other_scale(condition: Condition, large: int, count: int, advice: str = "") -> None:
    """`large` of the metric's `count` values are above `LARGEST_RATIO`."""
    if 2 * large > count:
        name = condition.quantity.metrics[0]
        raise RequirementError(
            f"{quote(condition.text)} is a bound of {condition.bound:g}, but most values of "
            f"{quote(name)} are above {LARGEST_RATIO}. If they are in percent already, leave out "
            f"the % sign. If not, write {condition.bound:g}, or declare their range.{advice}"
        )
