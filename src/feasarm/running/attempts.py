"""One call of a user's measurement, timed and cut off, wherever it runs."""

import asyncio
import inspect
import os
import platform
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, NamedTuple

from feasarm.randomness import seed_globals
from feasarm.records import Trial
from feasarm.running.loops import Loop
from feasarm.text import shorten

Measure = Callable[[Any], Any]  # of a trial, or of a list of them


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


def attempt_elsewhere(
    home: tuple[str, int], measure: Measure, trial: Trial | list[Trial], timeout: float | None
) -> Attempt:
    """On an executor. Forked workers would all draw the same global random numbers."""
    if this_process() != home:
        seed_globals((trial[0] if isinstance(trial, list) else trial).seed)
    return attempt(measure, trial, timeout)


def this_process() -> tuple[str, int]:
    return platform.node(), os.getpid()


def attempt(
    measure: Measure, trial: Trial | list[Trial], timeout: float | None, loop: Loop | None = None
) -> Attempt:
    """Python cannot stop a thread, so on a timeout a plain call is left to run, and ignored."""
    start = time.perf_counter()
    try:
        if timeout is None:
            values = measure(trial)
        elif wait([call := in_thread(measure, trial)], timeout).done:
            values = call.result()
        else:
            raise MeasurementTimeout(timeout)
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        return failure(error, time.perf_counter() - start)
    if not inspect.isawaitable(values):
        return Attempt(values, time.perf_counter() - start)
    # A lambda around a coroutine, or an async function that was sent to an executor.
    rest = attempt_async(lambda _: values, trial, timeout, time.perf_counter() - start)
    return (loop or Loop.of_this_process()).start(rest).result()


async def attempt_async(
    measure: Measure, trial: Trial | list[Trial], timeout: float | None, elapsed: float = 0.0
) -> Attempt:
    start, deadline = time.perf_counter() - elapsed, asyncio.timeout(timeout and timeout - elapsed)
    try:
        async with deadline:
            values = await measure(trial)
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        task = asyncio.current_task()
        if isinstance(error, asyncio.CancelledError) and task and task.cancelling():
            raise  # the run is ending
        cause = MeasurementTimeout(timeout) if timeout and deadline.expired() else error
        return failure(cause, time.perf_counter() - start)
    return Attempt(values, time.perf_counter() - start)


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
