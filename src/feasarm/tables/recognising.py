"""From a file that a known tool wrote to a grid, with columns that say what its rows mean."""

import dataclasses
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from feasarm.errors import FeasarmError, TableError
from feasarm.tables.documents import flattened
from feasarm.tables.durations import SECONDS
from feasarm.tables.header import fold, tool_of
from feasarm.tables.names import as_name
from feasarm.tables.shapes.rows import rebuilt, rows_of
from feasarm.tables.source import CANDIDATE, CASE, PROCESS, SETTINGS, Grid, Wanted
from feasarm.tables.tools import TOOLS
from feasarm.tables.tools.tool import (
    IN_A_PROCESS,
    LINE,
    TIME,
    Entry,
    File,
    Record,
    Tool,
    value_of,
)
from feasarm.text import listing, plural

_OPENING = 100_000  # characters of a text by which it is recognised


def tool_of_values(values: list[tuple[int, Any]]) -> Tool | None:
    fitting = (each for each in TOOLS if each.document and each.document(values[0][1]))
    return next((each for each in fitting if each.also([value for _, value in values])), None)


def tool_of_root(tag: str) -> Tool | None:
    return next((each for each in TOOLS if tag in each.roots), None)


def tool_of_opening(text: str) -> Tool | None:
    return next((x for x in TOOLS if x.opening and re.match(x.opening, text[:_OPENING])), None)


def tool_of_text(text: str) -> Tool | None:
    return next((each for each in TOOLS if each.text and each.text(text[:_OPENING])), None)


def by_its_header(grid: Grid, wanted: Wanted) -> Grid:
    """The grid itself, unless it has the columns of some tool."""
    if grid.tool or wanted.options.wide or not (tool := tool_of(grid.header)):
        return grid
    names = [_as_spelt_by(tool, name) for name in grid.header]
    records = _records(grid, names)
    return read_as(tool, list(records) if tool.account else records, grid, wanted)


def _as_spelt_by(tool: Tool, name: str) -> str:
    for own in (*tool.columns, *tool.others):
        end = len(own) if own.endswith(("_", ".")) else len(name)
        if end <= len(name) and fold(name[:end]) == fold(own):
            return own + name[end:]
    return name


def _records(grid: Grid, names: list[str]) -> Iterator[Record]:
    """A tool fills every row, so one that stops short is a note or was cut off."""

    def whole(chunks: Iterable[Any]) -> Iterator[Any]:
        for lines, rows in chunks:
            kept = [at for at, row in enumerate(rows) if _is_whole(grid, lines[at], row)]
            yield [lines[at] for at in kept], [rows[at] for at in kept]

    for line, row in rows_of(dataclasses.replace(grid, chunks=whole(grid.chunks))):
        yield {LINE: line, **dict(zip(names, row, strict=True))}


def _is_whole(grid: Grid, line: int, row: Any) -> bool:
    if line == grid.open_line and len(row) < len(grid.header):
        grid.faults.append(f"its last line, {line:,}, was cut off")
        return False
    if len(grid.header) > 2 and not any(map(as_name, row[1:])) and any(map(as_name, row)):
        grid.notes.append(f"{grid.place(line)}: left out a line that is a note.")
        return False
    return True


def read_as(tool: Tool, content: Any, grid: Grid, wanted: Wanted) -> Grid:
    """`grid` gives the file's name and kind. Its header and rows are replaced."""
    file = File(
        grid.name,
        grid.path,
        wanted.metrics,
        wanted.percentiles,
        wanted.options.decimal,
        wanted.entries,
    )
    try:
        runs = list(tool.read(content, file))
        grid.faults.extend(dict.fromkeys(tool.account(content, runs, file)) if tool.account else ())
    except (LookupError, TypeError, AttributeError, ValueError, ZeroDivisionError) as error:
        if isinstance(error, FeasarmError):
            raise
        raise TableError(
            f"{grid.name} looks like a file of {tool.name}, but a part of it is missing or has "
            f"been changed ({type(error).__name__}: {error}). Export it again."
        ) from None
    if TIME in wanted.metrics:
        runs = [_with_time(each, file) for each in runs]
    if wanted.entries:
        return dataclasses.replace(grid, tool=tool, entries=runs)
    if not (runs := _measured(runs, tool, grid, wanted)) and (grid.faults or tool.tests):
        raise TableError(f"{grid.name} has no result: {(grid.faults or ['no test ran'])[0]}.")
    if tool.timing == IN_A_PROCESS:
        runs = [dataclasses.replace(x, process=0) if x.process is None else x for x in runs]
    rows = [_cells(run, at, grid, wanted) for at, run in enumerate(runs)]
    names = dict.fromkeys(name for keys in dict.fromkeys(map(tuple, rows)) for name in keys)
    metrics = {name: unit for run in runs for name, unit in run.metrics.items() if name in names}
    if runs and (grid.faults or all(run.failed is True or run.skipped for run in runs)):
        names |= dict.fromkeys(wanted.metrics)
    columns = {name: name for name in names if name != LINE}
    for name in set(wanted.names) - columns.keys():  # It may be spelt with the path to its list.
        for own in (own for own in names if name.endswith(f".{own}") and own in metrics):
            columns[name] = own
    spell = _as_text(wanted) if grid.separator else lambda cell: cell
    lines = (row.get(LINE, at) for at, row in enumerate(rows, 1))
    listed = ([spell(row.get(own)) for own in columns.values()] for row in rows)
    made = rebuilt(grid, list(columns), zip(lines, listed, strict=True))
    return dataclasses.replace(made, tool=tool, metrics=metrics)


