"""Findings as Markdown, for a pull request."""

import re
from collections.abc import Iterable

from feasarm.records import Findings, Timing
from feasarm.report import summary, timings
from feasarm.report.next_step import next_step
from feasarm.report.table import Table, arms_table, slices_table, timing_table
from feasarm.report.terminal import cautions
from feasarm.text import printable

_MOST_ROWS = 300  # a comment holds some 65,000 characters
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
    return ["\n".join(lines), *map(escape, table.notes)]


def _of_timing(findings: Findings, timing: Timing) -> str:
    blocks = [
        f"**{escape(summary.answer(findings))}**",
        *_grid(timing_table(findings, timing)),
        escape(" ".join([*summary.accounts(findings), next_step(findings)]).strip()),
        *(f"> Warning: {escape(each)}" for each in cautions(findings)),
        f"<sub>{escape(timings.method(findings, timing))}</sub>",
    ]
    return "\n\n".join(blocks) + "\n"


def markdown(findings: Findings) -> str:
    if findings.timing:
        return _of_timing(findings, findings.timing)
    tables = [arms_table(findings, _MOST_ROWS), slices_table(findings, _MOST_ROWS)]
    blocks = [
        f"**{escape(summary.answer(findings))}**",
        escape(
            f"Required: {'; '.join(findings.requirements) or 'nothing'}. {summary.scope(findings)}"
        ),
        *(block for table in tables if table for block in _grid(table)),
        escape(" ".join([*summary.accounts(findings), next_step(findings)]).strip()),
        *(f"> Warning: {escape(each)}" for each in cautions(findings)),
        escape(summary.guarantee(findings)),
    ]
    return "\n\n".join(blocks) + "\n"
