"""`compare` for a suite: a benchmark is an arm, and one run of both sides is a round."""

import dataclasses
import numbers
import random
import statistics
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from feasarm.compiled import quietly
from feasarm.errors import InputError
from feasarm.findings.result import Result, findings_of
from feasarm.messages.suites import FEWEST_PAIRS
from feasarm.records import Change, Changes, Reported, Verdict
from feasarm.report.progress import progress_bar, shows_progress
from feasarm.requirements.parser import parse
from feasarm.running.attempts import MeasurementError, failure
from feasarm.running.fingerprints import of_function
from feasarm.study.study import Study
from feasarm.suites.command import SuiteCommand
from feasarm.suites.patterns import Params, params_of, with_labels
from feasarm.suites.runner import Round, Runner, Settings
from feasarm.tables.candidates import Name
from feasarm.tables.suite_runs import Case, SuiteRun
from feasarm.tables.tools.tool import TIME, is_more_better
from feasarm.text import quote
from feasarm.timing import sides
from feasarm.timing.limits import Limits, ratio
from feasarm.timing.steps import Steps


class SuiteFunction:
    """A function of the open names, or of None, which returns a mapping of name to seconds."""

    runs_parts = True

    def __init__(self, function: Callable[[list[str] | None], Any]) -> None:
        self._function = function

    def seen(self, _storage: Path | None) -> Mapping[str, str | None]:
        return of_function(self._function, "the suite")

    def run(
        self, asked: Mapping[str, Params] | None, _seed: int, metrics: Sequence[str]
    ) -> SuiteRun:
        if list(metrics) != [TIME]:
            raise InputError("A function gives seconds, so its only metric is 'time'.")
        try:
            found = self._function(None if asked is None else list(asked))
        except Exception as error:
            raise MeasurementError(f"the suite raised {failure(error, None).error}") from error
        if not isinstance(found, Mapping) or not found:
            raise MeasurementError(f"the suite must return names with seconds, not {quote(found)}.")
        return SuiteRun({str(name): _case(str(name), given) for name, given in found.items()})

    def close(self) -> None:
        """Nothing of it is left running."""


def _case(name: str, given: Any) -> Case:
    listed = list(given) if hasattr(given, "__iter__") else [given]
    values = [float(x) if isinstance(x, numbers.Real) else float("nan") for x in listed]
    return Case(Name(name, {}), name, {TIME: values}, {TIME: "s"}, is_skipped=False)


Side = SuiteCommand | SuiteFunction


