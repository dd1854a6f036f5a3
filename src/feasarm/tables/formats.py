"""From a source to its grids, by the file's extension."""

import dataclasses
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from feasarm.errors import TableError
from feasarm.tables import packed
from feasarm.tables.delimited import read_delimited
from feasarm.tables.documents import is_column, parse_json, read_document, read_json
from feasarm.tables.frames import is_frame, read_frame, read_parquet
from feasarm.tables.source import Grid, Source, Wanted
from feasarm.tables.workbooks import read_workbook
from feasarm.text import printable, quote

SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".parquet")


class _Piped(NamedTuple):
    data: bytes


def tables_of(source: Source) -> list[Any]:
    """One for each table, with standard input read, so that the list can be gone through twice."""
    is_list = isinstance(source, list | tuple) and not isinstance(source, _Piped)
    several = is_list and source and not _is_record(source[0])
    listed = list(source) if several else [source]
    if sum(map(_is_dash, listed)) > 1:
        raise TableError("- is given twice, and would count twice.")
    return [_Piped(sys.stdin.buffer.read()) if _is_dash(each) else each for each in listed]


def _is_dash(table: Any) -> bool:
    return isinstance(table, str | os.PathLike) and str(table) == "-"


def _is_record(first: Any) -> bool:
    """As against a whole table that is a dict of columns."""
    columns = map(is_column, first.values()) if isinstance(first, Mapping) else None
    return columns is not None and not (first and all(columns))


def grids(source: Source, wanted: Wanted) -> Iterator[Grid]:
    seen = set()
    for each in tables_of(source):
        is_path = isinstance(each, str | os.PathLike)
        if (key := os.path.realpath(each) if is_path else id(each)) in seen:
            name = printable(str(each)) if is_path else "One table"
            raise TableError(f"{name} is given twice, and would count twice.")
        seen.add(key)
        if is_frame(each):
            yield read_frame(each, wanted)
        elif isinstance(each, _Piped):
            yield _read_bytes("standard input", each.data, "", wanted)
        elif isinstance(each, list | tuple | Mapping):
            yield read_document(
                "the table" if isinstance(each, Mapping) else "the list", each, wanted
            )
        elif not is_path:
            raise TableError(f"A table is a path, a frame or a list of dicts, not {quote(each)}.")
        else:
            yield dataclasses.replace(_read_file(Path(each), wanted), path=Path(each))


def _read_file(path: Path, wanted: Wanted) -> Grid:
    name = printable(str(path))
    try:
        data = path.expanduser().read_bytes()
    except IsADirectoryError:
        raise TableError(f"{name} is a folder. Name its files, as in {name}/*.json.") from None
    except (OSError, ValueError) as error:
        raise TableError(f"Cannot read {name}: {getattr(error, 'strerror', error)}.") from None
    if path.suffix.lower() == ".eval":  # Inspect's log: a header, and a file for each sample
        parts = packed.members(name, data, ("header.json", "samples/"))
        if "header.json" not in parts:
            raise TableError(f"{name} is the log of an eval that has not ended, or no Inspect log.")
        read = {
            key: parse_json(name, _text(name, each, "utf-8"))[0][1] for key, each in parts.items()
        }
        return read_document(name, read.pop("header.json") | {"samples": [*read.values()]}, wanted)
    return _read_bytes(name, *packed.unpack(name, data, path), wanted)


def _read_bytes(name: str, data: bytes, suffix: str, wanted: Wanted) -> Grid:
    if suffix in (".xlsx", ".xlsm"):
        return read_workbook(name, data, wanted)
    if suffix in (".parquet", ".pq"):
        return read_parquet(name, data, wanted)
    if suffix in (".xls", ".ods", ".numbers"):
        raise TableError(f"{name} is in a format that feasarm cannot read. Save it as xlsx or CSV.")
    text = _text(name, data, wanted.options.encoding or "utf-8")
    # Standard input has no extension to go by.
    opening = "".join(text[:200].split())[:2]
    if suffix in (".json", ".jsonl", ".ndjson") or (not suffix and opening in ('{"', "[{")):
        return read_json(name, text, wanted)
    return read_delimited(name, text, wanted)


def _text(name: str, data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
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
