"""How feasarm's functions are compiled, cached, and called through an address.

Compiled code here never allocates: every array belongs to a Python caller. That lets numba leave
out reference counting, which would otherwise cost more than the arithmetic.
"""

import functools
import hashlib
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import types
from numba.core import event
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])
Record = Any  # one element of a structured array, whose fields read as attributes
Records = Any  # a structured array
Pointer = Any  # to float64

POINTER = types.CPointer(types.float64)


def _source_key() -> str:
    """A digest of all compiled sources.

    numba watches only a function's own file, so a change to a callee elsewhere would leave a stale
    cache. It names cache files after the function, so the digest goes into that name.
    """
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        if b"feasarm.compiled" in (source := path.read_bytes()):
            digest.update(source)
    return digest.hexdigest()[:12]


_SOURCE_KEY = _source_key()


def _cached(compiler: Callable[..., Any], function: Any, *signature: Any, **options: Any) -> Any:
    function.__qualname__ = f"{function.__qualname__}_{_SOURCE_KEY}"
    try:
        return compiler(*signature, cache=True, error_model="numpy", **options)(function)
    except RuntimeError:  # no folder is writable, so each process compiles for itself
        return compiler(*signature, error_model="numpy", **options)(function)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL."""
    options = {"nogil": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, _cached(numba.njit, function, **options))


def routine(function: Function, **options: bool) -> Function:
    """Compile a function that only compiled code calls."""
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, _cached(numba.njit, function, **options))


def inline(function: Function) -> Function:
    """As `routine`, merged into its callers: passing the whole state costs more than its work."""
    return routine(function, forceinline=True)


@functools.cache
def callback(function: Callable[..., Any], *arguments: Any) -> Any:
    """Compile a function for `call`. Its `address` is good for the life of the process."""
    counted = POINTER in arguments  # numba can wrap a pointer as an array only with its runtime
    return _cached(numba.cfunc, function, types.float64(*arguments), _nrt=counted)


def on_first_compile(notify: Callable[[], None]) -> AbstractContextManager[None]:
    """Within this, `notify` is called once, should anything not be in the cache."""
    once = functools.cache(notify)

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: Any) -> None:
            once()

        def on_end(self, _: Any) -> None:
            pass

    return event.install_listener("numba:run_pass", Listener())


def _call(_typing: Any, address: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        shape = ir.FunctionType(ir.DoubleType(), [context.get_value_type(t) for t in arguments])
        target = builder.inttoptr(values[0], shape.as_pointer())
        unpacked = [builder.extract_value(values[1], at) for at in range(len(arguments))]
        return builder.call(target, unpacked)

    return types.float64(address, arguments), generate


def _pointer(_typing: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return context.make_array(array)(context, builder, values[0]).data

    return POINTER(array), generate


# call(address, (argument, ...)) runs a `callback`. Strategies and regions reach the engine as
# addresses, so one cached engine serves them all, a user's own included.
call: Callable[[int, tuple[Any, ...]], float] = intrinsic(_call)
# pointer(array) is the start of a contiguous float64 array.
pointer: Callable[[Any], Pointer] = intrinsic(_pointer)
