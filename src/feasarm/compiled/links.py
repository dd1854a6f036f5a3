"""Calls through a link, so that one cached engine serves every strategy, goal and region."""

import ctypes
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from feasarm.compiled.structs import Pointer, Record, struct

LINK = struct(
    function="i8",  # the key of a Python function; 0 if the link leads nowhere
    address="i8",  # of its machine code
    signature="i8",  # a digest of the types which that code takes, checked at each call
)
_FUNCTIONS: weakref.WeakValueDictionary[int, Any] = weakref.WeakValueDictionary()


@dataclass(frozen=True)
class Callee:
    """Points a link at a function that returns a float. Keep it for as long as the link is used.

    `examples` are values like those that it will be called with, and give its types. A `Pointer`
    is given as `ctypes.c_void_p`.
    """

    link: Record
    function: Any
    examples: tuple[Any, ...]

    def __post_init__(self) -> None:
        self.link.function = id(self.function)
        _FUNCTIONS[id(self.function)] = self.function


class PythonOnly:
    """A function of three `Pointer`s that stays in Python, even when its caller is compiled."""

    def __init__(self, function: Callable[[Any, Any], float], size: int) -> None:
        """`function` takes the last two, as vectors of this size. It must not raise."""
        vector: Any = ctypes.c_double * size

        def from_addresses(_data: int, *addresses: int) -> float:
            return function(*(np.frombuffer(vector.from_address(each)) for each in addresses))

        self._function, self._size = function, size
        self._exposed = ctypes.CFUNCTYPE(ctypes.c_double, *[ctypes.c_void_p] * 3)(from_addresses)
        self.address = ctypes.cast(self._exposed, ctypes.c_void_p).value

    def __call__(self, _data: Pointer, point: Pointer, out: Pointer) -> float:
        return self._function(point[: self._size], out[: self._size])


def call(link: Record, arguments: tuple[Any, ...]) -> float:
    """Run the link's function. Compiled, it raises TypeError for arguments of other types."""
    result: Any = np.float64(_FUNCTIONS[link.function](*arguments))
    return result


def pointer(array: Any) -> Pointer:
    """The start of a contiguous float64 array."""
    return array.reshape(-1)


def unpack(start: Pointer, size: int) -> Any:
    """The vector of this size at a pointer."""
    return start[:size]
