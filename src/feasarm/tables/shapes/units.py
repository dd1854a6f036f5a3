"""A column of units. With one, the numbers stay as written; with several, they become seconds."""

import re

from feasarm.calling import option
from feasarm.errors import TableError
from feasarm.tables.durations import SECONDS
from feasarm.tables.header import fold
from feasarm.tables.names import as_name
from feasarm.tables.numbers import read_cell
from feasarm.tables.shapes.rows import places, rebuilt, rows_of
from feasarm.tables.source import Grid, Wanted
from feasarm.text import listing, quote

GENERAL_UNITS = ("unit", "units", "time_unit")
_TIME = re.compile("time|duration|latency|elapsed|seconds")


def to_one_unit(grid: Grid, wanted: Wanted) -> Grid:
    columns = {
        at: _units_of(grid, name, wanted) for name, at in places(grid, wanted.metrics).items()
    }
    if not any(columns.values()):
        return grid
    rows = list(rows_of(grid))
    for at, (unit, is_own) in ((at, found) for at, found in columns.items() if found):
        filled = [row for _, row in rows if (x := read_cell(row[at]).point) == x]
        units = {name: name.removesuffix("/op") for name in {as_name(row[unit]) for row in filled}}
        times = [name for name, plain in units.items() if plain in SECONDS]
        if len(units) == 1 and (times or is_own):
            grid.units[grid.header[at]] = next(iter(units))
        if len(units) < 2 or not (times or is_own):  # a column `unit` may number plots or wards
            continue
        if len(times) < len(units):
            remedy = option("only", {grid.header[unit]: max(units)})
            raise TableError(
                f"{grid.name}: {quote(grid.header[at])} is in {listing(sorted(units))}, which "
                f"cannot be compared. Pick one, as in {remedy}."
            )
        grid.mixed[grid.header[at]] = sorted(units)
        for row in filled:
            row[at] = f"{as_name(row[at])} {units[as_name(row[unit])]}"
    return rebuilt(grid, grid.header, rows)


def _units_of(grid: Grid, metric: str, wanted: Wanted) -> tuple[int, bool] | None:
    """The column with the metric's units, and whether its name says that it is the metric's."""
    own = [f"{metric} unit", f"{metric} units", f"{metric}Unit"]
    if found := list(places(grid, own).values()):
        return found[0], True
    is_time = bool(_TIME.search(fold(metric)))
    found = list(places(grid, GENERAL_UNITS if is_time else GENERAL_UNITS[:2]).values())
    return (found[0], False) if found and (is_time or len(wanted.metrics) == 1) else None
