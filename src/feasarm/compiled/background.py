"""Filling the cache from another process, so that the work in this one goes on meanwhile."""

import os
import pickle
import pkgutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from numba.core import serialize

from feasarm.compiled import backend, cache
from feasarm.compiled.links import Callee

_PROCESSES: dict[tuple[Any, ...], subprocess.Popen[bytes]] = {}


def has_compiled(function: Any, arguments: tuple[Any, ...], callees: Sequence[Callee]) -> bool:
    """Start on a kernel and its callees if that is still to do, and say whether it has ended."""
    wanted = {function: arguments} | {each.function: each.examples for each in callees}
    key = tuple(filter(backend.is_cacheable, wanted))
    if key not in _PROCESSES:
        jobs = [(f"{f.__module__}:{f.__qualname__}", backend.types_of(wanted[f])) for f in key]
        try:
            _PROCESSES[key] = _start(serialize.dumps(jobs))
        except OSError:
            return True
    return _PROCESSES[key].poll() is not None


def _start(jobs: bytes) -> subprocess.Popen[bytes]:
    """It may outlive this process, so that the next run finds the cache full."""
    with tempfile.TemporaryFile() as file:
        file.write(jobs)
        file.seek(0)
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=file,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,
        )


def _main() -> None:
    if hasattr(os, "nice"):
        os.nice(19)  # The user's own measurements come first.
    (name, signature), *callees = pickle.load(sys.stdin.buffer)
    kernel = pkgutil.resolve_name(name).function
    # Workers that all start one of these take turns, and all but the first find the work done.
    with closing(sqlite3.connect(cache.folder_of(backend.build) / "turn", timeout=600)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        backend.attempt(backend.compile_kernel, kernel, signature, True)
        for name, signature in callees:
            backend.attempt(backend.compile_callback, pkgutil.resolve_name(name), signature, True)


if __name__ == "__main__":
    _main()
