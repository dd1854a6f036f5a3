"""Ways to start an attempt: in place, in a thread, on an event loop, or on an executor."""

import asyncio
import inspect
import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress

from feasarm.errors import RunError
from feasarm.records import Trial
from feasarm.running.attempts import Attempt, Measure, attempt, attempt_async, in_thread

Start = Callable[[Trial], Future[Attempt]]
_IDLE_LOOPS: dict[int, list[asyncio.AbstractEventLoop]] = {}  # by process: a fork needs its own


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
    It serves one run at a time, or a trial that blocks it would add to another study's seconds.
    """
    idle = _IDLE_LOOPS.setdefault(os.getpid(), [])
    try:
        loop = idle.pop()
    except IndexError:
        loop = asyncio.new_event_loop()
        in_thread(loop.run_forever)
    try:
        yield loop
    finally:
        with suppress(TimeoutError):  # cancelled trials unwind, unless one blocks the loop
            asyncio.run_coroutine_threadsafe(asyncio.sleep(0.01), loop).result(timeout=5)
            idle.append(loop)
