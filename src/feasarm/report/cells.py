"""One arm's estimate of one quantity, and how it stands to the bounds on that."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from feasarm.messages.statuses import Status, is_firm, status
from feasarm.records import Bound, Findings, Verdict
from feasarm.report import scales
from feasarm.text import number, printable

_FEWEST_TRUSTED = 30  # results, before an approximate interval is drawn as firm
_TIME = re.compile(r"seconds|latency|time|duration|elapsed|wall|(^|_)(ms|s|us|ns)$", re.IGNORECASE)


class Cell(NamedTuple):
    text: str
    key: float | None = None  # to sort by, if not by the text
    detail: str = ""  # shown where there is room
    flaw: str = ""  # likewise: by how much it breaks a bound, after a ✗ if that is sure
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


def _as_ratio(
    findings: Findings, bound: Bound, arm: Verdict | None = None
) -> Callable[[float], float] | None:
    """From the quantity to the metric as a multiple of the baseline's, if it was asked so.

    For an arm, that is the baseline's mean on the items of their pairs.
    """
    if bound.is_pair_ratio:
        return float
    if not bound.factor or bound.slice or not findings.baseline:
        return None
    factor, usual = bound.factor, findings.baseline.means[bound.compared[0]] or 0
    is_relative = factor != 1 or _TIME.search(bound.compared[0])
    own = arm.paired.get(bound.compared[0], (0, usual))[1] if arm else usual
    if not (usual > 0 and is_relative):
        return None
    return lambda value: factor + value / own if own > 0 else math.nan


def _change(metric: str, ratio: float, limit: float) -> str:
    """As in "4% faster"."""
    if not math.isfinite(ratio):
        return "unknown"
    more, less = ("slower", "faster") if _TIME.search(metric) else ("higher", "lower")
    size = _figure(round(100 * abs(max(ratio, 0) - 1), 12), [round(100 * abs(limit - 1), 12)], 2)
    return f"{size}% {more if ratio >= 1 else less}"


def estimates(findings: Findings, label: str, arms: Sequence[Verdict]) -> list[Cell]:
    """A difference from the baseline means little without its interval, so that is always shown."""
    bounds = scales.bounds_on(findings, label)
    is_ratio = bool(bounds and _as_ratio(findings, bounds[0]))
    is_difference = any(bound.compared for bound in bounds)
    scale, sign = (100, " points") if scales.is_in_percent(findings, label) else (1, "")

    def cell(arm: Verdict) -> Cell:
        value, flaw, show = arm.means[label], "", figure_of(findings, label, arm)
        ends = [] if value is None else list(map(show, arm.intervals.get(label, ())))
        span = (_range_of_changes if is_ratio else _span)(*ends) if len(set(ends)) > 1 else ""
        if arm is findings.baseline:
            return (
                Cell("") if is_difference else Cell(_counted(show(value), arm, label), value, span)
            )
        if label in arm.paired and not bounds:
            return _beside_the_baseline(findings, arm, label)
        if margin := breaks(arm, bounds):
            is_over = any(each.upper and breaks(arm, [each]) for each in bounds)
            flaw = f"{number(scale * margin, 2)}{sign} {'over' if is_over else 'short'}"
            flaw = "past the limit" if is_ratio else flaw
            flaw = f"✗ {flaw}" if surely_breaks(arm, bounds) else f"looks {flaw}"
        return Cell(_counted(show(value), arm, label), value, span, flaw, is_difference)

    return list(map(cell, arms))


def _counted(text: str, arm: Verdict, label: str) -> str:
    """A figure that rests on only some of the arm's results says how many."""
    if label not in arm.counts:
        return text
    return f"{text} (n={arm.counts[label]:,})" if arm.counts[label] else "no data"


def _beside_the_baseline(findings: Findings, arm: Verdict, metric: str) -> Cell:
    """The baseline's own row may cover other items, so its mean on the same ones stands here."""
    own, theirs = map(show := figure_of(findings, metric), arm.paired[metric])
    is_same = findings.baseline is not None and theirs == show(findings.baseline.means[metric])
    text = own if is_same else f"{own} against {theirs}"
    label = next(x.quantity for x in findings.bounds if metric in x.compared and not x.slice)
    return Cell(_counted(text, arm, label), arm.paired[metric][0])


def _range_of_changes(low: str, high: str) -> str:
    """An end that says nothing is left out."""
    is_low, is_high = low != "unknown" and not low.startswith("100% l"), high != "unknown"
    is_low &= not low.startswith("100% f")
    if is_low and is_high:
        return _span(low, high)
    if is_low or is_high:
        end = low if is_low else high
        is_rise = end.endswith(("higher", "slower"))
        return f"{'at least' if is_rise == is_low else 'at most'} {end}"
    return "too few results for a range"


def _span(low: str, high: str) -> str:
    """A word that both ends share is said once, as in "3.1% to 4.7% faster"."""
    (first, _, word), (second, _, other) = low.partition(" "), high.partition(" ")
    if not word or word != other:
        return f"{low} to {high}"
    return f"{second} to {low}" if word in ("faster", "lower") else f"{first} to {high}"


def figure_of(
    findings: Findings, label: str, arm: Verdict | None = None
) -> Callable[[float | None], str]:
    """How to write this quantity's values: in percent, if its bound was."""
    bounds = scales.bounds_on(findings, label)
    marks = [bound.value for bound in bounds]
    if bounds and (ratio := _as_ratio(findings, bounds[0], arm)):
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


def surely_breaks(arm: Verdict, bounds: Sequence[Bound]) -> bool:
    """An arm that fails on one requirement may only look bad on another."""
    is_cause = any(x.requirement == arm.limiting or scales.excesses(arm, x)[0] >= 0 for x in bounds)
    return is_firm(arm) and is_cause and bool(breaks(arm, bounds))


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
    return Status.INFEASIBLE if surely_breaks(arm, bounds) else Status.LEANS_INFEASIBLE
