"""Each metric's limits: declared, shown by its type, or guessed from its values."""

import math
from collections.abc import Collection

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, inline, struct
from feasarm.requirements.criteria import Criteria

# A metric's kind. It only ever moves down this list, and DECLARED never moves.
DECLARED = 0  # it has a range, or half of one, which says that it is not 0/1
BOOLEAN = 1  # every value is True or False, or its whole population is known to be 0/1
LOOKS_BINARY = 2  # every value so far is the number 0 or 1
OPEN = 3

COLUMN = struct(
    low="f8",  # as declared
    high="f8",
    first_kind="i8",
    kind="i8",
    least="f8",  # of its values in all arms
    most="f8",
)


def new_columns(criteria: Criteria, booleans: Collection[str]) -> Records:
    columns, ranges = np.zeros(criteria.width, COLUMN), criteria.column_ranges()
    columns["low"], columns["high"] = ranges.T
    names = (*criteria.metrics, *criteria.compared)
    typed = [name in booleans or name == criteria.failure_mark for name in names]
    columns["first_kind"][: len(typed)] = np.where(typed, BOOLEAN, LOOKS_BINARY)
    columns["first_kind"][~np.isinf(ranges).all(axis=1)] = DECLARED
    return columns


@inline
def forget_values(columns: Records) -> None:
    for column in columns:
        column.kind, column.least, column.most = column.first_kind, math.inf, -math.inf


@inline
def notice(columns: Records, row: Floats) -> bool:
    """Take in a row's values, and say whether `may_bet_on` or a kind has changed."""
    changed = False
    for at in range(len(columns)):
        column, value = columns[at], row[at]
        if column.kind in (BOOLEAN, LOOKS_BINARY) and not math.isnan(value):
            before = may_bet_on(column)
            column.least, column.most = min(column.least, value), max(column.most, value)
            if value != 0 and value != 1:
                column.kind, changed = OPEN, True
            changed |= may_bet_on(column) != before
    return changed


@inline
def may_bet_on(column: Record) -> bool:
    """Whether it is taken to be 0/1. Zeros alone are also what any rare event looks like."""
    return column.kind == BOOLEAN or (column.kind == LOOKS_BINARY and column.least < column.most)


def assumed_ranges(columns: Records) -> Floats:
    """The (low, high) of each column, with (0, 1) for those taken to be 0/1."""
    binary = np.array([may_bet_on(column) for column in columns], bool)
    return np.where(binary[:, None], [0.0, 1.0], np.column_stack([columns["low"], columns["high"]]))
