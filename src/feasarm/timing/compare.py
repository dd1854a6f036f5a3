"""`compare`: its keywords, its warm-up, and the signs that its runs do not measure the work."""

import secrets
import statistics
import warnings
from collections.abc import Sequence
from typing import Any

from feasarm import checks
from feasarm.calling import either
from feasarm.compiled import quietly
from feasarm.errors import FeasarmWarning, InputError
from feasarm.findings.result import Result
from feasarm.limits import within_limit
from feasarm.messages import timings
from feasarm.records import TimedRun
from feasarm.report.progress import progress_bar
from feasarm.text import quote
from feasarm.timing import settings
from feasarm.timing.race import Race
from feasarm.timing.shells import shell_for, work_of
from feasarm.timing.timers import Timer, Usage

_MUCH_SLOWER, _MUCH_LONGER = 10, 1e-3  # a warm-up over the runs: as a factor, and in seconds


def compare(
    baseline: Any,
    *candidates: Any,
    within: float | str = 0.05,
    metric: str | Sequence[str] = "wall",
    warmup: int | None = None,
    prepare: Any = None,
    shell: bool = False,
    name: str | Sequence[str] | None = None,
    timeout: float | None = None,
    budget: int | str | None = None,
    confidence: float = 0.95,
    seed: int | None = None,
    progress: bool | None = None,
) -> Result:
    """Is each candidate at most `within` slower than the baseline? Ask `result.passes("all")`.

    Each is a command, as text or as a list of its words, or a function that takes no arguments.
    They run one at a time, in turns, until that is settled. One that fails raises `RunError`, and
    Ctrl-C returns the answer so far.

    Args:
        within: the most that a candidate may be slower, as in 0.02 or "2%". With -0.1 it must
            take a tenth less time.
        metric: "wall", "cpu" or "memory", which is the peak; or several, which must all hold.
        warmup: runs of each that come first, and do not count. By default there is one, and
            nothing passes if it takes over ten times as long as the later runs.
        prepare: a command or a function to run, untimed, before every run; or one for each.
        shell: whether commands are given to a shell, whose start is then part of their time.
        name: what reports call them, in their order.
        timeout: the seconds after which a run counts as failed.
        budget: a number of runs, or a time such as "30s" or "2m". By default it is two minutes or
            40 runs of each, whichever is more.
        seed: decides the order of the turns. By default it is new every time.
        progress: whether to show a live line; by default, on a terminal.
    """
    given = [baseline, *candidates]
    if not candidates:
        raise InputError("Give at least two to compare: first the baseline, and then the new one.")
    metrics = list[Any](dict.fromkeys(metric if isinstance(metric, list | tuple) else [metric]))
    checks.keywords(metrics or [""], settings.METRICS, "There is no metric")
    names, steps = settings.names_of(given, name), settings.one_each("prepare", prepare, len(given))
    runner = shell_for([*given, *steps]) if checks.flag("shell", shell) else None
    works = dict(zip(names, (work_of(each, runner) for each in given), strict=True))
    setups = {
        x: work_of(step, runner) for x, step in zip(names, steps, strict=True) if step is not None
    }
    within_limit("runs", count := 1 if warmup is None else checks.whole("warmup", warmup))
    limit = settings.budget_of(budget, len(names))
    seed = secrets.randbits(31) if seed is None else seed
    race = Race(names, metrics, settings.within_of(within), confidence, seed)
    timer = Timer(metrics, None if timeout is None else checks.positive("timeout", timeout))

    def measure(name: str) -> Usage:
        if name in setups:
            step = f"The {either('--prepare', 'prepare')} step of {quote(name)}"
            timer.run(setups[name], step, may_linger=True)
        return timer.run(works[name], quote(name))

    def doubt_about(name: str, runs: Sequence[TimedRun]) -> str | None:
        if not (own := [run for run in runs if run.name == name]):
            return None
        usual = statistics.median(run.wall for run in own)
        is_checked = warmup is None and not setups
        if is_checked and firsts[name] > max(_MUCH_SLOWER * usual, usual + _MUCH_LONGER):
            return timings.warmed_up(name, firsts[name], usual)
        for each in metrics:
            # Memory at the floor is known to be no more than that, which can only hurt a candidate.
            is_floored = each != "memory" or name == names[0]
            if (
                is_floored
                and statistics.median(getattr(x, each) for x in own) <= floors[name, each]
            ):
                return timings.too_small(name, each, floors[name, each])
        return timings.too_short(name) if timer.saw_too_little(quote(name)) else None

    def doubts(runs: Sequence[TimedRun]) -> dict[str, str]:
        found = {x: doubt_about(x, runs) or doubt_about(names[0], runs) for x in names[1:]}
        return {name: why for name, why in found.items() if why}

    try:
        with timer, quietly(), progress_bar(progress, None, ticks=False) as show:
            show(0, "Warming up")
            floors = {(x, each): timer.least(works[x], each) for x in names for each in metrics}
            firsts = {each: measure(each).wall for each in names * count}
            stopped = race.run(measure, limit, lambda text: show(0, text), doubts)
    except KeyboardInterrupt:
        stopped = "interrupted"
    result = race.result(stopped, limit)
    for note in result.warnings:
        warnings.warn(note, FeasarmWarning, stacklevel=2)
    return result