def _with_time(entry: Entry, file: File) -> Entry:
    """`time` stands for the main metric, if that is a time or the operations in one."""
    name, unit = next(iter(entry.metrics.items()), (TIME, ""))
    if TIME in entry.metrics or unit.removesuffix("/op").removeprefix("ops/") not in SECONDS:
        return entry
    value = value_of(entry, name)
    if unit.startswith("ops/"):
        value = [1 / x if x else None for x in map(file.number, value or ())]
        unit = f"{unit.removeprefix('ops/')}/op"
    fields, metrics = entry.fields | {TIME: value}, {**entry.metrics, TIME: unit}
    return dataclasses.replace(entry, fields=fields, metrics=metrics)


def _measured(runs: list[Entry], tool: Tool, grid: Grid, wanted: Wanted) -> list[Entry]:
    """A candidate with nothing but skipped runs keeps one, with no values, so that it shows.

    A skipped test does not, since a suite may pass without it.
    """
    if not (skipped := Counter(run.skipped for run in runs if run.skipped)):
        return runs
    if tool.tests:
        names = listing((run.name[1] for run in runs if run.skipped), 4)
        grid.notes.append(f"These tests were skipped in a run, and have no result in it: {names}.")
        return [run for run in runs if not run.skipped]
    for why, count in skipped.items():
        verb = why.replace("were", "was") if count == 1 else why
        grid.notes.append(f"{grid.name}: left out {plural(count, 'run')} that {verb}.")
    seen, kept = {_settings(run) for run in runs if not run.skipped}, []
    for run in runs:
        if not run.skipped:
            kept.append(run)
        elif (key := _settings(run)) not in seen:
            seen.add(key)
            blanks = dict.fromkeys([*run.metrics, *wanted.metrics])
            kept.append(
                dataclasses.replace(
                    run, fields=flattened(run.fields, wanted) | blanks, failed=False
                )
            )
    return kept


def _settings(run: Entry) -> str:
    """As candidates.py reads them."""
    word, name = run.name
    last = {word: name} if word and name else {}
    return json.dumps({"own": run.settings, "context": run.context, "last": last}, default=str)


def _cells(run: Entry, at: int, grid: Grid, wanted: Wanted) -> Record:
    cells = flattened(run.fields, wanted)
    cells |= {
        f"{name} unit": unit
        for name, unit in run.metrics.items()
        if unit and name in wanted.metrics
    }
    cells[CANDIDATE] = run.name[1] if run.name[1] is not None else wanted.folder_of(grid.path)
    cells[SETTINGS] = _settings(run)
    if run.case is not None:
        cells[CASE] = run.case
    if run.process is not None:
        own = f"{grid.name} {at if isinstance(run.process, list) else cells[SETTINGS]}"
        cells[PROCESS] = (
            [f"{own} {x}" for x in run.process]
            if isinstance(run.process, list)
            else f"{own} {run.process}"
        )
    if run.failed is not None:
        cells.setdefault("failed", run.failed)
    return cells


def _as_text(wanted: Wanted) -> Any:
    """For a grid whose cells are all text. A number gets digits enough to leave no doubt."""

    def spell(cell: Any) -> str:
        if type(cell) is str:
            return cell
        if isinstance(cell, float):
            return f"{cell:.16e}".replace(".", wanted.options.decimal or ".")
        return "" if cell is None else json.dumps(cell)

    return spell
