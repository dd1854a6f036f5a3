"""Finding the header: it is the first row that holds the wanted names."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from feasarm.calling import option
from feasarm.errors import TableError
from feasarm.tables.names import as_name
from feasarm.tables.source import CANDIDATE, MEANINGS, Grid
from feasarm.tables.tools import TOOLS, advice
from feasarm.tables.tools.tool import Tool
from feasarm.text import listing, quote, suggest

SEARCHED_ROWS, _LISTED = 100, 60
_NUMBER = re.compile(r"-?[0-9][0-9.]*")


def fold(cell: Any) -> str:
    """A column's name without its case and spacing."""
    name = unicodedata.normalize("NFKC", as_name(cell))
    return " ".join(name.casefold().replace("_", " ").split())


_SIGNATURES = [(each, set(map(fold, each.columns))) for each in TOOLS if each.columns]


def likeness(row: Sequence[Any], wanted: Sequence[str]) -> tuple[int, int]:
    """How many wanted names a row holds; then, to choose a row for an error, how many words."""
    names = set(map(fold, row))
    found = sum(fold(name) in names for name in wanted)
    return found, 0 if found == len(wanted) > 0 else sum(name[:1].isalpha() for name in names)


def best_row(rows: Sequence[Sequence[Any]], wanted: Sequence[str]) -> int:
    """A known tool's header comes first, since it may name the wanted metrics only in its rows."""
    return max(
        range(len(rows)), key=lambda at: (bool(tool_of(rows[at])), likeness(rows[at], wanted))
    )


def tool_of(row: Sequence[Any]) -> Tool | None:
    """The tool whose header this is."""
    names = set(map(fold, row))
    fitting = (tool for tool, columns in _SIGNATURES if columns <= names)
    return next((tool for tool in fitting if tool.also(list(map(as_name, row)))), None)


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
    known = [each for each in grid.header if each and each not in MEANINGS]
    if not known and not grid.nested:
        return TableError(f"{grid.name} is empty. It needs a header and rows.")
    if name == CANDIDATE:
        return TableError(
            f"Say which column of {grid.name} names the candidates, with {option('arm')}. "
            f"If each has its own, use {option('wide', True)}. "
            f"It has {listing(map(quote, known), _LISTED)}."
        )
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
    has = (
        f"Its metrics are {listing(map(quote, grid.metrics), _LISTED)}. {has}"
        if grid.metrics
        else has
    )
    parts = [hint if hint.startswith("Did") else "", has, advice(known)]
    return TableError(" ".join([f"{grid.name} has no column {quote(name)}.", *filter(None, parts)]))
