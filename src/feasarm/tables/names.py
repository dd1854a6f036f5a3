"""Cells as names. A name stays text: 007 is not 7, and NA is not a blank."""

import datetime
import re
import unicodedata
from typing import Any

from feasarm.text import printable

NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # full-width forms to ASCII
_FORMULA = re.compile(r"'*[\s]*[=+\-@]|'*[\t\r]")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b")) | {0xA0: " "}


def as_name(cell: Any) -> str:
    """The cell's text without padding, and without the mark that `guarded` adds."""
    if type(cell) is not str:
        if isinstance(cell, float):
            return "" if cell != cell else repr(float(cell)).removesuffix(".0")
        if isinstance(cell, datetime.datetime):
            return str(cell).removesuffix(" 00:00:00")
        cell = "" if cell is None else str(cell)
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell.translate(_INVISIBLE))
    name: str = cell.strip()
    return name[1:].strip() if name[:1] == "'" and _FORMULA.match(name) else name


def guarded(text: str) -> str:
    """With an apostrophe in front if a spreadsheet would otherwise run it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def same_name(found: str, name: str) -> bool:
    """Whether `found` is what a trip through a spreadsheet can make of `name`, as 7 of 007."""
    if found.casefold() in (as_name(name).casefold(), as_name(printable(name)).casefold()):
        return True
    try:
        return float(found.replace(",", ".")) == float(name)
    except ValueError:
        return False
