"""The functions that compiled code may call, and who wants to hear when it is being compiled."""

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILABLE: dict[Callable[..., Any], bool] = {}  # and whether each is merged into its callers
MUST_BE_QUIET: list[object] = []  # While it has an entry, no compiler is loaded or started.
LISTENERS: list[Callable[[], None]] = []


def compilable(function: Function) -> Function:
    """Let compiled code call this function. It must not allocate."""
    COMPILABLE[function] = False
    return function


def inline(function: Function) -> Function:
    """As `compilable`, but merged into its callers: passing the state costs more than its work."""
    COMPILABLE[function] = True
    return function


@contextmanager
def quietly() -> Iterator[None]:
    """Within this, no compiler competes with a measurement of time."""
    MUST_BE_QUIET.append(None)
    try:
        yield
    finally:
        MUST_BE_QUIET.pop()


@contextmanager
def announcing(notify: Callable[[], None]) -> Iterator[None]:
    """Within this, `notify` is called once if the caller has to wait for the compiler."""
    LISTENERS.append(once := functools.cache(notify))
    try:
        yield
    finally:
        LISTENERS.remove(once)
