"""`compare`: a study whose observation is a round of runs, and then the same round backwards."""

import dataclasses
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
from feasarm.findings.result import Result
from feasarm.limits import LIMITS, within_limit
from feasarm.messages import timings
from feasarm.records import INTERRUPTED, Findings, Range, Stop, TimedRun, Timing, Verdict
from feasarm.report.progress import progress_bar
from feasarm.study import trials
from feasarm.study.revisions import Declared
from feasarm.study.specification import specify
from feasarm.study.store import Store
from feasarm.study.study import findings_of, in_memory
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
    result = Result(race.findings(stopped, limit, least))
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
        spec = specify(
            names, require, budget=LIMITS["measurements in a budget"], baseline=names[0],
            confidence=checks.probability("confidence", confidence), seed=seed,
        )  # fmt: skip
        criteria = dataclasses.replace(spec.criteria, fewest=settings.FEWEST, cross_checks=(1,))
        self._spec = dataclasses.replace(spec, criteria=criteria)
        self._metric, self._within = metric, within
        self._runs, self._seconds = list[TimedRun](), 0.0
        self._ratios: dict[str, list[float]] = {name: [] for name in names[1:]}
        with quietly():
            self._store: Store = in_memory(self._spec, Declared(None, False))

    def run(self, measure: Measure, budget: settings.Budget, show: Callable[[str], None]) -> Stop:
        start, shown = time.perf_counter(), -1.0
        while asked := trials.ask_round(self._store):
            if self._runs and not budget.allows(len(self._runs) + 2 * len(asked), self._seconds):
                return "budget"
            usages: dict[str, list[Usage]] = {trial.arm: [] for trial in asked}
            for name in [*usages, *reversed(usages)]:
                usages[name].append(usage := measure(name))
                self._seconds = time.perf_counter() - start
                self._runs.append(TimedRun(name, self._seconds, *usage))
            means = {name: _mean(*both) for name, both in usages.items()}
            for trial in asked:
                trials.report(self._store, trial, means[trial.arm])
            self._note_ratios({name: each[self._metric] for name, each in means.items()})
            if self._seconds > shown + max(0.1, 1e-5 * len(self._runs)):
                shown = self._seconds
                usual = {name: statistics.median(xs) for name, xs in self._ratios.items() if xs}
                show(timings.so_far(self._metric, len(self._runs), usual))
        return "decided" if self._store.driver.follow().decided else "budget"

    def _note_ratios(self, values: dict[str, float]) -> None:
        if base := values.pop(self._spec.names[0], 0.0):
            for name, value in values.items():
                self._ratios[name].append(value / base)

    def findings(self, stopped: Stop, budget: settings.Budget, least: float = 0.0) -> Findings:
        """In runs, and not observations. Nothing passes if the baseline is below `least`."""
        found = findings_of(self._store)
        assert found.baseline is not None
        usual = found.baseline.means[self._metric]
        is_too_small = usual is not None and usual <= least

        def in_runs(arm: Verdict) -> Verdict:
            if is_too_small and arm.feasible:
                arm = dataclasses.replace(arm, settled=False, guarantee=None, settled_at=None)
            doubled = {key: getattr(arm, key) for key in ("n", "spent", "needed", "settled_at")}
            counts: dict[str, Any] = {key: count and 2 * count for key, count in doubled.items()}
            return dataclasses.replace(arm, pending=0, **counts)

        verdicts = tuple(map(in_runs, found.verdicts))
        decided = all(arm.settled for arm in verdicts)
        return dataclasses.replace(
            found,
            verdicts=verdicts,
            baseline=in_runs(found.baseline),
            decided=decided,
            guarantee=found.guarantee if decided else None,
            stopped=stopped,
            needed=found.needed and Range(*(2 * each for each in found.needed)),
            spent=len(self._runs),
            measured=len(self._runs),
            budget=None if budget.seconds else budget.runs,
            warnings=(INTERRUPTED,) * (stopped == "interrupted"),
            timing=Timing(
                self._metric, self._within, self._seconds, tuple(self._runs), least * is_too_small
            ),
        )


def _mean(first: Usage, second: Usage) -> dict[str, float]:
    both = zip(Usage._fields, first, second, strict=True)
    return {
        name: (one + other) / 2 for name, one, other in both if not (one is None or other is None)
    }
