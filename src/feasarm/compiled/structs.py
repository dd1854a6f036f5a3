"""Structured arrays whose fields read as attributes, in Python as they do in compiled code."""

from operator import itemgetter
from typing import Any

import numpy as np

Record = Any  # one element of a structured array
Records = Any  # a structured array
Pointer = Any  # to float64; in Python, a flat array


def struct(**fields: Any) -> np.dtype[Any]:
    """A dtype with these fields. It is like `np.record`, whose attributes are ten times slower.

    Make every float "f8". Python keeps arithmetic on "f4" in 32 bits, and numba does not.
    """

    def attribute(name: str) -> property:
        return property(itemgetter(name), lambda record, value: record.__setitem__(name, value))

    element = type("Struct", (np.void,), {"__slots__": (), **{n: attribute(n) for n in fields}})
    return np.dtype((element, np.dtype(list(fields.items()), align=True)))


def records(dtype: np.dtype[Any], rows: list[dict[str, Any]]) -> Records:
    """An array from each element's fields by name. A field that is left out is 0."""
    made = np.zeros(len(rows), dtype)
    for name in dict.fromkeys(name for row in rows for name in row):
        made[name] = [row.get(name, 0) for row in rows]
    return made
