"""A table in which each row is one measurement of an arm."""

import itertools
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from feasarm.calling import option
from feasarm.checks import Flags, Floats, Integers
from feasarm.errors import TableError
from feasarm.evidence.student import FEWEST_AVERAGES
from feasarm.requirements.criteria import Criteria
from feasarm.tables import candidates, packed, summary_rows
from feasarm.tables.columns import Columns, read_columns
from feasarm.tables.names import NARROW
from feasarm.tables.source import (
    CANDIDATE,
    CASE,
    MEANINGS,
    PROCESS,
    SETTINGS,
    ReadOptions,
    Source,
    Texts,
)
from feasarm.tables.spare import Spare
from feasarm.tables.tools import advice
from feasarm.text import listing, plural, quote

Place = Callable[[int], str]


@dataclass(frozen=True, kw_only=True)
class Measurements:
    """A row for each. Arms and items are in order of appearance."""

    arms: tuple[str, ...]
    arm_index: Integers
    items: tuple[str, ...] | None = None
    item_index: Integers | None = None
    numbers: dict[str, Floats]
    booleans: frozenset[str] = frozenset()  # the numbers that were written as true and false
    texts: dict[str, Texts] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    place: Place = str  # says where a row stands in its file
    cells: dict[str, list[str]] = field(default_factory=dict)  # by naming column, each arm's text
    empty_arms: tuple[str, ...] = ()  # those of an empty file, or whose rows were all left out
    spare: Mapping[str, tuple[Spare, Integers]] = field(default_factory=dict)  # with their codes
    tool: Any = None  # the first that wrote any of the files
    processes: Texts | None = None  # that made each row, if that tool times many in one
    mixed: Mapping[str, list[str]] = field(default_factory=dict)  # see `Columns`
    whole_names: Mapping[str, str] = field(default_factory=dict)  # of the arms that a tool names
    faults: Mapping[str, str] = field(default_factory=dict)  # by arm, why its run was not whole
    # `read_measurements` fills in the rest, and puts the required metrics first among `numbers`.
    failed: Flags
    params: tuple[dict[str, Any], ...] = ()  # of each arm
    timed_out: Flags | bool = False
    times: Floats | None = None  # when each row was measured, if the table says
    likely_items: Integers | None = None  # with no item named, a column that looks like one
    repeating: str | None = None  # with no items, a column whose equal rows are plainly alike
    folds: int = 0  # into which a cross-validation parted the data, if the rows are its scores

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.numbers)

    @cached_property
    def values(self) -> Floats:
        return np.array(list(self.numbers.values())).T

    def whole_rows(self, criteria: Criteria, cost: str | None) -> Flags:
        """Those with every required value and the cost, which are no failure unless one may be."""
        needed = [xs for name, xs in self.numbers.items() if name in (*criteria.metrics, cost)]
        whole: Any = ~np.isnan(needed).any(axis=0)
        return whole if "failed" in criteria.metrics else whole & ~self.failed

    def in_order_of_measuring(self) -> Integers:
        """The rows, arm after arm, by the time column or else as they stand."""
        order = np.arange(len(self.arm_index))
        if self.times is not None:
            order = self.times.argsort(kind="stable")
        arms = self.arm_index[order].astype(np.min_scalar_type(len(self.arms)))
        return order[arms.argsort(kind="stable")]


