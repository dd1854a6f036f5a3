"""From Inspect's scores to metrics."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

# As Inspect's own `value_to_float` has them. Unlike that, other text is never taken for 0.
_LETTERS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}


class Scored(NamedTuple):
    values: dict[str, Any]
    grades: set[str]  # the metrics that lie from 0 to 1 by their type


def read_scores(scores: Mapping[str, Any]) -> Scored:
    """A metric has its scorer's name, and the parts of a dict are `scorer.key`."""
    scored = Scored({}, set())
    for scorer, sample_score in scores.items():
        value = sample_score.score.value
        is_dict = isinstance(value, Mapping)
        for key, part in value.items() if is_dict else [(None, value)]:
            name = f"{scorer}.{key}" if is_dict else scorer
            scored.values[name] = _number(part)
            if _grade(part) is not None:
                scored.grades.add(name)
    return scored


def averaged(epochs: Sequence[Scored]) -> Scored:
    """A metric that is blank in any epoch is blank."""
    values: dict[str, Any] = {}
    for name in dict.fromkeys(name for each in epochs for name in each.values):
        own = [each.values.get(name) for each in epochs]
        others = [value for value in own if not isinstance(value, int | float)]
        is_constant = all(value == own[0] for value in own)  # or rounding could leave the range
        values[name] = others[0] if others else own[0] if is_constant else sum(own) / len(own)  # type: ignore[arg-type]
    return Scored(values, set.intersection(*(each.grades for each in epochs)))


def _grade(value: Any) -> float | None:
    if isinstance(value, str):
        return _LETTERS.get(value, _WORDS.get(value.lower()))
    return float(value) if isinstance(value, bool) else None


def _number(value: Any) -> Any:
    if (grade := _grade(value)) is not None:
        return grade
    with suppress(TypeError, ValueError):
        return float(value)
    return value
