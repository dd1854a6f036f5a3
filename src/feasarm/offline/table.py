"""A table and a question about it, made ready for the engine."""

import dataclasses
import itertools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.engine.design import Design
from feasarm.engine.orders import Orders
from feasarm.engine.snapshot import Snapshot
from feasarm.errors import TableError
from feasarm.findings.assessment import assess
from feasarm.findings.history import History
from feasarm.findings.neighbours import block_sizes
from feasarm.goals.question import Question, QuestionKeywords
from feasarm.offline import coverage
from feasarm.records import Declarations, Findings
from feasarm.requirements.compiling import with_slices
from feasarm.requirements.criteria import Criteria, Ranges
from feasarm.requirements.forms import COST, FACTS, FAILED, TIMED_OUT
from feasarm.requirements.repeats import averaged
from feasarm.requirements.rows import too_slow
from feasarm.requirements.slices import ABSENT, Attribute, attribute
from feasarm.tables.hyphens import with_column_names
from feasarm.tables.measurements import Measurements, binary_columns, read_measurements
from feasarm.tables.source import ReadKeywords, ReadOptions
from feasarm.text import listing, quote
from feasarm.trial_keys import trial_key

_WIDEST = 4  # standard deviations within an arm


class TableKeywords(QuestionKeywords, ReadKeywords):
    pass


@dataclass(frozen=True, kw_only=True)
class Table:
    """It has one observation for each arm and item. With no items, each row is its own."""

    question: Question
    criteria: Criteria
    params: dict[str, Any]  # by the arm's name
    arms: Integers
    items: Integers
    has_items: bool
    rows: Floats  # as the engine takes them
    failed: Flags
    absent: Flags | None = None  # the rows that stand in for items which their arm lacks
    columns: dict[str, Floats]  # the cost, and whatever else was read beside the metrics
    booleans: frozenset[str]
    notes: tuple[str, ...]
    repeats: History | None = None
    unlike: Flags | None = None  # see coverage.py
    blocks: Integers | None = None  # if some arm's rows follow each other
    measured: Integers | None = None  # then the rows by arm, in the order of measuring

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.arms, minlength=len(self.params))

    @property
    def baseline(self) -> int | None:
        name = self.question.baseline
        return None if name is None else list(self.params).index(name)

    def orders(self, seed: int) -> Orders:
        """Random ones; or, if neighbouring rows make blocks, those in which they were measured."""
        if self.measured is not None:
            return Orders.as_listed(self.items[self.measured], self.sizes)
        count = len(self.params)
        return Orders.of_table(self.arms, self.items, count, seed, self.criteria.compares)

    def design(self, question: Question, **rules: Any) -> Design:
        known = {"booleans": self.booleans, "unlike": self.unlike, "blocks": self.blocks}
        is_sample = question.is_sample(has_items=True)
        return Design.of(question, self.criteria, self.params, is_sample=is_sample, **known | rules)

    def assess(
        self, snapshot: Snapshot, used: Integers, cost: str | None, seed: int | None
    ) -> Findings:
        findings = assess(snapshot, self.params, self.history(used), cost, seed, self.notes)
        return dataclasses.replace(
            findings,
            items=findings.items if self.has_items else None,
            declared=Declarations(independent=self.question.independent),
        )

    def history(self, places: Integers) -> History:
        """Of these observations, which must come arm after arm."""
        columns = {name: values[places] for name, values in self.columns.items()}
        columns |= {name: self.rows[places, at] for at, name in enumerate(self.criteria.metrics)}
        arms = self.arms[places]
        return History(
            count=len(self.params),
            arms=arms,
            items=self.items[places],
            columns=columns,
            failed=self.failed[places],
            absent=None if self.absent is None else self.absent[places],
            timeouts=set(arms[self.rows[places, TIMED_OUT] > 0].tolist()),
            repeats=self.repeats,
        )


def read_table(
    source: Any,
    question: Question,
    options: ReadOptions,
    arm: str | Sequence[str] | None,
    item: str | Sequence[str] | None,
    params: Any,
    cost: str | None = None,
) -> Table:
    source, question = with_column_names(source, arm, options, question)
    criteria, is_sample = question.criteria(), question.is_sample(has_items=True)
    read = read_measurements(
        source, arm, criteria, item=item, cost=cost, whole_question=True, params=params,
        independent=question.independent, options=options,
    )  # fmt: skip
    params = dict(zip(read.arms, read.params, strict=True))
    question.goal(params)  # It refuses a baseline or an objective that the table cannot serve.
    items = np.arange(len(read.arm_index)) if read.item_index is None else read.item_index
    criteria = with_slices(criteria, {key: _attribute(read, key, items) for key in read.texts})
    criteria.refuse_too_many(len(params))
    # A table that is the whole population shows its columns' limits.
    complete = set() if is_sample else _complete_columns(read, criteria)
    known = _short_tailed(read, complete & {*criteria.metrics} - {"failed"})
    criteria = dataclasses.replace(criteria, ranges=known | criteria.ranges) if known else criteria
    others = zip(read.columns, read.values.T, strict=True)
    table = Table(
        question=question,
        criteria=criteria,
        params=params,
        arms=read.arm_index,
        items=items,
        has_items=read.item_index is not None,
        rows=rows_of(criteria, read, cost),
        failed=read.failed,
        columns={key: xs for key, xs in others if key == cost or key in criteria.ranges},
        booleans=binary_columns(read.columns, read.values) & complete | read.booleans,
        notes=read.warnings,
    )
    if table.has_items:
        table = _combined(table, read)
    elif is_sample and not question.independent:
        table = _with_blocks(table, read)
    return _with_gaps(table, read, is_sample)