def read_results(
    source: Source,
    *,
    arm: Sequence[str],
    metrics: Sequence[str],
    item: Sequence[str] = (),
    repeats: bool = False,
    texts: Sequence[str] = (),
    optional: Collection[str] = (),
    if_numbers: Collection[str] = (),
    other_numbers: bool = False,
    finds_items: bool = False,
    percentiles: Collection[str] = (),
    used: Collection[str] = (),
    options: ReadOptions | None = None,
) -> Measurements:
    """An arm of several columns is named as `grid` names one: "codec=zlib, level=6".

    An arm may have an item several times only with `repeats`. `texts` are further columns to read.
    With `finds_items`, a tool's own items serve if none is named. Of a tool's settings, those that
    are `used` for something else do not tell arms apart.
    """
    keys, options = list(arm), options or ReadOptions()
    table = read_columns(
        source,
        texts=list(dict.fromkeys([*keys, *item, *texts, *MEANINGS[1:]])),
        numbers=metrics,
        optional={*optional, *MEANINGS[1:]},
        percentiles=percentiles,
        if_numbers=if_numbers,
        other_numbers=other_numbers,
        spare=finds_items and not item,
        options=options,
        arm=keys,
    )
    _refuse_namesakes(table, keys)
    is_exact = options.exact_names or all(grid.tool for grid in table.files)
    rows = np.flatnonzero(_are_measurements(table, table.texts[keys[0]], is_exact))
    how = advice(table.files[0].header)
    if not len(rows):
        raise TableError(f"{table.warnings[-1]} No other row is left. {how}".strip())
    kept = slice(None) if len(rows) == len(table) else rows

    def place(row: int) -> str:
        return table.place(int(rows[row]))

    columns = {name: _compact(values, codes[kept]) for name, (values, codes) in table.texts.items()}
    if not is_exact:
        for key in keys:
            _refuse_twins(key, columns[key], place)
    arms = joined({key: columns[key] for key in keys})
    firsts = np.zeros(len(arms.values), np.int64)
    firsts[arms.codes] = np.arange(len(rows))
    cells = {
        key: [columns[key].values[at] for at in columns[key].codes[firsts].tolist()] for key in keys
    }
    known = set(arms.values)
    pool = [options.pool] if isinstance(options.pool, str) else options.pool or []
    whole = list(arms.values)
    if SETTINGS in columns:
        is_by_file = keys == [CANDIDATE] and CASE not in columns
        files = _files(table, rows) if is_by_file else None
        if files:
            table.warnings += _on_lost(arms, files)
        arms, whole, parents, settings = candidates.apart(
            arms, columns[SETTINGS], files, pool, [*item, *used], keys == [CANDIDATE]
        )
        cells = {key: [own[at] for at in parents] for key, own in cells.items() if key != CANDIDATE}
        varied = [
            key
            for key in {k: None for own in settings for k in own}
            if len({own.get(key) for own in settings}) > 1
        ]
        cells = {key: [own.get(key, "") for own in settings] for key in varied} | cells
    elif pool:
        raise TableError(
            f"{option('pool')} is for a file that a known tool wrote. Here, only "
            f"{option('arm')} tells candidates apart."
        )
    if how and len(rows) == len(arms.values):
        table.warnings.append(f"Each candidate has one row, which looks like a summary. {how}")
    items = joined({key: columns[key] for key in item}) if item else None
    if finds_items and not item and CASE in columns and "" not in columns[CASE].values:
        items = columns[CASE]
    elif finds_items and not item and has_many(arms.codes, columns.get(PROCESS)):
        items = columns[PROCESS]
    if len(item) == 1:
        _refuse_empty(columns[item[0]], item[0], place)
    if items and item and not repeats:
        _refuse_repeats(arms, items, item[0], place)
    numbers = {name: values[kept] for name, values in table.numbers.items()}
    item_names, item_index = items or (None, None)

    def named(cells: tuple[str, ...]) -> str:
        return (
            cells[0] if len(keys) == 1 else ", ".join(map("=".join, zip(keys, cells, strict=True)))
        )

    emptied = [cells for cells in table.emptied if named(cells) not in known]
    return Measurements(
        arms=arms.values,
        arm_index=arms.codes,
        items=item_names,
        item_index=item_index,
        numbers=numbers,
        failed=np.zeros(len(rows), bool),
        booleans=frozenset(table.booleans),
        texts={name: columns[name] for name in texts if name in columns},
        mixed=table.mixed,
        whole_names={x: y for x, y in zip(arms.values, whole, strict=True) if x != y},
        faults=_faults(table, rows, arms),
        warnings=tuple(table.warnings),
        place=place,
        cells={
            key: own + [each[keys.index(key)] if key in keys else "" for each in emptied]
            for key, own in cells.items()
        },
        units=table.units,
        spare={name: (x, x.codes(len(table))[kept]) for name, x in table.spare.items()},
        tool=next((grid.tool for grid in table.files if grid.tool), None),
        processes=columns.get(PROCESS),
        empty_arms=tuple(map(named, emptied)),
    )


def _faults(table: Columns, rows: Integers, arms: Texts) -> dict[str, str]:
    """A run that broke may lack just the results that would fail, of any candidate in it."""
    found: dict[str, str] = {}
    spans = itertools.pairwise(np.searchsorted(rows, [*table.starts, len(table)]))
    for grid, (start, stop) in zip(table.files, spans, strict=True):
        if grid.faults:
            why = f"Nothing in {grid.name} can pass: {'; '.join(grid.faults[:3])}."
            found = {arms.values[at]: why for at in np.unique(arms.codes[start:stop])} | found
    return found


