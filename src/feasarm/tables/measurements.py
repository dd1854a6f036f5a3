"""A results table as the engine takes it: one checked row of numbers for each measurement."""

import dataclasses
import itertools
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from feasarm import checks
from feasarm.calling import option
from feasarm.checks import Floats
from feasarm.errors import RequirementError, TableError
from feasarm.requirements.conditions import PARAMETER
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.percents import LARGEST_RATIO, refuse_other_scale
from feasarm.requirements.trends import axes_of
from feasarm.tables.failures import MARKING_COLUMNS, failed_rows, timed_out_rows
from feasarm.tables.header import fold
from feasarm.tables.hidden_items import (
    FOLD_COLUMNS,
    LIKELY_ITEMS,
    TASK_COLUMNS,
    refuse_clashes,
    repeating_column,
    with_folds,
    with_hidden_items,
)
from feasarm.tables.limit_units import in_units_of_limits
from feasarm.tables.parameters import parameters
from feasarm.tables.results import Measurements, read_results
from feasarm.tables.source import CANDIDATE, ReadOptions, Source
from feasarm.tables.times import TIME_COLUMNS, times
from feasarm.text import plural, quote

_STRAY = 20  # with so many 1s for each other value, 'failed' may well be meant as a mark


def binary_columns(columns: Sequence[str], values: Floats) -> frozenset[str]:
    """Those that hold nothing but 0, 1 and blanks."""
    binary = ((values == 0) | (values == 1) | np.isnan(values)).all(axis=0)
    return frozenset(itertools.compress(columns, binary))


def names_of(what: str, given: Any) -> tuple[str, ...]:
    """One column or several; none for None."""
    if given is None or (isinstance(given, list | tuple) and not given):
        return ()
    return checks.names(f"{what} columns", [given] if isinstance(given, str | int) else given)


def read_options(keywords: Mapping[str, Any], others: Collection[str] = ()) -> ReadOptions:
    """From keywords, of which the `others` are for something else."""
    own = {key: value for key, value in keywords.items() if key not in others}
    checks.keywords(own, [*vars(ReadOptions()), *others], "There is no keyword")
    return ReadOptions(**own)


