"""What the steps share: a grid's rows at hand, and a new grid from them."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from feasarm.errors import TableError
from feasarm.tables import header
from feasarm.tables.names import as_name
from feasarm.tables.source import CHUNK_ROWS, Chunk, Grid
from feasarm.text import quote

Row = tuple[int, list[Any]]  # after its line


def find(grid: Grid, name: str) -> int | None:
    return header.position(grid.name, grid.header, name)


def places(grid: Grid, names: Iterable[str]) -> dict[str, int]:
    """Of those that the grid has."""
    return {name: at for name in names if (at := find(grid, name)) is not None}


def rows_of(grid: Grid) -> Iterator[Row]:
    """Each as wide as the header. Empty ones, and the header again, are passed over."""
    width = len(grid.header)
    for lines, rows in grid.chunks:
        for line, row in zip(lines, rows, strict=True):
            if len(row) > width and any(map(as_name, row[width:])):
                raise too_wide(grid, line, row)
            cells = [*row[:width], *[""] * (width - len(row))]
            is_header = (
                as_name(cells[0]) == grid.header[0] and [*map(as_name, cells)] == grid.header
            )
            if not is_header and any(map(as_name, cells)):
                yield line, cells


def too_wide(grid: Grid, line: int, row: Sequence[Any]) -> TableError:
    return TableError(
        f"{grid.place(line)} has {len(row)} cells, and the header has {len(grid.header)}. "
        f"Put any cell that holds {quote(grid.separator)} in quotes."
    )


def peek(grid: Grid) -> tuple[Grid, Sequence[Sequence[Any]]]:
    """The same grid, and its first rows."""
    first = list(itertools.islice(grid.chunks, 1))
    again = dataclasses.replace(grid, chunks=itertools.chain(first, grid.chunks))
    return again, first[0][1] if first else []


def rebuilt(grid: Grid, names: Sequence[str], rows: Iterable[Row], note: str = "") -> Grid:
    if note:
        grid.notes.append(f"{grid.name}: {note}.")
    return dataclasses.replace(grid, header=list(names), chunks=_chunks(iter(rows)))


def _chunks(rows: Iterator[Row]) -> Iterator[Chunk]:
    while some := list(itertools.islice(rows, CHUNK_ROWS)):
        yield [line for line, _ in some], [cells for _, cells in some]
