"""What a tool's reader is. It recognises the tool's file, and says what each part of it means."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from feasarm.checks import Floats
from feasarm.errors import TableError
from feasarm.tables.numbers import read_cell
from feasarm.text import quote

Record = dict[str, Any]  # a row of a table by its header, or an object of a JSON file
LINE = "(line)"  # Under this key, a table's record has its line.
# A tool times many iterations in one process, or else each run of a program is one measurement.
IN_A_PROCESS, WHOLE_RUNS = "in a process", "whole runs"
TIME, PASSED = "time", "passed"  # the main metric of any timing tool, and of any runner of tests
_SAME_AVERAGE = 0.02  # A tool may round its own.
_MORE_IS_BETTER = re.compile(
    r"success|score|(^|[\W_])(acc|accuracy|match|correct|pass|passed|ok|f1|checks?|ops)($|[\W_])"
    r"|per_sec|throughput|/s$"
)
_REPEAT = re.compile(r"(^|[._ -])(seed|random_state|fold|repeat|rep|replicate|run|trial)$", re.I)


@dataclass(frozen=True)
class Entry:
    """One or more measurements of one candidate. Several stand in lists, which go in step.

    Attributes:
        fields: the tool's own, under the names that a user may ask for. Objects may be nested.
        name: what the tool calls the candidate, after the word for that, such as "command". With
            None for that, it is the name of the file's folder. Reports may leave out what stands
            before a "::".
        metrics: the fields that are measurements, each with its unit or "". The first is the main
            one.
        settings: whatever else tells this candidate from others. They are always part of its name.
        context: settings of the whole run, such as the machine. They join a name only if they
            differ.
        selector: what asks the tool for this candidate alone, if that is not its name.
        case: the test case. Runs with the same one are repeats.
        process: which process made each measurement, counted within this entry. By default, one
            process made the whole file.
        failed: whether each measurement failed; None if the tool does not say.
        skipped: why it is no measurement at all, as in "were cached"; or "".
    """

    fields: Record
    name: tuple[str, Any]
    metrics: Mapping[str, str]
    settings: Mapping[str, Any] = field(default_factory=dict)
    context: Mapping[str, Any] = field(default_factory=dict)
    selector: str = ""
    case: Any = None
    process: Any = None
    failed: Any = None
    skipped: str = ""


class File(NamedTuple):
    """The file that is being read, and the metrics that are asked of it."""

    name: str
    path: Path | None
    wanted: Collection[str]
    percentiles: Collection[str]  # those of them of which a percentile is asked
    decimal: str | None
    is_repeated: bool = False  # It is one of many runs, each of which must have measured afresh.

    def number(self, cell: Any) -> float:
        """NaN if the cell holds none."""
        if type(cell) is float:
            return cell if math.isfinite(cell) else math.nan
        point, comma, _, _ = read_cell(cell)
        value = comma if self.decimal == "," or math.isinf(point) else point
        return value if math.isfinite(value) else math.nan

    def numbers(self, cells: Sequence[Any]) -> Floats:
        """`number` for a list, which may have a million."""
        found = np.array(cells if {*map(type, cells)} == {float} else list(map(self.number, cells)))
        return np.where(np.isfinite(found), found, np.nan)

    def refusal(self, why: str) -> TableError:
        return TableError(f"{self.name} {why}")


# From a file's content and what was read of it, each way in which the two differ, or the run broke.
Account = Callable[[Any, Sequence[Entry], File], Iterable[str]]


@dataclass(frozen=True)
class Tool:
    """One kind of file that a tool writes. Give one of `columns`, `document`, `text` and `roots`.

    Attributes:
        read: it is given the records of a table, the values of a JSON file, the text, or the root
            of an XML file.
        account: holds what was read against the status, counts and averages that the file itself
            states. Nothing in a run passes if it finds a fault. None declares that it states none.
        columns: a table is of this kind if its header has all of these.
        others: the other columns that `read` looks for. One that ends in "_" or "." starts a name.
            It finds all of these as they are spelt here, even if the file's are in another case.
        document: whether a JSON file whose first value is this one is of this kind.
        text: whether a text that starts so is.
        roots: the tags that the root of an XML file of this kind may have.
        also: what else a table's header, or the list of a JSON file's values, must satisfy.
        opening: a pattern for the start of a JSON file which the tool writes as it goes.
        timing: IN_A_PROCESS or WHOLE_RUNS, for a tool that times benchmarks.
        folds: whether its cases are the splits of a cross-validation.
        tests: whether a file is one run of a suite of tests, which are the candidates.
        command: how `compare --suite` would run it.
        filter: from selectors, the regular expression that has the tool run only those.
        argument: from a selector and the folder of the run, the argument that does so. With None,
            there is none, and the whole suite runs.
    """

    name: str
    read: Callable[[Any, File], Iterable[Entry]]
    account: Account | None
    columns: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    document: Callable[[Any], Any] | None = None
    text: Callable[[str], Any] | None = None
    roots: tuple[str, ...] = ()
    also: Callable[[Any], Any] = bool
    opening: str = ""
    timing: str = ""
    folds: bool = False
    tests: bool = False
    command: str = ""
    filter: Callable[[Iterable[str]], str] = lambda selectors: any_of(selectors)
    argument: Callable[[str, Path], str | None] = lambda selector, folder: selector


class Summary(NamedTuple):
    """A file with these columns holds only summaries. `advice` says how to get what they sum up."""

    columns: tuple[str, ...]
    advice: str


def value_of(entry: Entry, name: str) -> Any:
    """A field, whose name may be a path such as stats.data; None if there is none."""
    return entry.fields[name] if name in entry.fields else dig(entry.fields, *name.split("."))


def of_a_test(name: str, end: str, seconds: Any, said: str, file: File, **rest: Any) -> Entry:
    """`end` is "pass", "fail" or "skip". A failure is a result only if `passed` is asked for."""
    has_passed = end == "pass"
    return Entry(
        {PASSED: has_passed, TIME: seconds if has_passed else None, "message": said},
        ("test", name),
        {PASSED: "", TIME: "s"},
        failed=end == "fail" and PASSED not in file.wanted,
        skipped="were skipped" if end == "skip" else "",
        **rest,
    )


def counted(what: str, stated: Any, read: int) -> Iterator[str]:
    """A fault, if the file states another count than that which was read."""
    if isinstance(stated, int | float) and stated != read:
        yield f"it states {stated:,} {what}, and {read:,} were read"


def averaged(what: str, stated: Any, values: Any, file: File) -> Iterator[str]:
    """A fault, if the file states another average than that of the values which were read."""
    stated, numbers = file.number(stated), file.numbers(values or [])
    if stated == stated and len(numbers := numbers[~np.isnan(numbers)]):
        read = float(numbers.mean())
        if not math.isclose(stated, read, rel_tol=_SAME_AVERAGE, abs_tol=1e-12):
            yield f"it states an average of {stated:.4g} for {quote(what)}, and {read:.4g} was read"


def refusing(why: str) -> Callable[[Any, File], Iterable[Entry]]:
    """The reader of a kind of file from which no verdict can come."""

    def read(content: Any, file: File) -> Iterable[Entry]:
        raise file.refusal(why)

    return read


def is_more_better(metric: str, unit: str) -> bool:
    return unit.startswith("ops/") or bool(_MORE_IS_BETTER.search(metric.lower()))


def escaped(text: str) -> str:
    """With a backslash only where every dialect of regular expressions takes one."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def any_of(texts: Iterable[str]) -> str:
    return f"^({'|'.join(map(escaped, dict.fromkeys(texts)))})$"


