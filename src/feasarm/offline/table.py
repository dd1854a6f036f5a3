"""A table and a question about it, made ready for the engine."""

import dataclasses
import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.engine.snapshot import Snapshot
from feasarm.errors import TableError
from feasarm.findings.assessment import assess
from feasarm.findings.history import History
from feasarm.goals.goal import Goal
from feasarm.goals.lookup import checked_baseline, goal_for
from feasarm.offline import coverage
from feasarm.records import Findings
from feasarm.requirements.compiling import with_slices
from feasarm.requirements.criteria import Criteria, Ranges
from feasarm.requirements.rows import averaged, table_rows
from feasarm.requirements.slices import ABSENT, Attribute, attribute
from feasarm.tables.measurements import Measurements, binary_columns, read_measurements
from feasarm.text import quote

_WIDEST = 4  # standard deviations within an arm


@dataclass(frozen=True, kw_only=True)
class Table:
    """It has one observation for each arm and item. With no items, each row is its own."""

    criteria: Criteria
    goal: Goal
    baseline: int | None
    params: dict[str, Any]  # by the arm's name
    arms: Integers
    items: Integers
    has_items: bool
    rows: Floats  # as the engine takes them
    failed: Flags
    columns: dict[str, Floats]  # the cost, and whatever else was read beside the metrics
    booleans: frozenset[str]
    repeats: History | None
    notes: tuple[str, ...]
    unlike: Flags | None = None  # see coverage.py

    @property
    def is_compared(self) -> bool:
        return bool(self.criteria.score or self.criteria.compared)

    def assess(
        self, snapshot: Snapshot, used: Integers, cost: str | None, seed: int | None
    ) -> Findings:
        findings = assess(snapshot, self.params, self.history(used), cost, seed, self.notes)
        return findings if self.has_items else dataclasses.replace(findings, items=None)

    def history(self, places: Integers) -> History:
        """Of these observations, which must come arm after arm."""
        columns = {name: values[places] for name, values in self.columns.items()}
        return History(
            count=len(self.params),
            arms=self.arms[places],
            columns=columns
            | {name: self.rows[places, at] for at, name in enumerate(self.criteria.metrics)},
            failed=self.failed[places],
            items=self.items[places],
            repeats=self.repeats,
        )


def read_table(
    source: Any,
    criteria: Criteria,
    *,
    arm: str | Sequence[str] | None,
    item: str | Sequence[str] | None,
    find: object,
    baseline: object,
    is_whole: bool,
    params: Any,
    cost: str | None = None,
    reading: dict[str, Any],
) -> Table:
    """If the table `is_whole`, it is the population, so its columns' limits are known."""
    read = read_measurements(
        source, arm, criteria, item=item, cost=cost, whole_question=True, params=params,
        reading=reading,
    )  # fmt: skip
    params = dict(zip(read.arms, read.params, strict=True))
    name = checked_baseline(baseline, params)
    goal = goal_for(find, criteria.objective, params, name)
    items = np.arange(len(read.arm_index)) if read.item_index is None else read.item_index
    criteria = with_slices(criteria, {key: _attribute(read, key, items) for key in read.texts})
    criteria.refuse_too_many(len(params))
    complete = _complete_columns(read, criteria) if is_whole else set()
    if is_whole:
        known = _short_tailed(read, complete & {*criteria.metrics} - {"failed"})
        criteria = dataclasses.replace(criteria, ranges=known | criteria.ranges)
    costs = read.values[:, read.columns.index(cost)] if cost else np.ones(len(items))
    others = zip(read.columns, read.values.T, strict=True)
    table = Table(
        criteria=criteria,
        goal=goal,
        baseline=None if name is None else read.arms.index(name),
        params=params,
        arms=read.arm_index,
        items=items,
        has_items=read.item_index is not None,
        rows=table_rows(criteria, read.values, read.failed, costs),
        failed=read.failed,
        columns={key: xs for key, xs in others if key == cost or key in criteria.ranges},
        booleans=binary_columns(read.columns, read.values) & complete | read.booleans,
        repeats=None,
        notes=read.warnings,
    )
    table = _combined(table, read) if table.has_items else table
    return _with_coverage(table) if table.is_compared else table