def _on_lost(arms: Texts, files: Texts) -> list[str]:
    """For runs of one suite. A tool may leave out a benchmark that threw."""
    pairs = np.unique(arms.codes * len(files.values) + files.codes)
    counts = np.bincount(pairs // len(files.values))
    if not (lost := np.flatnonzero(counts < counts.max()).tolist()):
        return []
    names = listing((arms.values[at] for at in lost), 4)
    return [f"Only some of the files have {names}. A tool may leave out a benchmark that failed."]


def has_many(arms: Integers, processes: Texts | None) -> bool:
    """Whether every arm that has several rows ran in enough processes for each to be one result."""
    if processes is None or "" in processes.values:
        return False
    pairs, rows = np.unique(arms * len(processes.values) + processes.codes), np.bincount(arms)
    counts = np.bincount(pairs // len(processes.values), minlength=len(rows))
    return bool((rows > 1).any() and counts[rows > 1].min() >= FEWEST_AVERAGES)


def _files(table: Columns, rows: Integers) -> Texts:
    """Each row's file, by a name that no other has."""
    stems = [packed.stem(grid.path) if grid.path else grid.name for grid in table.files]
    names = stems if len(set(stems)) == len(stems) else [grid.name for grid in table.files]
    return Texts(tuple(names), np.searchsorted(table.starts, rows, "right") - 1)


def _refuse_namesakes(table: Columns, keys: Sequence[str]) -> None:
    """Under `file`, two files of one name would be one arm."""
    firsts = dict[str, Any]()
    if "file" not in keys or "folder" in keys:
        return
    for grid in table.files:
        if not grid.path or "file" in grid.header:
            continue
        if (first := firsts.setdefault(packed.stem(grid.path), grid)) is not grid:
            raise TableError(
                f"{first.name} and {grid.name} would be one candidate. Use "
                f"{option('arm', 'folder')}, with or without {option('arm', 'file')}."
            )


def _are_measurements(table: Columns, arms: Texts, exact_names: bool) -> Flags:
    """Leave out, with a warning, summaries, totals and footnotes."""
    keep, counts = ~summary_rows.are_summaries(table.labelled, arms), np.bincount(arms.codes)
    if labels := {word: None for row, word in table.labelled if not keep[row]}:
        table.warnings.append(
            f"{table.place(int(keep.argmin()))}: left out {plural((~keep).sum(), 'summary row')}, "
            f"marked {listing(map(quote, labels))}."
        )
    for start, stop in zip(table.starts, [*table.starts[1:], len(table)], strict=True):
        if start == stop or exact_names:
            continue
        codes = arms.codes[start:stop]
        alone = (np.bincount(codes)[codes] == 1) & (counts[codes] <= len(table.starts))
        empty = np.all([np.isnan(values[start:stop]) for values in table.numbers.values()], axis=0)
        last_rows = np.logical_and.accumulate((alone & empty)[::-1])[::-1]
        after_gap = np.diff(table.lines[start:stop], prepend=table.lines[start]) > 1
        footnotes = np.logical_or.accumulate(last_rows & after_gap)
        totals = summary_rows.pass_for_arms(arms.values, codes, counts, len(table.starts))
        keep[start:stop] &= ~(dropped := totals | (alone & footnotes))
        for row in np.sort(
            np.flatnonzero(dropped)[np.unique(codes[dropped], return_index=True)[1]]
        ):
            table.warnings.append(
                f"{table.place(start + row)}: left out the row {quote(arms.values[codes[row]])}, "
                f"which looks like {'a note' if footnotes[row] else 'a totals row'}. If it is a "
                f"candidate, add {option('exact_names', True)}."
            )
    return keep


def _compact(values: Sequence[str], codes: Integers) -> Texts:
    used = np.bincount(codes, minlength=len(values)) > 0
    if used.all():
        return Texts(tuple(values), codes)
    return Texts(
        tuple(values[at] for at in np.flatnonzero(used).tolist()), (used.cumsum() - 1)[codes]
    )


def joined(columns: dict[str, Texts]) -> Texts:
    if len(columns) == 1:
        return next(iter(columns.values()))
    codes = np.zeros_like(next(iter(columns.values())).codes)
    for each in columns.values():
        _, firsts, codes = np.unique(
            codes * len(each.values) + each.codes, return_index=True, return_inverse=True
        )
    names = (
        ", ".join(f"{key}={each.values[each.codes[row]]}" for key, each in columns.items())
        for row in np.sort(firsts)
    )
    return Texts(tuple(names), firsts.argsort().argsort()[codes])


def _refuse_twins(column: str, names: Texts, place: Place) -> None:
    first: dict[str, int] = {}
    for code, name in enumerate(names.values):
        words = name.translate(NARROW).casefold().removesuffix(".").split()
        twin = first.setdefault(" ".join(words), code)
        if twin != code:
            here, there = (place(int((names.codes == each).argmax())) for each in (code, twin))
            raise TableError(
                f"{here}, column {quote(column)}: {quote(name)} differs from "
                f"{quote(names.values[twin])} ({there}) only by case, width, spacing or a final "
                "period. Spell one candidate one way or, if they are two, add "
                f"{option('exact_names', True)}."
            )


def _refuse_empty(items: Texts, column: str, place: Place) -> None:
    if "" in items.values:
        row = int((items.codes == items.values.index("")).argmax())
        raise TableError(f"{place(row)}, column {quote(column)} is empty. Name every row's item.")


def _refuse_repeats(arms: Texts, items: Texts, column: str, place: Place) -> None:
    pairs = arms.codes * len(items.values) + items.codes
    if (np.diff(np.sort(pairs)) == 0).any():
        order = pairs.argsort(kind="stable")
        row = int(order[1:][np.diff(pairs[order]) == 0].min())
        raise TableError(
            f"{place(row)}, column {quote(column)}: {quote(arms.values[arms.codes[row]])} repeats "
            f"the item {quote(items.values[items.codes[row]])} "
            f"({place(int((pairs == pairs[row]).argmax()))}). A study takes one result an item, "
            "so remove one of the rows. check and replay combine them."
        )
