"""Each metric's limits: declared, shown by its type, or guessed from its values."""

import math
from collections.abc import Collection, Mapping

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, inline, struct
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.forms import metric_bit

# A metric's kind. It only ever moves down this list, and DECLARED never moves.
DECLARED = 0  # it has a range, or half of one, which says that it is not 0/1
BOOLEAN = 1  # every value is True or False or a mean of those, or all are known to be 0/1
LOOKS_BINARY = 2  # every value so far is the number 0 or 1
OPEN = 3

COLUMN = struct(
    low="f8",  # as declared
    high="f8",
    kind="i8",
    source="i8",  # the column that this one is the baseline's value of, or else itself
    metrics="i8",  # a bit for each metric that it is worked out from
    is_paired="?",  # It is an indicator that reads the baseline too.
    marks_failures="?",
    is_timer="?",  # It is `seconds` or an indicator of it, and so has a value after a timeout.
    sign="f8",  # an indicator's, which is 1 if it marks large values and -1 if small; else 0
    least="f8",  # of its values in all arms
    most="f8",
)


def new_columns(criteria: Criteria, booleans: Collection[str]) -> Records:
    columns, ranges = np.zeros(criteria.width, COLUMN), criteria.column_ranges()
    names = [*criteria.metrics, *criteria.compared]
    named = columns[: len(names)]
    named["marks_failures"] = [name == criteria.failure_mark for name in names]
    named["is_timer"] = [name == "seconds" for name in names]
    for column, form in zip(columns[len(names) :], criteria.indicators, strict=True):
        (source, weight), *baselines = form.terms
        column.sign, column.is_paired = math.copysign(1, weight), bool(baselines)
        column.is_timer = names[source] == "seconds" and not baselines
        column.metrics = sum(
            {metric_bit(criteria.metrics.index(names[at])) for at, _ in form.terms}
        )
    named["metrics"] = [metric_bit(criteria.metrics.index(name)) for name in names]
    typed = [name in booleans or name == criteria.failure_mark for name in names]
    named["kind"] = np.where(typed, BOOLEAN, LOOKS_BINARY)
    columns["kind"][~np.isinf(ranges).all(axis=1)] = DECLARED
    columns["source"] = np.arange(criteria.width)
    named["source"] = [criteria.metrics.index(name) for name in names]
    columns["low"], columns["high"] = ranges.T
    columns["least"], columns["most"] = math.inf, -math.inf
    return columns


@inline
def notice(columns: Records, row: Floats) -> tuple[bool, bool]:
    """Take in a row. Say whether a kind or `may_bet_on` has changed, and whether an extreme has."""
    retyped = widened = False
    for at in range(len(columns)):
        column, value = columns[at], row[at]
        if value < column.least or value > column.most:
            before, widened = may_bet_on(column), True
            column.least, column.most = min(column.least, value), max(column.most, value)
            retyped |= may_bet_on(column) != before
        if column.kind == LOOKS_BINARY and value != 0 and abs(value - 1) > 0:
            column.kind, retyped = OPEN, True
    return retyped, widened


def widen(columns: Records, extremes: Mapping[int, tuple[float, float]]) -> bool:
    """Take in the extremes of values that rows only hold the mean of. Say whether any is new."""
    widened = False
    for at, (least, most) in extremes.items():
        column = columns[at]
        widened |= least < column.least or most > column.most
        column.least, column.most = min(column.least, least), max(column.most, most)
    return widened


@inline
def may_bet_on(column: Record) -> bool:
    """Whether it is taken to be 0/1. Zeros alone are also what any rare event looks like."""
    return column.kind == BOOLEAN or (column.kind == LOOKS_BINARY and column.least < column.most)


def assumed_ranges(columns: Records) -> Floats:
    """The (low, high) of each column, with (0, 1) for those taken to be 0/1."""
    binary = np.array([may_bet_on(column) for column in columns], bool)
    return np.where(binary[:, None], [0.0, 1.0], np.column_stack([columns["low"], columns["high"]]))