def _with_coverage(table: Table) -> Table:
    """Each arm's items are set beside the baseline's, or else those of the arm that has most."""
    criteria, names, sizes = table.criteria, list(table.params), np.bincount(table.arms)
    fullest = min(np.flatnonzero(sizes == sizes.max()).tolist(), key=names.__getitem__)
    reference = fullest if table.baseline is None else table.baseline
    scored = criteria.objective.quantity.metrics if criteria.objective and criteria.score else ()
    values = table.rows[:, [criteria.metrics.index(x) for x in (*criteria.compared, *scored)]]
    items, odd = table.items if table.has_items else None, np.zeros(len(names), bool)
    if items is not None and len(items) < len(names) * (items.max() + 1):
        odd = coverage.unlike(table.arms, items, values, reference)
    notes = coverage.on_coverage(names, table.arms, items, reference, odd)
    return dataclasses.replace(table, notes=(*table.notes, *notes), unlike=odd)


def _complete_columns(read: Measurements, criteria: Criteria) -> set[str]:
    """Those with no missing value, which could lie beyond the limits of the others."""
    if read.failed.any() and not criteria.allows_failures:
        return {"failed"}
    blank: Any = np.isnan(read.values[~read.failed]).any(axis=0)
    return set(itertools.compress(read.columns, ~blank))


def _short_tailed(read: Measurements, metrics: Collection[str]) -> Ranges:
    """The limits of those columns on which a bet, which is exact, costs no more than a t-test."""
    rows, ranges = History(count=len(read.arms), arms=read.arm_index, columns={}), {}
    for name, values in zip(read.columns, read.values.T, strict=True):
        if name not in metrics or np.isnan(values).all():
            continue
        spread = np.sqrt(np.nanmean((values - rows.means(values)[rows.arms]) ** 2))
        low, high = float(np.nanmin(values)), float(np.nanmax(values))
        if 0 < high - low <= _WIDEST * spread:
            ranges[name] = (low, high)
    return ranges


def _attribute(read: Measurements, name: str, items: Integers) -> Attribute:
    """An item's value may stand on any of its rows."""
    texts, cells = read.texts[name]
    values, codes = attribute(texts)
    codes, of_items = codes[cells], np.full(items.max() + 1, ABSENT)
    of_items[items[codes != ABSENT]] = codes[codes != ABSENT]
    for row in np.flatnonzero((codes != ABSENT) & (codes != of_items[items]))[:1].tolist():
        item = (read.items or ())[items[row]]
        raise TableError(
            f"The item {quote(item)} has both {quote(values[codes[row]])} and "
            f"{quote(values[of_items[items[row]]])} under {quote(name)}, and a slice needs one. If "
            "those are different items, name both columns as the item."
        )
    return Attribute(values, of_items)


def _combined(table: Table, read: Measurements) -> Table:
    """With the rows of each arm and item averaged, if any has several."""
    keys = table.arms << 31 | table.items
    if np.diff(np.sort(keys)).all():
        return table
    order = np.lexsort((*table.rows.T, keys))  # so that no rounding depends on the file's order
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    counts, firsts, criteria = np.diff(starts, append=len(keys)), order[starts], table.criteria
    marks = binary_columns(read.columns, read.values) & {criteria.failure_mark}
    ranges = dict.fromkeys(table.booleans | marks, (0.0, 1.0)) | criteria.ranges
    criteria = dataclasses.replace(criteria, repeats=True, ranges=ranges)
    rows = averaged(criteria, table.rows[order], starts)
    note = f"Combined {len(keys):,} rows into {len(starts):,}, one for each arm and item."
    if counts.min() < counts.max():
        note += (
            f" Their numbers are unequal, from {counts.min():,} to {counts.max():,} an item. If "
            "items were tried again until they passed, or different items share a name, that "
            "biases the means."
        )
    if (
        partly := table.failed.sum()
        - counts[np.logical_and.reduceat(table.failed[order], starts)].sum()
    ):
        note += f" Of the repeats of items that have a result, {partly:,} failed."
    return dataclasses.replace(
        table,
        criteria=criteria,
        arms=table.arms[firsts],
        items=table.items[firsts],
        rows=rows,
        failed=np.logical_and.reduceat(table.failed[order], starts),
        columns={},
        repeats=table.history(order),
        notes=(*table.notes, note),
    )
