"""Findings as Markdown, for a pull request."""

import re
from collections.abc import Iterable

from feasarm.messages import edges
from feasarm.records import Findings
from feasarm.report.slices import MOST_COLUMNS, as_rows
from feasarm.report.table import Table
from feasarm.report.terminal import cautions
from feasarm.report.views import view_of
from feasarm.text import printable

_MOST_ROWS, _MOST_EDGES = 300, 30  # a comment holds some 65,000 characters
# Marks of emphasis, links, tables, maths and emoji. An underscore inside a word is plain.
_ACTIVE = re.compile(r"[\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[#+=-]")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def escape(text: str) -> str:
    plain = _ACTIVE.sub(r"\\\g<0>", printable(text)).translate(_ENTITIES)
    return re.sub(r"(?<!\w)@", "@&#8203;", plain)  # or it would notify whoever has that name


def _grid(table: Table) -> list[str]:
    """The table, then its notes."""

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    lines = [
        line(map(escape, table.header)),
        line("--:" if numeric else "---" for numeric in table.numeric),
        *(
            line(escape(f"{cell.line} {cell.flaw}".strip()) for cell in row)
            for _, row in table.rows
        ),
    ]
    return ["\n".join(lines) if table.rows else "", *map(escape, table.notes)]


def markdown(findings: Findings) -> str:
    arms = (view := view_of(findings)).for_a_comment()[:_MOST_ROWS]
    if (grid := view.slices(arms)) and len(grid.header) > 1 + MOST_COLUMNS:
        grid = as_rows(grid)
        del grid.rows[_MOST_ROWS:]
    tables = [view.table(arms), grid]
    blocks = [
        f"**{escape(' '.join(view.sentences()))}**",
        escape(" ".join([*view.accounts(), *view.steps()])),
        escape(" ".join([*view.required(), *view.scope()])),
        "\n".join(f"- {escape(each)}" for each in edges.sentences(findings, _MOST_EDGES)),
        *(block for table in tables if table for block in _grid(table)),
        *(f"> Warning: {escape(each)}" for each in cautions(findings)),
        escape(view.method()),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"
