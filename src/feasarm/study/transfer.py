"""Results into a study from a table, and out of it."""

import json
import math
import os
import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from feasarm.errors import FeasarmWarning, InputError, TableError
from feasarm.study.journal import Journal
from feasarm.study.ledger import Ledger
from feasarm.study.randomness import shuffled
from feasarm.tables.measurements import Measurements, read_measurements
from feasarm.tables.writing import write_table
from feasarm.text import quote, suggest

_OWN_COLUMNS = ("trial", "arm", "item", "seed", "status", "error")


def import_results(
    journal: Journal, source: Any, arm: str | Sequence[str], item: str, reading: dict[str, Any]
) -> int:
    with journal.reading():
        spec = journal.ledger.spec
    table = read_measurements(
        source,
        arm,
        spec.criteria,
        item=item if spec.items else None,
        every_number=True,
        reading=reading,
    )
    for note in table.warnings:
        warnings.warn(note, FeasarmWarning, stacklevel=3)
    with journal.writing():
        ledger = journal.ledger
        arms = _indexes("arm", table.arms, ledger.spec.names)[table.arm_index].tolist()
        items = _items(table, arms, ledger)
        rows = [
            {name: x for name, x in zip(table.columns, row, strict=True) if not math.isnan(x)}
            for row in table.values.tolist()
        ]
        if {"trial", "seed", "failed"} <= set(table.columns):
            kept = [at for at, row in enumerate(rows) if "failed" in row]  # the rest are pending
            _refuse_own(ledger, [(arms[at], rows[at]) for at in kept])
        else:
            kept = list(range(len(rows)))
        rows = [{name: x for name, x in row.items() if name not in _OWN_COLUMNS} for row in rows]
        _refuse_repeat(ledger, [arms[at] for at in kept], [rows[at] for at in kept])
        entries: list[tuple[str, int, Any]] = []
        # A file may be sorted by value, and the evidence must not meet it in that order.
        for at in np.take(kept, shuffled(len(kept), spec.seed + len(ledger.arms) + 1)).tolist():
            data = {"arm": arms[at], "outcome": {"values": rows[at]}}
            data |= {"item": items[at]} if items else {}
            entries.append(("import", len(ledger.arms) + len(entries), data))
        journal.record(entries)
        return len(entries)


def _indexes(what: str, found: Sequence[str], known: Sequence[str]) -> Any:
    index = {name: at for at, name in enumerate(known)}
    if len(index) < len(known):
        raise InputError(f"The study's {what}s are not distinct, so a table cannot name them.")
    for name in found:
        if name not in index:
            raise TableError(
                f"The study has no {what} {quote(name)}. {suggest(name, known[:5000])}"
            )
    return np.array([index[name] for name in found])


def _items(table: Measurements, arms: list[int], ledger: Ledger) -> list[int] | None:
    spec = ledger.spec
    if not spec.items or table.items is None:
        return None
    known = [str(cell(item)) for item in spec.items]
    items = _indexes("item", table.items, known)[table.item_index]
    for arm, item in zip(arms, items, strict=True):
        if ledger.is_taken(arm, spec.item_slots[item]):
            raise TableError(
                f"{quote(spec.names[arm])} already has a trial on item {quote(spec.items[item])}. "
                "Take that row out."
            )
    return items.tolist()


def _refuse_own(ledger: Ledger, rows: list[tuple[int, dict[str, float]]]) -> None:
    """An export of this very study holds nothing new."""

    def is_own(arm: int, row: dict[str, float]) -> bool:
        if not 0 <= (trial := int(row.get("trial", -1))) < len(ledger.arms):
            return False
        values = outcome["values"] if (outcome := ledger.outcomes[trial]) else {}
        same = all(row.get(name, x) == x for name, x in values.items() if name not in _OWN_COLUMNS)
        return bool(outcome) and same and ledger.arms[trial] == arm

    if rows and all(is_own(*each) for each in rows):
        raise InputError("These rows are this study's own results, and would count twice.")


def _refuse_repeat(ledger: Ledger, arms: list[int], rows: list[dict[str, float]]) -> None:
    """Counting a file twice would make the verdicts look twice as sure."""

    def key(arm: int, values: dict[str, Any]) -> tuple[Any, ...]:
        return (arm, *sorted(values.items()))

    earlier = Counter(
        key(ledger.arms[trial], outcome["values"])
        for trial in ledger.imported
        if (outcome := ledger.outcomes[trial])
    )
    telling = any(value not in (0, 1) for row in rows for value in row.values())
    again = Counter(map(key, arms, rows))
    if not ledger.spec.items and (again == earlier or (telling and again <= earlier)):
        raise InputError("All of these rows have been imported already. Import only new ones.")


def cell(value: Any) -> Any:
    """A parameter or an item as one cell of a table."""
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    if isinstance(value, dict | list | tuple):
        return json.dumps(value, default=str, ensure_ascii=False)
    return value if value is None or isinstance(value, str | int | float) else str(value)


def export(journal: Journal, path: str | os.PathLike[str] | None) -> list[dict[str, Any]]:
    with journal.reading():
        rows = [_row(journal.ledger, trial) for trial in range(len(journal.ledger.arms))]
    if path is not None:
        header = list(dict.fromkeys(["trial", "arm", *(name for row in rows for name in row)]))
        write_table(Path(path), header, ([cell(row.get(name)) for name in header] for row in rows))
    return rows


def _row(ledger: Ledger, index: int) -> dict[str, Any]:
    trial, outcome = ledger.trial(index), ledger.outcomes[index]
    row: dict[str, Any] = {"trial": trial.id, "arm": trial.arm}
    row |= {"item": trial.item} if ledger.spec.items else {}
    if outcome is None:
        status = "pending" if index in ledger.pending else "released"
        return row | {"seed": trial.seed, "status": status}
    imported, failed = index in ledger.imported, "error" in outcome
    row["seed"] = None if imported else trial.seed
    row["status"] = "imported" if imported else "failed" if failed else "done"
    row |= {"error": outcome.get("error"), "failed": int(failed)}
    row |= {"seconds": outcome["seconds"]} if "seconds" in outcome else {}
    own = {f"value.{n}" if n in _OWN_COLUMNS else n: x for n, x in outcome["values"].items()}
    return row | own
