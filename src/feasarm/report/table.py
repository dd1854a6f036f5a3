"""The table of arms, as cells that the terminal, Markdown and HTML each dress."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from feasarm.records import Bound, Findings, Verdict
from feasarm.report.summary import Standing, in_report_order, standing
from feasarm.text import listing, number, plural, printable

_MOST_QUANTITIES = 12
_FEWEST_TRUSTED = 30  # results, before an approximate interval is drawn as firm


class Cell(NamedTuple):
    text: str
    key: float | None = None  # to sort by, if not by the text
    detail: str = ""  # shown where there is room
    flaw: str = ""  # likewise: by how much it breaks a bound


@dataclass(frozen=True)
class Table:
    header: list[str]
    numeric: list[bool]
    rows: list[tuple[Standing | None, list[Cell]]]  # None for the baseline
    notes: list[str]


def quantities(findings: Findings) -> list[str]:
    """The labels of the objective, and of what is required."""
    required = [bound.quantity for bound in findings.bounds] or (
        findings.metrics if findings.region else []
    )
    objective = findings.question and findings.question.quantity
    return list(dict.fromkeys([objective, *required] if objective else required))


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
    in_grid = {bound.quantity for bound in findings.bounds if bound.slice}
    labels = [label for label in labels if label not in in_grid]
    arms += filter(None, [findings.baseline])
    chosen = set(findings.chosen) if findings.question else set()
    columns = [
        ("arm", False, [Cell(printable(arm.name)) for arm in arms]),
        (
            "verdict",
            False,
            [Cell("baseline") if arm is findings.baseline else _verdict(arm) for arm in arms],
        ),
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
        if any(bound.quantity == label and bound.is_difference for bound in findings.bounds):
            estimates = [_difference(cell) for cell in estimates]
            estimates[len(arms) - 1 :] = [Cell("")]
        own = [bound for bound in findings.bounds if bound.quantity == label]
        estimates = [
            cell if arm is findings.baseline else cell._replace(flaw=_flaw(arm, own))
            for arm, cell in zip(arms, estimates, strict=True)
        ]
        if narrow and not findings.question:
            texts = {bound.requirement for bound in findings.bounds if bound.quantity == label}
            estimates = [
                Cell(f"[{cell.text}]" if arm.limiting in texts else f"{cell.text} ")
                for arm, cell in zip(arms, estimates, strict=True)
            ]
        columns.append((printable(label), True, estimates))
    if findings.question:
        mark = "chosen" if findings.decided else "best guess"
        outcomes = [
            Cell(mark if arm.name in chosen else printable(arm.reason or "")) for arm in arms
        ]
        columns.append(("outcome", False, outcomes))
    elif findings.bounds and not narrow:
        columns.append(("limiting", False, [Cell(printable(arm.limiting or "")) for arm in arms]))
    needs = [Cell(f"~{arm.needed:,}" if arm.needed else "", arm.needed) for arm in arms]
    needs = [Cell("")] * len(arms) if findings.question and findings.decided else needs
    columns.append(("needs", True, needs))
    columns = [column for column in columns if any(cell.text for cell in column[2])]

    notes = []
    if narrow and findings.bounds and not findings.question:
        notes.append(f"[ ] marks the limiting one of: {listing(findings.requirements)}.")
    if any(arm.guarantee == "approximate" for arm in arms):
        notes.append(f"* approximate: it rests on {', or on '.join(findings.approximate_for)}.")
    if any(cell.text for cell in needs):
        notes.append("needs: about how many more measurements would settle the arm.")
    left = [(len(findings.verdicts) - most, "arm"), (len(labels) - _MOST_QUANTITIES, "requirement")]
    notes += [f"Not shown: {plural(n, noun)}. JSON and CSV hold all." for n, noun in left if n > 0]
    header, numeric, cells = map(list, zip(*columns, strict=True))
    rows = [
        (None if arm is findings.baseline else standing(arm), row)
        for arm, *row in zip(arms, *cells, strict=True)
    ]
    return Table(header, numeric, rows, notes)


def slices_table(findings: Findings, most: int) -> Table | None:
    """Arms by slices. A cell is marked if it is on the wrong side of its bound."""
    bounds = [bound for bound in findings.bounds if bound.slice]
    if not bounds:
        return None
    labels = {bound.quantity: bound for bound in bounds}
    several = len({bound.whole for bound in bounds}) > 1
    titles = [printable(label if several else bound.slice) for label, bound in labels.items()]

    def cell(arm: Verdict, label: str) -> Cell:
        own = [bound for bound in bounds if bound.quantity == label]
        made = _estimate(arm, label, [bound.value for bound in own])
        made = _difference(made) if own[0].is_difference else made
        return made._replace(text=f"✗ {made.text}") if breaks(arm, own) else made

    rows: list[tuple[Standing | None, list[Cell]]] = [
        (standing(arm), [Cell(printable(arm.name)), *(cell(arm, label) for label in labels)])
        for arm in in_report_order(findings)[:most]
    ]
    note = "✗ marks a slice whose sample breaks its bound."
    corner = "arm" if several else printable(bounds[0].whole)
    return Table([corner, *titles], [False, *[True] * len(titles)], rows, [note])


def breaks(arm: Verdict, bounds: Sequence[Bound]) -> float:
    """By how much its estimate is past one of these bounds on one quantity; 0 if it is not."""
    value = arm.means[bounds[0].quantity] if bounds else None
    if value is None or arm.feasible is not False:
        return 0.0
    return max(0.0, *((value - each.value) * (1 if each.upper else -1) for each in bounds))


def standing_on(arm: Verdict, bounds: Sequence[Bound]) -> Standing:
    """On one quantity's bounds alone. With none, it is that on all requirements."""
    if not bounds or standing(arm) is Standing.FEASIBLE:
        return standing(arm)
    if arm.means[bounds[0].quantity] is None:
        return Standing.NO_DATA
    low, high = arm.intervals.get(bounds[0].quantity, (-math.inf, math.inf))
    ends = [
        (low - b.value, high - b.value) if b.upper else (b.value - high, b.value - low)
        for b in bounds
    ]
    is_trusted = arm.n >= _FEWEST_TRUSTED
    if not breaks(arm, bounds):
        is_clear = is_trusted and all(worst <= 0 for _, worst in ends)
        return Standing.FEASIBLE if is_clear else Standing.LEANS_FEASIBLE
    is_clear = arm.settled and any(best >= 0 for best, _ in ends)
    return Standing.INFEASIBLE if is_clear else Standing.LEANS_INFEASIBLE


def _flaw(arm: Verdict, bounds: Sequence[Bound]) -> str:
    if not (margin := breaks(arm, bounds)):
        return ""
    is_over = any(each.upper and breaks(arm, [each]) for each in bounds)
    return f"✗ {number(margin, 2)} {'over' if is_over else 'short'}"


def _difference(cell: Cell) -> Cell:
    """A difference means little without its interval, so that is shown in every report."""
    return Cell(f"{cell.text} ({cell.detail})", cell.key) if cell.detail else cell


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
