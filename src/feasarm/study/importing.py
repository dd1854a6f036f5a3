"""Earlier results into a study, from a table."""

import itertools
import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from feasarm.calling import option
from feasarm.errors import FeasarmWarning, TableError
from feasarm.evidence.dependence import block_sizes
from feasarm.evidence.samples import unlike
from feasarm.randomness import shuffled
from feasarm.study.exporting import OWN_COLUMNS
from feasarm.study.ledger import Ledger
from feasarm.study.reimports import refuse_imported, refuse_own
from feasarm.study.specification import Specification
from feasarm.study.store import Store
from feasarm.tables.batches import with_batches
from feasarm.tables.measurements import read_measurements, read_options
from feasarm.tables.results import Measurements
from feasarm.text import listing, quote, suggest
from feasarm.trial_keys import trial_key


def import_results(
    store: Store,
    source: Any,
    arm: str | Sequence[str],
    item: str | Sequence[str],
    allow_repeats: bool,
    reading: dict[str, Any],
) -> int:
    with store.reading():
        spec = store.ledger.spec
    table = read_measurements(
        source,
        arm,
        spec.criteria,
        item=item if spec.items else None,
        every_number=True,
        finds_items=True,
        independent=spec.question.independent,
        options=read_options(reading),
    )
    _refuse_unfair(table, spec)
    for note in table.warnings:
        warnings.warn(note, FeasarmWarning, stacklevel=3)
    with store.writing():
        ledger = store.ledger
        known = ledger.spec.arm_indexes
        names = [x if x in known else table.whole_names.get(x, x) for x in table.arms]
        arms = _indexes("candidate", names, known)[table.arm_index].tolist()
        items = _items(table, arms, ledger)
        rows = [
            {
                name: bool(x) if name in table.booleans else x
                for name, x in zip(table.columns, row, strict=True)
                if not math.isnan(x)
            }
            for row in table.values.tolist()
        ]
        exported = {"trial", "seed", "failed"} <= set(table.columns)  # pending trials lack `failed`
        kept = [at for at, row in enumerate(rows) if "failed" in row or not exported]
        if not allow_repeats:
            refuse_own(ledger, [(arms[at], rows[at]) for at in kept])
        rows = [{name: x for name, x in row.items() if name not in OWN_COLUMNS} for row in rows]
        if kept and not allow_repeats and not items:
            for note in refuse_imported(ledger, [(arms[at], rows[at]) for at in kept]):
                warnings.warn(note, FeasarmWarning, stacklevel=3)
        entries: list[tuple[str, int, Any]] = []
        timed_out = np.broadcast_to(table.timed_out, len(rows))
        for at in _order(table, kept, ledger):
            outcome = {"values": rows[at]} | ({"error": "timed out"} if timed_out[at] else {})
            data = {"arm": arms[at], "row": at, "outcome": outcome}
            data |= {"item": items[at]} if items else {}
            entries.append(("import", len(ledger.arms) + len(entries), data))
        store.record(entries)
        return len(entries)


def _refuse_unfair(table: Measurements, spec: Specification) -> None:
    """Rows that `check` would not take at face value must not come in by this door."""
    if (
        table.items
        and not spec.items
        and len(np.unique(trial_key(table.arm_index, table.item_index))) < len(table.values)
    ):
        raise TableError(
            "The table has several rows for each task or run, and this study would count each row "
            "as new evidence. Import one row for each, such as their mean. If every row does stand "
            f"alone, create the study with {option('independent', True)}."
        )
    is_known_part = spec.items and table.items  # Each item stands for itself alone.
    if table.faults and not is_known_part:
        raise TableError(f"{next(iter(table.faults.values()))} So nothing was imported.")
    if table.repeating is not None:
        raise TableError(
            f"Rows that share a value of {quote(table.repeating)} are plainly alike, and this "
            "study would count each as new evidence. Import one row for each value, such as their "
            f"mean. If every row does stand alone, create the study with "
            f"{option('independent', True)}."
        )
    if spec.design.is_sample and with_batches(spec.criteria, table, spec.question.independent)[1]:
        raise TableError(
            "These rows share the luck of a process or the data of a cross-validation, which a "
            "study cannot allow for. Judge them with check, which does."
        )
    if spec.items:  # Their rows count as the study's own random order reaches them.
        return
    count, values = len(table.arms), table.values[:, : len(spec.criteria.metrics)]
    odd = np.zeros(count, bool)
    if table.likely_items is not None:
        odd |= unlike(table.arm_index, table.likely_items, values, count, [])
    if odd.any():
        raise TableError(
            f"The rows of {listing(itertools.compress(table.arms, odd), 4)} look like a run that "
            "was cut short, and their items may be the easy ones. Finish that run, or leave those "
            "rows out. Nothing was imported."
        )


def _order(table: Measurements, kept: list[int], ledger: Ledger) -> list[int]:
    """A random one; but rows that follow each other keep theirs, so that the study sees it too."""
    spec, measured = ledger.spec, table.in_order_of_measuring()
    if not (spec.items or spec.question.independent):
        arms, count = table.arm_index[measured], len(table.arms)
        columns = table.values[measured, : len(spec.criteria.metrics)].T
        if any(block_sizes(arms, each, count, count * len(columns)).max() > 1 for each in columns):
            return list(map(int, measured[np.isin(measured, kept)]))
    return list(map(int, np.take(kept, shuffled(len(kept), spec.seed + len(ledger.arms) + 1))))


def _indexes(what: str, found: Sequence[str], index: dict[str, int]) -> Any:
    for name in found:
        if name not in index:
            raise TableError(
                f"The study has no {what} {quote(name)}. {suggest(name, list(index)[:5000])}"
            )
    return np.array([index[name] for name in found])


def _items(table: Measurements, arms: list[int], ledger: Ledger) -> list[int] | None:
    spec = ledger.spec
    if not spec.items or table.items is None:
        return None
    items = _indexes("item", table.items, spec.item_indexes)[table.item_index]
    for arm, item in zip(arms, items.tolist(), strict=True):
        spec.refuse_skipped(arm, item)
        if ledger.find(arm, item) is not None:
            raise TableError(
                f"{quote(spec.names[arm])} already has a trial on item {quote(spec.items[item])}. "
                "Take that row out."
            )
    return items.tolist()
