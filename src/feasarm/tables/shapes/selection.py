"""Which file a row came from, and which rows to keep."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from feasarm.errors import TableError
from feasarm.requirements.slices import as_value
from feasarm.tables import header, packed
from feasarm.tables.names import as_name
from feasarm.tables.shapes.rows import Row, find, places, rebuilt, rows_of
from feasarm.tables.source import FROM_PATH, Grid, Wanted
from feasarm.text import listing, quote


def name_by_path(grid: Grid, wanted: Wanted) -> Grid:
    """`file` and `folder` are columns of any file that has none of those names."""
    names = [name for name in FROM_PATH if name in wanted.selectors]
    if not (names := [name for name in names if find(grid, name) is None]):
        return grid
    if grid.path is None:
        raise TableError(f"{grid.name} is no file, and has no column {quote(names[0])}.")
    cells = list(from_path(grid.path, names, wanted))
    return rebuilt(grid, [*grid.header, *names], ((at, row + cells) for at, row in rows_of(grid)))


def from_path(path: Path, names: Sequence[str], wanted: Wanted) -> tuple[str, ...]:
    known = {"file": packed.stem(path), "folder": wanted.folder_of(path)}
    return tuple(known[name] for name in names)


def keep_only(grid: Grid, wanted: Wanted) -> Grid:
    """Choosing among the arms comes first. An arm that loses its rows after that is remembered."""
    arm = list(places(grid, wanted.arm).values()) if not wanted.options.wide else []
    only = (wanted.options.only or {}).items()
    for name, given in sorted(only, key=lambda each: find(grid, each[0]) not in arm):
        if (at := find(grid, name)) is None:
            raise header.missing(grid, name)
        listed = given if isinstance(given, list | tuple | set) else [given]
        values = {as_value(as_name(each)) for each in listed}
        remembered = arm if at not in arm and len(arm) == len(wanted.arm) else []
        grid = rebuilt(grid, grid.header, _matching(grid, at, values, remembered))
    return grid


def _matching(grid: Grid, at: int, values: set[str], arm: list[int]) -> Iterator[Row]:
    seen = dict[str, None]()
    for line, row in rows_of(grid):
        seen[value := as_value(as_name(row[at]))] = None
        if value in values or value.removesuffix(".0") in values:
            seen[value.removesuffix(".0")] = None
            yield line, row
        elif arm and value and (cells := tuple(as_name(row[each]) for each in arm))[0]:
            grid.emptied[cells] = None
    if seen and values.isdisjoint(seen):
        grid.notes.append(
            f"{grid.name} has no row with {listing(map(quote, sorted(values)))} under "
            f"{quote(grid.header[at])}. It has {listing(map(quote, seen), 12)}."
        )
