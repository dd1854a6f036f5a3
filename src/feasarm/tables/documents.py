"""JSON and JSON Lines, and lists of dicts. Nested keys become dotted names."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from feasarm.errors import TableError
from feasarm.tables.source import Grid
from feasarm.text import quote

_SPACE = re.compile(r"\s*")
_DEEPEST = 20


def read_json(name: str, text: str) -> Grid:
    """Objects one after another, or one document: a list of them, alone or under a key."""
    values = list(_values(name, text))
    if len(values) == 1:
        document = values[0][1]
        if isinstance(document, dict):
            lists = [v for v in document.values() if isinstance(v, list) and v]
            tables = [each for each in lists if isinstance(each[0], dict)]
            if len(tables) > 1:
                raise TableError(f"{name} holds several lists of objects. Save one by itself.")
            if tables:
                document = tables[0]
            elif len(lists) == len(document) and len(set(map(len, lists))) == 1:
                document = [
                    dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)
                ]
        if isinstance(document, list):
            return read_records(name, enumerate(document, 1), "record")
    return read_records(name, values, "line")


def _values(name: str, text: str) -> Iterator[tuple[int, Any]]:
    def pairs(items: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(made := dict(items)) < len(items):
            keys = [key for key, _ in items]
            raise ValueError(f"the key {quote(max(made, key=keys.count))} stands twice")
        return made

    decode = json.JSONDecoder(object_pairs_hook=pairs).raw_decode
    start, end, line = 0, 0, 1
    while (gap := _SPACE.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            value, end = decode(text, start)
        except (ValueError, RecursionError) as error:
            where, why = getattr(error, "lineno", line), getattr(error, "msg", error)
            raise TableError(f"{name}, line {where}: this is not valid JSON ({why}).") from None
        yield line, value


def read_records(name: str, records: Iterable[tuple[int, Any]], unit: str) -> Grid:
    lines, rows = [], []
    for line, record in records:
        if not isinstance(record, Mapping):
            raise TableError(f"{name}, {unit} {line}: expected an object, not {quote(record)}.")
        lines.append(line)
        rows.append(dict(_flat(record, "")))
    keys = list(dict.fromkeys(key for row in rows for key in row))
    return Grid(name, keys, iter([(lines, [list(map(row.get, keys)) for row in rows])]), unit)


def _flat(record: Mapping[Any, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict) and prefix.count(".") < _DEEPEST:
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value
