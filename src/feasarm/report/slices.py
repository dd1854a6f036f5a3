"""Each candidate's figure on each slice, and on requirements for which its table has no room."""

from collections.abc import Sequence

from feasarm.messages import notes
from feasarm.messages.statuses import status
from feasarm.records import Findings, Verdict
from feasarm.report.cells import Cell, estimates, heading
from feasarm.report.table import Table, in_columns
from feasarm.text import printable

MOST_COLUMNS = 4  # More slices than this are rows.


def slices_table(findings: Findings, arms: Sequence[Verdict]) -> Table | None:
    """Candidates by slices."""
    elsewhere = in_columns(findings, arms)
    bounds = {x.quantity: x for x in findings.bounds if x.quantity not in elsewhere}
    if not bounds:
        return None
    is_mixed = len({bound.whole or bound.quantity for bound in bounds.values()}) > 1
    titles = [printable(key if is_mixed else bound.slice or key) for key, bound in bounds.items()]
    columns = [
        [x._replace(needs_detail=False) for x in estimates(findings, label, arms)]
        for label in bounds
    ]
    corner = "candidate" if is_mixed else heading(findings, next(iter(bounds.values())))
    said = []
    if any(bound.slice for bound in bounds.values()):
        said = [notes.SLICES, notes.FEWER_THAN_ALL] if findings.strategy else [notes.SLICES]
    return Table(
        [corner, *titles],
        [False, *[True] * len(titles)],
        [
            (status(arm), [Cell(printable(arm.name)), *cells])
            for arm, *cells in zip(arms, *columns, strict=True)
        ],
        said,
    )


def as_rows(grid: Table, only_past: bool = False) -> Table:
    """With a row for each candidate and slice. Those that are past their limit come first."""
    rows = [
        (mark, [name, Cell(title), cell])
        for mark, (name, *cells) in grid.rows
        for title, cell in zip(grid.header[1:], cells, strict=True)
        if cell.flaw or not only_past
    ]
    rows.sort(key=lambda row: (not row[1][2].flaw, not row[1][2].flaw.startswith("✗")))
    figure = "figure" if grid.header[0] == "candidate" else grid.header[0]
    return Table(["candidate", "on", figure], [False, False, True], rows, grid.notes)
