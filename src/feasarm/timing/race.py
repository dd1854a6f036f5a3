"""A study whose observation is a round of runs, and then the same round backwards."""

import statistics
import time
from collections.abc import Callable, Sequence

from feasarm import checks
from feasarm.compiled import quietly
from feasarm.findings.result import Result, amended
from feasarm.limits import LIMITS
from feasarm.messages import timings
from feasarm.records import INTERRUPTED, Stop, TimedRun, Timing, Trial
from feasarm.running.budgets import Budget
from feasarm.study.study import Study
from feasarm.timing import settings
from feasarm.timing.carry_over import is_carried_over
from feasarm.timing.timers import Usage

Measure = Callable[[str], Usage]  # One run of the command that has this name.
Doubts = Callable[[Sequence[TimedRun]], dict[str, str]]  # by candidate, why it may not pass


class Race:
    """The first name is the baseline's.

    A candidate must pass on the median of its ratios, which carries the guarantee. Its total is
    checked too, since a change that ruins one run in five leaves the median alone.
    """

    def __init__(
        self,
        names: Sequence[str],
        metrics: Sequence[str],
        within: float,
        confidence: float,
        seed: int,
    ) -> None:
        self._names, self._metrics, self._within = names, tuple(metrics), within
        self._confidence, self._seed = checks.probability("confidence", confidence), seed
        self._seconds, self._discarded, self._is_primed = 0.0, 0, False
        with quietly():
            self._begin()

    def _begin(self) -> None:
        factor, require = f"{1 + self._within:.15g}", []
        for metric in self._metrics:
            require.append(f"median({metric} / baseline({metric})) <= {factor}")
            require.append(f"{metric} <= {factor} * baseline({metric})")
        self._study = Study(
            self._names, require, LIMITS["measurements in a budget"], baseline=self._names[0],
            seed=self._seed, confidence=self._confidence, fewest=settings.FEWEST,
            cross_check=require[1::2], per_result=2, gate="all", reserve=0,
        )  # fmt: skip
        self._runs, self._rounds, self._began = list[TimedRun](), 0, self._seconds
        self._ratios: dict[str, list[float]] = {name: [] for name in self._names[1:]}
        self._withheld = dict.fromkeys(self._ratios, timings.TOO_FEW)
        self._study.withhold(self._withheld)

    def run(
        self, measure: Measure, budget: Budget, show: Callable[[str], None], doubts: Doubts
    ) -> Stop:
        start, shown = time.perf_counter(), -1.0
        while self._may_go_on(budget) and (asked := self._study.ask_round()):
            usages: dict[str, list[Usage]] = {trial.arm: [] for trial in asked}
            for name in [*usages, *reversed(usages)]:
                if self._is_primed:
                    measure(name)
                usages[name].append(usage := measure(name))
                self._seconds = time.perf_counter() - start
                self._runs.append(TimedRun(name, self._seconds, *usage))
            self._tell(asked, {name: _mean(*both) for name, both in usages.items()})
            self._review(doubts)
            if self._seconds > shown + max(0.1, 1e-5 * len(self._runs)):
                shown = self._seconds
                usual = {name: statistics.median(xs) for name, xs in self._ratios.items() if xs}
                show(timings.so_far(self._metrics[0], len(self._runs), usual))
        if not self._has_had_enough:  # What more runs would not mend is the better advice.
            self._withheld |= doubts(self._runs)
            self._study.withhold(self._withheld)
        return "decided" if self._study.done else "doubtful" if self._is_held else "budget"

    def _tell(self, asked: Sequence[Trial], means: dict[str, dict[str, float]]) -> None:
        base = means[self._names[0]][self._metrics[0]]
        for trial in asked:
            self._study.tell(trial, means[trial.arm])
            if base and trial.arm in self._ratios:
                self._ratios[trial.arm].append(means[trial.arm][self._metrics[0]] / base)
        self._rounds += 1

    def _review(self, doubts: Doubts) -> None:
        """After a round: let candidates pass once there are enough runs, or begin again."""
        if self._has_had_enough and timings.TOO_FEW in self._withheld.values():
            self._withheld = doubts(self._runs)
            self._study.withhold(self._withheld)
        is_due = self._rounds in (10, 20, 40, 80, 160) or self._study.done
        least = max(abs(self._within) / 2, 0.01)  # A smaller effect moves the ratio little.
        if is_due and not self._is_primed:
            self._is_primed = any(is_carried_over(self._runs, x, least) for x in self._metrics)
            if self._is_primed:
                self._discarded = len(self._runs)
                self._begin()

    @property
    def _has_had_enough(self) -> bool:
        """For a pass, which a rare slow run could make wrong."""
        is_long = self._seconds - self._began >= settings.SECONDS_TO_PASS
        is_long &= self._rounds >= settings.FEWEST
        return is_long or 2 * self._rounds >= settings.RUNS_TO_PASS

    @property
    def _is_held(self) -> bool:
        """Whether the only candidates that are still open are kept from passing for good."""
        if not (self._withheld and self._has_had_enough):
            return False
        return not any(self._study.wants(x) for x in self._ratios if x not in self._withheld)

    def _may_go_on(self, budget: Budget) -> bool:
        def fits(commands: int) -> bool:
            return budget.allows(self._discarded + len(self._runs) + 2 * commands, self._seconds)

        if self._is_held:
            return False
        return fits(len(self._names)) or fits(1 + sum(map(self._study.wants, self._ratios)))

    def result(self, stopped: Stop, budget: Budget) -> Result:
        self._study.release()  # Ctrl-C may have cut a round short.
        runs, spent = tuple(self._runs), self._discarded + len(self._runs)
        return amended(
            self._study.result(),
            stopped=stopped,
            is_held=bool(set(self._withheld.values()) - {timings.TOO_FEW}),
            spent=spent,
            measured=spent,
            budget=None if budget.seconds else budget.count,
            warnings=(INTERRUPTED,) if stopped == "interrupted" else (),
            timing=Timing(self._metrics, self._within, self._seconds, runs, self._is_primed),
        )


def _mean(first: Usage, second: Usage) -> dict[str, float]:
    both = zip(Usage._fields, first, second, strict=True)
    return {
        name: (one + other) / 2 for name, one, other in both if not (one is None or other is None)
    }