def dig(value: Any, *keys: str | int) -> Any:
    """What stands under these keys and indexes, or None."""
    for key in keys:
        is_there = isinstance(value, Mapping) and key in value
        is_there |= isinstance(value, list) and isinstance(key, int) and key < len(value)
        value = value[key] if is_there else None
    return value


def has(value: Any, *keys: str) -> bool:
    return isinstance(value, Mapping) and all(key in value for key in keys)


def flat(record: Mapping[Any, Any] | None, prefix: str = "") -> Record:
    """With dotted names for nested objects."""
    found: Record = {}
    for key, value in (record or {}).items():
        is_nested = isinstance(value, Mapping) and prefix.count(".") < 20
        found |= flat(value, f"{prefix}{key}.") if is_nested else {f"{prefix}{key}": value}
    return found


def without_seeds(settings: Mapping[str, Any]) -> Record:
    """Runs that differ only in a seed or a fold are repeats of one candidate."""
    return {key: value for key, value in settings.items() if not _REPEAT.search(key)}


def named_by(settings: Mapping[str, Any], otherwise: str) -> tuple[str, str]:
    """For a tool whose candidates have no name but their settings."""
    return "", ", ".join(
        f"{key}={x}" for key, x in settings.items() if x not in ("", None)
    ) or otherwise


def under(record: Record, prefix: str) -> Record:
    return {key.removeprefix(prefix): x for key, x in record.items() if key.startswith(prefix)}