class _Benchmarks:
    """The study has one limit. A benchmark with another has its results scaled to that."""

    def __init__(
        self, both: Mapping[str, Side], metrics: Sequence[str], limits: Limits, steps: Steps
    ) -> None:
        self._names, self._both = list(both), list(both.values())
        self._metrics, self._limits, self._steps = metrics, limits, steps
        self.runs_parts = all(each.runs_parts for each in self._both)

    def seen(self, storage: Path | None) -> Mapping[str, str | None]:
        named = zip(("base", "new"), self._both, strict=True)
        found = {
            f"{key} on the {x} side": y
            for x, side in named
            for key, y in side.seen(storage).items()
        }
        return found | {"the metric": " ".join(self._metrics)}

    def close(self) -> None:
        for side in self._both:
            side.close()

    def measure(self, asked: Mapping[str, Params] | None, seed: int) -> Round:
        runs = {}
        for at in random.Random(seed).sample(range(2), 2):
            self._steps.prepare(self._names[at])
            try:
                runs[at] = self._both[at].run(
                    asked if self.runs_parts else None, seed, self._metrics
                )
            except MeasurementError as error:
                raise MeasurementError(f"on the {('base', 'new')[at]} side, {error}") from None
        found = Round(unjudged=sides.unjudged(runs[0], runs[1]))
        for name, base, new, why_not in sides.pairs(runs[0], runs[1], self._metrics):
            found.arms[name] = {**params_of(base), "units": base.units}
            found.results[name] = why_not if why_not or not new else self._values(base, new)
        return found

    def _values(self, base: Case, new: Case) -> dict[str, float]:
        values: dict[str, float] = {}
        for metric in self._metrics:
            old, now = (statistics.fmean(sides.costs(case, metric)) for case in (base, new))
            values |= {
                f"{metric}.ratio": ratio(now, old),
                f"{metric}.new": now,
                f"{metric}.base": old,
            }
        return values

    def question(self, first: Round) -> dict[str, Any]:
        self._limits.of(first.arms)  # It refuses a pattern that matches nothing.
        require = _required(self._metrics, 1 + self._limits.usual)
        return {"require": require, "cross_check": require[1::2], "fewest_to_pass": FEWEST_PAIRS}

    def bring_up_to_date(self, study: Study) -> None:
        factors = self._factors(study)
        scaled = [f"{metric}.{part}" for metric in self._metrics for part in ("ratio", "new")]
        study.rescale(
            {x: dict.fromkeys(scaled, by) for x, by in factors.items() if abs(by - 1) > 1e-12}
        )

    def _factors(self, study: Study) -> dict[str, float]:
        common = parse(study.settings["require"][0])[0].bound
        return {name: common / own for name, own in self._limits.of(study.settings["arms"]).items()}

    def result(self, result: Result, runner: Runner) -> Result:
        """With each benchmark's figures as they were measured, and its changes for the reports."""
        study, history = runner.study, defaultdict[str, list[Reported]](list)
        for each in study.outcomes():
            history[each.arm].append(each)
        factors, limits = self._factors(study), self._limits.of(study.settings["arms"])
        findings, changes, verdicts = findings_of(result), list[Change](), list[Verdict]()
        for arm in findings.verdicts:
            means, intervals = dict[str, float | None](), {}
            for metric, bound in zip(self._metrics, findings.bounds[::2], strict=True):
                ends = [max(x, 0.0) / factors[arm.name] for x in arm.intervals[bound.quantity]]
                changes.append(
                    change := _change(arm, metric, history[arm.name], ends, limits[arm.name])
                )
                means |= {bound.quantity: change.ratio} | change.means()
                intervals[bound.quantity] = (change.low, change.high)
            verdicts.append(dataclasses.replace(arm, means=means, intervals=intervals))
        own = Changes(tuple(changes), runner.unjudged, runner.seconds, self.runs_parts)
        findings = dataclasses.replace(
            findings,
            verdicts=tuple(verdicts),
            bounds=findings.bounds[::2],
            requirements=tuple(_required(self._metrics, 1 + self._limits.usual)),
        )
        return with_labels(Result(findings), study.settings["arms"], changes=own)


def _change(
    arm: Verdict, metric: str, history: Sequence[Reported], ends: list[float], limit: float
) -> Change:
    unit, trouble = arm.params["units"].get(metric, ""), [x.error for x in history if x.error]
    pairs = tuple(
        (x.round or 0, x.values[f"{metric}.base"], x.values[f"{metric}.new"])
        for x in history
        if not x.error
    )
    base = new = usual = None
    if pairs:
        base, new = (statistics.fmean(each[at] for each in pairs) for at in (1, 2))
        usual = statistics.median(ratio(now, old) for _, old, now in pairs)
        ends = [min(ends[0], usual), max(ends[1], usual)]
    return Change(
        arm.name, metric, unit, is_more_better(metric, unit), base, new, usual, ends[0], ends[1],
        limit, pairs, trouble[-1] if trouble else "",
    )  # fmt: skip


def _required(metrics: Sequence[str], limit: float) -> list[str]:
    """For each metric, the typical pair and then the total."""
    return [
        text
        for x in metrics
        for text in (
            f"median(`{x}.ratio`) <= {limit:.15g}",
            f"`{x}.new` <= {limit:.15g} * `{x}.base`",
        )
    ]


def compare_suites(
    both: Mapping[str, Side],
    metrics: Sequence[str],
    limits: Limits,
    settings: Settings,
    steps: Steps,
    progress: bool | None,
) -> Result:
    """`both` has the base and then the new side, by name. No compiler disturbs the runs."""
    suite = _Benchmarks(both, metrics, limits, steps)
    with quietly(), progress_bar(progress, None, ticks=False) as show:
        runner = Runner(suite, settings, show if shows_progress(progress) else None)
        result = runner.run()
        with runner.study:
            return suite.result(result, runner)
