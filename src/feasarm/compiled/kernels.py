"""When a function is interpreted, and when it is compiled."""

import functools
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np

from feasarm.compiled.links import Callee

Function = TypeVar("Function", bound=Callable[..., Any])

# Seconds of interpreting after which it is worth importing numba to look in its cache, and worth
# compiling. Those take about 0.7 and 15 seconds, but a compiled kernel serves later runs too.
WORTH_LOADING, WORTH_COMPILING = 0.15, 4.0
_SIZE_OF_CALLEES = 0.25  # when they are all that is left to compile
ROUTINES: dict[Callable[..., Any], bool] = {}  # and whether each is merged into its callers
LISTENERS: list[Callable[[], None]] = []
_BACKEND = "feasarm.compiled.backend"


def routine(function: Function) -> Function:
    """Let compiled code call this function. It must not allocate."""
    ROUTINES[function] = False
    return function


def inline(function: Function) -> Function:
    """As `routine`, merged into its callers: passing the whole state costs more than its work."""
    ROUTINES[function] = True
    return function


@contextmanager
def announcing(notify: Callable[[], None]) -> Iterator[None]:
    """Within this, `notify` is called once, should anything have to be compiled."""
    LISTENERS.append(once := functools.cache(notify))
    try:
        yield
    finally:
        LISTENERS.remove(once)


class Kernel:
    """A function that Python calls. Compiled, it runs without the GIL."""

    def __init__(self, function: Callable[..., Any], size: float = 1.0) -> None:
        """`size` is how long it takes to compile, as a share of what the engine takes."""
        self.function, self._size = function, size
        self._interpreted = 0.0  # seconds, since it was last compiled
        self._compiled: Any = None

    def __call__(self, *arguments: Any, effort: float, callees: Sequence[Callee] = ()) -> Any:
        """`effort` is about how many seconds this call would take in Python.

        `callees` are all that it may reach through links.
        """
        return self.prepare(arguments, effort, callees)(*arguments)

    def prepare(self, arguments: tuple[Any, ...], effort: float, callees: Sequence[Callee]) -> Any:
        """The compiled function, with these links set; or else `interpret`."""
        if self._compiled is not None and not callees:
            return self._compiled
        work = self._interpreted + effort
        if is_disabled() or (work < WORTH_LOADING and _BACKEND not in sys.modules):
            return self.interpret
        from feasarm.compiled import backend

        size = self._size * (1 if self._compiled is None else _SIZE_OF_CALLEES)
        repaid = work >= WORTH_COMPILING * size
        compiled = backend.build(self.function, arguments, callees, repaid)
        if compiled is None:
            return self.interpret
        self._compiled, self._interpreted = compiled, 0.0 if repaid else self._interpreted
        return compiled

    def unchecked(self, prepared: Any) -> Any:
        """After one call of `prepared`: a quicker way to make more with the same types, or None."""
        if prepared == self.interpret or len(prepared.signatures) > 1:
            return None
        return prepared.get_overload(prepared.signatures[0])

    def if_compiled(self, examples: tuple[Any, ...], effort: float) -> Any:
        """For a shortcut that is of no use interpreted; `effort` is that of going without it."""
        self._interpreted += effort
        ready = self.prepare(examples, 0.0, ())
        return None if ready == self.interpret else ready

    def interpret(self, *arguments: Any) -> Any:
        start = time.thread_time()
        with np.errstate(all="ignore"):
            result = self.function(*arguments)
        self._interpreted += time.thread_time() - start
        return result


def is_disabled() -> bool:
    """Whether the user has told numba to compile nothing."""
    return os.environ.get("NUMBA_DISABLE_JIT", "0").strip() not in ("", "0")


kernel = Kernel
