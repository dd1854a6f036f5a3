"""Tables whose rows are of several kinds, so that one mean of them all would mislead."""

import dataclasses
from collections.abc import Iterator

from feasarm.calling import option
from feasarm.errors import TableError
from feasarm.tables.header import fold
from feasarm.tables.names import as_name
from feasarm.tables.shapes.long import NAMING_COLUMNS
from feasarm.tables.shapes.rows import places
from feasarm.tables.source import Chunk, Grid, Wanted
from feasarm.text import listing, quote


def refuse(grid: Grid, wanted: Wanted) -> Grid:
    is_long = any(fold(name) in ("value", "metric value") for name in wanted.metrics)
    kinds = [name for name in grid.header if is_long and fold(name) in NAMING_COLUMNS]
    for at in set(places(grid, kinds).values()) - set(places(grid, wanted.selectors).values()):
        grid = dataclasses.replace(grid, chunks=_of_one_kind(grid, at))
    return grid


def _of_one_kind(grid: Grid, at: int) -> Iterator[Chunk]:
    name, kinds = grid.header[at], dict[str, None]()
    for lines, rows in grid.chunks:
        kinds |= dict.fromkeys(as_name(row[at]) for row in rows if at < len(row))
        yield lines, rows
    if len(found := [kind for kind in kinds if kind not in ("", name)]) > 1:
        raise TableError(
            f"{grid.name} has rows of {listing(map(quote, found))} under {quote(name)}, which one "
            f"mean would mix. Pick one, as in {option('only', {name: found[0]})}, or require "
            f"{quote(found[0])} itself."
        )
