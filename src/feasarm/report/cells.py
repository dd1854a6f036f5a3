"""One arm's estimate of one quantity, and how it stands to the bounds on that."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from feasarm.records import Bound, Findings, Verdict
from feasarm.report import scales
from feasarm.report.summary import Status, status
from feasarm.text import number

_FEWEST_TRUSTED = 30  # results, before an approximate interval is drawn as firm


class Cell(NamedTuple):
    text: str
    key: float | None = None  # to sort by, if not by the text
    detail: str = ""  # shown where there is room
    flaw: str = ""  # likewise: by how much it breaks a bound
    needs_detail: bool = False

    @property
    def line(self) -> str:
        """For where a cell has one line."""
        return f"{self.text} ({self.detail})" if self.needs_detail and self.detail else self.text


def estimates(findings: Findings, label: str, arms: Sequence[Verdict]) -> list[Cell]:
    """A difference from the baseline means little without its interval, so that is always shown."""
    bounds, show = scales.bounds_on(findings, label), figure_of(findings, label)
    is_difference = any(bound.compared for bound in bounds)
    scale, sign = (100, " points") if scales.is_in_percent(findings, label) else (1, "")

    def cell(arm: Verdict) -> Cell:
        value, flaw = arm.means[label], ""
        span = "" if value is None else " to ".join(map(show, arm.intervals.get(label, ())))
        if arm is findings.baseline:
            return Cell("") if is_difference else Cell(show(value), value, span)
        if margin := breaks(arm, bounds):
            is_over = any(each.upper and breaks(arm, [each]) for each in bounds)
            flaw = f"✗ {number(scale * margin, 2)}{sign} {'over' if is_over else 'short'}"
        return Cell(show(value), value, span, flaw, is_difference)

    return list(map(cell, arms))


def figure_of(findings: Findings, label: str) -> Callable[[float | None], str]:
    """How to write this quantity's values: in percent, if its bound was."""
    marks = [bound.value for bound in scales.bounds_on(findings, label)]
    if not scales.is_in_percent(findings, label):
        return lambda value: _figure(value, marks)

    def in_percent(value: float | None) -> str:
        if value is None or not math.isfinite(value):
            return number(value)
        return f"{_figure(round(100 * value, 12), [round(100 * mark, 12) for mark in marks])}%"

    return in_percent


def _figure(value: float | None, bounds: Sequence[float]) -> str:
    """With enough digits to show on which side of each bound the value lies."""
    for digits in range(3, 16):
        shown = number(value, digits)
        if value is None or not math.isfinite(value):
            break
        rounded = float(shown.replace(",", ""))
        if all(
            abs(rounded - value) < abs(value - b) / 2 or math.isclose(rounded, value, rel_tol=1e-15)
            for b in bounds
        ):
            break
    return shown


def breaks(arm: Verdict, bounds: Sequence[Bound]) -> float:
    """By how much its estimate is past one of these bounds on one quantity; 0 if it is not."""
    value = arm.means[bounds[0].quantity] if bounds else None
    if value is None or arm.feasible is not False:
        return 0.0
    return max(0.0, *((value - each.value) * (1 if each.upper else -1) for each in bounds))


def status_on(arm: Verdict, bounds: Sequence[Bound]) -> Status:
    """On one quantity's bounds alone. With none, it is that on all requirements."""
    if not bounds or status(arm) is Status.FEASIBLE:
        return status(arm)
    if arm.means[bounds[0].quantity] is None:
        return Status.NO_DATA
    ends = [scales.excesses(arm, bound) for bound in bounds]
    is_trusted = arm.n >= _FEWEST_TRUSTED
    if not breaks(arm, bounds):
        is_clear = is_trusted and all(worst <= 0 for _, worst in ends)
        return Status.FEASIBLE if is_clear else Status.LEANS_FEASIBLE
    is_clear = arm.settled and any(best >= 0 for best, _ in ends)
    return Status.INFEASIBLE if is_clear else Status.LEANS_INFEASIBLE
