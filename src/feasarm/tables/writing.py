"""Tables out, such that a spreadsheet shows users' text and never runs it."""

import csv
import io
import json
import os
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from feasarm.errors import InputError, StorageError
from feasarm.tables.names import guarded
from feasarm.text import listing, printable

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".xlsx")
Rows = Iterable[Sequence[Any]]


def check_destination(path: Path, suffixes: Sequence[str]) -> None:
    """Refuse a path that cannot be written, before the work that would go into it."""
    shown = printable(str(path))
    if path.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {shown}: the extensions are {listing(suffixes, 12)}.")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"Cannot write {shown}: name a file in a folder that can be written.")


def write_file(path: Path, content: str | bytes) -> None:
    """All or nothing: a failure leaves any earlier file as it was."""
    draft = path.with_name(f".feasarm-{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise StorageError(f"Cannot write {printable(str(path))}: {error.strerror}.") from None


def write_table(path: Path, header: Sequence[str], rows: Rows) -> None:
    check_destination(path, TABLE_SUFFIXES)
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        write_file(path, _workbook(header, rows))
    elif suffix == ".jsonl":
        write_file(
            path, "".join(json.dumps(dict(zip(header, r, strict=True))) + "\n" for r in rows)
        )
    else:
        text = csv_text(header, rows, "\t" if suffix == ".tsv" else ",")
        write_file(path, text if text.isascii() else f"\ufeff{text}")  # Excel needs the mark


def csv_text(header: Sequence[str], rows: Rows, separator: str = ",") -> str:
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(
        [guarded(printable(cell)) if isinstance(cell, str) else cell for cell in row]
        for row in [header, *rows]
    )
    return out.getvalue()


def _must_be_text(cell: Any) -> bool:
    """A spreadsheet keeps 15 digits of a number, and would round a longer id."""
    return isinstance(cell, str) or (isinstance(cell, int) and abs(cell) >= 10**15)


def _workbook(header: Sequence[str], rows: Rows) -> bytes:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell

    book, out = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("feasarm")

    def text(value: str) -> Any:
        cell = WriteOnlyCell(sheet, printable(value))
        cell.data_type, cell.number_format = "s", "@"  # openpyxl takes a leading = for a formula
        return cell

    for row in [header, *rows]:
        sheet.append([text(str(cell)) if _must_be_text(cell) else cell for cell in row])
    book.save(out)
    return out.getvalue()


def cell(value: Any) -> Any:
    """A parameter or an item as one cell of a table."""
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    if isinstance(value, dict | list | tuple):
        return json.dumps(value, default=str, ensure_ascii=False)
    return value if value is None or isinstance(value, str | int | float) else str(value)
