"""Slices of the items, as `where` and `for each` select them."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from feasarm.checks import Integers
from feasarm.errors import RequirementError
from feasarm.limits import within_limit
from feasarm.requirements.conditions import Quantity, Slice
from feasarm.text import quote, suggest

ABSENT = -1


class Attribute(NamedTuple):
    """Its distinct values as text, and for each item the index of its value, or ABSENT."""

    values: Sequence[str]
    codes: Integers


Attributes = Mapping[str, Attribute]


def as_value(value: Any) -> str:
    """A value's text, which is the same for 3, 3.0 and "3", and for True and "true"."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float):
        return "" if value != value else repr(value).removesuffix(".0")
    text = "" if value is None else str(value)
    return text.lower() if text.lower() in ("true", "false") else text


def attribute(cells: Iterable[Any]) -> Attribute:
    """From each item's value. An empty one is absent."""
    found = {"": ABSENT}
    codes = [found.setdefault(as_value(cell), len(found) - 1) for cell in cells]
    return Attribute(list(found)[1:], np.array(codes, np.int64))


def expanded(quantity: Quantity, attributes: Attributes, text: str) -> Iterator[Quantity]:
    """The quantity on each slice that it names, which must have some item."""
    if (wanted := quantity.where) is None:
        yield quantity
        return
    if wanted.name not in attributes or not attributes[wanted.name].values:
        known = [name for name, each in attributes.items() if each.values]
        remedy = "Give items as a mapping, as in items={'q1': {'level': 'hard'}}."
        raise RequirementError(
            f"{quote(text)} selects by {quote(wanted.name)}, which no item has. "
            + (suggest(wanted.name, known) if known else remedy)
        )
    values, codes = attributes[wanted.name]
    if wanted.value is None:
        within_limit("slices", len(values), f"Group the values of {quote(wanted.name)}.")
        chosen = [*values, ""] if (codes == ABSENT).any() else [*values]  # No item goes unjudged.
    elif not (chosen := [value for value in values if _is_same(value, wanted.value)]):
        raise RequirementError(
            f"No item matches {quote(text)}. {suggest(wanted.value, values[:5000], most=3)}"
        )
    elif len(chosen) > 1 and wanted.value in chosen:
        chosen = [wanted.value]
    for value in chosen:
        yield dataclasses.replace(quantity, where=Slice(wanted.name, value))


def members(where: Slice, attributes: Attributes) -> Integers:
    values, codes = attributes[where.name]
    return np.flatnonzero(codes == (values.index(where.value) if where.value else ABSENT))


def _is_same(value: str, wanted: str) -> bool:
    try:
        return value == wanted or float(value) == float(wanted)
    except ValueError:
        return False
