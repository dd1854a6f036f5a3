"""Timing whole runs: the warm-up, and the signs that the runs do not measure the work."""

import statistics
from collections.abc import Mapping, Sequence

from feasarm.compiled import quietly
from feasarm.findings.result import Result
from feasarm.messages import timings
from feasarm.records import TimedRun
from feasarm.report.progress import progress_bar
from feasarm.running.budgets import Budget
from feasarm.text import quote
from feasarm.timing.race import Race
from feasarm.timing.steps import Steps
from feasarm.timing.timers import Job, Timer, Usage

_MUCH_SLOWER, _MUCH_LONGER = 10, 1e-3  # a warm-up over the runs: as a factor, and in seconds


def time_whole_runs(
    race: Race,
    jobs: Mapping[str, Job],
    timer: Timer,
    metrics: Sequence[str],
    budget: Budget,
    warmup: int | None,
    progress: bool | None,
    steps: Steps,
) -> Result:
    """The first job is the baseline's."""
    names = list(jobs)

    def measure(name: str) -> Usage:
        steps.prepare(name)
        return timer.run(jobs[name], quote(name))

    def doubt_about(name: str, runs: Sequence[TimedRun]) -> str | None:
        if not (own := [run for run in runs if run.name == name]):
            return None
        usual = statistics.median(run.wall for run in own)
        is_checked = warmup is None and not steps.prepares
        if is_checked and firsts[name] > max(_MUCH_SLOWER * usual, usual + _MUCH_LONGER):
            return timings.warmed_up(name, firsts[name], usual)
        for each in metrics:
            # Memory at the floor is known to be no more than that, which can only hurt a candidate.
            is_floored = each != "memory" or name == names[0]
            typical = statistics.median(getattr(run, each) for run in own)
            if is_floored and typical <= floors[name, each]:
                return timings.too_small(name, each, floors[name, each])
        return timings.too_short(name) if timer.saw_too_little(quote(name)) else None

    def doubts(runs: Sequence[TimedRun]) -> dict[str, str]:
        found = {x: doubt_about(x, runs) or doubt_about(names[0], runs) for x in names[1:]}
        return {name: why for name, why in found.items() if why}

    try:
        with quietly(), progress_bar(progress, None, ticks=False) as show:
            show(0, "Warming up")
            floors = {(x, each): timer.least(jobs[x].work, each) for x in names for each in metrics}
            firsts = {x: measure(x).wall for x in names * (1 if warmup is None else warmup)}
            stopped = race.run(measure, budget, lambda text: show(0, text), doubts)
    except KeyboardInterrupt:
        stopped = "interrupted"
    return race.result(stopped, budget)