def rows_of(criteria: Criteria, read: Measurements, cost: str | None) -> Floats:
    """As `Rules.row`. A failure that took longer than every bound on `seconds` is a timeout too."""
    size, timed_out = len(criteria.metrics), read.timed_out
    rows = np.zeros((len(read.values), criteria.width + FACTS))
    rows[:, :size], rows[:, size : criteria.width] = read.values[:, :size], np.nan
    rows[:, COST] = read.values[:, read.columns.index(cost)] if cost else 1.0
    for name, column in zip(criteria.metrics, rows.T, strict=False):
        is_slow = np.asarray(name == "seconds" and column >= (too_slow(criteria) or np.inf))
        timed_out = timed_out | (read.failed & is_slow)
        column[read.failed & ~is_slow] = 1.0 if name == "failed" else np.nan
    rows[:, FAILED], rows[:, TIMED_OUT] = read.failed, timed_out
    return rows


def _with_blocks(table: Table, read: Measurements) -> Table:
    measured = read.in_order_of_measuring()
    blocks = block_sizes(table.criteria, table.baseline, table.history(measured), by_position=True)
    return (
        dataclasses.replace(table, blocks=blocks, measured=measured) if blocks.max() > 1 else table
    )


def _with_gaps(table: Table, read: Measurements, is_sample: bool) -> Table:
    """Under scope="items" what an arm lacks is missing; else its items must look random."""
    names, criteria, count, notes = list(table.params), table.criteria, len(table.params), []
    aborted = (
        np.bincount(read.arm_index, np.broadcast_to(read.aborted, len(read.values)), count) > 0
    )
    items = table.items if table.has_items or read.likely_items is None else read.likely_items
    is_gappy = (table.has_items or items is read.likely_items) and coverage.has_gaps(
        table.arms, items, count
    )
    odd = np.zeros(count, bool)
    if is_gappy and (is_sample or not table.has_items):
        firsts = coverage.distinct(table.arms, items)
        odd = coverage.unlike(
            table.arms[firsts], items[firsts], table.rows[firsts, : len(criteria.metrics)], count
        )
    for flags, why in (
        (aborted, "The run is marked as stopped before its end"),
        (odd & ~aborted, "The other arms score plainly differently on its items and on the rest"),
    ):
        if flags.any():
            notes.append(
                f"Doubtful: {listing(itertools.compress(names, flags), 4)}. {why}, so its items "
                "may be the easy ones. Finish the run, or keep only the items that all arms have."
            )
    unlike = odd | aborted
    if criteria.compared and unlike[table.baseline]:
        unlike[:] = True
    if empty := list(itertools.compress(names, table.sizes == 0)):
        notes.append(f"There are no rows for {listing(empty, 4)}, which therefore cannot pass.")
    if (
        is_gappy
        and table.has_items
        and (not is_sample or criteria.failure_mark in criteria.metrics)
    ):
        table = _with_absent(table, is_sample)
    if criteria.compares:
        fullest = min(
            np.flatnonzero(table.sizes == table.sizes.max()).tolist(), key=names.__getitem__
        )
        reference = fullest if table.baseline is None else table.baseline
        notes += coverage.on_pairing(
            names, table.arms, table.items if table.has_items else None, reference
        )
    return dataclasses.replace(table, notes=(*table.notes, *notes), unlike=unlike)


def _with_absent(table: Table, is_sample: bool) -> Table:
    """With a blank row for each item that an arm lacks.

    In a sample it may be a failure that left no row, which a bound on `failed` would excuse.
    """
    arms, items = coverage.absent(table.arms, table.items, len(table.params))
    rows = np.full((len(arms), table.rows.shape[1]), np.nan)
    rows[:, -FACTS:], rows[:, FAILED] = 0.0, is_sample
    why = "A pass must hold with those at their worst."
    why = "In 'failed', those count as trials that may have failed." if is_sample else why
    note = coverage.on_gaps(list(table.params), arms, int(table.items.max()) + 1, why)
    return dataclasses.replace(
        table,
        arms=np.append(table.arms, arms),
        items=np.append(table.items, items),
        rows=np.vstack([table.rows, rows]),
        failed=np.append(table.failed, np.zeros(len(arms), bool)),
        absent=np.arange(len(table.arms) + len(arms)) >= len(table.arms),
        columns={name: np.append(xs, rows[:, 0]) for name, xs in table.columns.items()},
        notes=(*table.notes, note),
    )


def _complete_columns(read: Measurements, criteria: Criteria) -> set[str]:
    """Those with no missing value, which could lie beyond the limits of the others."""
    has_gaps = read.item_index is not None and coverage.has_gaps(
        read.arm_index, read.item_index, len(read.arms)
    )
    if has_gaps or np.any(read.timed_out) or (read.failed.any() and None not in criteria.excused):
        return {"failed"}
    blank: Any = np.isnan(read.values[~read.failed]).any(axis=0)
    return set(itertools.compress(read.columns, ~blank))


def _short_tailed(read: Measurements, metrics: Collection[str]) -> Ranges:
    """The limits of those columns on which a bet, which is exact, costs no more than a t-test."""
    rows, ranges = (
        History(count=len(read.arms), arms=read.arm_index, items=read.arm_index, columns={}),
        {},
    )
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
    keys = trial_key(table.arms, table.items)
    if np.diff(np.sort(keys)).all():
        return table
    order = np.lexsort((*table.rows.T, keys))  # so that no rounding depends on the file's order
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    counts, firsts, criteria = np.diff(starts, append=len(keys)), order[starts], table.criteria
    marks = binary_columns(read.columns, read.values) & {criteria.failure_mark}
    ranges = dict.fromkeys(table.booleans | marks, (0.0, 1.0)) | criteria.ranges
    criteria = dataclasses.replace(criteria, ranges=ranges)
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
