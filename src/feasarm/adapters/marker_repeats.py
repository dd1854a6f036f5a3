"""Running a marked test again and again, as one test in pytest's reports."""

import functools
import time
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, Literal, NamedTuple

import pytest

from feasarm import checks
from feasarm.adapters.marker_plugins import restart_timer, seeding
from feasarm.adapters.marker_state import CURRENT, VERDICT, WARNING, Measurement
from feasarm.adapters.marker_verdict import complaint, headline
from feasarm.errors import FeasarmError, InputError
from feasarm.findings.result import amended, findings_of
from feasarm.goals.question import KEYWORDS, names_a_goal
from feasarm.messages.warnings import NOTHING_MEASURED
from feasarm.records import Trial
from feasarm.report.terminal import cautions
from feasarm.running.fingerprints import of_function
from feasarm.study.study import Study
from feasarm.text import printable, shorten

_KEYWORDS = sorted({*KEYWORDS, "storage", "revision", "keep_results", "require"} - {"baseline"})
_PATIENCE = 5  # if so many first repeats all raise, the test itself is broken
_ASSERTS = (AssertionError, pytest.fail.Exception)
When = Literal["setup", "call", "teardown"]


class _Phase(NamedTuple):
    report: pytest.TestReport
    raised: BaseException | None


def run(item: pytest.Item, nextitem: pytest.Item | None, marks: list[pytest.Mark]) -> None:
    """`marks` start with the closest."""
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    for report in _Repeats(item, marks).reports(nextitem):
        item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)


class _Repeats:
    def __init__(self, item: Any, marks: list[pytest.Mark]) -> None:
        self._item, self._marks, self._start = item, marks, time.perf_counter()
        self._held: list[tuple[Trial, dict[str, Any], str | None, float]] = []
        self._works = False
        self._example: pytest.TestReport | None = None  # the first repeat that went wrong
        self._bad_teardown: pytest.TestReport | None = None

    def reports(self, nextitem: pytest.Item | None) -> list[pytest.TestReport]:
        """Those of a single run of the test. Wider fixtures last until its final teardown."""
        self._setup: _Phase | None = None
        try:
            with ExitStack() as stack:
                ending = self._repeat(stack.enter_context(self._study()), stack)
        except FeasarmError as error:
            ending = functools.partial(pytest.fail, f"feasarm: {error}", pytrace=False)
        setup = self._setup or self._set_up(Measurement(0, None))
        if isinstance(ending, _Phase):
            reports = [setup.report] if ending is setup else [setup.report, ending.report]
        elif setup.report.skipped:
            reports = [setup.report]
        else:
            passing = setup if setup.report.passed else self._phase("setup", lambda: None)
            reports = [passing.report, self._phase("call", ending).report]
            reports[1].duration = time.perf_counter() - self._start
            if self._example and reports[1].failed:
                reports[1].sections[:] = self._example.sections
                text = self._example.longreprtext
                reports[1].longrepr.addsection("The first repeat that failed", text)  # type: ignore[union-attr]
        session = self._item.session
        teardown = self._tear_down(None if session.shouldfail or session.shouldstop else nextitem)
        return [*reports, self._bad_teardown or teardown]

    def _study(self) -> Study:
        """Every marker's requirements count. Of their settings, the closest one's do."""
        keywords = {key: x for mark in self._marks[::-1] for key, x in mark.kwargs.items()}
        keywords.pop("require", None)
        checks.keywords(keywords, _KEYWORDS, "The marker takes no")
        require: list[Any] = []
        for mark in self._marks:
            for each in (*mark.args, mark.kwargs.get("require", [])):
                require += each if isinstance(each, list | tuple) else [each]
        if not require:
            raise InputError("Give a requirement, as in feasible('passed >= 90%', budget=300).")
        if not names_a_goal(keywords):
            keywords["gate"] = "all"
        return Study([self._item.name], list(dict.fromkeys(require)), reserve=0, **keywords)

    def _repeat(self, study: Study, stack: ExitStack) -> _Phase | Callable[[], Any]:
        """Returns the phase that stands for the whole test, or what its verdict is to do."""
        lease = study.lease(of_function(self._item.function, "the test"))
        stack.enter_context(seeding(self._item))
        stack.callback(lease.end)
        lease.release_orphans()
        required = study.metrics
        while trials := lease.ask(1):
            if self._setup:
                self._tear_down(self._item.parent)
            restart_timer(self._item)
            self._setup = phase = self._set_up(
                values := Measurement(trials[0].seed, trials[0].item)
            )
            if phase.report.passed:
                phase = self._phase("call", lambda: self._hook("pytest_runtest_call"))
            is_first = not (self._works or self._held)
            if isinstance(phase.raised, pytest.skip.Exception | pytest.xfail.Exception):
                return phase
            if is_first and phase.report.when == "setup":
                return phase
            self._hold(trials[0], phase, values, required)
            if not self._works and len(self._held) == _PATIENCE:
                return phase
            while self._works and self._held:
                trial, given, error, seconds = self._held.pop(0)
                lease.report(trial, given, error=error, seconds=seconds)
        if self._held:
            return phase
        result = study.result()
        if lease.is_stale:
            result = amended(result, NOTHING_MEASURED, stale=True)
        stored = "" if lease.measured else "; from the stored study, with nothing run"
        self._item.user_properties.append((VERDICT, printable(headline(result) + stored)))
        self._item.user_properties += [(WARNING, each) for each in cautions(findings_of(result))]
        if result.passes("all"):
            return lambda: None
        return functools.partial(pytest.fail, complaint(result), pytrace=False)

    def _hold(
        self, trial: Trial, phase: _Phase, values: dict[str, Any], required: list[str]
    ) -> None:
        """A failed assert that no requirement speaks of is a failed trial, or it would be lost."""
        raised, error, given = phase.raised, None, dict(values)
        if raised is not None:
            self._example = self._example or phase.report
            given = dict.fromkeys(set(required) - {"failed", "seconds"}) | given
            if not (
                phase.report.when == "call"
                and isinstance(raised, _ASSERTS)
                and "passed" in required
                and not str(raised).startswith("Timeout")  # It is pytest-timeout that ended it.
            ):
                error = shorten(f"{type(raised).__name__}: {raised}", 2000)
        given["passed"] = given.get("passed", True) if raised is None else False
        self._works |= error is None
        self._held.append((trial, given, error, phase.report.duration))

    def _set_up(self, measurement: Measurement) -> _Phase:
        item = self._item
        item.stash[CURRENT] = measurement
        item._report_sections.clear()
        if self._setup:
            item._initrequest()  # as pytest does for a test that is run again
            if vars(item).pop("_instance", None) is not None:
                item._obj = None
        return self._phase("setup", lambda: self._hook("pytest_runtest_setup"))

    def _tear_down(self, following: Any) -> pytest.TestReport:
        call = functools.partial(self._hook, "pytest_runtest_teardown", nextitem=following)
        report = self._phase("teardown", call).report
        self._bad_teardown = self._bad_teardown or (report if report.failed else None)
        self._item._request, self._item.funcargs = False, None
        return report

    def _hook(self, name: str, **keywords: Any) -> None:
        getattr(self._item.ihook, name)(item=self._item, **keywords)

    def _phase(self, when: When, function: Callable[[], Any]) -> _Phase:
        ends = (pytest.exit.Exception, KeyboardInterrupt)
        call = pytest.CallInfo.from_call(function, when, reraise=ends)
        report = self._item.ihook.pytest_runtest_makereport(item=self._item, call=call)
        return _Phase(report, call.excinfo.value if call.excinfo else None)
