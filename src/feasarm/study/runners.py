"""Ways to start an attempt: in place, in a thread, on an event loop, or on an executor."""

import asyncio
import inspect
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import Any

from feasarm.errors import RunError
from feasarm.records import Trial
from feasarm.study.attempts import Attempt, Measure, attempt, attempt_async, in_thread

Start = Callable[[Trial], Future[Attempt]]
_LOOPS: dict[
    int, tuple[asyncio.AbstractEventLoop, Future[Any]]
] = {}  # by process: a fork needs its own
_LOCK = threading.Lock()


@contextmanager
def runner(
    measure: Measure, workers: int, executor: Executor | None, timeout: float | None
) -> Iterator[Start]:
    def submit(trial: Trial) -> Future[Attempt]:
        assert executor is not None
        try:
            return executor.submit(attempt, measure, trial, timeout)
        except Exception as error:
            raise RunError(f"The executor would not take a trial: {error}") from error

    def in_place(trial: Trial) -> Future[Attempt]:
        future: Future[Attempt] = Future()
        future.set_result(attempt(measure, trial, timeout))
        return future

    if executor is not None:
        yield submit
    elif any(map(inspect.iscoroutinefunction, (measure, type(measure).__call__))):
        with _event_loop() as loop:
            yield lambda trial: asyncio.run_coroutine_threadsafe(
                attempt_async(measure, trial, timeout), loop
            )
    elif workers > 1:
        yield lambda trial: in_thread(attempt, measure, trial, timeout)
    else:
        yield in_place


@contextmanager
def _event_loop() -> Iterator[asyncio.AbstractEventLoop]:
    """A loop in a thread of its own, since a notebook's is already running.

    It outlives the run, because a user's semaphore or client is bound to the first loop it meets.
    """
    with _LOCK:
        loop, running = _LOOPS.get(os.getpid(), (None, None))
        if loop is None or running is None or running.done():
            loop = asyncio.new_event_loop()
            _LOOPS[os.getpid()] = loop, in_thread(loop.run_forever)
    try:
        yield loop
    finally:
        try:  # lets cancelled trials unwind
            asyncio.run_coroutine_threadsafe(asyncio.sleep(0.01), loop).result(timeout=5)
        except TimeoutError:  # a trial blocks it
            _LOOPS.pop(os.getpid(), None)
