"""Functions of a float that give the same bits in Python and in compiled code.

Python's `math` raises where machine code gives NaN or infinity, and numpy's own functions round
differently. These call the C library, as numba does, and return numpy floats, which may be divided
by zero.
"""

import math
from typing import Any

import numpy as np

from feasarm.compiled.registry import inline

_float: Any = np.float64


def sqrt(x: float) -> float:
    return _float(math.sqrt(x) if x >= 0 else math.nan)


def log(x: float) -> float:
    return _float(math.log(x) if x > 0 else -math.inf if x == 0 else math.nan)


def log1p(x: float) -> float:
    return _float(math.log1p(x) if x > -1 else -math.inf if x == -1 else math.nan)


def expm1(x: float) -> float:
    return _float(math.inf if x > 709.782712893384 else math.expm1(x))


@inline
def square(x: float) -> float:
    """`x**2` would call `pow` in Python, which may round the other way."""
    return x * x


TWINS = {sqrt: math.sqrt, log: math.log, log1p: math.log1p, expm1: math.expm1}
