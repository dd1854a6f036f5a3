"""Short decimals in bulk. Python's own conversion would be a third of the time of `check`."""

from collections.abc import Sequence

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.compiled import Kernel

_MOST_DIGITS = 15  # so both the digits and the power of ten are exact, and one division rounds
_FEWEST_CELLS = 1000  # fewer are not worth leaving Python for
_SECONDS_A_CELL = 1e-7  # that `float` takes
_END, _MINUS, _POINT, _ZERO = b"\n-.0"


def short_decimals(cells: Sequence[str]) -> Floats | None:
    """What `float` gives, if there are many cells and each is like -12.5; otherwise None."""
    if len(cells) < _FEWEST_CELLS:
        return None
    examples = (np.frombuffer(b"", np.uint8), np.empty(0))
    if (parse := _PARSE.if_compiled(examples, _SECONDS_A_CELL * len(cells))) is None:
        return None
    text, values = "\n".join([*cells, ""]).encode(errors="replace"), np.empty(len(cells))
    return values if parse(np.frombuffer(text, np.uint8), values) else None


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


_PARSE = Kernel(_parse, size=0.02)
