"""A results table as the engine takes it: one checked row of numbers for each measurement."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.errors import InputError, TableError
from feasarm.requirements.criteria import Criteria
from feasarm.tables.results import read_results
from feasarm.tables.source import ReadOptions, Source
from feasarm.text import quote, suggest


@dataclass(frozen=True, kw_only=True)
class Measurements:
    """`values` has a column for each of `columns`, which start with the required metrics."""

    arms: tuple[str, ...]
    arm_index: Integers
    items: tuple[str, ...] | None = None
    item_index: Integers | None = None
    columns: tuple[str, ...]
    values: Floats
    failed: Flags
    booleans: frozenset[str] = frozenset()  # the columns that were written as true and false
    warnings: tuple[str, ...] = ()


def binary_columns(columns: Sequence[str], values: Floats) -> frozenset[str]:
    """Those that hold nothing but 0, 1 and blanks."""
    binary = ((values == 0) | (values == 1) | np.isnan(values)).all(axis=0)
    return frozenset(itertools.compress(columns, binary))


def read_options(reading: dict[str, str | None]) -> ReadOptions:
    for key in reading.keys() - vars(ReadOptions()):
        raise InputError(f"There is no keyword {quote(key)}. {suggest(key, vars(ReadOptions()))}")
    return ReadOptions(**reading)


def read_measurements(
    source: Source,
    arm: str | Sequence[str],
    criteria: Criteria,
    *,
    item: str | None = None,
    cost: str | None = None,
    every_number: bool = False,
    reading: dict[str, Any],
) -> Measurements:
    """Read the required metrics and the cost; with `every_number`, all other numbers too."""
    wanted = list(dict.fromkeys([*criteria.metrics, *filter(None, [cost]), *criteria.ranges]))
    others = [name for name in criteria.metrics if name != "failed"]
    table = read_results(
        source,
        arm=arm,
        metrics=list(dict.fromkeys([*wanted, "failed"])),
        item=item,
        optional=["failed"] if others else [],
        if_numbers={"failed"}.difference(wanted),
        other_numbers=every_number,
        options=read_options(reading),
    )
    criteria.refuse_too_many(len(table.arms))
    numbers, notes = dict(table.numbers), table.warnings
    if "failed" in wanted and "failed" not in numbers:
        numbers["failed"] = np.where(
            np.isnan([numbers[name] for name in others]).all(axis=0), 1.0, 0.0
        )
        notes += ("There is no column 'failed', so a row has failed if its metrics are all blank.",)
    for name, (low, high, why) in criteria.allowed(cost).items():
        if (outside := (numbers[name] < low) | (numbers[name] > high)).any():
            row = int(outside.argmax())
            raise TableError(
                f"{table.place(row)}, column {quote(name)}: {numbers[name][row]:.12g} {why}"
            )
    marks = numbers.get(criteria.failure_mark or "", np.zeros(len(table.arm_index)))
    failed = (marks == 1) & np.isin(marks[~np.isnan(marks)], (0, 1)).all()  # else it is a count
    columns = tuple(dict.fromkeys([*wanted, *numbers]))
    values = np.column_stack([numbers[name] for name in columns])
    return Measurements(
        arms=table.arms,
        arm_index=table.arm_index,
        items=table.items,
        item_index=table.item_index,
        columns=columns,
        values=values,
        failed=failed,
        booleans=table.booleans,
        warnings=notes,
    )
