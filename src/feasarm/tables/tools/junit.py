"""JUnit XML, in the dialects of the common runners. A candidate is a test, and a file is a run.

The counts in its attributes are often wrong, so the account is of what shows a broken run.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element

from feasarm.tables.tools.pytest_ids import node_id
from feasarm.tables.tools.tool import TIME, Entry, File, Tool, any_of, of_a_test
from feasarm.text import quote

_FAILURES = ("failure", "error", "flakyFailure", "flakyError", "rerunFailure", "rerunError")
_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_PYTHON_TESTS = re.compile(r"(^|\.)(test_\w*|\w*_test)(\.Test\w*)*$")
# Without these, jest leaves out a file that does not load, and Playwright a first try that failed.
FULL_REPORTS = {
    "JEST_JUNIT_REPORT_TEST_SUITE_ERRORS": "true",
    "PLAYWRIGHT_JUNIT_INCLUDE_RETRIES": "1",
}


class _Case(NamedTuple):
    element: Element
    suites: tuple[Element, ...]  # from the outermost on
    runner: str  # "pytest", "go", "ctest", or "" for any other


def _cases(suite: Element, around: tuple[Element, ...] = ()) -> Iterator[_Case]:
    suites = (*around, suite)
    is_pytest = any(each.get("name") in ("pytest", "pytest tests") for each in suites)
    is_go = suite.find("properties/property[@name='go.version']") is not None
    for child in suite:
        if child.tag in ("testsuite", "testsuites") and len(suites) < 100:
            yield from _cases(child, suites)
        elif child.tag == "testcase":
            if is_pytest or _PYTHON_TESTS.search(child.get("classname", "")):
                yield _Case(child, suites, "pytest")
            elif child.get("status") in ("run", "fail", "notrun", "disabled"):
                yield _Case(child, suites, "ctest")
            else:
                yield _Case(child, suites, "go" if is_go else "")


def _name(case: _Case) -> tuple[str, str]:
    """The test's whole name, and its Playwright project."""
    name, owner = case.element.get("name", "").strip(), case.element.get("classname", "").strip()
    whole = name if name.startswith(owner) else f"{owner}.{name}"
    if case.runner:
        return whole, ""
    titles = [each.get("name", "") for each in case.suites if each.tag == "testsuite"]
    whole = " › ".join([*(x for x in titles if x not in whole and x != "undefined"), whole])
    # Other runners write the machine's name there, which is no part of a test.
    is_playwright = _SCRIPT.search(owner) and "vitest" not in case.suites[0].get("name", "")
    return whole, case.suites[-1].get("hostname", "") if is_playwright else ""


def _outcome(case: _Case) -> tuple[str, str]:
    """ "pass", "fail" or "skip", and the message. A failure outranks a skip."""
    element = case.element
    for child in element:
        if child.tag in _FAILURES:
            lines = (child.get("message") or child.text or child.tag).strip().splitlines()
            return "fail", lines[0] if lines else child.tag
    skip, status = element.find("skipped"), element.get("status")
    said = "" if skip is None else skip.get("message", "")
    is_meant = said.startswith("SKIP_") or said == "Disabled"
    if status == "fail" or (
        status == "notrun" and case.runner == "ctest" and not is_meant and said
    ):
        return "fail", said or "failed"
    return "skip" if skip is not None or status in ("disabled", "notrun") else "pass", ""


def _read(root: Element, file: File) -> Iterator[Entry]:
    by_name = defaultdict[tuple[str, str], list[_Case]](list)
    for case in _cases(root):
        if not _breaks_the_run(case):
            by_name[_name(case)].append(case)
    run = _run_of(root) or file.name
    for (name, project), cases in by_name.items():
        # pytest and Go write a test again for each try. Elsewhere, that is another test.
        tests = [cases] if cases[0].runner in ("pytest", "go") else [[each] for each in cases]
        for at, tries in enumerate(tests, 1):
            end, said = _first_try(tries)
            yield of_a_test(
                name if at == 1 else f"{name} ({at})",
                end,
                tries[0].element.get(TIME, "").replace(",", ""),
                said,
                file,
                settings={"project": project} if project else {},
                selector=_selector(tries[0]),
                case=run,
            )


def _first_try(tries: Sequence[_Case]) -> tuple[str, str]:
    """Go's tries are in no order, and pytest leaves a failed one empty if it tries again."""
    outcomes = list(map(_outcome, tries))
    if failure := next((each for each in outcomes if each[0] == "fail"), None):
        return failure
    if len(tries) > 1 and tries[0].runner == "pytest":
        return "fail", "failed, and was run again"
    return outcomes[0]


def _selector(case: _Case) -> str:
    name = case.element.get("name", "")
    return f"{case.element.get('classname')}\n{name}" if case.runner == "pytest" else name


def _argument(selector: str, folder: Path) -> str | None:
    owner, is_pytest, name = selector.partition("\n")
    return node_id(owner, name, folder) if is_pytest else selector


def _run_of(root: Element) -> str:
    """The same for a copy of the file, if that says when it ran."""
    stamps = [each.get("timestamp", "") for each in root.iter("testsuite")]
    times = (each.get(TIME, "") for each in root.iter("testcase"))
    is_exact = any("." in stamp for stamp in stamps)
    return hashlib.sha256(" ".join([*stamps, *times]).encode()).hexdigest()[:12] if is_exact else ""


def _breaks_the_run(case: _Case) -> str:
    name, owner = case.element.get("name"), case.element.get("classname")
    if not name:
        return "a test has no name, so the run was cut short"
    if not owner and (case.runner == "pytest" or name == "TestMain"):
        end, said = _outcome(case)
        if end == "fail":
            return f"{quote(name)} failed with {quote(said)}, so its tests may not have run"
    return ""


def _account(root: Element, entries: Sequence[Entry], file: File) -> Iterator[str]:
    if all(each.get("name") and each.get("classname") for each in root.iter("testcase")):
        return
    yield from filter(None, map(_breaks_the_run, _cases(root)))


TOOLS = [
    Tool(
        "JUnit XML",
        _read,
        _account,
        roots=("testsuites", "testsuite"),
        tests=True,
        filter=lambda selectors: any_of(each.rpartition("\n")[2] for each in selectors),
        argument=_argument,
    )
]
