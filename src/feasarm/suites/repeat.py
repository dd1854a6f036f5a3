"""`repeat`: run a suite of flaky tests until it is sure whether all pass often enough."""

import math
import os
import warnings
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from feasarm import checks
from feasarm.calling import option
from feasarm.errors import FeasarmWarning, InputError
from feasarm.evidence.error_budget import CLEARING
from feasarm.findings.result import Result
from feasarm.goals.question import Question
from feasarm.limits import within_limit
from feasarm.messages import suites as say
from feasarm.records import Repeats
from feasarm.report.progress import progress_bar, shows_progress
from feasarm.running.budgets import Budget, budget_in
from feasarm.study.study import Study
from feasarm.suites.command import SuiteCommand
from feasarm.suites.patterns import Params, params_of, with_labels
from feasarm.suites.runner import Round, Runner, Settings, texts_of
from feasarm.tables.tools.tool import PASSED
from feasarm.text import quote

_USUAL_ROUNDS, _ROOM = 300, 3  # The default budget, or so many times what a perfect test needs.


def repeat(
    command: Any,
    require: str | Sequence[str],
    *,
    budget: int | str | None = None,
    arm: str | Sequence[str] | None = None,
    skip: str | Sequence[str] | None = None,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    independent: bool = False,
    workers: int = 1,
    timeout: float | None = None,
    cwd: str | os.PathLike[str] | None = None,
    shell: bool = False,
    confidence: float = 0.95,
    seed: int | None = None,
    storage: str | os.PathLike[str] | None = None,
    revision: str | None = None,
    keep_results: bool = False,
    progress: bool | None = None,
) -> Result:
    """Does every test of a suite meet the requirements? Ask `result.passes("all")`.

    >>> repeat("pytest --junitxml {out}", "passed >= 80%")  # doctest: +SKIP

    Args:
        command: as text or as a list of its words. It writes JUnit XML or another tool's file to
            {out}, or else prints it. With {names} or {filter} it runs only the open tests, which
            declares that no test disturbs another. {seed} is the round's seed.
        budget: a number of rounds, or a time such as "10m". By default it is 300 rounds, or three
            times what a perfect test needs.
        arm: for a plain table, the column that names the test.
        skip: tests to leave out. * stands for any text.
        workers: rounds under way at once.
        timeout: the seconds after which a round counts as failed.

    The other arguments are those of `Study`.
    """
    question = Question.of(
        require, {"ranges": ranges, "independent": independent, "confidence": confidence}
    )
    if not isinstance(question.require, tuple) or not question.require:
        raise InputError("Give the requirements as text, as in 'passed >= 80%'.")
    within_limit("workers", checks.whole("workers", workers, 1))
    timeout = None if timeout is None else checks.positive("timeout", timeout)
    runs = SuiteCommand(
        command, Path(cwd or "."), timeout, checks.flag("shell", shell), texts_of(arm)
    )
    settings = Settings(
        _usual_budget(question) if budget is None else budget_in(budget, "rounds"),
        texts_of(skip), confidence, seed, None if storage is None else Path(storage),
        revision, keep_results, workers,
    )  # fmt: skip
    with progress_bar(progress, None, ticks=False) as show:
        runner = Runner(
            _Tests(runs, question), settings, show if shows_progress(progress) else None
        )
        result = runner.run()
    with runner.study as study:
        own = Repeats(runner.seconds, _commonest_failures(study), runner.unjudged, runs.runs_parts)
        result = with_labels(result, study.settings["arms"], repeats=own)
    for note in result.warnings:
        warnings.warn(note, FeasarmWarning, stacklevel=2)
    return result


class _Tests:
    def __init__(self, command: SuiteCommand, question: Question) -> None:
        self._command, self._question, criteria = command, question, question.criteria()
        self._metrics = [x for x in criteria.metrics if x != "failed"]
        if not self._metrics or criteria.attributes or criteria.compared:
            raise InputError(
                "Require a metric of the suite, such as passed, with no slice or baseline."
            )
        for each in criteria.conditions:
            is_rate = each.quantity.label == PASSED and not each.upper
            if is_rate and each.bound - each.tolerance >= 1:
                raise InputError(
                    f"No number of runs can show {quote(each.text)}. Ask for a share below 100%, "
                    "with its sign, as in 'passed >= 95%'."
                )
        self._timed = list(criteria.with_timed_limits)
        self.runs_parts, self.seen, self.close = command.runs_parts, command.seen, command.close

    def measure(self, asked: Mapping[str, Params] | None, seed: int) -> Round:
        found, run = Round(), self._command.run(asked, seed, self._metrics, self._timed)
        for name, case in run.cases.items():
            if case.is_skipped:
                found.unjudged[name] = say.SKIPPED
                continue
            found.arms[name], found.units = params_of(case), found.units or case.units
            values: dict[str, Any] = {x: _result(case.values.get(x)) for x in self._metrics}
            if case.message:
                values["message"] = case.message[:300]
                if run.stops_early:
                    found.stopped_by.append(name)
            found.results[name] = say.failed(case.message) if case.has_failed else values
        return found

    def question(self, first: Round) -> dict[str, Any]:
        own = self._question
        return {
            "require": own.require,
            "ranges": own.ranges,
            "independent": own.independent,
            "units": first.units,
        }

    def bring_up_to_date(self, study: Study) -> None:
        stored, ranges = study.settings, self._question.criteria().ranges
        if stored["independent"] != self._question.independent:
            raise InputError(
                f"The stored study has another {option('independent')}. Name a new file."
            )
        if (
            stored["require"] != self._question.require
            or not ranges.items() <= stored["ranges"].items()
        ):
            study.revise(self._question.require, ranges=ranges)


def _result(values: list[float] | None) -> Any:
    return None if not values else values[0] if len(values) == 1 else values


def _usual_budget(question: Question) -> Budget:
    """A perfect test is at the best end of every share and every percentile."""
    criteria, nats = question.criteria(), 1 - math.log(CLEARING * (1 - (question.confidence or 0)))
    spans = [face.nominal.span(np.tile([0.0, 1.0], (criteria.width, 1))) for face in criteria.faces]
    needs = [nats / math.log1p(-0.96 * low / high) for low, high in spans if low < 0 < high]
    return Budget(max(_USUAL_ROUNDS, _ROOM * math.ceil(max(needs, default=0))))


def _commonest_failures(study: Study) -> dict[str, str]:
    counts = defaultdict[str, Counter[str]](Counter)
    for each in study.outcomes():
        if message := each.error or each.values.get("message"):
            counts[each.arm][message] += 1
    return {name: own.most_common(1)[0][0] for name, own in counts.items()}
