"""Compiling with numba. Only work that repays it imports this module.

Compiled code never allocates, so numba's reference counting (`_nrt`) is left out: it would cost
more than the arithmetic.
"""

import ctypes
import threading
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import ccallback, errors, event
from numba.core.typing.templates import infer_global
from numba.extending import intrinsic, overload

from feasarm.compiled import arithmetic, links, registry
from feasarm.compiled.cache import use_cache
from feasarm.compiled.links import Callee, PythonOnly

REFUSALS = (errors.NumbaError, TypeError)
_POINTER = types.CPointer(types.float64)
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_compilables: dict[Any, Any] = {}
_kernels: dict[Any, Any] = {}
_callbacks: dict[Any, tuple[Any, int]] = {}
_uncached: set[Any] = set()
_lock = threading.Lock()


class _Abandoned(BaseException):
    """Leaves the compiler, which would wrap or swallow an ordinary exception."""


class _Gate(event.Listener):  # type: ignore[misc]
    """Lets one thread through each of the compiler's passes for as long as it is `open`."""

    def __init__(self, is_open: bool) -> None:
        self.open, self.thread = is_open, 0

    def on_start(self, _: Any) -> None:
        if threading.get_ident() != self.thread:
            return
        if not self.open:
            raise _Abandoned
        for notify in registry.LISTENERS:
            notify()

    def on_end(self, _: Any) -> None:
        pass


def build(
    function: Any, arguments: tuple[Any, ...], callees: Sequence[Callee], may_compile: bool
) -> Any:
    """The kernel as machine code, with its links set; None if some is not cached nor to be made."""
    if not may_compile and not _uncached.isdisjoint([function, *(c.function for c in callees)]):
        return None
    if function not in _kernels and not attempt(
        compile_kernel, function, types_of(arguments), may_compile
    ):
        return None
    for callee in callees:
        if isinstance(target := callee.function, PythonOnly):
            callee.link.address, callee.link.signature = target.address, _digest([_POINTER] * 3)
            continue
        if target not in _callbacks:
            allowed = may_compile or not is_cacheable(target)
            if not attempt(compile_callback, target, types_of(callee.examples), allowed):
                return None
        compiled, callee.link.signature = _callbacks[target]
        callee.link.address = compiled.address
    return _kernels[function]


def checked(function: Callable[..., Any], examples: tuple[Any, ...]) -> Any:
    """A user's function, compiled now for these values, with its indexes checked."""
    compiler = numba.njit(types_of(examples), boundscheck=True, error_model="numpy")
    return _apart(lambda: compiler(function), _Gate(True))


def forget_misses() -> None:
    """Look in the cache again for what was not there."""
    _uncached.clear()


def attempt(make: Callable[..., None], function: Any, signature: Any, may_compile: bool) -> bool:
    """Load or compile one function, and say whether it is now ready."""

    def work() -> None:
        with _lock:
            for each in registry.COMPILABLE.keys() - _compilables.keys():
                _register(each)
            make(function, signature)

    try:
        _apart(work, _Gate(may_compile))
    except _Abandoned:
        _uncached.add(function)
        return False
    _uncached.discard(function)
    return True


def _apart(work: Callable[[], Any], gate: _Gate) -> Any:
    """Compile in another thread. In this one, Ctrl-C would be lost inside LLVM's callbacks."""

    def gated() -> Any:
        gate.thread = threading.get_ident()
        with event.install_listener("numba:run_pass", gate):
            return work()

    pool = ThreadPoolExecutor(1)
    try:
        return pool.submit(gated).result()
    finally:
        gate.open = False
        pool.shutdown(wait=False)


def _register(function: Any) -> None:
    """Have numba see a dispatcher where the source names this plain function.

    `register_jitable` would do that too, but compiles a copy for each kind of caller.
    """
    options = _OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    compiled = numba.njit(forceinline=registry.COMPILABLE[function], **options)(function)
    template = compiled.get_call_template  # it would compile a copy for each constant, too
    compiled.get_call_template = lambda given, named: template(_plain(given), named)
    _compilables[function] = compiled
    infer_global(function, types.Dispatcher(compiled))


def compile_kernel(function: Any, signature: tuple[Any, ...]) -> None:
    if function not in _kernels:
        compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, **_OPTIONS)(function)
        use_cache(compiled, function)
        compiled.compile(signature)
        _kernels[function] = compiled


def compile_callback(function: Any, signature: tuple[Any, ...]) -> None:
    if function not in _callbacks:
        # numba needs its runtime to wrap a pointer as an array, and to catch a user's exception.
        options = _OPTIONS | {"_nrt": _POINTER in signature or not is_cacheable(function)}
        compiled = ccallback.CFunc(function, (signature, types.float64), {}, options)
        if is_cacheable(function):
            use_cache(compiled, function)
        compiled.compile()
        _callbacks[function] = compiled, _digest(signature)


def is_cacheable(function: Any) -> bool:
    """A closure wraps a user's code, which the cache knows nothing of."""
    return getattr(function, "__closure__", ()) is None


def types_of(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(_POINTER if each is ctypes.c_void_p else numba.typeof(each) for each in values)


def _plain(signature: Sequence[Any]) -> tuple[Any, ...]:
    return tuple(types.unliteral(each) for each in signature)


def _digest(signature: Sequence[Any]) -> int:
    return zlib.crc32(repr(_plain(signature)).encode())


@intrinsic  # type: ignore[untyped-decorator]
def _jump(_typing: Any, address: Any, arguments: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        shape = ir.FunctionType(ir.DoubleType(), [context.get_value_type(t) for t in arguments])
        target = builder.inttoptr(values[0], shape.as_pointer())
        unpacked = [builder.extract_value(values[1], at) for at in range(len(arguments))]
        return builder.call(target, unpacked)

    return types.float64(address, arguments), generate


@intrinsic  # type: ignore[untyped-decorator]
def _start(_typing: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return context.make_array(array)(context, builder, values[0]).data

    return _POINTER(array), generate


def _compiled_call(link: Any, arguments: Any) -> Any:
    expected = _digest(arguments)

    def checked_call(link: Any, arguments: Any) -> Any:
        if link.signature != expected:
            raise TypeError("A link was called with other types than those of its examples.")
        return _jump(link.address, arguments)

    return checked_call


def _define(function: Any, typer: Any, counted: bool = False) -> None:
    options = _OPTIONS | {"forceinline": True, "_nrt": counted}
    overload(function, jit_options=options, strict=False)(typer)


def _as(twin: Any) -> Any:
    return lambda x: lambda x: twin(x)


_define(links.call, _compiled_call)
_define(links.pointer, lambda array: lambda array: _start(array))
_define(links.unpack, lambda start, size: lambda start, size: numba.carray(start, size), True)
for _function, _twin in arithmetic.TWINS.items():
    _define(_function, _as(_twin))
