"""Named columns out of any tables: the one reader behind every command."""

import bisect
import itertools
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.errors import TableError
from feasarm.tables import copies, header
from feasarm.tables.durations import seconds_in
from feasarm.tables.formats import folder_names, grids, tables_of
from feasarm.tables.names import as_name
from feasarm.tables.numbers import NumberColumn, is_number
from feasarm.tables.shapes import reshape
from feasarm.tables.shapes.rows import too_wide
from feasarm.tables.shapes.selection import from_path
from feasarm.tables.source import (
    FROM_PATH,
    Chunk,
    Grid,
    ReadOptions,
    Source,
    Texts,
    Wanted,
)
from feasarm.tables.spare import Spare
from feasarm.tables.summary_rows import labelled, names_a_total
from feasarm.text import listing, quote


@dataclass
class Columns:
    """An optional column that no file has is absent. One that some have is blank for the rest."""

    texts: dict[str, Texts] = field(default_factory=dict)
    numbers: dict[str, Floats] = field(default_factory=dict)
    booleans: set[str] = field(default_factory=set)  # of those, the ones written as true and false
    units: dict[str, str] = field(default_factory=dict)
    mixed: dict[str, list[str]] = field(default_factory=dict)  # several units, now all seconds
    warnings: list[str] = field(default_factory=list)
    labelled: list[tuple[int, str]] = field(default_factory=list)  # rows that may be summaries
    emptied: dict[tuple[str, ...], None] = field(default_factory=dict)  # arms that may have no row
    spare: dict[str, Spare] = field(default_factory=dict)  # the columns that nobody asked for
    files: list[Grid] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)  # each file's first row
    lines: Integers = field(default_factory=lambda: np.zeros(0, np.int64))

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return self.files[bisect.bisect(self.starts, row) - 1].place(int(self.lines[row]))


class _TextColumn:
    def __init__(self) -> None:
        self.names: dict[str, int] = {}
        self.parts: list[Integers] = []
        self._codes: dict[str, int] = {}  # by the cell as it was written

    def add_blanks(self, count: int) -> None:
        """They take no memory, since most optional columns are in no file."""
        code = self.names.setdefault("", len(self.names))
        self.parts.append(np.broadcast_to(np.int64(code), count))

    def add(self, cells: Sequence[str]) -> None:
        codes, names = self._codes, self.names
        try:
            self.parts.append(np.fromiter(map(codes.__getitem__, cells), np.int64, len(cells)))
        except KeyError:
            for cell in cells:
                if cell not in codes:
                    codes[cell] = names.setdefault(as_name(cell), len(names))
            self.add(cells)


