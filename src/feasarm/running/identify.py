"""The whole job in one call."""

import functools
import warnings
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from typing import Any, Unpack

from feasarm import checks
from feasarm.errors import FeasarmError, FeasarmWarning, InputError, StorageError
from feasarm.evidence.error_budget import RESERVE
from feasarm.executors import as_executor
from feasarm.findings.result import Result, amended
from feasarm.goals.question import QuestionKeywords, spelling_out
from feasarm.limits import within_limit
from feasarm.messages import warnings as say
from feasarm.records import INTERRUPTED
from feasarm.report.progress import progress_bar
from feasarm.requirements.compiling import Require
from feasarm.running.attempts import Measure
from feasarm.running.calls import ListOfTrials, OneTrial
from feasarm.running.command import Command
from feasarm.running.fingerprints import of_function
from feasarm.running.run import Run
from feasarm.running.runners import runner
from feasarm.strategies.strategy import Strategy
from feasarm.study.study import Arms, PathLike, Study
from feasarm.text import listing, plural, quote


@spelling_out(QuestionKeywords)
def identify(
    measure: Measure,
    arms: Arms,
    require: Require = (),
    budget: float | None = None,
    *,
    cost: str | None = None,
    strategy: str | Strategy = "auto",
    items: Iterable[Any] | int | None = None,
    seed: int = 0,
    storage: PathLike | None = None,
    revision: str | None = None,
    keep_results: bool = False,
    workers: int | None = None,
    executor: Any = None,
    timeout: float | None = None,
    progress: bool | None = None,
    per_call: int | None = None,
    **asked: Unpack[QuestionKeywords],
) -> Result:
    """Call `measure(trial)` until the question is decided or the budget is spent.

    `measure` may be `async`, and returns a dict of metric to number. An exception is a recorded
    failure, unless the first trials all fail. Ctrl-C, or a long run of failures, returns the result
    so far.

    With `together=True`, `measure` takes the list of a round's trials and returns a list of their
    results. An exception fails all of them, and one in the list fails that trial.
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
    calls = ListOfTrials(None) if asked.get("together") else OneTrial()
    if per_call is not None and calls.is_round:
        raise InputError("per_call cannot go with together, under which a call is one whole round.")
    if per_call is not None:
        within_limit("trials in one ask", most := checks.whole("per_call", per_call, 1))
        calls = ListOfTrials(most)
    # No arm can be added to a study that is not stored.
    reserve = 0.0 if asked.get("gate") == "all" and storage is None else RESERVE
    with Study(
        arms, require, budget, cost=cost, strategy=strategy, items=items, seed=seed,
        storage=storage, revision=revision, keep_results=keep_results, reserve=reserve, **asked,
    ) as study:  # fmt: skip
        command, seen = measure if isinstance(measure, Command) else None, of_function(measure)
        settings, lease = study.settings, study.lease(command.seen() if command else seen)
        notes, total = [say.NOTHING_MEASURED] if lease.is_stale else [], settings["budget"]
        if total is None and cost is None:
            total = len(settings["items"]) * (1 if calls.is_round else len(settings["arms"]))
        try:
            with (
                progress_bar(progress, total) as show,
                runner(measure, count, pool, timeout) as start,
                ExitStack() as stack,
            ):

                def note_files() -> None:
                    with suppress(StorageError):
                        lease.update(command.seen() if command else seen)

                def update(spent: float, text: str) -> None:
                    show(spent, text)
                    note_files()

                stack.callback(note_files)
                (run := Run(lease, start, calls, capacity, update)).go()
            if run.in_outage and not study.done:
                notes.append(say.STOPPED)
        except KeyboardInterrupt:
            notes.append(INTERRUPTED)
        except FeasarmError as error:
            with suppress(FeasarmError):
                error.result = amended(study.result(), measured=lease.measured)
            raise
        if not notes and not study.done:
            waiting = plural(len(study.pending), "trial")
            notes.append(say.STILL_PENDING.format(trials=waiting))
        edited = command.edited() if command and not keep_results else []
        if edited:
            notes.append(say.EDITED.format(files=listing(map(quote, edited))))
        is_stale = lease.is_stale or bool(edited)
        result = amended(study.result(), *notes, measured=lease.measured, stale=is_stale)
    if INTERRUPTED in notes:
        result = amended(result, stopped="interrupted")
    for note in result.warnings:
        warnings.warn(note, FeasarmWarning, stacklevel=2)
    return result
