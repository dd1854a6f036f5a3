"""Findings and other tables in a terminal. Users' text is never read as markup.

Findings fit on one screen, and end with the answer and the next step.
"""

import math
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from feasarm.messages import edges, notes, warnings
from feasarm.records import Findings, Verdict
from feasarm.report.slices import as_rows
from feasarm.report.table import Table
from feasarm.report.view import View
from feasarm.report.views import view_of
from feasarm.text import printable, shorten

_SCREEN, _WIDTH, _WARNINGS = 41, 100, 14  # lines, columns, and the lines that warnings may take
_MOST_ROWS, _SHORTEST_NAME, _MOST_EDGES = 24, 16, 6
_CONTEXT = 6  # slices that are shown, if the candidates are fewer
_STYLES = {"✓": "bold green", "✗": "red", "?": "yellow"}


class Screen(NamedTuple):
    details: list[Text]
    warnings: list[str]
    answer: list[Text]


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
    if lines:
        Console().print(Text("\n").join(lines), soft_wrap=not sys.stdout.isatty())


def as_text(findings: Findings) -> str:
    details, warned, answer = screen(findings)
    said = [*(line.plain for line in details), *(f"Warning: {each}" for each in warned)]
    return "\n".join([*said, *(line.plain for line in answer)])


def cautions(findings: Findings) -> list[str]:
    """The warnings, then the commonest errors of failed trials. A suite's answer has those."""
    errors = (
        warnings.FAILED_WITH.format(count=count, error=shorten(message, 300))
        for message, count in findings.errors[: 0 if findings.repeats or findings.changes else 3]
    )
    return [printable(line) for line in [*findings.warnings, *errors]]


def screen(findings: Findings, show_all: bool = False) -> Screen:
    width = Console().width if sys.stdout.isatty() else _WIDTH
    first, *others = (view := view_of(findings)).sentences()
    answer = [Text(first, "bold"), *map(Text, [*others, *view.accounts(), *view.steps()])]
    if show_all:
        warned = cautions(findings)
        details = _details(view, view.that_matter(None), width, True)
    else:
        warned = list(_first_of(cautions(findings), width))
        room = _SCREEN - _height([*answer, *map(Text, warned)], width)
        for most in range(_MOST_ROWS, 0, -1):
            details = _details(view, view.that_matter(most), width, False)
            if _height(details, width) <= room:
                break
    return Screen(details, warned, [Text(), *answer] if details else answer)


def _height(lines: Sequence[Text], width: int) -> int:
    """A little more than wrapping at the last column would give, since words are kept whole."""
    return sum(1 if x.cell_len <= width else math.ceil(x.cell_len / (0.9 * width)) for x in lines)


def _first_of(warned: Sequence[str], width: int) -> Iterator[str]:
    for at, each in enumerate(warned):
        if at and _height(list(map(Text, warned[: at + 1])), width) > _WARNINGS:
            yield notes.more_warnings(len(warned) - at)
            return
        yield each


def _rows(table: Table) -> list[list[str]]:
    return [table.header, *([cell.line for cell in cells] for _, cells in table.rows)]


def _details(view: View, arms: list[Verdict], width: int, show_all: bool) -> list[Text]:
    findings = view.findings
    for fit, gap in ((0, 2), (width, 1)):
        rows = _rows(table := view.table(arms, fit, printed=True))
        lines = layout(table.numeric, rows, gap)
        if (excess := len(lines[1]) - width) <= 0:
            break
    else:
        room = max(max(len(row[0]) for row in rows) - excess, _SHORTEST_NAME)
        shortened = [[shorten(name, room), *others] for name, *others in rows]
        if sys.stdout.isatty() and len({row[0] for row in shortened}) == len(rows):
            lines = layout(table.numeric, shortened, 1)
    if not table.rows:
        lines = []
    lines += [Text(note, "dim") for note in table.notes]
    if grid := view.slices(arms):
        lines += [Text(), *_slices(grid, width, show_all)]
    lines += map(
        Text, edges.sentences(findings, len(findings.verdicts) if show_all else _MOST_EDGES)
    )
    return lines + [Text(each, "dim") for each in view.scope()]


def _slices(grid: Table, width: int, show_all: bool) -> list[Text]:
    """If the grid is too wide its slices are rows, and by default only those that stand out."""

    def marked(table: Table) -> list[Text]:
        signs = {"✗": "✗ ", "l": "? ", "": ""}
        rows = [[signs[cell.flaw[:1]] + cell.line for cell in cells] for _, cells in table.rows]
        return layout(table.numeric, [table.header, *rows]) if rows else []

    if not (lines := marked(grid)) or len(lines[1]) <= width:
        return [*lines, *(Text(note, "dim") for note in grid.notes)]
    rows = as_rows(grid, only_past=not show_all)
    if show_all:
        return [*marked(rows), *(Text(note, "dim") for note in grid.notes)]
    del rows.rows[max(len(grid.rows), _CONTEXT) :]
    return [*marked(rows), Text(notes.all_slices(len(grid.header) - 1), "dim")]
