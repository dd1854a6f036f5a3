"""From a source to its grids, by the file's extension."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from feasarm.errors import TableError
from feasarm.tables.delimited import read_delimited
from feasarm.tables.documents import read_json, read_records
from feasarm.tables.frames import is_frame, read_frame, read_parquet
from feasarm.tables.source import Grid, ReadOptions, Source
from feasarm.tables.workbooks import read_workbook
from feasarm.text import printable, quote

SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".parquet")


def grids(source: Source, wanted: Sequence[str], options: ReadOptions) -> Iterator[Grid]:
    several = isinstance(source, list | tuple) and source and not isinstance(source[0], Mapping)
    seen = set()
    for each in source if several else [source]:
        is_path = isinstance(each, str | os.PathLike)
        if (key := os.path.realpath(each) if is_path else id(each)) in seen:
            name = printable(str(each)) if is_path else "One table"
            raise TableError(f"{name} is given twice, and would count twice.")
        seen.add(key)
        if is_frame(each):
            yield read_frame(each)
        elif isinstance(each, list | tuple):
            yield read_records("the list", enumerate(each, 1), "record")
        elif not is_path:
            raise TableError(f"A table is a path, a frame or a list of dicts, not {quote(each)}.")
        else:
            yield _read_file(Path(each), wanted, options)


def _read_file(path: Path, wanted: Sequence[str], options: ReadOptions) -> Grid:
    piped, suffix = str(path) == "-", path.suffix.lower()
    name = "standard input" if piped else printable(str(path))
    try:
        data = sys.stdin.buffer.read() if piped else path.expanduser().read_bytes()
    except (OSError, ValueError) as error:
        raise TableError(f"Cannot read {name}: {getattr(error, 'strerror', error)}.") from None
    if suffix in (".xlsx", ".xlsm"):
        return read_workbook(name, data, options.sheet, wanted)
    if suffix in (".parquet", ".pq"):
        return read_parquet(name, data)
    if suffix in (".xls", ".ods", ".numbers"):
        raise TableError(f"{name} is in a format that feasarm cannot read. Save it as xlsx or CSV.")
    encoding = options.encoding or "utf-8"
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise TableError(
            f"--encoding {quote(encoding)} is unknown. Try cp1252 or utf-16."
        ) from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise TableError(
            f"{name}, line {line}: this is not {encoding} text. Save the file as UTF-8, or name "
            "its encoding, as in --encoding cp1252 or --encoding utf-16."
        ) from None
    # Standard input has no extension to go by.
    opening = "".join(text[:200].split())[:2]
    if suffix in (".json", ".jsonl", ".ndjson") or (not suffix and opening in ('{"', "[{")):
        return read_json(name, text)
    return read_delimited(name, text, wanted)
