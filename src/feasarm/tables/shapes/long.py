"""Long tables: a metric is named in one column, and has its value in another."""

import dataclasses
from collections import Counter
from typing import Any

from feasarm.calling import option
from feasarm.errors import TableError
from feasarm.tables.failures import MARKING_COLUMNS
from feasarm.tables.header import fold
from feasarm.tables.names import as_name
from feasarm.tables.shapes.rows import Row, find, places, rebuilt, rows_of
from feasarm.tables.shapes.units import GENERAL_UNITS
from feasarm.tables.source import Grid, Wanted
from feasarm.text import listing, quote

_VALUE_WORDS = ("value", "result", "score", "measurement", "reading", "val")
NAMING_COLUMNS = ("metric", "metric name", "variable", "measure", "key")


def metrics_to_columns(grid: Grid, wanted: Wanted) -> Grid:
    """An arm's first value of each metric makes its first row, and so on, within each item."""
    values = _value_columns(grid)
    if grid.tool or not values or not wanted.metrics or places(grid, wanted.metrics):
        return grid
    rows, asked = list(rows_of(grid)), {fold(name): name for name in wanted.numbers}
    holds = [
        {fold(cell) for cell in {row[at] for _, row in rows if type(row[at]) is str}} & asked.keys()
        for at in range(len(grid.header))
    ]
    named = max(range(len(holds)), key=lambda at: len(holds[at]))
    if holds[named].isdisjoint(map(fold, wanted.metrics)):
        return _as_it_was(grid, rows)
    if len(values) > 1:
        raise TableError(
            f"{grid.name} names its metrics under {quote(grid.header[named])}, and "
            f"{listing(quote(grid.header[at]) for at in values)} could each hold their values. "
            f"Require one, and add {option('only', {grid.header[named]: wanted.metrics[0]})}."
        )
    metrics = [name for key, name in asked.items() if key in holds[named]]
    keys = places(grid, wanted.labels)
    beside = places(grid, [name for name in [*wanted.texts, *MARKING_COLUMNS] if name not in keys])
    beside = {name: at for name, at in beside.items() if at != named}
    unit = next(iter(places(grid, GENERAL_UNITS).values()), None)
    counts, made = Counter[Any](), dict[Any, tuple[int, dict[str, Any]]]()
    for line, row in rows:
        if (metric := asked.get(fold(row[named]))) is not None:
            key = tuple(as_name(row[at]) for at in keys.values())
            counts[key, metric] += 1
            cells = made.setdefault((key, counts[key, metric]), (line, {}))[1]
            cells |= {name: row[at] for name, at in (keys | beside).items() if as_name(row[at])}
            cells |= {metric: row[values[0]], f"{metric} unit": "" if unit is None else row[unit]}
    names = [*keys, *beside, *metrics, *(f"{name} unit" for name in metrics if unit is not None)]
    pivoted = ((line, [cells.get(name, "") for name in names]) for line, cells in made.values())
    note = f"metrics are named under {quote(grid.header[named])}, with their values under "
    return rebuilt(grid, names, pivoted, note + quote(grid.header[values[0]]))


def _value_columns(grid: Grid) -> list[int]:
    """Those with the likeliest name, which may also end one, as in metric_value."""
    lasts = [(fold(name).replace(".", " ").split() or [""])[-1] for name in grid.header]
    word = next((word for word in _VALUE_WORDS if word in lasts), None)
    exact = None if word is None else find(grid, word)
    return [at for at, last in enumerate(lasts) if last == word and exact in (None, at)]


def _as_it_was(grid: Grid, rows: list[Row]) -> Grid:
    """With the metrics that it does name, for the error to offer."""
    columns = [at for at, name in enumerate(grid.header) if fold(name) in NAMING_COLUMNS]
    named = dict.fromkeys(as_name(row[at]) for at in columns for _, row in rows)
    return dataclasses.replace(rebuilt(grid, grid.header, rows), nested=[*grid.nested, *named])
