"""The whole job in one call."""

import dataclasses
import functools
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from feasarm import checks
from feasarm.errors import FeasarmError, FeasarmWarning, InputError
from feasarm.executors import as_executor
from feasarm.findings.result import Result
from feasarm.limits import within_limit
from feasarm.report.progress import progress_bar
from feasarm.requirements.compiling import Require
from feasarm.running.attempts import Measure
from feasarm.running.calls import ListOfTrials, OneTrial
from feasarm.running.run import STOPPED, Run
from feasarm.running.runners import runner
from feasarm.strategies.strategy import Strategy
from feasarm.study.shift import Shift
from feasarm.study.study import Arms, PathLike, Study, specification_of
from feasarm.text import plural, quote

INTERRUPTED = "Interrupted: this is the result so far."
NOTHING_MEASURED = (
    "Nothing was measured: the stored study had already ended, so this is its earlier answer. To "
    "measure afresh, name a new file."
)


def identify(
    measure: Measure,
    arms: Arms,
    require: Require,
    budget: float | None = None,
    *,
    cost: str | None = None,
    confidence: float | None = 0.95,
    strategy: str | Strategy = "auto",
    tolerance: float = 0.0,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    items: Iterable[Any] | int | None = None,
    metrics: Sequence[str] | None = None,
    seed: int = 0,
    storage: PathLike | None = None,
    workers: int | None = None,
    executor: Any = None,
    timeout: float | None = None,
    progress: bool | None = None,
    find: int | str | None = None,
    minimize: str | None = None,
    maximize: str | None = None,
    baseline: str | None = None,
    scope: str | None = None,
    per_call: int | None = None,
) -> Result:
    """Call `measure(trial)` until the question is decided or the budget is spent.

    `measure` may be `async`, and returns a dict of metric to number. An exception is a recorded
    failure, unless the first trials all fail. Ctrl-C, or a long run of failures, returns the result
    so far.

    Args:
        workers: trials under way at once; by default 1, or as many as the executor can run
            at the time.
        executor: any `concurrent.futures.Executor`, or a Dask client.
        timeout: seconds after which a trial counts as failed.
        per_call: `measure` then takes a list of up to so many trials, all of one arm, and returns
            a list of results, in which an exception marks a failed trial. `workers` and `timeout`
            count calls.
        progress: whether to show a live bar; by default, on a terminal.

    The other arguments are those of `Study`.
    """
    if not callable(measure):
        raise InputError(f"measure must be a function of a trial, not {quote(measure)}.")
    pool, threads = (None, None) if executor is None else as_executor(executor)
    within_limit("workers", count := 1 if workers is None else checks.whole("workers", workers, 1))
    capacity = threads if threads and workers is None else functools.partial(int, count)
    timeout = None if timeout is None else checks.positive("timeout", timeout)
    calls = OneTrial()
    if per_call is not None:
        within_limit("trials in one ask", most := checks.whole("per_call", per_call, 1))
        calls = ListOfTrials(most)
    with Study(
        arms, require, budget, cost=cost, confidence=confidence, strategy=strategy,
        tolerance=tolerance, ranges=ranges, items=items, metrics=metrics, seed=seed,
        storage=storage, find=find, minimize=minimize, maximize=maximize, baseline=baseline,
        scope=scope,
    ) as study:  # fmt: skip
        spec, shift, notes = specification_of(study), Shift(study), []
        total = spec.budget or (None if spec.cost else len(spec.arms) * len(spec.items or ()))
        try:
            with (
                progress_bar(progress, total) as update,
                runner(measure, count, pool, timeout) as start,
            ):
                (run := Run(shift, start, calls, capacity, update)).go()
            notes += [STOPPED] if run.in_outage and not study.done else []
        except KeyboardInterrupt:
            notes.append(INTERRUPTED)
        except FeasarmError as error:
            with suppress(FeasarmError):
                found = study.result()._findings
                error.result = Result(dataclasses.replace(found, measured=shift.measured))
            raise
        if not notes and not study.done:
            waiting = plural(len(study.pending), "trial")
            notes.append(f"Still pending: {waiting} asked for by hand. Tell or release them.")
        if not notes and not shift.measured and study.result().spent:
            notes.append(NOTHING_MEASURED)
        findings = study.result()._findings
    result = Result(
        dataclasses.replace(
            findings,
            warnings=(*notes, *findings.warnings),
            stopped="interrupted" if INTERRUPTED in notes else findings.stopped,
            measured=shift.measured,
        )
    )
    for note in result.warnings:
        warnings.warn(note, FeasarmWarning, stacklevel=2)
    return result
