"""One arm's estimate of one quantity, and how it stands to the bounds on that."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from feasarm.messages.statuses import Status, status
from feasarm.records import Bound, Findings, Verdict
from feasarm.report import scales
from feasarm.text import number, printable

_FEWEST_TRUSTED = 30  # results, before an approximate interval is drawn as firm
_TIME = re.compile(r"seconds|latency|time|duration|elapsed|wall|(^|_)(ms|s|us|ns)$", re.IGNORECASE)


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


def heading(findings: Findings, of: Bound | str) -> str:
    """Of a quantity, without its slice. It has the metric's unit, if that is known."""
    label = of if isinstance(of, str) else of.whole or of.quantity
    if isinstance(of, Bound) and findings.baseline and _as_ratio(findings, of):
        is_percentile = of.is_pair_ratio and not label.startswith("mean")
        kind = f"{label.partition('(')[0]} " if is_percentile else ""
        return printable(f"{kind}{of.compared[0]} against {findings.baseline.name}")
    if isinstance(of, Bound) and findings.baseline and len(of.compared) == 1:
        label = label.replace(
            f"{of.compared[0]} - baseline({of.compared[0]})",
            f"{of.compared[0]} against {findings.baseline.name}",
        )
    unit = findings.units.get(label) or findings.units.get(label.partition("(")[2][:-1])
    return printable(f"{label} ({unit})" if unit else label)


def _as_ratio(findings: Findings, bound: Bound) -> Callable[[float], float] | None:
    """From the quantity to the metric as a multiple of the baseline's, if it was asked so."""
    if bound.is_pair_ratio:
        return float
    if not bound.factor or bound.slice or not findings.baseline:
        return None
    factor, usual = bound.factor, findings.baseline.means[bound.compared[0]] or 0
    is_relative = factor != 1 or _TIME.search(bound.compared[0])
    return (lambda value: factor + value / usual) if usual > 0 and is_relative else None


def _change(metric: str, ratio: float, limit: float) -> str:
    """As in "4% faster"."""
    if not math.isfinite(ratio):
        return "unknown"
    more, less = ("slower", "faster") if _TIME.search(metric) else ("higher", "lower")
    size = _figure(round(100 * abs(ratio - 1), 12), [round(100 * abs(limit - 1), 12)], 2)
    return f"{size}% {more if ratio >= 1 else less}"


def estimates(findings: Findings, label: str, arms: Sequence[Verdict]) -> list[Cell]:
    """A difference from the baseline means little without its interval, so that is always shown."""
    bounds, show = scales.bounds_on(findings, label), figure_of(findings, label)
    is_difference = any(bound.compared for bound in bounds)
    scale, sign = (100, " points") if scales.is_in_percent(findings, label) else (1, "")

    def cell(arm: Verdict) -> Cell:
        value, flaw = arm.means[label], ""
        ends = [] if value is None else list(map(show, arm.intervals.get(label, ())))
        span = _span(*ends) if len(set(ends)) > 1 else ""
        if arm is findings.baseline:
            return Cell("") if is_difference else Cell(show(value), value, span)
        if margin := breaks(arm, bounds):
            is_over = any(each.upper and breaks(arm, [each]) for each in bounds)
            flaw = f"✗ {number(scale * margin, 2)}{sign} {'over' if is_over else 'short'}"
            flaw = "✗ past the limit" if _as_ratio(findings, bounds[0]) else flaw
        return Cell(show(value), value, span, flaw, is_difference)

    return list(map(cell, arms))


def _span(low: str, high: str) -> str:
    """A word that both ends share is said once, as in "3.1% to 4.7% faster"."""
    (first, _, word), (second, _, other) = low.partition(" "), high.partition(" ")
    if not word or word != other:
        return f"{low} to {high}"
    return f"{second} to {low}" if word in ("faster", "lower") else f"{first} to {high}"


def figure_of(findings: Findings, label: str) -> Callable[[float | None], str]:
    """How to write this quantity's values: in percent, if its bound was."""
    bounds = scales.bounds_on(findings, label)
    marks = [bound.value for bound in bounds]
    if bounds and (ratio := _as_ratio(findings, bounds[0])):
        metric, limit = bounds[0].compared[0], ratio(marks[0])
        return lambda value: "–" if value is None else _change(metric, ratio(value), limit)
    if not scales.is_in_percent(findings, label):
        return lambda value: _figure(value, marks)

    def in_percent(value: float | None) -> str:
        if value is None or not math.isfinite(value):
            return number(value)
        size = _figure(round(100 * value, 12), [round(100 * mark, 12) for mark in marks])
        is_difference = any(bound.compared for bound in bounds)
        return f"{'+' if value > 0 else ''}{size} points" if is_difference else f"{size}%"

    return in_percent


def _figure(value: float | None, bounds: Sequence[float], fewest: int = 3) -> str:
    """With enough digits to show on which side of each bound the value lies."""
    for digits in range(fewest, 16):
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
