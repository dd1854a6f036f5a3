"""Excel workbooks."""

import io
import warnings
from collections.abc import Sequence
from typing import Any

from feasarm.errors import TableError
from feasarm.tables import header
from feasarm.tables.names import as_name
from feasarm.tables.source import Grid
from feasarm.text import listing, quote, suggest


def read_workbook(name: str, data: bytes, sheet: str | None, wanted: Sequence[str]) -> Grid:
    """Without a choice of sheet, the one that has the wanted columns."""
    sheets = _sheets(name, data, sheet)
    tops = {
        title: header.best_row(rows[: header.SEARCHED_ROWS], wanted)
        for title, rows in sheets.items()
    }
    scores = {title: header.likeness(sheets[title][top], wanted) for title, top in tops.items()}
    if len(fitting := [title for title in scores if scores[title][0] == len(wanted)]) > 1:
        raise TableError(f"{name}: the sheets {listing(fitting)} all fit. Pick one with --sheet.")
    title = max(scores, key=scores.__getitem__)
    rows, top = sheets[title], tops[title]
    # Cells cannot slip sideways here, so one that has no header is only a note in the margin.
    names = [*map(as_name, rows[top]), *[""] * (max(map(len, rows)) - len(rows[top]))]
    body = (range(top + 2, len(rows) + 1), rows[top + 1 :])
    return Grid(f"{name}, sheet {quote(title)}", names, iter([body]), "row")


def _sheets(name: str, data: bytes, chosen: str | None) -> dict[str, list[Any]]:
    import openpyxl

    def load(computed: bool) -> dict[str, list[Any]]:
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=computed)
        found = {}
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs store a wrong size, and rows would be lost
            skipped = chosen is not None and header.fold(chosen) != header.fold(sheet.title)
            found[sheet.title] = [] if skipped else list(sheet.iter_rows()) or [()]
        return found

    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            computed, typed = load(True), load(False)
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise TableError(f"{name} is not a readable xlsx workbook ({error}).") from None
    if not any(computed.values()):
        raise TableError(f"{name} has no sheet {quote(chosen)}. {suggest(str(chosen), computed)}")
    return {
        title: [list(map(_value, *pair)) for pair in zip(rows, typed[title], strict=True)]
        for title, rows in computed.items()
        if rows
    }


def _value(computed: Any, typed: Any) -> Any:
    """A formula that was never calculated stays as its text, so that it cannot pass for a blank."""
    if computed.value is None and typed.data_type == "f" and computed.data_type == "n":
        return str(typed.value)
    padded = type(computed.value) is int and set(computed.number_format) == {"0"}
    return str(computed.value).zfill(len(computed.number_format)) if padded else computed.value
