"""Finding the header: it is the first row that holds the wanted names."""

import unicodedata
from collections.abc import Sequence
from typing import Any

from feasarm.errors import TableError
from feasarm.tables.names import as_name
from feasarm.text import quote, suggest

SEARCHED_ROWS = 100


def fold(cell: Any) -> str:
    """A column's name without its case and spacing."""
    name = unicodedata.normalize("NFKC", as_name(cell))
    return " ".join(name.casefold().replace("_", " ").split())


def likeness(row: Sequence[Any], wanted: Sequence[str]) -> tuple[int, int]:
    """How many wanted names a row holds; then, to choose a row for an error, how many words."""
    names = set(map(fold, row))
    found = sum(fold(name) in names for name in wanted)
    return found, 0 if found == len(wanted) else sum(name[:1].isalpha() for name in names)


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


def missing(table: str, header: Sequence[str], name: str) -> TableError:
    known = [each for each in header if each]
    if not known:
        return TableError(f"{table} is empty. It needs a header and rows.")
    nested = [each for each in known if fold(each).endswith(f".{fold(name)}")]
    hint = f"Did you mean {quote(nested[0])}?" if nested else suggest(name, known)
    return TableError(f"{table} has no column {quote(name)}. {hint}")
