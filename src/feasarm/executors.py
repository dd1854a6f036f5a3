"""Where work runs: any `concurrent.futures.Executor`, or a Dask client."""

import os
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any

from feasarm.errors import InputError
from feasarm.text import quote


def as_executor(given: Any) -> tuple[Executor, Callable[[], int]]:
    """The executor behind a user's argument, and a way to ask how many tasks it can run now."""
    if hasattr(given, "get_executor") and hasattr(given, "nthreads"):
        # Dask would otherwise answer a repeated call from its cache.
        return given.get_executor(pure=False), lambda: _threads(given)
    if not isinstance(given, Executor):
        raise InputError(
            f"executor must be a concurrent.futures.Executor or a Dask client, not {quote(given)}."
        )
    return given, lambda: getattr(given, "_max_workers", None) or os.cpu_count() or 1


def _threads(client: Any) -> int:
    try:
        return max(1, sum(client.nthreads().values()))
    except Exception:  # the scheduler is gone, which the next task will report
        return 1
