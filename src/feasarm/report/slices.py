"""Each candidate's figure on each slice."""

from collections.abc import Sequence

from feasarm.messages import notes
from feasarm.messages.statuses import status
from feasarm.records import Findings, Verdict
from feasarm.report.cells import Cell, estimates, heading
from feasarm.report.table import Table
from feasarm.text import printable


def slices_table(findings: Findings, arms: Sequence[Verdict]) -> Table | None:
    """Candidates by slices. A cell's text ends with its number of results."""
    bounds = {bound.quantity: bound for bound in findings.bounds if bound.slice}
    if not bounds:
        return None
    wholes = {bound.whole for bound in bounds.values()}
    titles = [printable(key if len(wholes) > 1 else bound.slice) for key, bound in bounds.items()]
    columns = [
        [
            _counted(cell, arm.counts[label])
            for arm, cell in zip(arms, estimates(findings, label, arms), strict=True)
        ]
        for label in bounds
    ]
    corner = "candidate" if len(wholes) > 1 else heading(findings, next(iter(bounds.values())))
    return Table(
        [corner, *titles],
        [False, *[True] * len(titles)],
        [
            (status(arm), [Cell(printable(arm.name)), *cells])
            for arm, *cells in zip(arms, *columns, strict=True)
        ],
        [notes.SLICES, notes.FEWER_THAN_ALL] if findings.strategy else [notes.SLICES],
    )


def _counted(cell: Cell, count: int) -> Cell:
    if not count:
        return Cell("no data")
    return cell._replace(text=f"{cell.text} (n={count:,})", needs_detail=False)