def read_columns(
    source: Source,
    *,
    texts: Sequence[str],
    numbers: Sequence[str],
    optional: Collection[str] = (),
    if_numbers: Collection[str] = (),
    other_numbers: bool = False,
    spare: bool = False,
    options: ReadOptions,
    arm: Sequence[str] = (),
    percentiles: Collection[str] = (),
) -> Columns:
    """The first of `texts` is one that every row must fill.

    A column in `if_numbers` is passed over if it holds text. With `other_numbers`, every other
    column is read in that way. With `spare`, it keeps which cells of other columns are equal.
    """
    source = tables_of(source)
    asked = Wanted(texts, numbers, optional, options, arm, percentiles, folder_names(source))
    table, gathered = Columns(), {name: _TextColumn() for name in texts}
    found: list[dict[str, Floats]] = []
    present, numeric = set[str](), set[str]()
    times: dict[str, None] = {}
    units: list[dict[str, str]] = []  # for each file
    for written in grids(source, asked):
        is_named_by_path = written.path and arm and {*arm} <= {*FROM_PATH} - {*written.header}
        if written.path and is_named_by_path:
            table.emptied[from_path(written.path, arm, asked)] = None
            if not (any(written.header) or written.nested):
                continue
        grid = reshape(written, asked)
        places = {
            name: header.position(grid.name, grid.header, name) for name in [*texts, *numbers]
        }
        for name in [*asked.labels, *asked.metrics]:
            if places[name] is None:
                raise header.missing(grid, name)
        known = {name: at for name, at in places.items() if at is not None}
        present |= known.keys()
        chosen = [name for name in numbers if name in known]
        others = [name for at, name in enumerate(grid.header) if name and at not in known.values()]
        others = [name for name in others if others.count(name) == 1] if other_numbers else []
        known |= {name: grid.header.index(name) for name in others}
        readers = {name: NumberColumn(grid, name, options.decimal) for name in [*chosen, *others]}
        table.files.append(written)
        table.starts.append(len(table))
        watched: dict[int, Spare] = {}
        if spare and not grid.tool:
            taken = {known[name] for name in [*asked.labels, *chosen]}
            unused = ((at, name) for at, name in enumerate(grid.header) if at not in taken)
            watched = {at: table.spare.setdefault(name, Spare()) for at, name in unused}
        found.append(
            _read_grid(
                grid,
                known,
                gathered,
                readers,
                [name for name in chosen if name not in if_numbers],
                table,
                watched,
            )
        )
        numeric |= {name for name, reader in readers.items() if not reader.is_boolean}
        times |= {name: None for name in chosen if name in readers and readers[name].is_time}
        in_seconds = {name: "s" for name, reader in readers.items() if reader.is_time}
        units.append(
            {name: grid.units.get(grid.header[known[name]], "") for name in chosen} | in_seconds
        )
        table.mixed |= {
            x: grid.mixed[key] for x in chosen if (key := grid.header[known[x]]) in grid.mixed
        }
        table.warnings += (note for note in grid.notes if note not in table.warnings)
        table.emptied |= grid.emptied
    if not len(table):
        unmatched = [
            note for note in table.warnings if options.only and " has no row with " in note
        ]
        empty = (
            f"{table.files[0].name} has a header but no rows."
            if table.files
            else "Every file is empty."
        )
        raise TableError((unmatched or [empty])[0])
    if times:
        table.warnings.append(f"Times under {listing(map(quote, times))} are read in seconds.")
    for name in filter(present.__contains__, texts):
        table.texts[name] = Texts(tuple(gathered[name].names), np.concatenate(gathered[name].parts))
    table.units = {name: unit for name in numbers if (unit := _one_unit(name, units, found))}
    for name in table.units:
        if len(distinct := {own[name] for own in units if own.get(name)}) > 1:
            table.mixed[name] = sorted(distinct)
    sizes = np.diff([*table.starts, len(table)])
    for name in dict.fromkeys(itertools.chain(*found)):
        parts = [
            each.get(name, np.full(size, np.nan)) for each, size in zip(found, sizes, strict=True)
        ]
        if name in numbers or not np.isnan(np.concatenate(parts)).all():
            table.numbers[name] = np.concatenate(parts)
    table.booleans = table.numbers.keys() - numeric
    _refuse_copies(table)
    return table


def _one_unit(name: str, units: list[dict[str, str]], found: list[dict[str, Floats]]) -> str:
    """The unit of a metric. If the files have different units of time, it becomes seconds."""
    distinct = {own[name] for own in units if own.get(name)}
    if len(distinct) < 2:
        return "".join(distinct)
    if not all(map(seconds_in, distinct)):
        raise TableError(
            f"The files have {quote(name)} in {listing(sorted(distinct))}, which cannot be "
            "compared. Check them apart."
        )
    for own, values in zip(units, found, strict=True):
        if own.get(name):
            values[name] = values[name] * seconds_in(own[name])
    return "s"


def _refuse_copies(table: Columns) -> None:
    """Two tables with the same rows would count twice. If chance might explain it, only warn."""
    if len(table.files) < 2:
        return
    seen: dict[bytes, Grid] = {}
    columns = [*(each.codes for each in table.texts.values()), *table.numbers.values()]
    spans = itertools.pairwise([*table.starts, len(table)])
    for grid, (start, stop) in zip(table.files, spans, strict=True):
        rows = np.column_stack([column[start:stop] for column in columns])
        if (
            start == stop
            or (first := seen.setdefault(sha256(rows.tobytes()).digest(), grid)) is grid
        ):
            continue
        message = f"{grid.name} has the same rows as {first.name}"
        values = {0: list(map(tuple, np.nan_to_num(rows[:, len(table.texts) :]).tolist()))}
        pairs = math.comb(len(table.files), 2)  # Any two of the files might have matched.
        if (chance := copies.chance_of_copy(values, values) * pairs) < copies.CHANCE:
            raise TableError(f"{message}, and they would count twice. Give only one.")
        if chance < 1 or pairs == 1:
            table.warnings.append(f"{message}. If they are the same results, they count twice.")


