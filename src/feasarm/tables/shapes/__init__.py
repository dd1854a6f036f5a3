"""From the shape that a tool wrote to one row for each measurement, a step at a time.

A step looks at the header, or at the first rows, and passes on a grid that does not need it.
"""

from feasarm.tables.shapes import lists, long, mixtures, selection, units, wide
from feasarm.tables.source import Grid, Wanted

_STEPS = (
    selection.name_by_path,
    selection.keep_only,
    wide.arms_to_rows,
    long.metrics_to_columns,
    wide.repeats_to_rows,
    lists.lists_to_rows,
    units.to_one_unit,
    mixtures.refuse,
)


def reshape(grid: Grid, wanted: Wanted) -> Grid:
    for step in _STEPS:
        grid = step(grid, wanted)
    return grid
