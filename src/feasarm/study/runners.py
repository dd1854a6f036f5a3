"""Ways to start an attempt: in place, in a thread, on an event loop, or on an executor."""

import asyncio
import inspect
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from typing import Any

from feasarm.errors import RunError
from feasarm.records import Trial
from feasarm.study.attempts import Attempt, Measure, attempt, attempt_async, in_thread

Start = Callable[[Trial], Future[Attempt]]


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
    """One loop for all trials, in a thread of its own, since a notebook's is already running."""
    ready: Future[Any] = Future()

    async def serve() -> None:
        ready.set_result((asyncio.get_running_loop(), stop := asyncio.Event()))
        await stop.wait()

    served = in_thread(asyncio.run, serve())
    loop, stop = ready.result()
    try:
        yield loop
    finally:
        with suppress(RuntimeError, TimeoutError):  # it has ended already, or a trial will not
            loop.call_soon_threadsafe(stop.set)
            served.result(timeout=5)
