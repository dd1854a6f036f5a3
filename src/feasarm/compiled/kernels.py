"""When a function is interpreted, and when it is compiled."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from feasarm.compiled.links import Callee
from feasarm.compiled.registry import MUST_BE_QUIET

# These are seconds of interpreting. Importing numba to look in its cache takes about 0.5, and
# compiling 20 or more, so only a single call that would take longer than that waits for it.
WORTH_LOADING, WORTH_COMPILING, WORTH_WAITING = 0.15, 4.0, 20.0
_BACKEND = "feasarm.compiled.backend"


class Kernel:
    """A function that Python calls. Compiled, it runs without the GIL."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self._interpreted = 0.0  # seconds, in this process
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
        work = 0.0 if MUST_BE_QUIET else self._interpreted + effort
        if is_disabled() or (work < WORTH_LOADING and _BACKEND not in sys.modules):
            return self.interpret
        from feasarm.compiled import backend, background

        def load(may_compile: bool) -> Any:
            return backend.build(self.function, arguments, callees, may_compile)

        compiled = load(effort >= WORTH_WAITING)
        if compiled is None and work >= WORTH_COMPILING:
            if not background.has_compiled(self.function, arguments, callees):
                return self.interpret
            backend.forget_misses()
            compiled = load(True)  # It compiles only if no cache could be written.
        self._compiled = compiled or self._compiled
        return compiled or self.interpret

    def unchecked(self, prepared: Any) -> Any:
        """After one call of `prepared`: a quicker way to make more with the same types, or None."""
        if prepared == self.interpret or len(prepared.signatures) > 1:
            return None
        return prepared.get_overload(prepared.signatures[0])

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
