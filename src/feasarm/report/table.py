"""The table of arms, as cells that the terminal, Markdown and HTML each dress."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from feasarm.messages import notes, timings
from feasarm.messages.statuses import Status, in_report_order, is_firm, status, words
from feasarm.records import Bound, Findings, Timing, Verdict
from feasarm.report import scales
from feasarm.report.cells import Cell, breaks, estimates, heading
from feasarm.text import number, printable

_MOST_QUANTITIES = 6  # columns; with more, slices.py gives the others as rows
_FEW = 12  # So many candidates are all shown.
_CONTEXT = 8  # If fewer rows than this matter, others are added.


@dataclass(frozen=True)
class Table:
    header: list[str]
    numeric: list[bool]
    rows: list[tuple[Status | None, list[Cell]]]  # None for the baseline, or with no requirements
    notes: list[str]


def quantities(findings: Findings) -> list[str]:
    """The labels of the objective, and of what is required."""
    required = [bound.quantity for bound in findings.bounds] or (
        findings.metrics if findings.region else []
    )
    objective = findings.goal and findings.goal.quantity
    return list(dict.fromkeys([objective, *required] if objective else required))


def that_matter(findings: Findings, most: int | None) -> list[Verdict]:
    """For a short table: those that are chosen, meet or are not sure, and a few of the others."""
    arms = in_report_order(findings)
    if most is None or len(arms) <= min(most, _FEW):
        return arms
    arms = measured(findings)
    if findings.assume and not findings.goal:  # The edge is said in words.
        kept = [arm for arm in arms if not is_firm(arm)][: min(most, _CONTEXT)]
    elif findings.goal:
        kept = [arm for arm in arms if arm.name in findings.shortlist][:most]
    else:
        meet = [arm for arm in arms if status(arm) is Status.FEASIBLE]
        unsure = [arm for arm in arms if not is_firm(arm) and (arm.n or arm.failures)]
        kept = meet[: max(most - len(unsure), most // 2)]
        kept += unsure[: most - len(kept)]
    names = {arm.name for arm in kept}
    # Of the others, those that took the most measuring were the closest calls.
    others = sorted((arm for arm in arms if arm.name not in names), key=lambda arm: -arm.spent)
    names |= {arm.name for arm in others[: max(min(most, _CONTEXT) - len(kept), 0)]}
    return [arm for arm in arms if arm.name in names]


def measured(findings: Findings, most_implied: int = _FEW) -> list[Verdict]:
    """In the order of a report. Under trends, a large grid has only its measured points."""
    arms = in_report_order(findings)
    if not findings.assume or len(arms) <= most_implied:
        return arms
    return [arm for arm in arms if (arm.n or arm.failures or arm.pending) and not arm.implied_by]


def in_columns(findings: Findings, arms: Sequence[Verdict]) -> list[str]:
    """The quantities of the table of arms. If they are many, those that limit these arms stay."""
    sliced = {bound.quantity for bound in findings.bounds if bound.slice}
    compared = [metric for bound in findings.bounds for metric in bound.compared]
    labels = [x for x in dict.fromkeys([*compared, *quantities(findings)]) if x not in sliced]
    if len(labels) <= _MOST_QUANTITIES or not findings.bounds:
        return labels
    limits = Counter(arm.limiting for arm in arms if arm.feasible is False)
    counts = {bound.quantity: limits[bound.requirement] for bound in findings.bounds}
    kept = sorted(labels, key=lambda x: -counts.get(x, math.inf))[: _MOST_QUANTITIES // 2]
    return [label for label in labels if label in kept]


def arms_table(
    findings: Findings, shown: Sequence[Verdict], narrow: bool, is_printed: bool, is_live: bool
) -> Table:
    """A column with nothing to say is left out, unless it would come and go on a live page.

    If `narrow`, brackets around an estimate stand for the column of deciding requirements.
    """
    in_grid = {bound.quantity for bound in findings.bounds if bound.slice}
    labels = in_columns(findings, shown)
    arms = [*shown, *filter(None, [findings.baseline])]
    columns = [
        ("candidate", False, [Cell(printable(arm.name)) for arm in arms]),
        ("verdict", False, [_verdict(findings, arm) for arm in arms]),
        ("results", True, [Cell(f"{arm.n:,}", arm.n) for arm in arms]),
        ("failures", True, [_count(arm.failures) for arm in arms]),
        ("blanks", True, [_count(max(arm.blanks.values(), default=0)) for arm in arms]),
        ("retried", True, [_count(arm.retried) for arm in arms]),
        ("released", True, [_count(arm.released) for arm in arms]),
        ("pending", True, [_count(arm.pending) for arm in arms]),
    ]
    if findings.unit:
        columns.append(("spent", True, [Cell(number(arm.spent, 3), arm.spent) for arm in arms]))
    has_limits = len(findings.bounds) > 1 and not findings.goal
    has_brackets = narrow and has_limits and not in_grid
    for label in labels:
        cells, bounds = estimates(findings, label, arms), scales.bounds_on(findings, label)
        if has_brackets:
            texts = {bound.requirement for bound in bounds}
            cells = [
                Cell(f"[{cell.line}]" if arm.limiting in texts else f"{cell.line} ")
                for arm, cell in zip(arms, cells, strict=True)
            ]
        columns.append((heading(findings, bounds[0] if bounds else label), True, cells))
    if findings.goal:
        mark, chosen = "chosen" if findings.decided else "best guess", set(findings.chosen)
        outcomes = [mark if arm.name in chosen else printable(arm.reason or "") for arm in arms]
        columns.append(("outcome", False, list(map(Cell, outcomes))))
    elif has_limits and not has_brackets:
        columns.append(("hardest requirement", False, [_hardest(findings, arm) for arm in arms]))
    columns.append(("by the trend", False, [Cell(notes.follows_from(arm)) for arm in arms]))
    lasting = ("pending",) if is_live else ()
    used = [x for x in columns if x[0] in lasting or any(cell.text for cell in x[2])]
    columns = used or columns[:2]

    names = {arm.name for arm in shown}
    rest = [arm for arm in findings.verdicts if arm.name not in names]
    said = [notes.the_rest(findings, rest, is_printed)] if rest else []
    if has_brackets:
        said.append(notes.BRACKETS)
    if any(arm.guarantee == "approximate" for arm in shown):
        said.append(notes.approximate(findings))
    may_look_clear = findings.unbounded and not findings.decided
    if may_look_clear and any(_only_looks_clear(arm, findings.bounds) for arm in shown):
        said.append(notes.CLEAR_TOO_EARLY)
    header, numeric, by_column = map(list, zip(*columns, strict=True))
    rows = [
        (status(arm) if findings.requirements and arm is not findings.baseline else None, row)
        for arm, *row in zip(arms, *by_column, strict=True)
    ]
    return Table(header, numeric, rows, said)


def timing_table(findings: Findings, timing: Timing) -> Table:
    """The baseline comes first, and the others in the order in which they were given."""
    assert findings.baseline is not None
    rows: list[tuple[Status | None, list[Cell]]] = []
    for arm in (findings.baseline, *findings.verdicts):
        is_baseline = arm is findings.baseline
        verdict = "baseline" if is_baseline else f"{status(arm).value[0]} {timings.outcome(arm)}"
        cells = [Cell(printable(arm.name)), Cell(verdict)]
        for metric in timing.metrics:
            usual, mean = timings.ratio_of(findings, metric, arm)[0], arm.means[metric]
            if is_baseline or usual is None:
                cells += [Cell(""), Cell("")]
            else:
                span = timings.interval(findings, metric, arm)
                cells += [Cell(timings.change(metric, usual), usual), Cell(span)]
            own = [getattr(run, metric) for run in timing.runs if run.name == arm.name]
            text = timings.amount(metric, mean)
            if arm.n != findings.baseline.n and metric in arm.paired:
                text += f" against {timings.amount(metric, arm.paired[metric][1])}"
            cells.append(Cell(text, mean))
            cells.append(Cell(timings.spread(metric, own)))
        rows.append((None if is_baseline else status(arm), [*cells, Cell(f"{arm.n:,}", arm.n)]))
    header, numeric = ["name", "verdict"], [False, False]
    for metric in timing.metrics:
        header += ["change", "range", f"mean {timings.NOUNS[metric]}", "spread (least to most)"]
        numeric += [True, False, True, False]
    return Table([*header, "runs"], [*numeric, True], rows, [])


def _only_looks_clear(arm: Verdict, bounds: Sequence[Bound]) -> bool:
    """Whether it is unsettled, though its intervals meet every bound or wholly break one."""
    if arm.settled or arm.doubtful or not arm.intervals or not bounds:
        return False
    ends = [scales.excesses(arm, bound) for bound in bounds]
    return all(most < 0 for _, most in ends) or any(least > 0 for least, _ in ends)


def _verdict(findings: Findings, arm: Verdict) -> Cell:
    """With a goal and no requirements, every candidate would only be said to meet them."""
    if arm is findings.baseline:
        return Cell("baseline")
    if not findings.requirements:
        return Cell("")
    text = words(arm)
    if arm.guarantee == "approximate":
        text += "*"
    if findings.stale:
        text += " (old)"
    return Cell(text, list(Status).index(status(arm)))


def _hardest(findings: Findings, arm: Verdict) -> Cell:
    others = (each for each in findings.bounds if each.requirement != arm.limiting)
    count = sum(bool(breaks(arm, [each])) for each in others) if arm.limiting else 0
    return Cell(notes.hardest(arm, count))


def _count(count: int) -> Cell:
    return Cell(f"{count:,}" if count else "", count)
