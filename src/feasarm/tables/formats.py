"""From a source to its grids, by the file's extension."""

import dataclasses
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from feasarm.calling import option
from feasarm.errors import TableError
from feasarm.tables import markup, packed, recognising
from feasarm.tables.delimited import read_delimited
from feasarm.tables.documents import CutOffError, is_column, parse_json, read_values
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


def folder_names(tables: Sequence[Any]) -> dict[Path, str]:
    """For the folder of each file, as much of the end of its path as tells it from the others."""
    paths = (each for each in tables if isinstance(each, str | os.PathLike))
    folders = {
        each: Path(os.path.normpath(each)).parts
        for each in (Path(x).absolute().parent for x in paths)
    }
    names, depth = dict[Path, str](), 1
    while folders:
        ends = Counter(parts[-depth:] for parts in set(folders.values()))
        names |= {key: "/".join(x[-depth:]) for key, x in folders.items() if ends[x[-depth:]] == 1}
        folders, depth = {key: x for key, x in folders.items() if key not in names}, depth + 1
    return names


def grids(source: Source, wanted: Wanted) -> Iterator[Grid]:
    seen = set()
    for each in tables_of(source):
        is_path = isinstance(each, str | os.PathLike)
        if (key := os.path.realpath(each) if is_path else id(each)) in seen:
            name = printable(str(each)) if is_path else "One table"
            raise TableError(f"{name} is given twice, and would count twice.")
        seen.add(key)
        if is_frame(each):
            grid = read_frame(each, wanted)
        elif isinstance(each, _Piped):
            grid = _read_bytes("standard input", None, each.data, "", wanted)
        elif isinstance(each, list | tuple | Mapping):
            grid = _read_values(
                "the table" if isinstance(each, Mapping) else "the list", None, [(1, each)], wanted
            )
        elif is_path:
            grid = dataclasses.replace(_read_file(Path(each), wanted), path=Path(each))
        else:
            raise TableError(f"A table is a path, a frame or a list of dicts, not {quote(each)}.")
        yield recognising.by_its_header(grid, wanted)


def _read_file(path: Path, wanted: Wanted) -> Grid:
    name = printable(str(path))
    try:
        data = path.expanduser().read_bytes()
    except IsADirectoryError:
        raise TableError(f"{name} is a folder. Name its files, as in {name}/*.json.") from None
    except (OSError, ValueError) as error:
        raise TableError(f"Cannot read {name}: {getattr(error, 'strerror', error)}.") from None
    if path.suffix.lower() == ".eval":  # an archive of a header, and a file for each sample
        parts = packed.members(name, data, ("header.json", "samples/"))
        if "header.json" not in parts:
            raise TableError(f"{name} is the log of an eval that has not ended, or no Inspect log.")
        read = {
            key: parse_json(name, _text(name, each, "utf-8"))[0][1] for key, each in parts.items()
        }
        return _read_values(
            name, path, [(1, read.pop("header.json") | {"samples": [*read.values()]})], wanted
        )
    return _read_bytes(name, path, *packed.unpack(name, data, path), wanted)


def _read_bytes(name: str, path: Path | None, data: bytes, suffix: str, wanted: Wanted) -> Grid:
    if suffix in (".xlsx", ".xlsm"):
        return read_workbook(name, data, wanted)
    if suffix in (".parquet", ".pq"):
        return read_parquet(name, data, wanted)
    if suffix in (".xls", ".ods", ".numbers"):
        raise TableError(f"{name} is in a format that feasarm cannot read. Save it as xlsx or CSV.")
    if suffix == ".xml" or re.match(rb"(\xef\xbb\xbf)?\s*<(\?xml|!|test)", data[:200]):
        return _read_xml(name, path, data, wanted)
    text = _text(name, data, wanted.options.encoding or "utf-8")
    opening = "".join(text[:200].split())[:2]
    if suffix in (".json", ".jsonl", ".ndjson") or opening in ('{"', "[{"):
        return _read_json(name, path, text, wanted)
    if tool := recognising.tool_of_text(text):
        return recognising.read_as(tool, text, Grid(name, [], iter([]), path=path), wanted)
    return read_delimited(name, text, wanted)


def _read_xml(name: str, path: Path | None, data: bytes, wanted: Wanted) -> Grid:
    encoding = wanted.options.encoding
    content = _text(name, data, encoding).lstrip() if encoding else data.lstrip()
    if not (tool := recognising.tool_of_root(markup.root_tag(name, content))):
        what = "not a whole file of JUnit or JMeter, which is all the XML that feasarm reads"
        raise TableError(f"{name} is {what if content else 'empty'}.")
    root = markup.parse_xml(name, content, tool.name)
    return recognising.read_as(tool, root, Grid(name, [], iter([]), "record", path=path), wanted)


def _read_json(name: str, path: Path | None, text: str, wanted: Wanted) -> Grid:
    """A tool that was stopped may have left half of a last line, or of its whole file."""
    try:
        values = parse_json(name, text)
    except TableError as error:
        if isinstance(error, CutOffError) and recognising.tool_of_values(error.values):
            return _read_values(name, path, error.values, wanted, "its last line was cut off")
        if tool := recognising.tool_of_opening(text):
            raise TableError(f"{error} The run of {tool.name} did not finish.") from None
        raise TableError(str(error)) from None
    return _read_values(name, path, values, wanted)


def _read_values(
    name: str, path: Path | None, values: list[tuple[int, Any]], wanted: Wanted, *faults: str
) -> Grid:
    if not (tool := recognising.tool_of_values(values)):
        return read_values(name, values, wanted)
    unit = "line" if len(values) > 1 else "record"
    grid = Grid(name, [], iter([]), unit, path=path, faults=list(faults))
    return recognising.read_as(tool, [value for _, value in values], grid, wanted)


def _text(name: str, data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise TableError(
            f"The encoding {quote(encoding)} is unknown. Try cp1252 or utf-16."
        ) from None
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise TableError(
            f"{name}, line {line}: this is not {encoding} text. Save the file as UTF-8, or name "
            f"its encoding, as in {option('encoding', 'cp1252')} or {option('encoding', 'utf-16')}."
        ) from None
