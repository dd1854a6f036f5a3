"""CSV, TSV and their like."""

import csv
import io
import itertools
import re
from collections.abc import Iterator

from feasarm.errors import TableError
from feasarm.tables import header
from feasarm.tables.names import as_name
from feasarm.tables.source import CHUNK_ROWS, Chunk, Grid, Wanted

_LINE_BREAK = re.compile(r"\r\n?|\n")
_LONGEST_CELL = 2**31 - 1  # results often sit beside a model's whole output


def read_delimited(name: str, text: str, asked: Wanted) -> Grid:
    """The separator is the one under which some row holds the wanted names."""
    csv.field_size_limit(_LONGEST_CELL)
    # StringIO would take four bytes a character.
    stream = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    top = list(itertools.islice(stream, header.SEARCHED_ROWS))
    candidates, wanted = [], asked.names
    for separator in ",;\t| ":
        reader = csv.reader(top, delimiter=separator, skipinitialspace=True)
        rows = [(row, separator, reader.line_num) for row in reader]
        if separator == " ":  # as R writes by default. Any title has spaces, so all names must fit
            rows = [each for each in rows if header.likeness(each[0], wanted)[0] == len(wanted) > 1]
        candidates += rows
    if not candidates:
        return Grid(name, [], iter([]))
    row, separator, line = candidates[header.best_row([row for row, *_ in candidates], wanted)]
    if _has_row_names(top[line:], row, separator, asked):
        row = ["", *row]
    body: Iterator[str] = itertools.chain(top[line:], stream)
    if separator == "\t" and '"' in text:
        body = _with_plain_quotes(body, len(row) - 1)
    open_line = 0 if text.endswith(("\n", "\r")) else (text.count("\n") or text.count("\r")) + 1
    chunks = _chunks(name, body, separator, line + 1)
    return Grid(name, list(map(as_name, row)), chunks, separator=separator, open_line=open_line)


def _has_row_names(lines: list[str], names: list[str], separator: str, asked: Wanted) -> bool:
    """R names each row in a first cell that has no header. Other programs end with a spare one."""
    rows = [row for row in csv.reader(lines, delimiter=separator, skipinitialspace=True) if row]
    firsts = [row[0] for row in rows]
    if {len(row) for row in rows} != {len(names) + 1} or len(set(firsts)) < len(firsts):
        return False
    if not all(map(str.isdigit, firsts)):  # then a stray separator could look the same
        return lines[0].startswith('"') and any(row[-1].strip() for row in rows)
    as_r_quotes = lines[0].startswith('"') and re.search(f"[{separator}]-?[0-9]", lines[0])
    is_arm = header.fold(names[0]) == header.fold(asked.texts[0])
    return len(rows) > 1 and bool(
        as_r_quotes or is_arm or (any(row[-1].strip() for row in rows) and separator != ",")
    )


def _with_plain_quotes(lines: Iterator[str], tabs: int) -> Iterator[str]:
    """Many programs write TSV with no quoting, so a quote may open a cell and never close it.

    It is plain text if its line is a whole row, and the next is one too.
    """
    in_cell = False
    for line, following in itertools.pairwise(itertools.chain(lines, [None])):
        assert line is not None
        if in_cell:
            in_cell = line.count('"') % 2 == 0
        elif '"' in line and not _is_a_row(line):
            ends = following is None or following.count("\t") == tabs
            if line.count("\t") == tabs and ends:
                cells = line.rstrip("\r\n").replace('"', '""').split("\t")
                line = '"' + '"\t"'.join(cells) + '"\n'
            else:
                in_cell = True
        yield line


def _is_a_row(line: str) -> bool:
    try:
        next(csv.reader([line], delimiter="\t", skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _chunks(name: str, text: Iterator[str], separator: str, first: int) -> Iterator[Chunk]:
    while block := list(itertools.islice(text, CHUNK_ROWS)):
        lines, rows = itertools.chain(block, text), list[list[str]]()
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            rows.extend(itertools.islice(reader, len(block)))
        except csv.Error as error:
            raise TableError(
                f"{name}, line {_starts(first, rows)[-1]}: a quote is misplaced or never closed "
                f"({error}). Put the cell in quotes, and double each quote inside it."
            ) from None
        stop = first + reader.line_num
        yield range(first, stop) if stop - first == len(rows) else _starts(first, rows)[:-1], rows
        first = stop


def _starts(first: int, rows: list[list[str]]) -> list[int]:
    """The line on which each row starts, and the next would, when cells hold line breaks."""
    heights = (1 + len(_LINE_BREAK.findall(",".join(row))) for row in rows)
    return list(itertools.accumulate(heights, initial=first))
