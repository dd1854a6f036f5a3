"""Noticing a column that names items which each arm meets several times."""

from collections.abc import Iterator, Sequence

import numpy as np

from feasarm.tables.results import Results
from feasarm.text import quote

_NOUNS = ["item", "task", "question", "sample", "example", "doc", "problem", "case", "prompt"]
_NOUNS += ["instance", "run", "episode", "subject", "patient", "test"]
LIKELY_ITEMS = ("id", "qid", "run number", *(noun + end for noun in _NOUNS for end in ("", "_id")))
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
