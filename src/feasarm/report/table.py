"""The table of arms, as cells that the terminal, Markdown and HTML each dress."""

from collections.abc import Sequence
from dataclasses import dataclass

from feasarm.records import Bound, Findings, Timing, Verdict
from feasarm.report import scales, timings
from feasarm.report.cells import Cell, estimates
from feasarm.report.summary import Status, in_report_order, status
from feasarm.text import listing, number, plural, printable

_MOST_QUANTITIES = 12


@dataclass(frozen=True)
class Table:
    header: list[str]
    numeric: list[bool]
    rows: list[tuple[Status | None, list[Cell]]]  # None for the baseline
    notes: list[str]


def quantities(findings: Findings) -> list[str]:
    """The labels of the objective, and of what is required."""
    required = [bound.quantity for bound in findings.bounds] or (
        findings.metrics if findings.region else []
    )
    objective = findings.goal and findings.goal.quantity
    return list(dict.fromkeys([objective, *required] if objective else required))


def arms_table(findings: Findings, most: int, narrow: bool = False) -> Table:
    """Feasible arms first, then unsettled ones. A column with nothing to say is left out.

    If `narrow`, brackets around an estimate stand for the column of limiting requirements.
    """
    arms, labels = in_report_order(findings), quantities(findings)
    arms = [arm for arm in arms if not findings.assume or _was_measured(arm)][:most]
    in_grid = {bound.quantity for bound in findings.bounds if bound.slice}
    compared = [metric for bound in findings.bounds for metric in bound.compared]
    labels = [label for label in dict.fromkeys([*compared, *labels]) if label not in in_grid]
    arms += filter(None, [findings.baseline])
    chosen = set(findings.chosen) if findings.goal else set()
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
        cells = estimates(findings, label, arms)
        if narrow and not findings.goal:
            texts = {bound.requirement for bound in scales.bounds_on(findings, label)}
            cells = [
                Cell(f"[{cell.line}]" if arm.limiting in texts else f"{cell.line} ")
                for arm, cell in zip(arms, cells, strict=True)
            ]
        columns.append((printable(label), True, cells))
    if findings.goal:
        mark = "chosen" if findings.decided else "best guess"
        outcomes = [
            Cell(mark if arm.name in chosen else printable(arm.reason or "")) for arm in arms
        ]
        columns.append(("outcome", False, outcomes))
    elif findings.bounds and not narrow:
        columns.append(("limiting", False, [Cell(printable(arm.limiting or "")) for arm in arms]))
    needs = [Cell(f"~{arm.needed:,}" if arm.needed else "", arm.needed) for arm in arms]
    needs = [Cell("")] * len(arms) if findings.goal and findings.decided else needs
    columns.append(("needs", True, needs))
    columns = [column for column in columns if any(cell.text for cell in column[2])]

    notes = []
    if narrow and findings.bounds and not findings.goal:
        notes.append(f"[ ] marks the limiting one of: {listing(findings.requirements)}.")
    if any(arm.guarantee == "approximate" for arm in arms):
        notes.append(f"* approximate: it rests on {', or on '.join(findings.approximate_for)}.")
    if any(cell.text for cell in needs):
        notes.append("needs: about how many more measurements would settle the arm.")
    if any(_only_looks_clear(arm, findings.bounds) for arm in findings.verdicts[:most]):
        notes.append(
            "An interval can clear its bound before the arm is settled. With no declared range, "
            "it also takes enough results, from all arms together, to show any rare extreme values."
        )
    if any(
        bound.compared and bound.value in arm.intervals.get(bound.quantity, ())
        for arm in findings.verdicts[:most]
        for bound in findings.bounds
    ):
        notes.append("An interval that ends on its bound was cut there: that side is ruled out.")
    if in_grid and findings.strategy:
        notes.append(
            "Trials go to the slice that decides an arm. So that this biases no estimate, each "
            "rests only on the results that were drawn for it, which may be far fewer than n."
        )
    left = [(len(findings.verdicts) - most, "arm"), (len(labels) - _MOST_QUANTITIES, "requirement")]
    notes += [f"Not shown: {plural(n, noun)}. JSON and CSV hold all." for n, noun in left if n > 0]
    header, numeric, by_column = map(list, zip(*columns, strict=True))
    rows = [
        (None if arm is findings.baseline else status(arm), row)
        for arm, *row in zip(arms, *by_column, strict=True)
    ]
    return Table(header, numeric, rows, notes)


def timing_table(findings: Findings, timing: Timing) -> Table:
    """The baseline comes first, and the others in the order in which they were given."""
    assert findings.baseline is not None
    rows: list[tuple[Status | None, list[Cell]]] = []
    for arm in (findings.baseline, *findings.verdicts):
        usual, mean = timings.ratio_of(findings, arm)[0], arm.means[timing.metric]
        cells = [Cell("baseline"), Cell(""), Cell("")]
        if arm is not findings.baseline:
            cells = [
                Cell(f"{status(arm).value[0]} {timings.outcome(arm)}"),
                Cell("" if usual is None else timings.change(timing.metric, usual), usual),
                Cell(timings.interval(findings, arm)),
            ]
        cells += [Cell(timings.amount(timing.metric, mean), mean), Cell(f"{arm.n:,}", arm.n)]
        rows.append(
            (None if arm is findings.baseline else status(arm), [Cell(printable(arm.name)), *cells])
        )
    header = ["name", "verdict", "change", "range", f"mean {timings.NOUNS[timing.metric]}", "runs"]
    return Table(header, [False, False, True, False, True, True], rows, [])


def slices_table(findings: Findings, most: int) -> Table | None:
    """Arms by slices."""
    bounds = [bound for bound in findings.bounds if bound.slice]
    if not bounds:
        return None
    labels = {bound.quantity: bound for bound in bounds}
    several = len({bound.whole for bound in bounds}) > 1
    titles = [printable(label if several else bound.slice) for label, bound in labels.items()]

    arms = in_report_order(findings)[:most]
    columns = [estimates(findings, label, arms) for label in labels]
    rows: list[tuple[Status | None, list[Cell]]] = [
        (status(arm), [Cell(printable(arm.name)), *cells])
        for arm, *cells in zip(arms, *columns, strict=True)
    ]
    note = "✗ marks a slice whose sample breaks its bound, whether or not that is settled."
    corner = "arm" if several else printable(bounds[0].whole)
    return Table([corner, *titles], [False, *[True] * len(titles)], rows, [note])


def _was_measured(arm: Verdict) -> bool:
    return bool(arm.n or arm.failures or arm.pending) and not arm.implied_by


def _only_looks_clear(arm: Verdict, bounds: Sequence[Bound]) -> bool:
    """Whether it is unsettled, though its intervals meet every bound or wholly break one."""
    if arm.settled or arm.doubtful or not arm.intervals or not bounds:
        return False
    ends = [scales.excesses(arm, bound) for bound in bounds]
    return all(most < 0 for _, most in ends) or any(least > 0 for least, _ in ends)


def _verdict(arm: Verdict) -> Cell:
    mark = "*" if arm.guarantee == "approximate" else ""
    mark += " (doubtful)" * arm.doubtful
    words = f"? {status(arm).words}" if arm.doubtful else status(arm).value
    return Cell(words + mark, list(Status).index(status(arm)))


def _count(count: int) -> Cell:
    return Cell(f"{count:,}" if count else "", count)
