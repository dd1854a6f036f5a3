"""Repeats as one observation: a table's rows of one item, or the lists in one result.

Every form is linear in the row, so the form of the average is the average of the forms. An
indicator must therefore be worked out for each repeat, and then averaged.
"""

import math
from typing import Any

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.forms import COST, FACTS, FAILED, INTACT, LOST, intact


class MeanOfBooleans(float):
    """It is known by its type to lie from 0 to 1."""


def averaged(criteria: Criteria, rows: Floats, starts: Integers) -> Floats:
    """One row for each run of repeats.

    All columns take one set of repeats, the whole ones; if there are none, each takes its own.
    """
    size, counts = len(criteria.metrics), np.diff(starts, append=len(rows))
    values = rows[:, :-FACTS].copy()
    fill_indicators(criteria, values)
    whole = ~np.isnan(values[:, :size]).any(axis=1)
    has_whole = np.logical_or.reduceat(whole, starts).repeat(counts)
    used = ~np.isnan(values) & (whole | ~has_whole)[:, None]
    if "failed" in criteria.metrics:
        at = criteria.metrics.index("failed")
        used[:, at] = ~np.isnan(values[:, at])
    totals, sizes = (
        np.add.reduceat(each, starts) for each in (np.where(used, values, 0), 1 * used)
    )
    facts = np.nan_to_num(rows[:, -FACTS:])
    lacking = np.add.reduceat(1 * (~used[:, :size] & (facts[:, [FAILED]] == 0)), starts)
    facts = np.add.reduceat(facts, starts)
    facts[:, LOST] = np.where(sizes[:, :size] > 0, lacking, 0).max(axis=1)
    facts[:, COST + 1 :] /= counts[:, None]
    facts[:, INTACT] = intact(lacking == 0)
    with np.errstate(invalid="ignore"):
        return np.column_stack([totals / sizes, facts])


def fill_indicators(criteria: Criteria, rows: Floats) -> None:
    """Those that need no pair, and are still blank."""
    for at, (source, sign, bound) in criteria.thresholds.items():
        np.copyto(rows[:, at], _past(rows[:, source], sign, bound), where=np.isnan(rows[:, at]))


def average_lists(criteria: Criteria, row: list[Any]) -> None:
    """Replace each list in a row by its mean, or for the cost by its sum."""
    lists = {at: np.array(each, float) for at, each in enumerate(row) if type(each) is list}
    known = {at: each[~np.isnan(each)] for at, each in lists.items()}
    blanks = np.zeros(len(criteria.metrics))
    for at, (source, sign, bound) in criteria.thresholds.items():
        if source in known:
            row[at] = _mean(_past(known[source], sign, bound))
    for at, values in known.items():
        if at == len(row) + COST:
            row[at] = float(values.sum())
            continue
        is_boolean = all(type(each) is bool for each in row[at] if each is not None)
        row[at] = (MeanOfBooleans if is_boolean else float)(_mean(values))
        blanks[at] = 1 - len(values) / len(lists[at]) if len(values) else 0.0
        if criteria.metrics[at] == criteria.failure_mark and len(values):
            row[FAILED] = row[at]
    if not row[LOST] and blanks.max() > row[FAILED] + 1e-12:
        row[LOST], row[INTACT] = float(blanks.max() - row[FAILED]), float(intact(blanks == 0))


def _past(values: Floats, sign: float, bound: float) -> Floats:
    return np.where(np.isnan(values), np.nan, sign * (values - bound) > 0)


def _mean(values: Floats) -> float:
    """It stays within the values' own range, which rounding could otherwise leave."""
    return float(values.mean().clip(values.min(), values.max())) if len(values) else math.nan
