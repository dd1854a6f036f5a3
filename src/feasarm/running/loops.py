"""Event loops for measurements that are async, each in a thread of its own.

A notebook's own loop is already running, so it cannot serve. A loop outlives its run, because a
user's semaphore or client is bound to the first loop that it meets. It serves one run at a time,
or a trial that blocks it would add to another study's seconds.
"""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, Self

_IDLE: dict[int, list[asyncio.AbstractEventLoop]] = {}  # by process: a fork needs its own
_SHARED: dict[int, "Loop"] = {}


class Loop:
    """One run's loop, taken when it is first needed. Leaving it cancels what is under way."""

    def __init__(self) -> None:
        self._loop: asyncio.AbstractEventLoop | None = None
        self._under_way: set[Future[Any]] = set()
        self._lock, self._left = threading.Lock(), False

    @staticmethod
    def of_this_process() -> "Loop":
        """For a worker of an executor, which knows nothing of runs."""
        return _SHARED.setdefault(os.getpid(), Loop())

    def start(self, work: Coroutine[Any, Any, Any]) -> Future[Any]:
        with self._lock:
            self._loop = self._loop or _idle_loop()
            future = asyncio.run_coroutine_threadsafe(work, self._loop)
            self._under_way.add(future)
            if self._left:
                future.cancel()
        future.add_done_callback(self._under_way.discard)
        return future

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._left, under_way = True, self._under_way.copy()
        for future in under_way:
            future.cancel()
        if self._loop is not None:
            with suppress(TimeoutError):  # cancelled trials unwind, unless one blocks the loop
                asyncio.run_coroutine_threadsafe(asyncio.sleep(0.01), self._loop).result(timeout=5)
                _IDLE[os.getpid()].append(self._loop)


def _idle_loop() -> asyncio.AbstractEventLoop:
    with suppress(IndexError):
        return _IDLE.setdefault(os.getpid(), []).pop()
    loop = asyncio.new_event_loop()
    threading.Thread(target=_run_for_good, args=[loop], daemon=True).start()
    return loop


def _run_for_good(loop: asyncio.AbstractEventLoop) -> None:
    """asyncio stops a loop when a task raises one of these, though the task also keeps it."""
    while True:
        with suppress(SystemExit, KeyboardInterrupt):
            loop.run_forever()
