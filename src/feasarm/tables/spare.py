"""A column that nobody asked for. Only which of its cells are equal is kept, and their kind."""

import re
from collections.abc import Sequence

import numpy as np

from feasarm.checks import Integers
from feasarm.tables.numbers import read_cell

_LOOKED_AT = 200  # cells, to tell the kind


class Spare:
    def __init__(self) -> None:
        self._parts: list[tuple[int, Integers]] = []
        self.is_numeric = self.is_boolean = self.is_measured = self.is_prose = False

    def add(self, start: int, cells: Sequence[str]) -> None:
        if not self._parts:
            firsts = [cell.strip() for cell in cells[:_LOOKED_AT] if cell.strip()]
            values = np.array([min(read_cell(cell)[:2]) for cell in firsts])
            self.is_numeric = not np.isinf(values).any()
            self.is_boolean = self.is_numeric and bool(
                (np.isin(values, (0, 1)) | np.isnan(values)).all()
            )
            is_clock = any(re.search("[0-9]:[0-5][0-9]", cell) for cell in firsts)
            self.is_measured = is_clock or (
                self.is_numeric and bool(((values % 1 > 0) | (values > 1e9)).any())
            )
            self.is_prose = any(cell.count(" ") > 1 for cell in firsts)
        self._parts.append((start, np.fromiter(map(hash, cells), np.int64, len(cells))))

    def codes(self, count: int) -> Integers:
        """For each of so many rows, a small number that it shares with the rows of equal cells."""
        hashes = np.zeros(count, np.int64)
        for start, part in self._parts:
            hashes[start : start + len(part)] = part
        return np.unique(hashes, return_inverse=True)[1]
