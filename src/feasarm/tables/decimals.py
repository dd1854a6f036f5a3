"""Short decimals in bulk. Python's own conversion would be a third of the time of `check`."""

from collections.abc import Sequence

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.compiled import kernel

_MOST_DIGITS = 15  # so both the digits and the power of ten are exact, and one division rounds
_FEWEST_CELLS = 1000  # fewer are not worth compiling for
_END, _MINUS, _POINT, _ZERO = b"\n-.0"


def short_decimals(cells: Sequence[str]) -> Floats | None:
    """What `float` gives, if there are many cells and each is like -12.5; otherwise None."""
    if len(cells) < _FEWEST_CELLS:
        return None
    text, values = "\n".join([*cells, ""]).encode(errors="replace"), np.empty(len(cells))
    return values if _parse(np.frombuffer(text, np.uint8), values) else None


@kernel
def _parse(text: Integers, values: Floats) -> bool:
    cell, digits, whole, scale, sign = 0, 0, 0.0, 0.0, 1.0
    for character in text:
        if _ZERO <= character <= _ZERO + 9:
            digits, whole, scale = digits + 1, 10 * whole + (character - _ZERO), 10 * scale
        elif character == _POINT and scale == 0:
            scale = 1.0
        elif character == _MINUS and digits == 0 and scale == 0 and sign > 0:
            sign = -1.0
        elif character == _END and 0 < digits <= _MOST_DIGITS and cell < len(values):
            values[cell] = sign * whole / max(scale, 1.0)
            cell, digits, whole, scale, sign = cell + 1, 0, 0.0, 0.0, 1.0
        else:
            return False
    return True
