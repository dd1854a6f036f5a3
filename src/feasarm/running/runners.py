"""Ways to start an attempt: in place, in a thread, on an event loop, or on an executor."""

import inspect
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager

from feasarm.errors import RunError
from feasarm.records import Trial
from feasarm.running.attempts import (
    Attempt,
    Measure,
    attempt,
    attempt_async,
    attempt_elsewhere,
    in_thread,
    this_process,
)
from feasarm.running.loops import Loop

Start = Callable[[Trial | list[Trial]], Future[Attempt]]


@contextmanager
def runner(
    measure: Measure, workers: int, executor: Executor | None, timeout: float | None
) -> Iterator[Start]:
    def submit(trial: Trial | list[Trial]) -> Future[Attempt]:
        assert executor is not None
        try:
            return executor.submit(attempt_elsewhere, this_process(), measure, trial, timeout)
        except Exception as error:
            raise RunError(f"The executor would not take a trial: {error}") from error

    def in_place(trial: Trial | list[Trial]) -> Future[Attempt]:
        future: Future[Attempt] = Future()
        future.set_result(attempt(measure, trial, timeout, loop))
        return future

    with Loop() as loop:
        if executor is not None:
            yield submit
        elif any(map(inspect.iscoroutinefunction, (measure, type(measure).__call__))):
            yield lambda trial: loop.start(attempt_async(measure, trial, timeout))
        elif workers > 1:
            yield lambda trial: in_thread(attempt, measure, trial, timeout, loop)
        else:
            yield in_place
