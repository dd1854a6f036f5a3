"""The table of arms, as cells that the terminal, Markdown and HTML each dress."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from feasarm.records import Findings, Verdict
from feasarm.report.summary import Standing, in_report_order, standing
from feasarm.text import listing, number, plural, printable

_MOST_QUANTITIES = 12


class Cell(NamedTuple):
    text: str
    key: float | None = None  # to sort by, if not by the text
    detail: str = ""  # shown where there is room


@dataclass(frozen=True)
class Table:
    header: list[str]
    numeric: list[bool]
    rows: list[tuple[Standing, list[Cell]]]
    notes: list[str]


def quantities(findings: Findings) -> list[str]:
    """The labels of what is required."""
    return list(dict.fromkeys(bound.quantity for bound in findings.bounds) or findings.metrics)


def figure(value: float | None, bounds: Sequence[float]) -> str:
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


def arms_table(findings: Findings, most: int, narrow: bool = False) -> Table:
    """Feasible arms first, then unsettled ones. A column with nothing to say is left out.

    If `narrow`, brackets around an estimate stand for the column of limiting requirements.
    """
    arms, labels = in_report_order(findings)[:most], quantities(findings)
    columns = [
        ("arm", False, [Cell(printable(arm.name)) for arm in arms]),
        ("verdict", False, [_verdict(arm) for arm in arms]),
        ("n", True, [Cell(f"{arm.n:,}", arm.n) for arm in arms]),
        ("failures", True, [_count(arm.failures) for arm in arms]),
        ("blanks", True, [_count(max(arm.blanks.values(), default=0)) for arm in arms]),
        ("retried", True, [_count(arm.retried) for arm in arms]),
        ("released", True, [_count(arm.released) for arm in arms]),
        ("pending", True, [_count(arm.pending) for arm in arms]),
    ]
    if findings.unit:
        columns.append(("spent", True, [Cell(number(arm.spent, 3), arm.spent) for arm in arms]))
    for label in labels[:_MOST_QUANTITIES]:
        bounds = [bound.value for bound in findings.bounds if bound.quantity == label]
        estimates = [_estimate(arm, label, bounds) for arm in arms]
        if narrow:
            texts = {bound.requirement for bound in findings.bounds if bound.quantity == label}
            estimates = [
                Cell(f"[{cell.text}]" if arm.limiting in texts else f"{cell.text} ")
                for arm, cell in zip(arms, estimates, strict=True)
            ]
        columns.append((printable(label), True, estimates))
    if findings.bounds and not narrow:
        columns.append(("limiting", False, [Cell(printable(arm.limiting or "")) for arm in arms]))
    needs = [Cell(f"~{arm.needed:,}" if arm.needed else "", arm.needed) for arm in arms]
    columns.append(("needs", True, needs))
    columns = [column for column in columns if any(cell.text for cell in column[2])]

    notes = []
    if narrow and findings.bounds:
        notes.append(f"[ ] marks the limiting one of: {listing(findings.requirements)}.")
    if any(arm.guarantee == "approximate" for arm in arms):
        notes.append(f"* approximate: it rests on {', or on '.join(findings.approximate_for)}.")
    if any(arm.needed for arm in arms):
        notes.append("needs: about how many more measurements would settle the arm.")
    left = [(len(findings.verdicts) - most, "arm"), (len(labels) - _MOST_QUANTITIES, "requirement")]
    notes += [f"Not shown: {plural(n, noun)}. JSON and CSV hold all." for n, noun in left if n > 0]
    header, numeric, cells = map(list, zip(*columns, strict=True))
    rows = [(standing(arm), row) for arm, *row in zip(arms, *cells, strict=True)]
    return Table(header, numeric, rows, notes)


def _verdict(arm: Verdict) -> Cell:
    mark = "*" if arm.guarantee == "approximate" else ""
    mark += " (doubtful)" * arm.doubtful
    return Cell(standing(arm).value + mark, list(Standing).index(standing(arm)))


def _count(count: int) -> Cell:
    return Cell(f"{count:,}" if count else "", count)


def _estimate(arm: Verdict, label: str, bounds: Sequence[float]) -> Cell:
    value, ends = arm.means[label], arm.intervals.get(label, ())
    span = "" if value is None else " to ".join(figure(end, bounds) for end in ends)
    return Cell(figure(value, bounds), value, span)
