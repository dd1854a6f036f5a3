"""What is known of each metric's limits: declared, or presumed from its values being 0 or 1."""

import math

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, inline, struct
from feasarm.requirements.criteria import Criteria

# An undeclared metric counts as 0/1 once this many values, over all arms, have been nothing else.
BINARY_AFTER = 20

COLUMN = struct(
    low="f8",  # as declared
    high="f8",
    presumable="?",  # it has no range at all; half of one says that it is not 0/1
    presumed="?",  # ... and no value has been other than 0 or 1
    flag="?",  # its name says that it is 0/1
    sized="?",  # so does that, or a 1. Zeros alone are what any rare event looks like
    count="i8",  # values over all arms, while presumed
)


def new_columns(criteria: Criteria) -> Records:
    columns, ranges = np.zeros(criteria.width, COLUMN), criteria.column_ranges()
    columns["low"], columns["high"] = ranges.T
    columns["presumable"] = np.isinf(ranges).all(axis=1)
    columns["flag"][: len(criteria.metrics)] = [name == "failed" for name in criteria.metrics]
    return columns


@inline
def forget_values(columns: Records) -> None:
    for column in columns:
        column.presumed, column.sized, column.count = column.presumable, column.flag, 0


@inline
def notice(columns: Records, row: Floats, counted: bool) -> bool:
    """Take in a row's values, and say whether a metric's standing has changed."""
    changed = False
    for at in range(len(columns)):
        column, value = columns[at], row[at]
        if not column.presumed or math.isnan(value):
            continue
        if value != 0 and value != 1:
            column.presumed, changed = False, True
        elif counted:
            column.count += 1
            changed |= column.count == BINARY_AFTER or (value == 1 and not column.sized)
            column.sized |= value == 1
    return changed


@inline
def is_binary(column: Record) -> bool:
    return column.presumed and column.sized and column.count >= BINARY_AFTER


def known_ranges(columns: Records) -> Floats:
    """The (low, high) of each column, with (0, 1) for those taken to be 0/1."""
    binary = columns["presumed"] & (columns["count"] >= BINARY_AFTER)
    return np.where(binary[:, None], [0.0, 1.0], np.column_stack([columns["low"], columns["high"]]))
