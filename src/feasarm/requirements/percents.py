"""A number with % is so many hundredths, which is not what it looks like unless it bounds a share.

Any accuracy on a scale of 0 to 100 would pass 80%, and 10% more than a cost of 0.01 would be 0.11.
"""

import functools
import itertools
from collections.abc import Sequence
from contextlib import suppress

from feasarm.calling import option
from feasarm.errors import RequirementError
from feasarm.requirements.conditions import Condition, Objective, baseline_of
from feasarm.requirements.parser import parse
from feasarm.requirements.tokens import Token, tokenize
from feasarm.text import printable, quote

LARGEST_RATIO = 2  # a median above this shows a metric to be in percent already


def is_in_percent(text: str, value: float, after_band: bool = False) -> bool:
    """Whether this number was written with % in a requirement or an objective, or after its ±."""
    return any(
        each.kind == "percent" and each.value == abs(value) and (before.kind == "±") == after_band
        for before, each in itertools.pairwise(_tokens(text)[-1:] + _tokens(text))
    )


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


def margins_in_percent(
    conditions: Sequence[Condition], objective: Objective | None
) -> dict[str, str]:
    """For each metric that has a margin with %, why that is refused unless it is a share."""
    plain = [each for each in conditions if not each.quantity.compared]
    shares = [each.quantity for each in plain if is_in_percent(each.text, each.bound)]
    exempt = {each.metrics[0] for each in shares if len(each.columns) == 1}
    asked: list[Condition | Objective] = [*conditions, objective] if objective else [*conditions]
    found = {}
    for each in asked:
        if each.quantity not in shares and not _is_pair_ratio(each) and (remedy := _respelt(each)):
            for name in set(each.quantity.metrics) - exempt:
                found[name] = (
                    f"In {quote(each.text)}, % means hundredths of one unit, and {quote(name)} is "
                    f"not known to be a share. {remedy} If it is a share, declare its range, as "
                    f"with {option('ranges', {printable(name): (0, 1)})}."
                )
    return found


def _is_pair_ratio(asked: Condition | Objective) -> bool:
    """It has no unit, so a percent means what it seems to."""
    return bool(asked.quantity.compared and asked.quantity.denominator)


def _adds_percent(text: str) -> bool:
    """Whether a number with % is a part of its bound, which then changes if that number does."""
    changed = text
    for each in reversed(_tokens(text)):
        if each.kind == "percent":
            changed = f"{changed[: each.start]}{each.value * 107:.15g}%{changed[each.stop :]}"
    before, after = ([each.bound for each in parse(written)] for written in (text, changed))
    return before != after


def _respelt(asked: Condition | Objective) -> str:
    """Both of the things that its margin in percent could mean; empty if it has none."""
    bound = asked.bound if isinstance(asked, Condition) else 0.0
    if asked.quantity.compared and bound and _adds_percent(asked.text):
        baseline = printable(baseline_of(asked.quantity.compared[0]))
        return (
            f"For a part of the baseline's value, write {1 + bound:g} * {baseline}; for an amount, "
            f"write {abs(bound):g}."
        )
    if not (asked.tolerance and is_in_percent(asked.text, asked.tolerance, after_band=True)):
        return ""
    return (
        f"For an amount, write ± {asked.tolerance:g}; for a part of the metric's usual value, work "
        f"it out, as in ± {200 * asked.tolerance:g} for values near 200."
    )
