"""What a table can come from, and what every format is turned into."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from feasarm.checks import Integers
from feasarm.errors import InputError
from feasarm.text import quote

Source = Any  # a path, "-", a frame or a list of dicts; or a list of those
Chunk = tuple[Sequence[int], Sequence[Sequence[Any]]]  # rows, after their line numbers
FROM_PATH = ("file", "folder")  # columns that any file has
# A tool's reader adds these columns, which say what its rows mean: see `Entry` in tools/tool.py.
CANDIDATE, SETTINGS, CASE, PROCESS = MEANINGS = ("(candidate)", "(settings)", "(case)", "(process)")
CHUNK_ROWS = 500  # With 700 lists or more alive at once, the garbage collector would run each time.


class Texts(NamedTuple):
    """A column of text, as its distinct values in order of appearance, and each row's index."""

    values: tuple[str, ...]
    codes: Integers


class ReadKeywords(TypedDict, total=False):
    """The fields of `ReadOptions`, as a function takes them."""

    encoding: str | None
    sheet: str | None
    decimal: str | None
    only: Mapping[str, Any] | None
    wide: str | None
    exact_names: bool
    pool: str | Sequence[str] | None


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    sheet: str | None = None
    decimal: str | None = None
    only: Mapping[str, Any] | None = None  # by column, the value or values of the rows to keep
    wide: str | None = None  # the metric that the cells hold, if each arm has a column
    exact_names: bool = False  # no arm's name is taken for a misspelling, or for a total
    pool: str | Sequence[str] | None = None  # a tool's settings that are not to tell arms apart

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {quote(self.decimal)}.")
        if not isinstance(self.only, Mapping | None):
            raise InputError(f"Write only as in only={{'split': 'test'}}, not {quote(self.only)}.")


@dataclass(frozen=True)
class Wanted:
    """The columns that a reader is asked for. The first of `texts` names the arm."""

    texts: Sequence[str]
    numbers: Sequence[str]
    optional: Collection[str]
    options: ReadOptions
    arm: Sequence[str] = ()  # all the columns that name it
    percentiles: Collection[str] = ()  # the numbers of which one is asked
    folders: Mapping[Path, str] = field(default_factory=dict)  # a name for each, none twice
    entries: bool = False  # A known tool's file gives its `Grid.entries`, and no rows.

    def folder_of(self, path: Path | None) -> str:
        return self.folders[path.absolute().parent] if path else "results"

    @property
    def labels(self) -> list[str]:
        """The texts that must be there."""
        return [name for name in self.texts if name not in self.optional]

    @cached_property
    def metrics(self) -> list[str]:
        return [name for name in self.numbers if name not in self.optional]

    @property
    def selectors(self) -> list[str]:
        """The columns that tell rows apart. In a wide table, no column names the arm."""
        return [*self.labels[bool(self.options.wide) :], *(self.options.only or ())]

    @cached_property
    def names(self) -> list[str]:
        """What the header should hold."""
        own = [name for name in self.selectors if name not in (*FROM_PATH, CANDIDATE)]
        return list(dict.fromkeys(own if self.options.wide else [*own, *self.metrics]))


@dataclass(frozen=True)
class Grid:
    """A header and the rows under it. With a `separator`, all cells are text."""

    name: str
    header: Sequence[str]
    chunks: Iterator[Chunk]
    unit: str = "line"
    separator: str | None = None
    path: Path | None = None
    notes: list[str] = field(default_factory=list)  # on what was left out or reshaped
    emptied: dict[tuple[str, ...], None] = field(default_factory=dict)  # arms of rows left out
    nested: Sequence[str] = ()  # names elsewhere in the file, for an error to offer
    open_line: int = 0  # the last line, if no line break ends it
    tool: Any = None  # the `Tool` that wrote it, if that is known
    metrics: Mapping[str, str] = field(default_factory=dict)  # that tool's, with their units
    units: dict[str, str] = field(default_factory=dict)  # of the wanted metrics that have one
    mixed: dict[str, list[str]] = field(default_factory=dict)  # those that have several, with them
    faults: list[str] = field(default_factory=list)  # why the run cannot be taken as whole
    entries: Sequence[Any] = ()

    def place(self, line: int) -> str:
        return f"{self.name}, {self.unit} {line}"
