"""The one rule for missing results: each unknown term of a form goes to its worst.

A term is unknown if it is blank, or if its trial was released or failed at its first try. A bound
on `failed` excuses failures, but never a timeout from an upper bound.
"""

import math

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Record, compilable, inline
from feasarm.evidence.columns import BOOLEAN, DECLARED
from feasarm.evidence.layout import Evidence
from feasarm.evidence.mean_test import NOTHING_UNKNOWN, Unknown
from feasarm.requirements.forms import BASELINE_LOST, FAILED, INTACT, LOST, TIMED_OUT


@inline
def unknown_part(evidence: Evidence, index: int, row: Floats, value: float) -> Unknown:
    """What is unknown of this test's `value` on a row."""
    if math.isnan(value) or row[LOST] + row[FAILED] + row[BASELINE_LOST] > 0:
        return _unknown_part(evidence, index, row, value)
    return NOTHING_UNKNOWN


@compilable
def _unknown_part(evidence: Evidence, index: int, row: Floats, value: float) -> Unknown:
    test, head = evidence.tests[index], evidence.forms.heads[index]
    is_excused = test.excused and row[FAILED] == 1 and math.isnan(value)
    greatest, at_limits, at_extremes = 0.0, -head.offset, -head.offset
    for at in range(head.start, head.stop):
        term = evidence.forms.terms[at]
        column, is_blank = evidence.columns[term.column], math.isnan(row[term.column])
        share, timed_out = _unknown_share(evidence, test, term, row)
        is_excused &= not (timed_out or column.marks_failures)
        share = 1.0 if is_blank else share
        kept = 0.0 if is_blank else (1 - share) * term.weight * row[term.column]
        greatest = max(greatest, share)
        at_limits = at_limits + kept
        at_extremes = at_extremes + kept
        if share:
            limit = _limit(column, term.weight)
            at_limits += share * (limit if column.kind == DECLARED else max(term.weight, 0.0))
            # What timed out may have been worse than any value seen, unless we timed it ourselves.
            is_capped = limit < math.inf or column.kind == BOOLEAN
            is_capped |= not timed_out or (column.is_timer and not is_blank)
            at_extremes += share * _extreme(evidence, term) if is_capped else math.inf
    return NOTHING_UNKNOWN if is_excused else (greatest, at_limits, at_extremes)


@inline
def _unknown_share(
    evidence: Evidence, test: Record, term: Record, row: Floats
) -> tuple[float, bool]:
    """How much of a term is unknown, and whether that is for a timeout under an upper bound."""
    column = evidence.columns[term.column]
    is_own = column.source == np.int64(term.column)
    if column.marks_failures:  # A failure leaves no gap in the count of failures.
        return 1.0 if is_own and row[LOST] == 1 else 0.0, False
    if not is_own:
        return row[BASELINE_LOST], False
    fears_large = term.weight * (column.sign if column.sign else 1.0) > 0
    timed_out = row[TIMED_OUT] if test.passes and fears_large else 0.0
    failed = timed_out if test.excused else row[FAILED]
    if column.is_timer and column.sign and not fears_large:  # A timeout is known to be slow.
        failed = max(failed - row[TIMED_OUT], 0.0)
    lost = row[LOST] if column.metrics & ~np.int64(row[INTACT]) else 0.0
    lost += row[BASELINE_LOST] if column.is_paired else 0.0
    return min(lost + failed, 1.0), timed_out > 0


@inline
def _limit(column: Record, weight: float) -> float:
    """The most that a term can be by its declared range."""
    return weight * (column.high if weight > 0 else column.low)


@inline
def _extreme(evidence: Evidence, term: Record) -> float:
    """A term's limit or, if it has none, the most that it has been in any arm; 0 before that."""
    column = evidence.columns[evidence.columns[term.column].source]
    limit = _limit(column, term.weight)
    if limit < math.inf:
        return limit
    if column.kind == BOOLEAN:
        return max(term.weight, 0.0)
    seen = term.weight * (column.most if term.weight > 0 else column.least)
    return seen if column.least <= column.most else 0.0


@compilable
def update_worst(evidence: Evidence) -> bool:
    """Bring each test's `worst` in line with the extremes, and say whether one in use moved."""
    moved = False
    for index in range(evidence.rules[0].sums):
        test, head = evidence.tests[index], evidence.forms.heads[index]
        worst = -head.offset
        for at in range(head.start, head.stop):
            worst += _extreme(evidence, evidence.forms.terms[at])
        moved |= worst != test.worst and not test.limited
        test.worst = worst
    return moved
