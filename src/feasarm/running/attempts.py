"""One call of a user's measurement, timed and cut off, wherever it runs."""

import asyncio
import inspect
import threading
import time
import traceback
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

from feasarm.records import Trial
from feasarm.text import shorten

Measure = Callable[[Trial], Any]


class MeasurementError(Exception):
    """A failure whose message says all there is to say, as when a command exits badly."""


class MeasurementTimeout(MeasurementError):
    def __init__(self, seconds: float, detail: str = "") -> None:
        super().__init__(f"timed out after {seconds:g} s{detail}")
        self.seconds = seconds


class Attempt(NamedTuple):
    """Plain values only, so that it can come back from another machine."""

    values: Any
    seconds: float | None
    error: str | None = None
    timed_out: bool | None = None
    trace: str = ""


def failure(error: BaseException, seconds: float | None) -> Attempt:
    if isinstance(error, MeasurementTimeout):
        return Attempt({}, error.seconds, str(error), timed_out=True)
    if isinstance(error, MeasurementError):
        return Attempt({}, seconds, str(error))
    summary = shorten(traceback.format_exception_only(error)[-1].strip(), 2000)
    return Attempt({}, seconds, summary, None, "".join(traceback.format_exception(error)))


def attempt(measure: Measure, trial: Trial, timeout: float | None) -> Attempt:
    """Python cannot stop a thread, so on a timeout the call is left to run, and ignored."""
    if timeout is not None:
        try:
            return in_thread(attempt, measure, trial, None).result(timeout)
        except TimeoutError:
            return failure(MeasurementTimeout(timeout), timeout)
    start = time.perf_counter()
    try:
        values = measure(trial)
        if inspect.isawaitable(values):  # a lambda around a coroutine, or one sent to an executor
            values = in_thread(asyncio.run, _wait_for(values)).result()
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        return failure(error, time.perf_counter() - start)
    return Attempt(values, time.perf_counter() - start)


async def attempt_async(measure: Measure, trial: Trial, timeout: float | None) -> Attempt:
    start, deadline = time.perf_counter(), asyncio.timeout(timeout)
    try:
        async with deadline:
            values = await measure(trial)
    except (Exception, SystemExit) as error:
        cause = MeasurementTimeout(timeout) if timeout and deadline.expired() else error
        return failure(cause, time.perf_counter() - start)
    return Attempt(values, time.perf_counter() - start)


async def _wait_for(awaitable: Awaitable[Any]) -> Any:
    return await awaitable


def in_thread(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
    """Run in a daemon thread: unlike a pool's, one that hangs cannot keep Python from exiting."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(function(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
