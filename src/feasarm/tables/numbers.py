"""Cells as numbers, in the spellings that people and spreadsheets use."""

import datetime
import math
import numbers
import re
import string
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from feasarm.calling import option
from feasarm.checks import Floats
from feasarm.errors import TableError
from feasarm.tables.durations import split_duration
from feasarm.tables.names import NARROW
from feasarm.tables.source import Grid
from feasarm.text import quote

_BLANKS = ["na", "n/a", "n.a.", "#n/a", "#nv", "<na>", "nan", "null", "none", "nil", "missing"]
_BLANKS += ["nat", "*", ".", "._", *(f".{x}" for x in string.ascii_lowercase)]  # SAS, Minitab
GRADES = {"C": "true", "I": "false", "N": "false", "P": "0.5"}  # Inspect's; P is partly correct
_TIME = "seconds"
_TRUE = ["true", "yes", "y", "pass", "wahr", "vrai", "verdadero"]
_FALSE = ["false", "no", "n", "fail", "falsch", "faux", "falso"]
_WORDS = {
    **dict.fromkeys([*_BLANKS, "", "-", "--", "–", "—", "?"], "nan"),
    **dict.fromkeys(_TRUE, "1"),
    **dict.fromkeys(_FALSE, "0"),
}
_COMMON = {case(word): x for word, x in _WORDS.items() for case in (str, str.upper, str.title)}
_DRESSED = re.compile(
    r"([+-]?)([$€£¥]?)\s*([+-]?)([0-9.,]+(?:[\s'’][0-9]{3}(?![0-9])[0-9.,]*)*)"
    r"(?:e([+-]?[0-9]{1,4}))?\s*([$€£¥%]?)"
)
_SHAPES = {
    mark: re.compile(
        rf"([0-9]*|(?P<grouped>[1-9][0-9]{{0,2}}(?:[{other}][0-9]{{2,3}})*[{other}][0-9]{{3}}))"
        rf"(?:[{mark}]([0-9]*))?"
    )
    for mark, other in (".,", ",.")
}


class Reading(NamedTuple):
    """A cell's value with a decimal point and with a decimal comma; infinite if it has none.

    `clue` is the mark that the cell has or implies, then "?" if the other would do too, as in
    1,234, or "!" if the other groups its digits, as in 1,234.5.
    """

    point: float
    comma: float
    clue: str = ""
    unit: str = ""


def read_cell(cell: Any) -> Reading:
    if isinstance(cell, datetime.timedelta):
        return Reading(cell.total_seconds(), cell.total_seconds(), unit=_TIME)
    if isinstance(cell, datetime.time):  # A workbook keeps a length under a day as a time of day.
        cell = cell.isoformat()
    if not isinstance(cell, str):
        value = math.nan if cell is None else math.inf
        if isinstance(cell, numbers.Real | Decimal | np.bool_):
            with suppress(OverflowError, ValueError):
                value = float(str(cell) if isinstance(cell, np.float32 | np.float16) else cell)
        return Reading(value, value)
    text = cell.translate(NARROW).strip().lower().replace("−", "-")
    if text in _WORDS:
        return Reading(float(_WORDS[text]), float(_WORDS[text]))
    parts = _DRESSED.fullmatch(text.removeprefix("'")) if len(text) < 400 else None
    if not parts and len(text) < 400 and (duration := split_duration(text)):
        point, comma, clue, _ = read_cell(duration[0])
        point, comma = (
            float(Decimal(repr(x)) * duration[1]) if x < math.inf else x for x in (point, comma)
        )
        return Reading(point, comma, clue, _TIME)
    if not parts or (parts[1] and parts[3]) or not parts[4].strip(".,"):
        return Reading(math.inf, math.inf)
    digits, unit = re.sub(r"[\s'’]", "", parts[4]), parts[2] + parts[6]
    exponent = int(parts[5] or 0) - (2 if unit.endswith("%") else 0)
    values, clue = [], ""
    for mark, shape in _SHAPES.items():
        if not (match := shape.fullmatch(digits)):
            values.append(math.inf)
            continue
        whole = re.sub("[.,]", "", match[1])
        values.append(float(f"{parts[1]}{parts[3]}0{whole}.{match[3] or ''}e{exponent}"))
        clue = f"{mark}!" if match["grouped"] else mark
    if max(values) < math.inf:
        clue = "" if digits.isdigit() else digits[-4] + "?"
    return Reading(values[0], values[1], clue, unit)


def is_number(cell: Any) -> bool:
    return math.isfinite(min(read_cell(cell)[:2]))


def _is_boolean_or_blank(cell: Any) -> bool:
    if isinstance(cell, str):
        return cell.translate(NARROW).strip().lower() in _WORDS
    return cell is None or isinstance(cell, bool | np.bool_) or cell != cell


