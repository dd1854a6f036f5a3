"""Excel workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from typing import Any

from feasarm.calling import option
from feasarm.errors import InputError, TableError
from feasarm.limits import within_limit
from feasarm.tables import header
from feasarm.tables.names import as_name
from feasarm.tables.packed import refuse_too_large
from feasarm.tables.source import Grid, Wanted
from feasarm.text import listing, quote, suggest

_EMPTY, _REMEDY = "empty cells in a workbook", "Delete what stands far from the table, or save CSV."
# openpyxl's quick reader skips merged cells.
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z])([0-9]+):\1([0-9]+)""")
_NEVER_CALCULATED = re.compile(rb"""fullCalcOnLoad=["'](1|true)""")


def read_workbook(name: str, data: bytes, asked: Wanted) -> Grid:
    """Without a choice of sheet, the one that has the wanted columns."""
    (sheets, merged), wanted = _sheets(name, data, asked.options.sheet), asked.names
    tops = {
        title: header.best_row(rows[: header.SEARCHED_ROWS], wanted)
        for title, rows in sheets.items()
    }
    scores = {title: header.likeness(sheets[title][top], wanted) for title, top in tops.items()}
    if len(fitting := [title for title in scores if scores[title][0] == len(wanted)]) > 1:
        raise TableError(
            f"{name}: the sheets {listing(fitting)} all fit. Pick one with {option('sheet')}."
        )
    title = max(scores, key=scores.__getitem__)
    rows, top = sheets[title], tops[title]
    # Cells cannot slip sideways here, so one that has no header is only a note in the margin.
    names = list(map(as_name, rows[top]))
    labels = {header.position(name, names, label) for label in asked.labels}
    for at, first, last in merged[title]:  # a name that spans several rows is that of each
        if at not in labels or not top + 1 < first <= len(rows):
            continue
        for row in rows[first:last]:
            if row and at < len(rows[first - 1]):
                row += [None] * (at + 1 - len(row))
                row[at] = rows[first - 1][at]
    body = (range(top + 2, len(rows) + 1), [row[: len(names)] for row in rows[top + 1 :]])
    within_limit(_EMPTY, sum(len(names) - len(row) for row in body[1]), _REMEDY)
    return Grid(f"{name}, sheet {quote(title)}", names, iter([body]), "row")


def _sheets(
    name: str, data: bytes, chosen: str | None
) -> tuple[dict[str, list[Any]], dict[str, Any]]:
    """By title, each sheet's rows; and its merged cells, as a column and a first and last row."""
    import openpyxl

    merged: dict[str, Any] = {}

    def load(computed: bool) -> dict[str, list[Any]]:
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=computed)
        found = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs store a wrong size, and rows would be lost
            skipped = chosen is not None and header.fold(chosen) != header.fold(sheet.title)
            found[sheet.title] = [] if skipped else _rows(sheet) or [{}]
            if computed and not skipped:
                spans = _MERGED.findall(archive.read(sheet._worksheet_path))
                merged[sheet.title] = [(ord(at) - ord("A"), int(a), int(b)) for at, a, b in spans]
        return found

    try:
        # The warnings are about styles and extensions.
        with warnings.catch_warnings(action="ignore"), zipfile.ZipFile(io.BytesIO(data)) as archive:
            refuse_too_large(archive.infolist())
            computed, typed = load(True), load(False)
            stale = _is_stale(archive)
    except InputError as error:
        raise TableError(f"{name}: {error}") from None
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise TableError(f"{name} is not a readable xlsx workbook ({error}).") from None
    if not any(computed.values()):
        raise TableError(f"{name} has no sheet {quote(chosen)}. {suggest(str(chosen), computed)}")
    sheets = {title: _values(rows, typed[title], stale) for title, rows in computed.items() if rows}
    return sheets, merged


def _rows(sheet: Any) -> list[dict[int, Any]]:
    """Each row's cells by column. openpyxl pads a row up to its last cell, however far that is."""
    from openpyxl.cell.read_only import EMPTY_CELL

    rows, empty = [], 0
    for row in sheet.iter_rows():
        rows.append({cell.column: cell for cell in row if cell is not EMPTY_CELL})
        within_limit(_EMPTY, empty := empty + len(row) - len(rows[-1]), _REMEDY)
    return rows


def _values(computed: list[Any], typed: list[Any], stale: bool) -> list[list[Any]]:
    """As lists. Past the first columns, those that no row uses are left out."""
    used = sorted({*range(1, 27), *(column for row in computed for column in row)})
    places = {column: at for at, column in enumerate(used)}
    rows = []
    for cells, sources in zip(computed, typed, strict=True):
        rows.append(row := [None] * (places[max(cells)] + 1 if cells else 0))
        for column, cell in cells.items():
            row[places[column]] = _value(cell, sources[column], stale)
    return rows


def _is_stale(archive: zipfile.ZipFile) -> bool:
    """Whether its writer left the formulas for a spreadsheet to calculate, as XlsxWriter does."""
    parts = (name for name in archive.namelist() if name.endswith("/workbook.xml"))
    return any(_NEVER_CALCULATED.search(archive.read(name)) for name in parts)


def _value(computed: Any, typed: Any, stale: bool) -> Any:
    """A formula that was never calculated stays as its text, and cannot pass for a blank or a 0."""
    lacks_value = computed.value is None or (stale and computed.value == 0)
    if lacks_value and typed.data_type == "f" and computed.data_type == "n":
        return str(typed.value)
    if isinstance(computed.value, datetime.time) and "s" not in computed.number_format.lower():
        return computed.value.strftime("%H:%M")  # Whoever typed 1:30 may have meant 90 seconds.
    padded = type(computed.value) is int and set(computed.number_format) == {"0"}
    return str(computed.value).zfill(len(computed.number_format)) if padded else computed.value
