"""What `go test` prints: its benchmarks, as text or with -json, and with -json its tests."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from feasarm.tables.tools.tool import (
    IN_A_PROCESS,
    LINE,
    Entry,
    File,
    Record,
    Tool,
    escaped,
    has,
    of_a_test,
)
from feasarm.text import quote

# A benchmark's name comes first, and what it prints may stand between that and its numbers.
_BEGUN = re.compile(r"\s*Benchmark([^\sa-z]\S*)(?: *\t| +(?=\d+\s)|  )")
_NUMBERS = re.compile(r"(?<![\d.])\d+((?:[ \t]+[-+.,0-9eE]+ [^\s\d]\S*)+)\s*$")
_ENDED = re.compile(r"--- (FAIL|SKIP): Benchmark(\S*)")
_SETTING = re.compile(r"(pkg|goos|goarch|cpu): (.*)")
_CLOSED = re.compile(r"(PASS|FAIL|ok)(\s|$)")
_DIED = re.compile(r"(panic: |fatal error: |signal: |\*\*\* Test killed)|FAIL\s.*\[\w+ failed\]")
_PROCESSORS = re.compile(r"-\d+$")


def _parts(text: str) -> Iterator[tuple[int, str, Any]]:
    """Each line that matters: its number, its kind, and what it says."""
    waiting: tuple[int, str] | None = None
    for at, line in enumerate(text.splitlines(), 1):
        begun, ended = _BEGUN.match(line), _ENDED.search(line)
        if waiting and (begun or _CLOSED.match(line)):
            yield waiting[0], "unread", waiting[1]
            waiting = None
        if begun:
            waiting, line = (at, begun[1]), line[begun.end() :]
        if ended:
            yield at, ended[1], ended[2]
            waiting = None
        elif waiting and (found := _NUMBERS.search(line[-2000:])) and (begun or "/op" in line):
            yield at, "result", (waiting[1], found[1].split())
            waiting = None
        elif found := _SETTING.fullmatch(line.strip()):
            yield at, found[1], found[2]
        elif _DIED.match(line):
            yield at, "died", line
        elif found := _CLOSED.match(line):
            yield at, "closed", found[1]
    if waiting:
        yield waiting[0], "unread", waiting[1]


def _read(text: str, file: File) -> Iterator[Entry]:
    about, process = dict[str, Any](), 0
    parts = list(_parts(text))
    names = {said[0] for _, kind, said in parts if kind == "result"}
    # A line of failure may lack the number of processors that ends a name.
    suffix = next((found[0] for name in names if (found := _PROCESSORS.search(name))), "")
    for at, kind, said in parts:
        if kind in ("pkg", "goos", "goarch", "cpu"):
            about = about | {kind: said}
        elif kind == "closed":
            process += 1
        elif kind == "result":
            values = dict(zip(said[1][1::2], map(file.number, said[1][::2]), strict=True))
            yield _entry(at, said[0], about, values, process)
        elif kind in ("FAIL", "SKIP") and not _is_parent(said, text):
            name = said if said in names or said.endswith(suffix) else said + suffix
            yield _entry(at, name, about, {}, process, kind)


def _is_parent(name: str, text: str) -> bool:
    return f"Benchmark{name}/" in text


def _entry(at: int, name: str, about: Record, values: Record, process: int, end: str = "") -> Entry:
    return Entry(
        {LINE: at, "name": name, **about, **values},
        ("name", name),
        {unit: "ns" if unit == "ns/op" else "" for unit in values},
        {"pkg": about.get("pkg")},
        {key: value for key, value in about.items() if key != "pkg"},
        selector=f"Benchmark{_PROCESSORS.sub('', name)}",
        process=process,
        failed=end == "FAIL",
        skipped="were skipped" if end == "SKIP" else "",
    )


def _account(text: str, entries: Sequence[Entry], file: File) -> Iterator[str]:
    """Lines that were picked out of a run have no header, and so are not held to its ending."""
    is_open, failed = False, [each.name[1] for each in entries if each.failed]
    for at, kind, said in _parts(text):
        if kind == "goos" and is_open:
            yield f"a run was cut short before line {at}"
        if kind in ("goos", "closed"):
            is_open = kind == "goos"
        if kind == "died":
            yield f"the run died on line {at}, with {quote(said)}"
        elif kind == "unread":
            yield f"line {at} begins a result of {quote(said)}, whose numbers never come"
        elif kind == "FAIL" and _is_parent(said, text):
            if not any(name.startswith(f"{said}/") for name in failed):
                yield f"{quote(said)} failed after its parts had run"
        elif kind == "closed" and said == "FAIL" and not failed:
            yield "it ends with FAIL"
    if is_open:
        yield "it has no PASS or FAIL at its end, so the run was cut short"


def _printed(events: list[Any]) -> str:
    by_package = defaultdict[Any, list[str]](list)
    for each in events:
        by_package[each.get("Package")].append(each.get("Output", ""))
    return "\n".join(map("".join, by_package.values()))


def _filter(selectors: Iterable[str]) -> str:
    """Go matches each level of a name by itself."""
    levels = (each.split("/") for each in dict.fromkeys(selectors))
    return "|".join("/".join(f"^{escaped(level)}$" for level in each) for each in levels)


def _read_tests(events: list[Any], file: File) -> Iterator[Entry]:
    """With -count, each try is an entry. A test that began and never ended has failed."""
    said, running = dict[Any, str](), dict[Any, None]()
    for each in events:
        if "Test" not in each:
            continue
        key, action = (each.get("Package"), each["Test"]), each["Action"]
        if action == "run":
            running[key] = None
        elif action == "output" and not each["Output"].lstrip().startswith(("===", "---")):
            said.setdefault(key, each["Output"].strip())
        elif action in ("pass", "fail", "skip"):
            running.pop(key, None)
            yield _test(key, action, each.get("Elapsed"), said.pop(key, ""), events, file)
    for key in running:
        yield _test(key, "fail", None, said.get(key, "it never ended"), events, file)


def _test(key: Any, end: str, seconds: Any, said: str, events: list[Any], file: File) -> Entry:
    name, run = ".".join(filter(None, key)), events[0].get("Time") or file.name
    said = "" if end == "pass" else said
    return of_a_test(name, end, seconds, said, file, selector=key[1], case=run)


def _account_of_tests(events: list[Any], entries: Sequence[Entry], file: File) -> Iterator[str]:
    ends = {each["Package"]: "" for each in events if "Package" in each}
    for each in events:
        if each["Action"] in ("pass", "fail", "skip") and "Test" not in each:
            ends[each.get("Package")] = each["Action"]
    blamed = {x.get("Package") for x in events if x["Action"] == "fail" and "Test" in x}
    for package, end in ends.items():
        if not end:
            yield f"the run of {quote(package)} was cut short"
        elif end == "fail" and package not in blamed:
            yield f"{quote(package)} failed, and no test of it did"
    if re.search(r"^ok\s.*\(cached\)", printed := _printed(events), re.MULTILINE):
        yield "its results came from Go's cache, so give go test -count=1"
    for line in filter(_DIED.match, printed.splitlines()):
        yield f"the run died with {quote(line)}"


def _is_event(first: Any) -> bool:
    return has(first, "Action") and any(key in first for key in ("Package", "ImportPath", "Time"))


def _has_benchmarks(text: str) -> bool:
    return any(kind in ("result", "FAIL", "goarch") for _, kind, _ in _parts(text))


TOOLS = [
    Tool(
        "go test -bench",
        _read,
        _account,
        text=_has_benchmarks,
        timing=IN_A_PROCESS,
        command="go test -run ^$ -bench {filter}",
        filter=_filter,
    ),
    Tool(
        "go test -bench",
        lambda events, file: _read(_printed(events), file),
        lambda events, entries, file: _account(_printed(events), entries, file),
        document=_is_event,
        also=lambda events: _has_benchmarks(_printed(events)),
        timing=IN_A_PROCESS,
        command="go test -run ^$ -bench {filter}",
        filter=_filter,
    ),
    Tool("go test", _read_tests, _account_of_tests, document=_is_event, tests=True, filter=_filter),
]
