"""Earlier results into a study, from a table."""

import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from feasarm.errors import FeasarmWarning, InputError, TableError
from feasarm.study.exporting import OWN_COLUMNS, cell
from feasarm.study.journal import Journal
from feasarm.study.ledger import Ledger
from feasarm.study.randomness import shuffled
from feasarm.tables.measurements import Measurements, read_measurements
from feasarm.text import quote, suggest

Row = tuple[int, dict[str, float]]  # an arm and its values
Grouped = dict[int, list[tuple[float | None, ...]]]
_REMEDY = (
    "Import only new rows, as these would count twice. If they are new after all, pass "
    "allow_repeats (--allow-repeats)."
)


def import_results(
    journal: Journal,
    source: Any,
    arm: str | Sequence[str],
    item: str,
    allow_repeats: bool,
    reading: dict[str, Any],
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
        exported = {"trial", "seed", "failed"} <= set(table.columns)  # pending trials lack `failed`
        kept = [at for at, row in enumerate(rows) if "failed" in row or not exported]
        if not allow_repeats and "trial" in table.columns:
            _refuse_own(ledger, [(arms[at], rows[at]) for at in kept])
        rows = [{name: x for name, x in row.items() if name not in OWN_COLUMNS} for row in rows]
        if kept and not allow_repeats and not items:
            _refuse_repeat(ledger, [(arms[at], rows[at]) for at in kept])
        entries: list[tuple[str, int, Any]] = []
        # A file may be sorted by value, and the evidence must not meet it in that order.
        for at in np.take(kept, shuffled(len(kept), spec.seed + len(ledger.arms) + 1)).tolist():
            data = {"arm": arms[at], "row": at, "outcome": {"values": rows[at]}}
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
        if ledger.is_taken(arm, spec.slot_of(arm, item)):
            raise TableError(
                f"{quote(spec.names[arm])} already has a trial on item {quote(spec.items[item])}. "
                "Take that row out."
            )
    return items.tolist()


def _refuse_own(ledger: Ledger, rows: Sequence[Row]) -> None:
    """A row with a trial's id, arm, seed and values is that trial, from an export or a sheet."""
    for arm, values in rows:
        trial = int(values.get("trial", -1))
        if not 0 <= trial < len(ledger.arms) or (outcome := ledger.outcomes[trial]) is None:
            continue
        seed = None if trial in ledger.imported else ledger.trial(trial).seed
        kept = outcome["values"].items()
        same = all(values.get(name, x) == x for name, x in kept if name not in OWN_COLUMNS)
        if same and (arm, values.get("seed")) == (ledger.arms[trial], seed):
            raise InputError(f"Trial {trial} is among this study's own results. {_REMEDY}")


def _refuse_repeat(ledger: Ledger, rows: Sequence[Row]) -> None:
    """An earlier table again, whole, grown or in part, would make verdicts look too sure.

    Rows of whole numbers recur by chance, so those must also open each arm's rows, in their order.
    """
    tables: dict[float, list[Row]] = {}
    for trial in sorted(ledger.imported, key=ledger.imported.__getitem__):
        outcome = ledger.replaced.get(trial, ledger.outcomes[trial : trial + 1])[0]
        assert outcome is not None
        row = (ledger.arms[trial], outcome["values"])
        tables.setdefault(ledger.imported[trial][0], []).append(row)
    if not tables:
        return
    shared = _metrics(rows)
    for earlier in tables.values():
        names = sorted(shared & _metrics(earlier))
        few, many = sorted((_by_arm(earlier, names), _by_arm(rows, names)), key=_size)
        telling = any(x and x % 1 for each in few.values() for row in each for x in row)
        within = all(Counter(few[arm]) <= Counter(many[arm]) for arm in few)
        opening = all(many[arm][: len(few[arm])] == few[arm] for arm in few)
        if within and (telling or opening or _size(few) == _size(many)):
            raise InputError(f"{_size(few):,} of these rows have been imported already. {_REMEDY}")


def _metrics(rows: Sequence[Row]) -> set[str]:
    return {name for _, values in rows for name in values}


def _by_arm(rows: Sequence[Row], names: Sequence[str]) -> Grouped:
    grouped: Grouped = defaultdict(list)
    for arm, values in rows:
        grouped[arm].append(tuple(map(values.get, names)))
    return grouped


def _size(grouped: Grouped) -> int:
    return sum(map(len, grouped.values()))
