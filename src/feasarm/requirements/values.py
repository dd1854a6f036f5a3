"""The values that a measurement reports, as plain ones that JSON can hold."""

import math
import numbers
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np

from feasarm.limits import within_limit

PLAIN = (float, int, bool)


def flatten(given: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """Under dotted names: numbers, lists of numbers, None for a blank, and all else as its text."""
    values: dict[str, Any] = {}
    for key, value in given.items():
        name = f"{prefix}{key}"
        if type(value) is bool or (type(value) in PLAIN and -1e300 < value < 1e300):
            values[name] = value
        elif isinstance(value, Mapping) and prefix.count(".") < 20:
            values |= flatten(value, f"{name}.")
        elif isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1:
            within_limit("values in a result's list", len(value))
            listed = list(map(_plain, value.to_numpy() if hasattr(value, "to_numpy") else value))
            values[name] = str(value) if str in map(type, listed) else listed
        else:
            values[name] = _plain(value)
    return values


def _plain(value: Any) -> Any:
    if type(value) not in PLAIN:
        if type(value).__name__ in ("NAType", "NaTType"):  # These are the blanks of pandas.
            return None
        if isinstance(value, np.float32 | np.float16):  # Widened, 0.8 would be 0.800000012.
            value = float(str(value))
        elif isinstance(value, np.timedelta64):  # `item` would give bare nanoseconds.
            value = value / np.timedelta64(1, "s")
        elif isinstance(value, np.datetime64):
            value = str(value)
        if isinstance(value, np.generic) or getattr(value, "shape", None) == ():
            value = value.item()
        if type(value) not in PLAIN and isinstance(value, numbers.Real | Decimal):
            value = float(value)
    if type(value) is float:
        return value if math.isfinite(value) else None if value != value else str(value)
    if type(value) is int and value.bit_length() > 1000:
        return "a huge number"
    return value if value is None or type(value) in PLAIN else str(value)
