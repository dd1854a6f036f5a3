"""Finding the header: it is the first row that holds the wanted names."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from feasarm.errors import TableError
from feasarm.tables.names import as_name
from feasarm.tables.source import Grid
from feasarm.tables.summary_files import advice
from feasarm.text import listing, quote, suggest

SEARCHED_ROWS, _LISTED = 100, 60
_NUMBER = re.compile(r"-?[0-9][0-9.]*")


def fold(cell: Any) -> str:
    """A column's name without its case and spacing."""
    name = unicodedata.normalize("NFKC", as_name(cell))
    return " ".join(name.casefold().replace("_", " ").split())


def likeness(row: Sequence[Any], wanted: Sequence[str]) -> tuple[int, int]:
    """How many wanted names a row holds; then, to choose a row for an error, how many words."""
    names = set(map(fold, row))
    found = sum(fold(name) in names for name in wanted)
    return found, 0 if found == len(wanted) > 0 else sum(name[:1].isalpha() for name in names)


def best_row(rows: Sequence[Sequence[Any]], wanted: Sequence[str]) -> int:
    return max(range(len(rows)), key=lambda at: likeness(rows[at], wanted))


def position(table: str, header: Sequence[str], name: str) -> int | None:
    """Of the column with this name, or else of the one that differs only by case or spacing."""
    found = [at for at, each in enumerate(header) if each == name]
    found = found or [at for at, each in enumerate(header) if fold(each) == fold(name)]
    if len(found) > 1:
        raise TableError(
            f"{table}: columns {found[0] + 1} and {found[1] + 1} are both named {quote(name)}. "
            "Rename one."
        )
    return found[0] if found else None


def missing(grid: Grid, name: str) -> TableError:
    known = [each for each in grid.header if each]
    if not known and not grid.nested:
        return TableError(f"{grid.name} is empty. It needs a header and rows.")
    pieces = [piece.strip(' "') for each in known for piece in re.split(r"[,;\t|]", each)]
    if grid.separator and len(known) == 1 < len(pieces) and fold(name) in map(fold, pieces):
        return TableError(
            f"{grid.name} has each whole line in quotes, and so only one column. A spreadsheet "
            "does that to a CSV file that it opened as one column: use the original, or split it."
        )
    if known and 2 * sum(bool(_NUMBER.fullmatch(piece)) for piece in pieces) >= len(pieces):
        return TableError(
            f"{grid.name} has no column {quote(name)}, and seems to have no header: its names "
            f"would be {listing(known)}. Add a first row that names the columns."
        )
    known = [each for each in dict.fromkeys([*known, *grid.nested]) if each != name]
    near = [each for each in known if f".{fold(name)}." in f".{fold(each)}."]
    hint = f"Did you mean {quote(near[0])}?" if near else suggest(name, known)
    has = f"It has {listing(map(quote, known), _LISTED)}."
    parts = [hint if hint.startswith("Did") else "", has, advice(known)]
    return TableError(" ".join([f"{grid.name} has no column {quote(name)}.", *filter(None, parts)]))
