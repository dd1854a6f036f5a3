"""Where work runs: any `concurrent.futures.Executor`, or a Dask client."""

import os
from concurrent.futures import Executor
from typing import Any

from feasarm.errors import InputError
from feasarm.text import quote


def as_executor(given: Any) -> tuple[Executor, int]:
    """The executor behind a user's argument, and how many tasks it can run at once."""
    if hasattr(given, "get_executor") and hasattr(given, "nthreads"):
        # Dask would otherwise answer a repeated call from its cache.
        return given.get_executor(pure=False), max(1, sum(given.nthreads().values()))
    if not isinstance(given, Executor):
        raise InputError(
            f"executor must be a concurrent.futures.Executor or a Dask client, not {quote(given)}."
        )
    return given, getattr(given, "_max_workers", None) or os.cpu_count() or 1
