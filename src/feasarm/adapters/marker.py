"""The pytest plugin. Every pytest run imports it, so the rest waits until a marked test runs."""

import asyncio
import inspect
from typing import Any

import pytest

from feasarm.adapters.marker_state import CURRENT, TIMER, VERDICT, WARNING, Measurement


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "feasible(*requirements, budget=..., ...): repeat the test until feasarm is sure whether "
        "it meets them, as in feasible('passed >= 90%', budget=300).",
    )


@pytest.fixture
def measurement(request: pytest.FixtureRequest) -> Measurement:
    """In a test marked `feasible`: a dict for this repeat's metrics, with `.seed` and `.item`."""
    if CURRENT not in request.node.stash:
        pytest.fail("The fixture 'measurement' needs @pytest.mark.feasible(...).", pytrace=False)
    current: Measurement = request.node.stash[CURRENT]
    return current


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
    if not (marks := list(item.iter_markers("feasible"))):
        return None
    if item.config.getoption("setuponly", False):
        item.stash[CURRENT] = Measurement(0, None)
        return None
    from feasarm.adapters.marker_repeats import run

    run(item, nextitem, marks)
    return True


@pytest.hookimpl(tryfirst=True, optionalhook=True)
def pytest_timeout_set_timer(item: pytest.Item, settings: Any) -> None:
    if not settings.func_only:
        item.stash[TIMER] = settings


def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    """Run a marked async test that no plugin has taken."""
    if CURRENT not in pyfuncitem.stash or not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    names = inspect.signature(pyfuncitem.obj).parameters.keys() & pyfuncitem.funcargs.keys()
    asyncio.run(pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names}))
    return True


def pytest_terminal_summary(terminalreporter: Any) -> None:
    lines = [
        (report.nodeid, f"{report.nodeid}: {value}" if name == VERDICT else f"  Warning: {value}")
        for reports in terminalreporter.stats.values()
        for report in reports
        if getattr(report, "when", None) == "call"
        for name, value in report.user_properties
        if name == VERDICT or (name == WARNING and report.passed)
    ]
    if lines:
        terminalreporter.section("feasarm")
        for _, line in sorted(lines, key=lambda each: each[0]):
            terminalreporter.line(line)
