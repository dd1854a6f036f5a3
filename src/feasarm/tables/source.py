"""What a table can come from, and what every format is turned into."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

from feasarm.errors import InputError
from feasarm.text import quote

Source = Any  # a path, "-", a frame or a list of dicts; or a list of those
Chunk = tuple[Sequence[int], Sequence[Sequence[Any]]]  # rows, after their line numbers
CHUNK_ROWS = 2_000  # small enough to stay in the processor's cache


@dataclass(frozen=True)
class EvenRows(Sequence[Any]):
    """Rows of one width, end to end, so that a column is a slice and no row need be built."""

    cells: list[str]
    width: int

    def __len__(self) -> int:
        return len(self.cells) // self.width

    def __getitem__(self, row: Any) -> Any:
        start = range(0, len(self.cells), self.width)[row]
        return self.cells[start : start + self.width]


def cells_at(rows: Sequence[Sequence[Any]], at: int) -> list[Any]:
    if isinstance(rows, EvenRows):
        return rows.cells[at :: rows.width]
    return list(map(itemgetter(at), rows))


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    sheet: str | None = None
    decimal: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {quote(self.decimal)}.")


@dataclass(frozen=True)
class Grid:
    """A header and the rows under it. With a `separator`, all cells are text."""

    name: str
    header: Sequence[str]
    chunks: Iterator[Chunk]
    unit: str = "line"
    separator: str | None = None

    def place(self, line: int) -> str:
        return f"{self.name}, {self.unit} {line}"
