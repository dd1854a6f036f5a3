"""Rows that are repeats of one item though none is named, and those that only seem to be."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from feasarm.calling import option
from feasarm.errors import TableError
from feasarm.tables.results import Measurements, joined
from feasarm.text import number, quote
from feasarm.trial_keys import trial_key

_NOUNS = ["item", "task", "question", "sample", "example", "doc", "problem", "case", "prompt"]
_NOUNS += ["instance", "run", "episode", "subject", "patient", "test"]
LIKELY_ITEMS = ("id", "qid", "run number", *(noun + end for noun in _NOUNS for end in ("", "_id")))
TASK_COLUMNS = (
    "doc_hash",
    "eval.task",
)  # Where tasks each number their items from 0, these differ.
_FEWEST_ITEMS = 5  # a column with fewer values is more likely a group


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