class NumberColumn:
    """One column of one file. Its decimal mark is decided once the whole file has been seen."""

    def __init__(self, grid: Grid, name: str, decimal: str | None) -> None:
        self._grid, self._name, self._decimal = grid, name, decimal
        self._parts: list[tuple[Floats, Floats]] = []
        self._unit, self._is_graded = "", False
        self._bare: tuple[int, Any] | None = None  # the first number that has no unit, 0 apart
        self.is_boolean = True  # no cell has been a number
        self.clues: dict[str, tuple[int, Any]] = {}  # where each first stands, and that cell

    @property
    def is_time(self) -> bool:
        """Whether its cells had units of time, and so are now in seconds."""
        return self._unit == _TIME

    def add(self, lines: Sequence[int], cells: Sequence[Any]) -> None:
        first = next((cell for cell in cells if cell is not None and cell != ""), None)
        if isinstance(first, str) and first in GRADES:
            self._is_graded |= "C" in cells or "I" in cells
        if self._is_graded:
            cells = [GRADES.get(cell, cell) if isinstance(cell, str) else cell for cell in cells]
        if self.is_boolean:
            distinct = set(cells) if self._grid.separator else cells
            self.is_boolean = all(map(_is_boolean_or_blank, distinct))
        if (plain := self._plain(lines, cells)) is not None:
            self._parts.append((plain, plain))
            if self._bare is None and (is_bare := np.abs(plain) > 0).any():
                at = int(is_bare.argmax())
                self._bare = lines[at], cells[at]
            return
        readings = list(map(read_cell, cells))
        for line, cell, (point, comma, clue, unit) in zip(lines, cells, readings, strict=True):
            if math.isinf(point) and math.isinf(comma):
                why = "is not a finite number. Write a number, or leave the cell empty."
                if re.fullmatch(r"[0-9]+:[0-5][0-9]", str(cell).strip()):
                    why = "could be minutes and seconds, or hours and minutes. Write it as h:mm:ss."
                raise self._error(line, cell, why)
            if unit and self._unit not in ("", unit):
                raise self._error(line, cell, f"is not in {self._unit}, as above. Use one unit.")
            self._unit = unit or self._unit
            if not unit and abs(point) > 0:
                self._bare = self._bare or (line, cell)
            if clue:
                self.clues.setdefault(clue, (line, cell))
        points, commas = np.array([reading[:2] for reading in readings]).T
        self._parts.append((points, commas))

    def _plain(self, lines: Sequence[int], cells: Sequence[Any]) -> Floats | None:
        """The quick way, for cells that Python reads as they stand and that leave no doubt."""
        separator, count = self._grid.separator, len(cells)
        if separator is None:
            if not set(map(type, cells)) <= {float, int, bool}:
                return None
        elif self._decimal == "," or (
            separator != "," and "." not in self.clues and "." in "".join(cells)
        ):
            return None
        try:
            values = np.array(cells, np.float64)
        except (ValueError, OverflowError):
            try:
                spelt = [_COMMON.get(cell) or cell for cell in cells]
                values = np.fromiter(map(float, spelt), np.float64, count)
            except (ValueError, OverflowError):
                return None
        if separator and "." not in self.clues and "." in "".join(cells):
            self.clues["."] = next(
                each for each in zip(lines, cells, strict=True) if "." in each[1]
            )
        return None if np.isinf(values).any() else values

    def values(self, file_clues: set[str]) -> Floats:
        """`file_clues` are those of all of the file's wanted columns."""
        mark = self._decimal or self._mark(file_clues)
        if self.is_time and self._bare:
            raise self._error(*self._bare, "has no unit, and other times here do. Give it one.")
        for clue, (line, cell) in self.clues.items():
            if clue[0] != mark and "?" not in clue:
                why = "the decimal mark is given as" if self._decimal else "other numbers here have"
                raise self._error(line, cell, f"does not fit: {why} {mark!r}. Use one mark.")
        return np.concatenate([part[mark == ","] for part in self._parts] or [np.zeros(0)])

    def _mark(self, file_clues: set[str]) -> str:
        own = [clue[0] for clue in self.clues if "?" not in clue]
        marks = {clue[0] for clue in file_clues if "?" not in clue}
        mark = own[0] if own else marks.pop() if len(marks) == 1 else None
        if mark is None and self._grid.separator != ";":  # semicolons go with decimal commas
            mark = "."
        for clue, (line, cell) in self.clues.items():
            if "?" in clue and clue[0] != mark and f"{mark}!" not in file_clues:
                low, high = sorted(read_cell(cell)[:2], key=abs)
                remedy = (
                    f"Name the decimal mark: {option('decimal', '.')} or {option('decimal', ',')}"
                )
                raise self._error(line, cell, f"could be {low:g} or {high:g}. {remedy}")
        return mark or "."

    def _error(self, line: int, cell: Any, why: str) -> TableError:
        place = self._grid.place(line)
        return TableError(f"{place}, column {quote(self._name)}: {quote(cell)} {why}")
