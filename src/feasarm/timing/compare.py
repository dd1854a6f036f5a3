"""`compare`: a study whose observation is a round of runs, and then the same round backwards."""

import secrets
import statistics
import time
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from feasarm import checks
from feasarm.calling import either
from feasarm.compiled import quietly
from feasarm.errors import FeasarmWarning, InputError
from feasarm.findings.result import Result, amended
from feasarm.limits import LIMITS, within_limit
from feasarm.messages import timings
from feasarm.records import INTERRUPTED, Stop, TimedRun, Timing
from feasarm.report.progress import progress_bar
from feasarm.study.study import Study
from feasarm.text import quote, suggest
from feasarm.timing import settings
from feasarm.timing.timers import Timer, Usage, work_of

Measure = Callable[[str], Usage]  # One run of the command that has this name.


def compare(
    baseline: Any,
    *candidates: Any,
    within: float | str = 0.05,
    metric: str = "wall",
    warmup: int = 1,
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
        metric: "wall", "cpu" or "memory", which is the peak.
        warmup: runs of each that come first, and do not count.
        prepare: a command or a function to run, untimed, before every run; or one for each.
        shell: whether commands are given to /bin/sh, whose start is then part of their time.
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
    if metric not in settings.METRICS:
        raise InputError(
            f"There is no metric {quote(metric)}. {suggest(str(metric), settings.METRICS)}"
        )
    names, shell = settings.names_of(given, name), checks.flag("shell", shell)
    works = dict(zip(names, (work_of(each, shell) for each in given), strict=True))
    setups = {
        name: work_of(each, shell)
        for name, each in zip(names, settings.one_each("prepare", prepare, len(names)), strict=True)
        if each is not None
    }
    within_limit("runs", warmup := checks.whole("warmup", warmup))
    limit = settings.budget_of(budget, len(names))
    seed = secrets.randbits(31) if seed is None else seed
    race = Race(names, metric, settings.within_of(within), confidence, seed)
    timer = Timer(metric, None if timeout is None else checks.positive("timeout", timeout))

    def measure(name: str) -> Usage:
        if name in setups:
            timer.run(setups[name], f"The {either('--prepare', 'prepare')} step of {quote(name)}")
        return timer.run(works[name], quote(name))

    least = 0.0
    try:
        with timer, quietly(), progress_bar(progress, None, ticks=False) as show:
            show(0, "Warming up")
            least = timer.least(works[names[0]])
            for each in names * warmup:
                measure(each)
            stopped = race.run(measure, limit, lambda text: show(0, text))
    except KeyboardInterrupt:
        stopped = "interrupted"
    result = race.result(stopped, limit, least)
    for note in result.warnings:
        warnings.warn(note, FeasarmWarning, stacklevel=2)
    return result


class Race:
    """The study behind a comparison. The first name is the baseline's.

    A candidate must pass on the median of its ratios, which carries the guarantee. Its total is
    checked too, since a change that ruins one run in five leaves the median alone.
    """

    def __init__(
        self, names: Sequence[str], metric: str, within: float, confidence: float, seed: int
    ) -> None:
        factor = f"{1 + within:.15g}"
        require = [
            f"median({metric} / baseline({metric})) <= {factor}",
            f"{metric} <= {factor} * baseline({metric})",
        ]
        self._baseline, self._metric, self._within = names[0], metric, within
        self._runs, self._seconds = list[TimedRun](), 0.0
        self._ratios: dict[str, list[float]] = {name: [] for name in names[1:]}
        with quietly():
            self._study = Study(
                names, require, LIMITS["measurements in a budget"], baseline=names[0], seed=seed,
                confidence=checks.probability("confidence", confidence), fewest=settings.FEWEST,
                cross_check=require[1], per_result=2,
            )  # fmt: skip

    def run(self, measure: Measure, budget: settings.Budget, show: Callable[[str], None]) -> Stop:
        start, shown = time.perf_counter(), -1.0
        while self._may_go_on(budget) and (asked := self._study.ask_round()):
            usages: dict[str, list[Usage]] = {trial.arm: [] for trial in asked}
            for name in [*usages, *reversed(usages)]:
                usages[name].append(usage := measure(name))
                self._seconds = time.perf_counter() - start
                self._runs.append(TimedRun(name, self._seconds, *usage))
            means = {name: _mean(*both) for name, both in usages.items()}
            for trial in asked:
                self._study.tell(trial, means[trial.arm])
            self._note_ratios({name: each[self._metric] for name, each in means.items()})
            if self._seconds > shown + max(0.1, 1e-5 * len(self._runs)):
                shown = self._seconds
                usual = {name: statistics.median(xs) for name, xs in self._ratios.items() if xs}
                show(timings.so_far(self._metric, len(self._runs), usual))
        return "decided" if self._study.done else "budget"

    def _may_go_on(self, budget: settings.Budget) -> bool:
        def fits(commands: int) -> bool:
            return budget.allows(len(self._runs) + 2 * commands, self._seconds)

        everyone = 1 + len(self._ratios)
        return fits(everyone) or fits(1 + sum(map(self._study.wants, self._ratios)))

    def _note_ratios(self, values: dict[str, float]) -> None:
        if base := values.pop(self._baseline, 0.0):
            for name, value in values.items():
                self._ratios[name].append(value / base)

    def result(self, stopped: Stop, budget: settings.Budget, least: float = 0.0) -> Result:
        """Nothing passes if the baseline's metric is no more than `least`."""
        own = [getattr(run, self._metric) for run in self._runs if run.name == self._baseline]
        if own and statistics.fmean(own) <= least:
            why = timings.too_small(self._metric, least)
            self._study.withhold(dict.fromkeys(self._ratios, why))
        self._study.release()  # Ctrl-C may have cut a round short.
        return amended(
            self._study.result(),
            stopped=stopped,
            spent=len(self._runs),
            measured=len(self._runs),
            budget=None if budget.seconds else budget.runs,
            warnings=(INTERRUPTED,) if stopped == "interrupted" else (),
            timing=Timing(self._metric, self._within, self._seconds, tuple(self._runs)),
        )


def _mean(first: Usage, second: Usage) -> dict[str, float]:
    both = zip(Usage._fields, first, second, strict=True)
    return {
        name: (one + other) / 2 for name, one, other in both if not (one is None or other is None)
    }
