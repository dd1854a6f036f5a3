"""What a tool's reader is. It recognises the tool's file, and says what each part of it means."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from feasarm.errors import TableError
from feasarm.tables.numbers import read_cell

Record = dict[str, Any]  # a row of a table by its header, or an object of a JSON file
LINE = "(line)"  # Under this key, a table's record has its line.
# A tool times many iterations in one process, or else each run of a program is one measurement.
IN_A_PROCESS, WHOLE_RUNS = "in a process", "whole runs"
_REPEAT = re.compile(r"(^|[._ -])(seed|random_state|fold|repeat|rep|replicate|run|trial)$", re.I)


@dataclass(frozen=True)
class Entry:
    """One or more measurements of one candidate. Several stand in lists, which go in step.

    Attributes:
        fields: the tool's own, under the names that a user may ask for. Objects may be nested.
        name: what the tool calls the candidate, after the word for that, such as "command". With
            None for that, it is the name of the file's folder.
        metrics: the fields that are measurements, each with its unit or "".
        settings: whatever else tells candidates apart. Those that differ join the name.
        identity: more of that, which joins the name only if nothing shorter will do.
        case: the test case. Runs with the same one are repeats.
        process: which process made each measurement, counted within this entry. By default, one
            process made the whole file.
        failed: whether each measurement failed; None if the tool does not say.
        skipped: why it is no measurement at all, as in "were cached"; or "".
        aborted: it is part of a run that was stopped before its end.
    """

    fields: Record
    name: tuple[str, Any]
    metrics: Mapping[str, str]
    settings: Mapping[str, Any] = field(default_factory=dict)
    identity: Mapping[str, Any] = field(default_factory=dict)
    case: Any = None
    process: Any = None
    failed: Any = None
    skipped: str = ""
    aborted: bool = False


class File(NamedTuple):
    """The file that is being read, and the metrics that are asked of it."""

    name: str
    path: Path | None
    wanted: Collection[str]
    percentiles: Collection[str]  # those of them of which a percentile is asked
    decimal: str | None

    def number(self, cell: Any) -> float:
        """NaN if the cell holds none."""
        point, comma, _, _ = read_cell(cell)
        value = comma if self.decimal == "," or math.isinf(point) else point
        return value if math.isfinite(value) else math.nan

    def refusal(self, why: str) -> TableError:
        return TableError(f"{self.name} {why}")


@dataclass(frozen=True)
class Tool:
    """One kind of file that a tool writes. Give one of `columns`, `document` and `text`.

    Attributes:
        read: it is given the records of a table, the values of a JSON file, or the text.
        columns: a table is of this kind if its header has all of these.
        others: the other columns that `read` looks for. One that ends in "_" or "." starts a name.
            It finds all of these as they are spelt here, even if the file's are in another case.
        document: whether a JSON file whose first value is this one is of this kind.
        text: whether a text that starts so is.
        header: what else a table's header must satisfy.
        timing: IN_A_PROCESS or WHOLE_RUNS, for a tool that times benchmarks.
        folds: whether its cases are the splits of a cross-validation.
    """

    name: str
    read: Callable[[Any, File], Iterable[Entry]]
    columns: tuple[str, ...] = ()
    others: tuple[str, ...] = ()
    document: Callable[[Any], Any] | None = None
    text: Callable[[str], Any] | None = None
    header: Callable[[Collection[str]], Any] = bool
    timing: str = ""
    folds: bool = False


class Summary(NamedTuple):
    """A file with these columns holds only summaries. `advice` says how to get what they sum up."""

    columns: tuple[str, ...]
    advice: str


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
