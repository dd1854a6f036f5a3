"""JSON and JSON Lines, and Python's dicts and lists: finding the records that are the table."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from feasarm.errors import TableError
from feasarm.limits import LIMITS
from feasarm.tables import header
from feasarm.tables.source import Grid, Wanted
from feasarm.text import listing, quote

_SPACE = re.compile(r"\s*")
_DEEPEST_NAME, _DEEPEST = 20, LIMITS["levels of nesting in a table"]
Record = dict[str, Any]


@dataclass(eq=False)
class _Records:
    """Those of every list at one path. `outer` has the fields of the records around each."""

    path: str
    depth: int = 0
    lines: list[int] = field(default_factory=list)
    own: list[Record] = field(default_factory=list)
    outer: list[Record] = field(default_factory=list)

    def names(self) -> tuple[list[str], list[str]]:
        around = {id(each): each for each in self.outer}.values()
        own, outer = ([*dict.fromkeys(k for r in rs for k in r)] for rs in (self.own, around))
        return own, outer


class CutOffError(TableError):
    def __init__(self, message: str, values: list[tuple[int, Any]]) -> None:
        super().__init__(message)
        self.values = values


def is_column(value: Any) -> bool:
    return isinstance(value, list | tuple | np.ndarray)


def parse_json(name: str, text: str) -> list[tuple[int, Any]]:
    """Each value of those that follow one another, after its line.

    The error for a last line that was cut off is a `CutOffError`, which has the values before it.
    """

    def pairs(items: list[tuple[str, Any]]) -> Record:
        if len(made := dict(items)) < len(items):
            keys = [key for key, _ in items]
            raise ValueError(f"the key {quote(max(made, key=keys.count))} stands twice")
        return made

    decode, values = json.JSONDecoder(object_pairs_hook=pairs).raw_decode, list[tuple[int, Any]]()
    start, end, line = 0, 0, 1
    while (gap := _SPACE.match(text, end)) and gap.end() < len(text):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            value, end = decode(text, start)
        except RecursionError:
            raise _too_deep(name) from None
        except ValueError as error:
            where, why = getattr(error, "lineno", line), getattr(error, "msg", error)
            message = f"{name}, line {where}: this is not valid JSON ({why})."
            if values and "\n" not in text[start:].rstrip():
                raise CutOffError(
                    f"{message} If that line was cut off, remove it.", values
                ) from None
            raise TableError(message) from None
        values.append((line, value))
    return values or [(1, [])]


def read_values(name: str, values: list[tuple[int, Any]], wanted: Wanted) -> Grid:
    if len(values) == 1:
        return read_document(name, values[0][1], wanted)
    return _best(name, [_listed(name, values, "line", wanted)], "line", wanted)


def read_document(name: str, document: Any, wanted: Wanted, unit: str = "record") -> Grid:
    readings = [_listed(name, enumerate(each, 1), unit, wanted) for each in _tables(document)]
    if isinstance(document, Mapping):
        readings.append(_listed(name, [(1, document)], unit, wanted))
        readings[-1].depth = -1
    return _best(name, readings, unit, wanted)


def _tables(document: Any) -> Iterator[Sequence[Any]]:
    """The ways in which the whole may be one table, as in each `orient` of pandas."""
    if not isinstance(document, Mapping):
        rows = document if is_column(document) else [document]
        numbered = len(rows) and all(map(is_column, rows))
        yield [dict(enumerate(row)) for row in rows] if numbered else rows
        return
    parts = list(document.values())
    columns, rows = document.get("columns", 0), document.get("data", 0)
    if is_column(columns) and is_column(rows):
        if all(is_column(row) and len(row) == len(columns) for row in rows):
            yield [dict(zip(map(str, columns), row, strict=True)) for row in rows]
    elif parts and all(map(is_column, parts)) and len(set(map(len, parts))) == 1:
        yield [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    elif parts and all(isinstance(part, Mapping) for part in parts):
        if all(part.keys() == parts[0].keys() for part in parts):
            yield [{"index": at} | {k: v[at] for k, v in document.items()} for at in parts[0]]
        yield [{"index": at} | dict(part) for at, part in document.items()]


def _listed(name: str, values: Any, unit: str, wanted: Wanted) -> _Records:
    records, whole = _Records(""), _whole(wanted)
    for line, value in values:
        if not isinstance(value, Mapping):
            raise TableError(f"{name}, {unit} {line}: expected an object, not {quote(value)}.")
        records.lines.append(line)
        records.own.append(_flat(value, "", {}, whole))
    return records


def flattened(record: Mapping[Any, Any], wanted: Wanted) -> Record:
    if dict not in map(type, record.values()):
        return dict(record)
    return _flat(record, "", {}, _whole(wanted))


def _whole(wanted: Wanted) -> frozenset[str]:
    return frozenset([*wanted.labels, *(wanted.options.only or ())])


def _flat(record: Mapping[Any, Any], prefix: str, into: Record, whole: frozenset[str]) -> Record:
    """Nested keys become dotted names. An object that is wanted `whole` is also kept as a name."""
    for key, value in record.items():
        name = f"{prefix}{key}"
        if isinstance(value, dict) and prefix.count(".") < _DEEPEST_NAME:
            _flat(value, f"{name}.", into, whole)
            if name in whole:
                into[name] = ", ".join(
                    f"{k}={v}" for k, v in _flat(value, "", {}, frozenset()).items()
                )
        else:
            into[name] = value
    return into


def _inside(records: _Records, whole: frozenset[str]) -> list[_Records]:
    """The lists of objects that these records hold."""
    found: dict[str, _Records] = {}
    for at, own in enumerate(records.own):
        outer = None
        for key, value in own.items():
            if type(value) is list and value and isinstance(value[0], Mapping):
                outer = outer or (records.outer[at] | own if records.outer else own)
                path = f"{records.path}{key}."
                inner = found.setdefault(key, _Records(path, records.depth + 1))
                objects = [each for each in value if isinstance(each, Mapping)]
                inner.own += (_flat(each, "", {}, whole) for each in objects)
                inner.outer += [outer] * len(objects)
                count = len(inner.lines)
                is_top = records.depth < 0
                inner.lines += (
                    range(count + 1, count + len(objects) + 1)
                    if is_top
                    else [records.lines[at]] * len(objects)
                )
    return list(found.values())


def _best(name: str, level: list[_Records], unit: str, wanted: Wanted) -> Grid:
    """The outermost list that has the wanted names. A lone object is the last resort."""
    scored: list[tuple[tuple[int, bool], _Records, dict[str, tuple[str, bool]]]] = []
    for _ in range(_DEEPEST):
        scored += [_score(each, wanted) for each in level]
        if any(score == (len(wanted.names), True) for score, _, _ in scored):
            break
        if not (level := [inner for each in level for inner in _inside(each, _whole(wanted))]):
            break
    else:
        raise _too_deep(name)
    best, records, columns = max(scored, key=lambda each: (each[0], -each[1].depth))
    rivals = [each for score, each, _ in scored if (score, each.depth) == (best, records.depth)]
    if best[0] == len(wanted.names) and len(rivals) > 1 and all(each.path for each in rivals):
        spellings = (quote(each.path + wanted.names[-1]) for each in rivals)
        raise TableError(f"{name}: several lists fit. Name one, as in {listing(spellings)}.")
    outers = records.outer or records.own
    rows = [
        [(own if is_own else outer).get(key) for key, is_own in columns.values()]
        for own, outer in zip(records.own, outers, strict=True)
    ]
    others = [key for _, each, own in scored if each is not records and each.path for key in own]
    grid = Grid(name, list(columns), iter([(records.lines, rows)]), unit, nested=others)
    if records.path and sum(bool(each.path) for _, each, _ in scored) > 1:
        grid.notes.append(f"{name}: the rows are those of the list {quote(records.path[:-1])}.")
    return grid


def _score(records: _Records, wanted: Wanted) -> Any:
    """How many wanted names it has; its columns, each as a key and whether that is its own.

    A number of the record around it is no measurement of its own, so only texts are inherited.
    """
    own, outer = records.names()
    columns = {key: (key, True) for key in own}
    inherited = set(map(header.fold, [*wanted.texts, *(wanted.options.only or ())]))
    columns |= {k: (k, False) for k in outer if k not in columns and header.fold(k) in inherited}
    columns |= {records.path + k: (k, True) for k in own if records.path + k in wanted.names}
    folded = set(map(header.fold, columns))
    count = sum(header.fold(name) in folded for name in wanted.names)
    return (count, records.depth >= 0), records, columns


def _too_deep(name: str) -> TableError:
    return TableError(f"{name} is nested too deeply. The limit is {_DEEPEST} levels.")
