"""A list in a cell is that many rows."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from feasarm.errors import TableError
from feasarm.tables.documents import is_column
from feasarm.tables.names import as_name
from feasarm.tables.shapes.rows import Row, peek, places, rebuilt, rows_of
from feasarm.tables.source import Grid, Wanted
from feasarm.text import listing, quote

_LOOKED_AT = 200  # rows


def lists_to_rows(grid: Grid, wanted: Wanted) -> Grid:
    metrics, (grid, first) = places(grid, wanted.metrics), peek(grid)
    top = first if grid.tool else first[:_LOOKED_AT]
    lists = {
        name: found
        for name, at in metrics.items()
        if (found := [x for row in top if at < len(row) and (x := _as_list(row[at]))])
    }
    if not lists:
        return grid
    note = f"each number in a list under {listing(map(quote, lists))} is read as a row"
    if any(is_column(each[0]) for found in lists.values() for each in found):
        note += ". Those of one inner list may depend on each other"
    others = places(grid, [*wanted.texts, *wanted.numbers])
    return rebuilt(grid, grid.header, _spread(grid, metrics, others), "" if grid.tool else note)


def _as_list(cell: Any) -> list[Any] | None:
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return list(json.loads(cell))
    return list(cell) if is_column(cell) else None


def _spread(grid: Grid, metrics: dict[str, int], others: dict[str, int]) -> Iterator[Row]:
    for line, row in rows_of(grid):
        own = {}
        for at in metrics.values():
            cell = _as_list(row[at]) or ["" if _as_list(row[at]) == [] else row[at]]
            own[at] = [x for part in cell for x in (part if is_column(part) else [part])]
        if len(counts := {len(values): grid.header[at] for at, values in own.items()}) > 1:
            sizes = (f"{count:,} under {quote(name)}" for count, name in counts.items())
            raise TableError(
                f"{grid.place(line)}: the numbers of values differ, with {listing(sizes)}. Each "
                "measurement needs one of each. If one is a setting of the candidate, an "
                "objective takes it as params.NAME."
            )
        # Another list of as many goes in step: it names the items, or says which failed.
        own = {at: x for at in others.values() if len(x := _as_list(row[at]) or []) in counts} | own
        for values in zip(*own.values(), strict=True):
            cells = row.copy()
            for at, value in zip(own, values, strict=True):
                cells[at] = as_name(value) if grid.separator else value
            yield line, cells
