"""From Inspect's scores to metrics."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

# As Inspect's own `value_to_float` has them. Unlike that, other text is never taken for 0.
_LETTERS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
Reducer = Callable[[list[Any]], Any]  # from the scores of one sample's epochs to one score


class Scored(NamedTuple):
    values: dict[str, Any]
    grades: set[str]  # the metrics that lie from 0 to 1 by their type
    scores: dict[str, Any]  # Inspect's own, by scorer


def read_scores(scores: dict[str, Any]) -> Scored:
    """A metric has its scorer's name, and the parts of a dict are `scorer.key`."""
    scored = Scored({}, set(), scores)
    for scorer, score in scores.items():
        parts = {scorer: score.value}
        if isinstance(score.value, Mapping):
            parts = {f"{scorer}.{key}": part for key, part in score.value.items()}
        for name, part in parts.items():
            scored.values[name] = _number(part)
            if _grade(part) is not None:
                scored.grades.add(name)
    return scored


def reduced(epochs: Sequence[Scored], reducer: Reducer | None) -> Scored:
    """By the task's reducer, or else averaged. A metric that is blank in any epoch is blank."""
    values: dict[str, Any] = {}
    scorers = [name for name in epochs[0].scores if all(name in each.scores for each in epochs)]
    by_task = {x: reducer([each.scores[x] for each in epochs]) for x in scorers} if reducer else {}
    theirs = read_scores(by_task).values
    for name in dict.fromkeys(name for each in epochs for name in each.values):
        own: list[Any] = [each.values.get(name) for each in epochs]
        if others := [x for x in own if not isinstance(x, int | float) or x != x]:
            values[name] = others[0]
        else:  # Rounding must not take a mean out of its range.
            values[name] = theirs.get(name, min(max(sum(own) / len(own), min(own)), max(own)))
    return Scored(values, set.intersection(*(each.grades for each in epochs)), by_task)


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
