"""Rows that are repeats of one item though none is named, and those that only seem to be."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from feasarm.calling import option
from feasarm.errors import TableError
from feasarm.evidence.dependence import are_alike_within
from feasarm.tables.header import fold
from feasarm.tables.results import Measurements, joined
from feasarm.tables.source import Texts
from feasarm.text import number, quote
from feasarm.trial_keys import trial_key

_NOUNS = ["item", "task", "question", "sample", "example", "doc", "problem", "case", "prompt"]
_NOUNS += ["instance", "run", "episode", "subject", "patient", "test"]
LIKELY_ITEMS = ("id", "qid", "run number", *(noun + end for noun in _NOUNS for end in ("", "_id")))
# Where tasks each number their items from 0, these differ.
TASK_COLUMNS = ("doc_hash", "eval.task")
_FEWEST_ITEMS = 5  # a column with fewer values is more likely a group


FOLD_COLUMNS: tuple[str, ...] = ("fold", "fold_id", "fold_idx", "fold_index", "cv_fold", "kfold")
FOLD_COLUMNS += ("split", "split_id")
_USUAL_FOLDS, _MOST_FOLDS = 5, 10


def with_folds(table: Measurements, item: Sequence[str], metrics: Sequence[str]) -> Measurements:
    """If the rows are the scores of a cross-validation's folds, say how many folds part the data.

    Nothing tells 50 folds from ten repeats of 5, so then it is the usual 5, which errs on the safe
    side. With no `item`, the first row of each fold is one item, the second another, and so on.
    """
    if table.tool and table.tool.folds:
        return replace(table, folds=min(len(table.items or ()), _USUAL_FOLDS))
    known = [name for name in FOLD_COLUMNS if name in table.texts]
    name = next((x for x in known if not item or fold(x) in map(fold, item)), None)
    if name is None or (table.items and not item):
        return table
    values, codes = table.texts[name]
    is_numbered = all(re.fullmatch(r"\D*[0-9][0-9._ -]*", each) for each in values)
    are_scores = any(np.nanmax(table.numbers[metric] % 1, initial=0) > 0 for metric in metrics)
    if len(values) < 2 or not (is_numbered and are_scores):
        return table
    keys = trial_key(table.arm_index, codes)
    order = keys.argsort(kind="stable")
    turns = (np.arange(len(keys)) - keys[order].searchsorted(keys[order]))[order.argsort()]
    folds = len(values) if turns.any() or len(values) <= _MOST_FOLDS else _USUAL_FOLDS
    if item:
        return replace(table, folds=folds)
    repeats = Texts(tuple(map(str, range(turns.max() + 1))), turns)
    items, index = joined({name: table.texts[name], "repeat": repeats})
    return replace(table, folds=folds, items=items, item_index=index)


def repeating_column(
    table: Measurements, metrics: Sequence[str], used: Collection[str]
) -> str | None:
    """One whose rows with equal cells are plainly alike, unless a column tells all rows apart."""
    order, candidates = table.arm_index.argsort(kind="stable"), {}
    arms, count = table.arm_index[order], len(np.unique(table.arm_index))
    for name, (column, codes) in table.spare.items():
        sizes = np.unique(trial_key(table.arm_index, codes), return_counts=True)[1]
        # A time or a model's answer differs from row to row too, but no other arm has the same.
        is_shared = 1.5 * (codes.max() + 1) <= len(sizes)
        if (
            len(sizes) == len(codes)
            and not column.is_measured
            and (is_shared or not column.is_prose)
        ):
            return None
        # The repeats of items are about equal in number, and the values of a metric are not.
        usual = np.median(sizes)
        is_even = usual > 1 and ((usual <= 2 * sizes) & (sizes <= 2 * usual)).mean() >= 0.9
        may_be_items = is_even or (not column.is_numeric and len(sizes) >= _FEWEST_ITEMS * count)
        if may_be_items and not column.is_boolean and fold(name) not in map(fold, used):
            candidates[name] = len(sizes), codes[order]
    looks = len(candidates) * len(metrics)
    for name, (_, codes) in sorted(candidates.items(), key=lambda each: -each[1][0]):
        if any(are_alike_within(codes, arms, table.numbers[x][order], looks) for x in metrics):
            return name
    return None


def with_hidden_items(table: Measurements, names: Sequence[str]) -> Measurements:
    """Take a column that plainly repeats as the item, or its rows would settle far too soon."""
    for name in filter(table.texts.__contains__, names):
        values, codes = table.texts[name]
        pairs = len(np.unique(trial_key(table.arm_index, codes)))
        if pairs >= _FEWEST_ITEMS * (table.arm_index.max() + 1) and len(codes) >= 1.5 * pairs:
            keys = [name, *filter(table.texts.__contains__, TASK_COLUMNS)]
            values, codes = joined({key: table.texts[key] for key in keys})
            note = (
                f"Candidates have about {number(len(codes) / pairs, 3)} rows for each "
                f"{quote(name)}, so that column is taken as the item. To use another, give "
                f"{option('item')}; if every row stands alone, give {option('independent', True)}."
            )
            return replace(table, items=values, item_index=codes, warnings=(*table.warnings, note))
    return table


def refuse_clashes(table: Measurements, names: Sequence[str]) -> None:
    """Averaged as one item, different questions would be weighed wrongly."""
    assert table.items is not None and table.item_index is not None
    for name in filter(table.texts.__contains__, names):
        keys, codes = trial_key(table.arm_index, table.item_index), table.texts[name].codes
        order = np.lexsort((codes, keys))
        if (clashes := (np.diff(keys[order]) == 0) & (np.diff(codes[order]) != 0)).any():
            at = clashes.argmax()
            first, second = sorted(order[at : at + 2].tolist())
            raise TableError(
                f"The item {quote(table.items[table.item_index[first]])} stands for two questions: "
                f"{table.place(first)} and {table.place(second)} differ under {quote(name)}. "
                f"Add {option('item', name)} to the columns that name an item."
            )


def on_repeats(column: str) -> str:
    return (
        f"Rows that share a value of {quote(column)} are plainly alike, and no column tells a "
        "candidate's rows apart. They may be repeats of a few items, so nothing can pass on them. "
        f"If they are, give {option('item', column)}. If every row stands alone, give "
        f"{option('independent', True)}."
    )
