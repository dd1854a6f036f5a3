"""Rows that are repeats of one item though none is named, and those that only seem to be."""

from collections.abc import Iterator, Sequence

import numpy as np

from feasarm.errors import TableError
from feasarm.tables.results import Results
from feasarm.text import quote

_NOUNS = ["item", "task", "question", "sample", "example", "doc", "problem", "case", "prompt"]
_NOUNS += ["instance", "run", "episode", "subject", "patient", "test"]
LIKELY_ITEMS = ("id", "qid", "run number", *(noun + end for noun in _NOUNS for end in ("", "_id")))
TASK_COLUMNS = ("doc_hash", "eval.task")  # of tools that number the items of each task afresh
_FEWEST_ITEMS = 5  # a column with fewer values is more likely a group


def on_hidden_repeats(table: Results, names: Sequence[str]) -> Iterator[str]:
    """Rows of one item are not independent, and taken so they settle verdicts far too soon."""
    for name in filter(table.texts.__contains__, names):
        values, codes = table.texts[name]
        pairs = len(np.unique(table.arm_index * len(values) + codes))
        if pairs >= _FEWEST_ITEMS * len(table.arms) and len(codes) >= 1.5 * pairs:
            yield (
                f"Each arm has about {len(codes) / pairs:.3g} rows for each {quote(name)}, and all "
                "are taken as independent. If they are repeats, such as epochs or a run's steps, "
                f"verdicts are too sure: give --item {quote(name)} to combine them."
            )
            return


def refuse_clashes(table: Results, names: Sequence[str]) -> None:
    """Averaged as one item, different questions would be weighed wrongly."""
    assert table.items is not None and table.item_index is not None
    for name in filter(table.texts.__contains__, names):
        keys, codes = table.arm_index << 31 | table.item_index, table.texts[name].codes
        order = np.lexsort((codes, keys))
        for at in np.flatnonzero((np.diff(keys[order]) == 0) & (np.diff(codes[order]) != 0))[:1]:
            first, second = sorted(order[at : at + 2].tolist())
            raise TableError(
                f"The item {quote(table.items[table.item_index[first]])} stands for two questions: "
                f"{table.place(first)} and {table.place(second)} differ under {quote(name)}. "
                f"Add --item {name}."
            )
