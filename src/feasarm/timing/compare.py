"""`compare`: its keywords, and whether it times whole commands or reads a suite's results."""

import os
import secrets
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from feasarm import checks
from feasarm.calling import either, option
from feasarm.errors import FeasarmWarning, InputError
from feasarm.findings.result import Result
from feasarm.limits import within_limit
from feasarm.running.budgets import Budget, budget_in
from feasarm.running.shells import shell_for, work_of
from feasarm.suites.command import SuiteCommand
from feasarm.suites.runner import Settings, paths_of, texts_of
from feasarm.tables.tools.tool import TIME
from feasarm.text import printable
from feasarm.timing import settings
from feasarm.timing.limits import Limits
from feasarm.timing.race import Race
from feasarm.timing.steps import Steps
from feasarm.timing.suite import Side, SuiteFunction, compare_suites
from feasarm.timing.timers import Job, Timer
from feasarm.timing.whole_runs import time_whole_runs

_FOR_A_SUITE = Budget(30, 600.0)
_RESULTS = (".json", ".jsonl", ".txt", ".csv", ".xml")
PathLike = str | os.PathLike[str]


def compare(
    baseline: Any,
    *candidates: Any,
    within: Any = None,
    metric: str | Sequence[str] | None = None,
    suite: bool = False,
    warmup: int | None = None,
    prepare: Any = None,
    setup: Any = None,
    cleanup: Any = None,
    cwd: PathLike | Sequence[PathLike] | None = None,
    input: PathLike | None = None,
    shell: bool = False,
    name: str | Sequence[str] | None = None,
    timeout: float | None = None,
    budget: int | str | None = None,
    confidence: float = 0.95,
    seed: int | None = None,
    progress: bool | None = None,
    arm: str | Sequence[str] | None = None,
    skip: str | Sequence[str] | None = None,
    storage: PathLike | None = None,
    revision: str | None = None,
    keep_results: bool = False,
) -> Result:
    """Is each candidate at most `within` slower than the baseline? Ask `result.passes("all")`.

    Each is a command, as text or as a list of its words, or a function that takes no arguments.
    They run one at a time, in turns, until that is settled. One that fails raises `RunError`, and
    Ctrl-C returns the answer so far.

    Args:
        within: the most that a candidate may be slower, as in 0.02 or "2%"; by default 5%. With
            -0.1 it must take a tenth less time.
        metric: "wall", which is the default, "cpu" or "memory"; or several, which must all hold.
        suite: there are two sides, and each runs a suite, whose benchmarks are the arms. A command
            is then as for `repeat`, and a function takes the list of open names, or None for all,
            and returns a mapping of name to seconds. `within` is 10% by default, and may be a list
            with limits such as "Sort/*=15%". `metric` is one of the tool's own.
        warmup: runs of each that come first, and do not count. By default there is one, and
            nothing passes if it takes over ten times as long as the later runs.
        prepare, setup, cleanup: a command or a function to run, untimed: before every run, before
            the first, and after the last. Give one for all, or a list with one for each.
        cwd: the folder to run in, or one for each. One command with two folders is run in both.
        input: a file that each run gets as its standard input.
        shell: whether commands are given to a shell, whose start is then part of their time.
        name: what reports call them, in their order.
        timeout: the seconds after which a run counts as failed.
        budget: a number of runs, or a time such as "30s" or "2m". By default it is two minutes or
            40 runs of each, whichever is more. For a suite it is in rounds, and by default ten
            minutes or 30 rounds.
        seed: decides the order of the turns. By default it is new every time.
        progress: whether to show a live line; by default, on a terminal.
        arm, skip, storage, revision, keep_results: for a suite, as for `repeat`.
    """
    given, folders = [baseline, *candidates], paths_of(cwd)
    if not candidates and len(folders) > 1:
        given, name = given * len(folders), name or list(map(str, folders))
    if len(given) < 2 or (checks.flag("suite", suite) and len(given) > 2):
        raise InputError(
            f"Give {'two' if suite else 'at least two'} to compare: first the baseline, and then "
            f"the new one. Or give one, and {option('cwd')} twice."
        )
    unused = {"warmup": warmup, "input": input} if suite else {
        "arm": arm, "skip": skip, either("study", "storage"): storage, "revision": revision,
    }  # fmt: skip
    if strays := [key for key, value in unused.items() if value not in (None, (), [])]:
        where = "without" if suite else "with"
        raise InputError(f"{option(strays[0])} has a meaning only {where} {option('suite', True)}.")
    _refuse_files(given, folders, input)
    names, metrics = settings.names_of(given, name), list(dict.fromkeys(texts_of(metric)))
    places = dict(zip(names, settings.one_each("cwd", folders, len(names)), strict=True))
    timeout = None if timeout is None else checks.positive("timeout", timeout)
    untimed = {
        kind: dict(zip(names, settings.one_each(kind, each, len(names)), strict=True))
        for kind, each in {"prepare": prepare, "setup": setup, "cleanup": cleanup}.items()
    }
    every = [*given, *(each for own in untimed.values() for each in own.values())]
    runner = shell_for(every) if checks.flag("shell", shell) else None
    timer = Timer([] if suite else metrics or ["wall"], timeout)
    jobs = {
        kind: {x: Job(work_of(y, runner), places[x]) for x, y in own.items() if y is not None}
        for kind, own in untimed.items()
    }
    steps = Steps(jobs, timer)
    if suite:
        both: dict[str, Side] = {
            x: SuiteFunction(each) if callable(each)
            else SuiteCommand(each, places[x] or Path(), timeout, shell, texts_of(arm))
            for x, each in zip(names, given, strict=True)
        }  # fmt: skip
        own = Settings(
            _FOR_A_SUITE if budget is None else budget_in(budget, "rounds"), texts_of(skip),
            checks.probability("confidence", confidence), seed,
            Path(storage) if storage else None, revision, keep_results,
        )  # fmt: skip
        limits = Limits(within)
        with steps.set_up():
            result = compare_suites(both, metrics or [TIME], limits, own, steps, progress)
    else:
        checks.keywords(metrics := metrics or ["wall"], settings.METRICS, "There is no metric")
        within_limit("runs", 1 if warmup is None else checks.whole("warmup", warmup))
        fed = Path(input).absolute() if input else None
        works = {
            x: Job(work_of(each, runner), places[x], fed)
            for x, each in zip(names, given, strict=True)
        }
        seed = secrets.randbits(31) if seed is None else seed
        race = Race(names, metrics, _one_limit(within), confidence, seed)
        limit = settings.budget_of(budget, len(names))
        with steps.set_up():
            result = time_whole_runs(race, works, timer, metrics, limit, warmup, progress, steps)
    for note in result.warnings:
        warnings.warn(note, FeasarmWarning, stacklevel=2)
    return result


def _one_limit(within: Any) -> float:
    listed = within if isinstance(within, list | tuple) else [] if within is None else [within]
    if len(listed) > 1:
        raise InputError(f"Give {option('within')} once, or add {option('suite', True)}.")
    return settings.within_of(listed[0]) if listed else 0.05


def _refuse_files(given: Sequence[Any], folders: Sequence[Path], fed: PathLike | None) -> None:
    paths = [str(each) for each in given if isinstance(each, str | os.PathLike)]
    if len(paths) == 2 and all(each.endswith(_RESULTS) and Path(each).is_file() for each in paths):
        raise InputError(
            "These are files of results, and compare runs commands. To see what changed between "
            f"them, use feasarm diff {printable(' '.join(paths))}."
        )
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"There is no folder {printable(str(folder))} to run in.")
    if fed is not None and not Path(fed).is_file():
        raise InputError(f"There is no file {printable(str(fed))} to give as input.")
    if (folders or fed) and any(map(callable, given)):
        raise InputError("cwd and input are for commands, and not for functions.")