def _read_grid(
    grid: Grid,
    places: dict[str, int],
    texts: dict[str, _TextColumn],
    numbers: dict[str, NumberColumn],
    required: Collection[str],
    table: Columns,
    watched: dict[int, Spare],
) -> dict[str, Floats]:
    all_lines, key = [table.lines], places[next(iter(texts))]
    count, taken = len(table), {key, *(places[name] for name in required)}
    spare = [at for at in range(len(grid.header)) if at not in taken and not grid.tool]
    present = {name: column for name, column in texts.items() if name in places}
    for chunk in grid.chunks:
        lines, columns = _tidy(grid, chunk, key, table.warnings, is_first=count == len(table))
        if not lines:
            continue
        labels = labelled((columns[at] for at in spare), is_text=bool(grid.separator))
        table.labelled += ((count + at, word) for at, word in labels)
        for at, each in watched.items():
            each.add(count, columns[at] if grid.separator else list(map(as_name, columns[at])))
        count += len(lines)
        whole = isinstance(lines, range)
        all_lines.append(np.arange(lines[0], lines[-1] + 1) if whole else np.array(lines))
        for name, column in present.items():
            cells = columns[places[name]]
            column.add(cells if grid.separator else list(map(as_name, cells)))
        for name in list(numbers):
            try:
                numbers[name].add(lines, columns[places[name]])
            except TableError:
                if name in required:
                    raise
                del numbers[name]
    if count > len(table):
        for name in texts.keys() - present.keys():
            texts[name].add_blanks(count - len(table))
    table.lines = np.concatenate(all_lines)
    clues, values = {clue for name in required for clue in numbers[name].clues}, {}
    for name, reader in numbers.items():
        try:
            values[name] = reader.values(clues)
        except TableError:
            if name in required:
                raise
    return values


def _tidy(grid: Grid, chunk: Chunk, key: int, warnings: list[str], is_first: bool) -> Chunk:
    """Of the rows of data alone: their lines, and their cells as a column for each heading."""
    (lines, rows), width = chunk, len(grid.header)
    if grid.separator and set(map(len, rows)) == {width}:
        cells = list(itertools.chain.from_iterable(rows))
        keys = set(map(str.strip, set(cells[key::width])))
        if keys.isdisjoint(["", grid.header[key], f"\ufeff{grid.header[key]}"]):
            return lines, [cells[at::width] for at in range(width)]
    kept_lines, kept = [], list[Sequence[Any]]()
    for line, row in zip(lines, rows, strict=True):
        if len(row) == width and as_name(row[key]) not in ("", grid.header[key]):
            kept_lines.append(line)
            kept.append(row)
            continue
        cells = [*map(as_name, row), *[""] * (width - len(row))]
        filled = [cell for cell in cells if cell]
        if not filled or cells[:width] == grid.header:  # files joined end to end repeat the header
            continue
        lone = (
            len(filled) == 1
            and cells[0]
            and (key > 0 or (grid.separator and len(row) == 1 < width))
        )
        if lone or cells[0].startswith("#") or (not cells[key] and any(map(names_a_total, filled))):
            warnings.append(f"{grid.place(line)}: left out {quote(filled[0])}, a note or a total.")
        elif any(cells[width:]):
            raise too_wide(grid, line, row)
        elif not cells[key] and is_first and not kept and not any(map(is_number, filled)):
            warnings.append(f"{grid.place(line)}: left out {listing(filled)}, a row of units.")
        elif not cells[key]:
            raise TableError(
                f"{grid.place(line)}, column {quote(grid.header[key])} is empty. Fill it in on "
                "every row, or take the row out if it is a total."
            )
        else:
            kept_lines.append(line)
            kept.append([*row, *[""] * (width - len(row))])
    return kept_lines, list(zip(*kept, strict=False))
