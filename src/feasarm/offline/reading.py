"""From a user's table and a question to a `Observations`."""

import dataclasses
import itertools
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.errors import TableError
from feasarm.evidence import samples
from feasarm.findings.history import History
from feasarm.goals.question import Question
from feasarm.offline.coverage import with_gaps
from feasarm.offline.grouping import combined, with_blocks
from feasarm.offline.observations import Observations
from feasarm.requirements.compiling import with_slices
from feasarm.requirements.criteria import Criteria, Ranges
from feasarm.requirements.forms import COST, FACTS, FAILED, TIMED_OUT
from feasarm.requirements.rows import too_slow
from feasarm.requirements.slices import ABSENT, Attribute, attribute
from feasarm.tables.batches import with_batches
from feasarm.tables.hidden_items import on_repeats
from feasarm.tables.hyphens import with_column_names
from feasarm.tables.measurements import binary_columns, read_measurements
from feasarm.tables.results import Measurements
from feasarm.tables.source import ReadOptions
from feasarm.text import quote

_WIDEST = 4  # standard deviations within an arm


def read_table(
    source: Any,
    question: Question,
    options: ReadOptions,
    arm: str | Sequence[str] | None,
    item: str | Sequence[str] | None,
    params: Any,
    cost: str | None = None,
) -> Observations:
    source, question = with_column_names(source, arm, options, question)
    criteria, is_sample = question.criteria(), question.is_sample(has_items=True)
    read = read_measurements(
        source, arm, criteria, item=item, cost=cost, whole_question=True, params=params,
        finds_items=True, independent=question.independent, options=options,
    )  # fmt: skip
    params = dict(zip(read.arms, read.params, strict=True))
    shorter = {whole: short for short, whole in read.whole_names.items()}
    if question.baseline in shorter:
        question = dataclasses.replace(question, baseline=shorter[question.baseline])
    question.goal(params)  # It refuses a baseline or an objective that the table cannot serve.
    items = np.arange(len(read.arm_index)) if read.item_index is None else read.item_index
    criteria = with_slices(criteria, {key: _attribute(read, key, items) for key in read.texts})
    criteria.refuse_too_many(len(params))
    # A table that is the whole population shows its columns' limits.
    complete = set() if is_sample else _complete_columns(read, criteria)
    known = _short_tailed(read, complete & {*criteria.metrics} - {"failed"})
    criteria = dataclasses.replace(criteria, ranges=known | criteria.ranges) if known else criteria
    notes, withheld = read.warnings, dict(read.faults)
    if question.baseline in withheld:
        withheld = dict.fromkeys(params, withheld[question.baseline]) | withheld
    if is_sample:
        criteria, said = with_batches(criteria, read, question.independent)
        notes += said
    if is_sample and read.repeating is not None:
        withheld = dict.fromkeys(params, on_repeats(read.repeating)) | withheld
    others = zip(read.columns, read.values.T, strict=True)
    table = Observations(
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
        notes=notes,
        withheld=withheld,
        units=read.units,
        whole_names=read.whole_names,
    )
    if table.has_items:
        table = combined(table, read)
    elif is_sample and not (question.independent or withheld):
        table = with_blocks(table, read)
    return with_gaps(table, read, is_sample)


def rows_of(criteria: Criteria, read: Measurements, cost: str | None) -> Floats:
    """As `Rules.row`. A failure that took longer than every bound on `seconds` is a timeout too."""
    size, timed_out = len(criteria.metrics), read.timed_out
    rows = np.zeros((len(read.values), criteria.width + FACTS), order="F")
    rows[:, :size], rows[:, size : criteria.width] = read.values[:, :size], np.nan
    rows[:, COST] = read.values[:, read.columns.index(cost)] if cost else 1.0
    for name, column in zip(criteria.metrics, rows.T, strict=False):
        is_slow = np.asarray(name == "seconds" and column >= (too_slow(criteria) or np.inf))
        timed_out = timed_out | (read.failed & is_slow)
        column[read.failed & ~is_slow] = 1.0 if name == "failed" else np.nan
    rows[:, FAILED], rows[:, TIMED_OUT] = read.failed, timed_out
    return rows


def _complete_columns(read: Measurements, criteria: Criteria) -> set[str]:
    """Those with no missing value, which could lie beyond the limits of the others."""
    has_gaps = read.item_index is not None and samples.has_gaps(
        read.arm_index, read.item_index, len(read.arms)
    )
    is_excused = criteria.excused.issuperset(criteria.slices) and not criteria.compared
    if has_gaps or np.any(read.timed_out) or (read.failed.any() and not is_excused):
        return {"failed"}
    blank: Any = np.isnan(read.values[~read.failed]).any(axis=0)
    return set(itertools.compress(read.columns, ~blank))


def _short_tailed(read: Measurements, metrics: Collection[str]) -> Ranges:
    """The limits of those columns on which a bet, which is exact, costs no more than a t-test."""
    rows = History(count=len(read.arms), arms=read.arm_index, items=read.arm_index, columns={})
    ranges = {}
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
    if (clashes := (codes != ABSENT) & (codes != of_items[items])).any():
        row = clashes.argmax()
        item = (read.items or ())[items[row]]
        raise TableError(
            f"The item {quote(item)} has both {quote(values[codes[row]])} and "
            f"{quote(values[of_items[items[row]]])} under {quote(name)}, and a slice needs one. If "
            "those are different items, name both columns as the item."
        )
    return Attribute(values, of_items)