def read_measurements(
    source: Source,
    arm: str | Sequence[str] | None,
    criteria: Criteria,
    *,
    item: str | Sequence[str] | None = None,
    cost: str | None = None,
    every_number: bool = False,
    whole_question: bool = False,
    finds_items: bool = False,
    independent: bool = False,
    params: Any = None,
    options: ReadOptions,
) -> Measurements:
    """Read the required metrics and the cost; with `every_number`, all other numbers too.

    With `whole_question`, also what its slices and a known objective need, and items may repeat.
    With `finds_items`, columns that look like items are read too.
    """
    keys, items = names_of("arm", arm), names_of("item", item)
    if options.wide:
        keys = ("arm",)  # whatever it was called, it has no column
    keys = keys or (CANDIDATE,)
    objective = criteria.objective if whole_question else None
    known = objective.quantity.columns if objective and not objective.is_measured else []
    spellings = [each for name in known for each in (name, name.removeprefix(PARAMETER))]
    is_ordered = {each.param for each in criteria.trends}.intersection(keys)  # It may be text.
    spellings = [name for name in spellings if name not in {*criteria.metrics, *is_ordered}]
    selecting = criteria.attributes if whole_question else []
    # Columns that show repeats where no item is named, or different items under one name.
    suspects = (*TASK_COLUMNS, *(() if items else LIKELY_ITEMS)) if finds_items else ()
    folding = FOLD_COLUMNS if finds_items and not independent else ()
    wanted = list(dict.fromkeys([*criteria.metrics, *filter(None, [cost]), *criteria.ranges]))
    others = [name for name in criteria.metrics if name != "failed"]
    taken = set(map(fold, [*wanted, *spellings, *keys]))
    clocks = [name for name in TIME_COLUMNS if not items and fold(name) not in taken]
    table = read_results(
        source,
        arm=keys,
        metrics=list(dict.fromkeys([*wanted, "failed", *spellings])),
        item=items,
        repeats=whole_question,
        texts=[*selecting, *suspects, *folding, *MARKING_COLUMNS, *clocks],
        optional=[
            "failed",
            *set(spellings) - {*wanted},
            *{*suspects, *folding, *MARKING_COLUMNS, *clocks}
            - {*selecting, *wanted, *keys, *items},
        ],
        if_numbers={"failed"}.difference(wanted),
        other_numbers=every_number,
        finds_items=finds_items and not independent,
        percentiles=[
            each.quantity.metrics[0] for each in criteria.conditions if each.quantity.percent
        ],
        used=selecting,
        options=options,
    )
    if whole_question:
        table = dataclasses.replace(table, arms=table.arms + table.empty_arms)
    criteria.refuse_too_many(len(table.arms))
    likely = [name for name in LIKELY_ITEMS if name in table.texts and fold(name) not in taken]
    if folding:
        unused = {x: each for x, each in table.texts.items() if x not in [*keys, *selecting]}
        found = with_folds(dataclasses.replace(table, texts=unused), items, others)
        table = dataclasses.replace(found, texts=table.texts)
    if items:
        refuse_clashes(table, suspects)
    elif not independent and table.items is None:
        table = with_hidden_items(table, likely)
    if table.items is None:
        used = [*selecting, *MARKING_COLUMNS, *clocks]
        table = dataclasses.replace(table, repeating=repeating_column(table, others, used))
    table = in_units_of_limits(table, criteria)
    numbers, notes = dict(table.numbers), table.warnings
    marking = {n: each for n, each in table.texts.items() if n not in [*wanted, *keys, *selecting]}
    if "failed" not in numbers and (marked := failed_rows(marking)) and marked[1].any():
        numbers["failed"] = 1.0 * marked[1]
        notes += (f"Taken as failed, by {quote(marked[0])}: {plural(marked[1].sum(), 'row')}.",)
    if "failed" in wanted and "failed" not in numbers and not others:
        if not marking.keys() & MARKING_COLUMNS:
            raise TableError(
                "The table has no column 'failed', nor one such as 'error' to tell by."
            )
        numbers["failed"] = np.zeros(len(table.arm_index))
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
    failed, strays = marks == 1, np.flatnonzero((marks != 0) & (marks != 1) & ~np.isnan(marks))
    if len(strays) and others:
        stray = f"{table.place(strays[0])}, column 'failed': {marks[strays[0]]:g} is not 0 or 1."
        if failed.sum() >= _STRAY * len(strays):
            raise TableError(
                f"{stray} Correct it or, if 'failed' is a count, declare its range, as with "
                f"{option('ranges', {'failed': (0, int(max(np.nanmax(marks), 2)))})}."
            )
        notes += (f"{stray} So it is taken as a count, and no row as a failed trial.",)
    failed &= not len(strays)
    for name, condition in criteria.percent_bounds.items():
        known_values = numbers[name][~failed & ~np.isnan(numbers[name])]
        refuse_other_scale(condition, int((known_values > LARGEST_RATIO).sum()), len(known_values))
    for name in criteria.percent_margins.keys() & criteria.metrics:
        if name in criteria.ranges or not binary_columns([name], numbers[name][~failed, None]):
            raise RequirementError(criteria.percent_margins[name])
    return dataclasses.replace(
        table,
        numbers={name: numbers[name] for name in [*wanted, *numbers]},
        failed=failed,
        warnings=notes,
        texts={name: table.texts[name] for name in selecting},
        params=parameters(table, known, params, every_number, axes_of(criteria.trends)),
        timed_out=failed & timed_out_rows(marking),
        times=times({name: table.texts[name] for name in clocks if name in table.texts}),
        likely_items=table.texts[likely[0]].codes if likely else None,
    )
