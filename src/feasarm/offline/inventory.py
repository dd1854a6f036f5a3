"""What a file holds, for someone who has not yet said what to require of it."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from feasarm.requirements.tokens import is_bare_name
from feasarm.tables.formats import folder_names, grids, tables_of
from feasarm.tables.header import missing
from feasarm.tables.hidden_items import LIKELY_ITEMS
from feasarm.tables.measurements import names_of
from feasarm.tables.names import as_name
from feasarm.tables.numbers import is_number, read_cell
from feasarm.tables.results import Measurements, read_results
from feasarm.tables.shapes.rows import peek
from feasarm.tables.source import CANDIDATE, MEANINGS, Grid, ReadOptions, Source, Wanted
from feasarm.tables.times import TIME_COLUMNS
from feasarm.tables.tools import advice
from feasarm.tables.tools.tool import is_more_better
from feasarm.text import listing, plural, printable, shorten

_MOST_LISTED, _NO_NUMBERS = 15, "It has no column of numbers."


@dataclass(frozen=True)
class Inventory:
    tool: str | None
    candidates: dict[str, int]  # with the number of measurements of each
    metrics: dict[str, str]  # with their units
    command: str
    warnings: tuple[str, ...]
    whole_names: Mapping[str, str]

    def to_dict(self) -> dict[str, Any]:
        own = {key: value for key, value in vars(self).items() if key != "whole_names"}
        counts = {self.whole_names.get(name, name): n for name, n in self.candidates.items()}
        return own | {"candidates": counts}

    def __str__(self) -> str:
        lines = [f"This is a file of {self.tool}." if self.tool else "This is a plain table."]
        names = [shorten(printable(name), 80) for name in list(self.candidates)[:_MOST_LISTED]]
        if names:
            lines += ["", f"It has {plural(len(self.candidates), 'candidate')}:"]
        for name, count in zip(names, self.candidates.values(), strict=False):
            lines.append(f"  {name.ljust(max(map(len, names)))}  {plural(count, 'measurement')}")
        if len(self.candidates) > len(names):
            lines.append(f"  and {len(self.candidates) - len(names):,} more")
        metrics = [f"{name} ({unit})" if unit else name for name, unit in self.metrics.items()]
        if len(metrics) > 1:
            lines += ["", f"Its metrics are {listing(metrics, 20)}."]
        else:
            lines += ["", f"Its metric is {listing(metrics)}." if metrics else _NO_NUMBERS]
        return "\n".join(
            [*lines, "", "To go on, say what you require, as in:", f"  {printable(self.command)}"]
        )


def inventory(source: Source, arm: Any, options: ReadOptions, files: Sequence[str]) -> Inventory:
    """`files` are what the suggested command names."""
    source, keys = tables_of(source), list(names_of("arm", arm))
    wanted = Wanted(keys or [CANDIDATE], (), (), options, keys, folders=folder_names(source))
    grid, rows = peek(next(grids(source, wanted)))
    if not (grid.tool or any(grid.header)):
        raise missing(grid, CANDIDATE)
    metrics = dict(grid.metrics) if grid.tool else _numbers(grid, rows, keys)
    if not (keys or grid.tool):
        keys = _likely_arm(grid, rows, metrics) or (["file"] if grid.path else [])
    first, counts, bound = next(iter(metrics), None), dict[str, int](), "METRIC <= 1"
    how = "" if metrics and grid.tool else advice(grid.header)
    notes: tuple[str, ...] = (how,) if how else ()
    whole: Mapping[str, str] = {}
    if first is not None and (keys or grid.tool):
        table = read_results(
            source,
            arm=keys or [CANDIDATE],
            metrics=[first, "failed"],
            optional=["failed"],
            if_numbers=["failed"],
            repeats=True,
            options=options,
        )
        has_value = ~np.isnan(table.numbers[first]) & (table.numbers.get("failed", 0) != 1)
        known = np.bincount(table.arm_index, has_value, len(table.arms))
        counts, bound = dict(zip(table.arms, map(int, known), strict=True)), _bound(table, first)
        whole = table.whole_names
        metrics[first], notes = table.units.get(first, metrics[first]), table.warnings
        notes += tuple(dict.fromkeys(table.faults.values()))
    flags = [word for key in keys for word in ("--arm", key)]
    flags += [word for name in names_of("pool", options.pool) for word in ("--pool", name)]
    command = shlex.join(["feasarm", "check", *files, *flags, "--require", bound])
    return Inventory(grid.tool and grid.tool.name, counts, metrics, command, notes, whole)


def _cells(grid: Grid, rows: Sequence[Sequence[Any]]) -> dict[str, list[Any]]:
    named = ((at, name) for at, name in enumerate(grid.header) if name and name not in MEANINGS)
    return {
        name: [row[at] for row in rows if at < len(row) and as_name(row[at])] for at, name in named
    }


def _numbers(grid: Grid, rows: Sequence[Sequence[Any]], keys: Sequence[str]) -> dict[str, str]:
    """The columns that mostly hold numbers, but for those that name or count the rows."""
    found = {}
    for name, cells in _cells(grid, rows[:200]).items():
        is_label = name in keys or name.lower() in (
            *LIKELY_ITEMS,
            *TIME_COLUMNS[:6],
            "seed",
            "trial",
        )
        is_label |= [as_name(cell) for cell in cells[:4]] in (list("0123"), list("1234"))
        if not is_label and 2 * sum(map(is_number, cells)) > len(cells):
            found[name] = "s" if any(read_cell(cell).unit == "seconds" for cell in cells) else ""
    return found


def _likely_arm(grid: Grid, rows: Sequence[Sequence[Any]], metrics: dict[str, str]) -> list[str]:
    """The first column of text whose values repeat."""
    for name, cells in _cells(grid, rows).items():
        is_other = name in metrics or name.lower() in LIKELY_ITEMS
        if not is_other and cells and 2 * len(set(map(as_name, cells))) <= len(cells):
            return [name]
    return []


def _bound(table: Measurements, metric: str) -> str:
    """One that the middle candidate would about meet."""
    values, name = table.numbers[metric], metric if is_bare_name(metric) else f"`{metric}`"
    known = ~np.isnan(values)
    counts = np.bincount(table.arm_index[known])
    means = np.bincount(table.arm_index[known], values[known])[counts > 0] / counts[counts > 0]
    usual = float(np.median(means)) if len(means) else 1.0
    is_more = is_more_better(metric, table.units.get(metric, "")) or metric in table.booleans
    bound = float(f"{usual + abs(usual) * (-0.1 if is_more else 0.1):.2g}")
    return f"{name} {'>=' if is_more else '<='} {bound:.12g}{'s' if metric in table.mixed else ''}"
