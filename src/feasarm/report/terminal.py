"""Findings and other tables in a terminal. Users' text is never read as markup."""

import math
import sys
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from feasarm.records import Findings, Timing
from feasarm.report import edges, summary
from feasarm.report.next_step import next_step
from feasarm.report.table import arms_table, slices_table, timing_table
from feasarm.text import printable, shorten

_MOST_ROWS, _SHORTEST_NAME = 200, 16
_STYLES = {"✓": "bold green", "✗": "red", "?": "yellow"}


def layout(numeric: Sequence[bool], rows: Sequence[Sequence[str]], gap: int = 2) -> list[Text]:
    """Aligned lines. The first row is the header."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    lines: list[Text] = []
    for row in cells:
        line = Text(style="" if lines else "bold")
        for cell, width, is_number, title in zip(row, widths, numeric, cells[0], strict=True):
            style = _STYLES.get(cell[:1], "") if lines and title == "verdict" else ""
            padding = " " * (width - cell_len(cell))
            line.append(padding + cell if is_number else cell + padding, style).append(" " * gap)
        line.rstrip()
        lines.append(line)
    lines.insert(1, Text("─" * (sum(widths) + gap * (len(widths) - 1)), "dim"))
    return lines


def write(lines: Sequence[Text]) -> None:
    """To standard output. Into a file or a pipe, no line is wrapped."""
    console = Console()
    console.print(Text("\n").join(lines), soft_wrap=not sys.stdout.isatty())


def show(findings: Findings) -> None:
    write(_lines(findings, Console().width if sys.stdout.isatty() else math.inf))


def as_text(findings: Findings) -> str:
    warnings = (f"Warning: {each}" for each in cautions(findings))
    return "\n".join([*(line.plain for line in _lines(findings, math.inf)), *warnings])


def cautions(findings: Findings) -> list[str]:
    """The warnings, then the commonest errors of failed trials."""
    errors = [f"{n:,} failed with: {shorten(message, 300)}" for message, n in findings.errors[:3]]
    return [printable(line) for line in [*findings.warnings, *errors]]


def _timing_lines(findings: Findings, timing: Timing) -> list[Text]:
    table, lines = timing_table(findings, timing), []
    if len(findings.verdicts) > 1:
        rows = [table.header, *([cell.text for cell in cells] for _, cells in table.rows)]
        lines = [*layout(table.numeric, rows), Text()]
    said = filter(None, [*summary.accounts(findings), next_step(findings)])
    return [*lines, Text(summary.answer(findings), "bold"), *map(Text, said)]


def _lines(findings: Findings, width: float) -> list[Text]:
    """A choice leads. Otherwise the answer follows the table, as the last thing on the screen."""
    if findings.timing:
        return _timing_lines(findings, findings.timing)
    for narrow in (False, True):
        table = arms_table(findings, _MOST_ROWS, narrow)
        rows = [table.header, *([cell.line for cell in cells] for _, cells in table.rows)]
        if (excess := len((lines := layout(table.numeric, rows, 2 - narrow))[1]) - width) <= 0:
            break
    else:
        room = max(int(max(len(row[0]) for row in rows) - excess), _SHORTEST_NAME)
        shortened = [[shorten(name, room), *others] for name, *others in rows]
        if len({row[0] for row in shortened}) == len(rows):
            lines = layout(table.numeric, shortened, 1)
    notes = [Text(note, "dim") for note in table.notes]
    if grid := slices_table(findings, _MOST_ROWS):
        marked = (["✗ " * bool(cell.flaw) + cell.line for cell in cells] for _, cells in grid.rows)
        rows = [grid.header, *marked]
        notes += [Text(), *layout(grid.numeric, rows), *(Text(note, "dim") for note in grid.notes)]
    notes += map(Text, edges.sentences(findings, 8))
    answer = Text(summary.answer(findings), "bold")
    said = filter(None, [*summary.accounts(findings), next_step(findings)])
    closing = [*map(Text, said), Text(summary.scope(findings), "dim")]
    if findings.goal:
        return [answer, Text(), *lines, *notes, Text(), *closing]
    return [*lines, *notes, Text(), answer, *closing]
