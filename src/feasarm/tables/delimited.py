"""CSV, TSV and their like."""

import csv
import io
import itertools
import re
from collections.abc import Iterator, Sequence

from feasarm.errors import TableError
from feasarm.tables import header
from feasarm.tables.names import as_name
from feasarm.tables.source import CHUNK_ROWS, Chunk, EvenRows, Grid

_LINE_BREAK = re.compile(r"\r\n?|\n")
_LONGEST_CELL = 2**31 - 1  # results often sit beside a model's whole output


def read_delimited(name: str, text: str, wanted: Sequence[str]) -> Grid:
    """The separator is the one under which some row holds the wanted names."""
    csv.field_size_limit(_LONGEST_CELL)
    # StringIO would take four bytes a character.
    stream = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8", newline="")
    top = list(itertools.islice(stream, header.SEARCHED_ROWS))
    candidates = []
    for separator in ",;\t|":
        reader = csv.reader(top, delimiter=separator, skipinitialspace=True)
        candidates += [(row, separator, reader.line_num) for row in reader]
    if not candidates:
        raise header.missing(name, [], "")
    row, separator, line = candidates[header.best_row([row for row, *_ in candidates], wanted)]
    chunks = _chunks(name, itertools.chain(top[line:], stream), separator, line + 1)
    return Grid(name, list(map(as_name, row)), chunks, separator=separator)


def _chunks(name: str, text: Iterator[str], separator: str, first: int) -> Iterator[Chunk]:
    while block := list(itertools.islice(text, CHUNK_ROWS)):
        joined, counts = "".join(block), set(map(str.count, block, itertools.repeat(separator)))
        if '"' not in joined and len(counts) == 1:  # then splitting is all that `csv` would do
            joined = joined.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
            cells = joined.replace("\n", separator).split(separator)
            yield range(first, first + len(block)), EvenRows(cells, counts.pop() + 1)
            first += len(block)
            continue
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
