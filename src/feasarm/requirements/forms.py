"""Faces as compiled code reads them: sparse linear forms over a row of derived metrics.

A row holds the measured metrics, the baseline's, and a 0/1 indicator for each percentile. NaN is a
blank. It ends with a few facts about the trial, which are counted from its end.
"""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from feasarm.checks import Flags, Floats
from feasarm.compiled import Record, Records, compilable, inline, records, struct
from feasarm.compiled.arithmetic import sqrt
from feasarm.regions.region import ROUNDING

# The facts at the end of a row. A row that averages repeats has shares where another has 0 or 1.
COST = -8
EARLY = -7  # It came before the question last changed, and may be why. So it clears no arm.
IMPORTED = -6  # The result was not drawn at random, but is a known part of a finite test set.
LOST = -5  # The trial was released, so its first try is unknown; or some repeats were blank.
FAILED = -4  # The first try failed, even if a retry then gave the row its values.
TIMED_OUT = -3  # That failure was a timeout.
BASELINE_LOST = -2  # In a pair, the baseline's trial was lost or failed.
INTACT = -1  # The sum of `metric_bit` over the metrics that no blank repeat has touched.
FACTS = 8
_BITS = 52  # A float holds so many. Any later metric is never taken to be intact.

HEAD = struct(start="u4", stop="u4", offset="f8", length="f8", ratio="?", open="?", stream="u2")
TERM = struct(column="u8", weight="f8")
# One arm's estimates for one face.
FACE = struct(
    count="f8",
    excess="f8",  # the sample mean, less the bound: above 0 is on the wrong side
    squares="f8",  # the sum of squared deviations from that mean
    tolerance="f8",
    size="f8",  # of the largest terms that were summed, which sets the rounding
    violated="?",  # excess is above 0 by more than rounding
)


@dataclass(frozen=True)
class Form:
    """sum(weight * row[column]) - offset. A face holds when its form's mean is at most 0.

    For a `ratio`, a row of 0 over 0 says nothing, and so counts as a blank.
    """

    terms: tuple[tuple[int, float], ...]
    offset: float
    ratio: bool = False
    open: bool = False  # the mean must be below 0, as for `<` and `>`
    stream: int = 0  # the rows that it reads: see `Criteria.streams`

    def negated(self) -> "Form":
        terms = tuple((column, -weight) for column, weight in self.terms)
        return dataclasses.replace(self, terms=terms, offset=-self.offset)

    def threshold(self) -> tuple[int, float, float]:
        """For the indicator of one metric: its column, and the sign and value that it must pass."""
        ((column, sign),) = self.terms
        bound = sign * self.offset
        return column, sign, math.nextafter(bound, -sign * math.inf) if self.open else bound

    def span(self, ranges: Floats) -> tuple[float, float]:
        """Its least and greatest value, given each column's."""
        ends = [sorted((weight * ranges[column]).tolist()) for column, weight in self.terms]
        return sum(e[0] for e in ends) - self.offset, sum(e[1] for e in ends) - self.offset


def metric_bit(column: int) -> int:
    return 1 << min(column, _BITS)


def intact(metrics: Flags) -> Floats:
    """The fact of that name, from a flag for each metric along the last axis."""
    flags = metrics[..., :_BITS]
    return np.asarray(flags @ 2.0 ** np.arange(flags.shape[-1]))


class Forms(NamedTuple):
    """A list of forms, packed."""

    heads: Records
    terms: Records


def pack(forms: Sequence[Form]) -> Forms:
    heads, terms = [], list[tuple[int, float]]()
    for form in forms:
        place = {"start": len(terms), "stop": len(terms) + len(form.terms)}
        length = math.hypot(*(weight for _, weight in form.terms))
        kind = {"ratio": form.ratio, "open": form.open, "stream": form.stream}
        heads.append(place | kind | {"offset": form.offset, "length": length})
        terms += form.terms
    return Forms(records(HEAD, heads), np.array(terms, TERM))


def dense(forms: Sequence[Form], width: int) -> tuple[Floats, Floats]:
    """The forms as A and b."""
    rows = np.zeros((len(forms), width))
    for row, form in zip(rows, forms, strict=True):
        for column, weight in form.terms:
            row[column] = weight
    return rows, np.array([form.offset for form in forms])


@inline
def evaluate(forms: Forms, index: int, row: Floats) -> float:
    """One form's value on a row: NaN if a metric that it needs is blank."""
    head = forms.heads[index]
    total: float = forms.terms[head.start].weight * row[forms.terms[head.start].column]
    if head.stop - head.start > 1:
        for at in range(head.start + 1, head.stop):
            total += forms.terms[at].weight * row[forms.terms[at].column]
        if head.ratio and total == 0 and magnitude(forms, index, row) == 0:
            return math.nan
    total -= head.offset
    return total


def terms_of(forms: Forms, index: int, rows: Floats) -> list[Floats]:
    """For many rows at once. `evaluate` is their sum, less the offset."""
    own = forms.terms[forms.heads[index].start : forms.heads[index].stop]
    return [term.weight * rows[:, term.column] for term in own]


@inline
def is_sum(forms: Forms, index: int) -> bool:
    return forms.heads[index].stop - forms.heads[index].start > 1


@compilable
def magnitude(forms: Forms, index: int, row: Floats) -> float:
    """The sum of the sizes of a form's terms."""
    total = 0.0
    for at in range(forms.heads[index].start, forms.heads[index].stop):
        total += abs(forms.terms[at].weight * row[forms.terms[at].column])
    return total


@inline
def derive(indicators: Forms, row: Floats, only_blanks: bool) -> None:
    """Fill in a row's indicators, each of which is 1 where the row breaks its form.

    A row that averages repeats comes with their share in place of a blank.
    """
    for at in range(len(indicators.heads)):
        column = len(row) - FACTS - len(indicators.heads) + at
        if not only_blanks or math.isnan(row[column]):
            past = evaluate(indicators, at, row)
            margin = ROUNDING * magnitude(indicators, at, row) if is_sum(indicators, at) else 0.0
            row[column] = past if math.isnan(past) else breaks(indicators.heads[at], past, margin)


@inline
def breaks(head: Record, excess: float, margin: float) -> bool:
    """Whether a form with this mean is on the wrong side. Within `margin` of 0 is a tie."""
    return excess >= -margin if head.open else excess > margin


@inline
def tie_margin(offset: float, size: float, variance: float) -> float:
    """How far rounding can move a form's mean off 0, so that 8 in 10 meets `>= 0.8`."""
    return ROUNDING * (abs(offset) + size + 64 * sqrt(variance))
