"""Which file a row came from, and which rows to keep."""

from collections.abc import Iterator

from feasarm.errors import TableError
from feasarm.requirements.slices import as_value
from feasarm.tables import header, packed
from feasarm.tables.names import as_name
from feasarm.tables.shapes.rows import Row, find, rebuilt, rows_of
from feasarm.tables.source import FROM_PATH, Grid, Wanted
from feasarm.text import listing, quote


def name_by_path(grid: Grid, wanted: Wanted) -> Grid:
    """`file` and `folder` are columns of any file that has none of those names."""
    names = [name for name in FROM_PATH if name in wanted.selectors]
    if not (names := [name for name in names if find(grid, name) is None]):
        return grid
    if grid.path is None:
        raise TableError(f"{grid.name} is no file, and has no column {quote(names[0])}.")
    known = {"file": packed.stem(grid.path), "folder": grid.path.absolute().parent.name}
    cells = [known[name] for name in names]
    return rebuilt(grid, [*grid.header, *names], ((at, row + cells) for at, row in rows_of(grid)))


def keep_only(grid: Grid, wanted: Wanted) -> Grid:
    for name, given in (wanted.options.only or {}).items():
        if (at := find(grid, name)) is None:
            raise header.missing(grid, name)
        values = given if isinstance(given, list | tuple | set) else [given]
        grid = rebuilt(
            grid, grid.header, _matching(grid, at, {as_value(as_name(x)) for x in values})
        )
    return grid


def _matching(grid: Grid, at: int, values: set[str]) -> Iterator[Row]:
    seen = dict[str, None]()
    for line, row in rows_of(grid):
        seen[value := as_value(as_name(row[at]))] = None
        if value in values or value.removesuffix(".0") in values:
            seen[value.removesuffix(".0")] = None
            yield line, row
    if seen and values.isdisjoint(seen):
        grid.notes.append(
            f"{grid.name} has no row with {listing(map(quote, sorted(values)))} under "
            f"{quote(grid.header[at])}. It has {listing(map(quote, seen), 12)}."
        )
