"""Trials as a sheet that a person fills in and hands back."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from feasarm.errors import TableError
from feasarm.records import Trial
from feasarm.requirements.rows import filled
from feasarm.study.merging import FilledRow, merge_rows
from feasarm.study.specification import Specification
from feasarm.study.study import Study, specification_of
from feasarm.tables.columns import read_columns
from feasarm.tables.header import fold
from feasarm.tables.names import same_name
from feasarm.tables.source import ReadOptions, Source
from feasarm.tables.writing import TABLE_SUFFIXES, cell
from feasarm.text import plural, quote

_OWN = ("trial", "arm", "item", "seed", "error")
_NO_ERROR = {"", "0", "0.0", "false", "no", "n", "none", "null", "nan", "na", "n/a", "ok", "-", "—"}


class Told(NamedTuple):
    results: int  # new ones, failures included
    failures: int
    unfilled: int
    warnings: list[str]


def blank_sheet(study: Study, asked: Sequence[Trial]) -> tuple[list[str], list[list[Any]]]:
    """A row for each trial, with empty cells for its metrics and for an error."""
    spec = specification_of(study)
    metrics, settings = _metrics(spec), _settings(spec)
    header = ["trial", "arm", *settings.values(), "item", "seed", *metrics.values(), "error"]
    if not spec.items:
        header.remove("item")
    rows = []
    for trial in asked:
        cells = {column: cell(trial.params.get(key)) for key, column in settings.items()}
        cells |= {"trial": trial.id, "arm": trial.arm, "item": cell(trial.item), "seed": trial.seed}
        rows.append(list(map(cells.get, header)))
    return header, rows


def is_sheet(path: Path) -> bool:
    """Whether this file is one that `ask` wrote, and so may hold results that are nowhere else."""
    if path.suffix.lower() not in TABLE_SUFFIXES or not path.is_file():
        return False
    try:
        texts = ["trial", "seed", "error", "status"]
        table = read_columns(
            path, texts=texts, numbers=[], optional=texts[3:], options=ReadOptions()
        )
    except TableError:
        return False
    return "status" not in table.texts


def tell_sheet(study: Study, source: Source, options: ReadOptions) -> Told:
    """Record every filled row, or none."""
    with (store := study._store).reading():
        spec, ledger = store.ledger.spec, store.ledger
    metrics = _metrics(spec)
    optional = ["arm", "seed", "error"]
    if len(metrics) > 1:
        optional.append("failed")
    table = read_columns(
        source,
        texts=["trial", "arm", "seed", "error"],
        numbers=list(metrics.values()),
        optional=optional,
        other_numbers=True,
        options=options,
    )
    unread = {"item", "status", *_settings(spec).values()}
    names = {column: column for column in table.numbers if column not in unread}
    names |= {column: name for name, column in metrics.items() if column in table.numbers}
    booleans = {name for column, name in names.items() if column in table.booleans}
    rows = list[FilledRow]()
    for row in range(len(table)):
        texts = {name: column.values[column.codes[row]] for name, column in table.texts.items()}
        values = {name: float(table.numbers[column][row]) for column, name in names.items()}
        error = None if fold(texts.get("error", "")) in _NO_ERROR else texts["error"]
        if not error and all(math.isnan(values.get(name, math.nan)) for name in metrics):
            continue
        digits, place = texts["trial"].removesuffix(".0"), table.place(row)
        if not re.fullmatch("[0-9]{1,17}", digits) or int(digits) >= len(ledger.arms):
            raise TableError(f"{place}, column 'trial': the study has no trial {quote(digits)}.")
        trial = ledger.trial(int(digits))
        if texts.get("arm") and not same_name(texts["arm"], trial.arm):
            raise TableError(
                f"{place}, column 'arm': trial {trial.id} is of {quote(trial.arm)}, not "
                f"{quote(texts['arm'])}. Check that the rows were sorted whole, and the study. "
                "If a spreadsheet rewrote the names, as dates say, delete that column."
            )
        if texts.get("seed", "").isdigit() and texts["seed"] != str(trial.seed):
            raise TableError(
                f"{place}, column 'seed': trial {trial.id} has another. Check the study."
            )
        values |= {n: x == 1 for n, x in values.items() if n in booleans and not math.isnan(x)}
        kept = {
            n: x for n, x in values.items() if not math.isnan(x) or (n in metrics and n != "failed")
        }
        rows.append(FilledRow(place, trial.id, kept, error))
    new, outdated = merge_rows(store, rows)
    results = [filled(outcome) for outcome in new if "error" not in outcome]
    needed = {*spec.criteria.metrics} - {"failed"}
    partial = sum(not needed <= each.keys() for each in results if not each.get("failed"))
    warnings = [*table.warnings, *_cautions(partial, outdated)]
    return Told(len(new), len(new) - len(results), len(table) - len(rows), warnings)


def _cautions(partial: int, outdated: Sequence[str]) -> Iterator[str]:
    if partial:
        yield (
            f"Empty cells in {plural(partial, 'row')} were recorded as blanks, and verdicts go "
            "without them. If those values are still to come, rely on no verdict until they are "
            "told: late values may differ from early ones."
        )
    if outdated:
        yield (
            f"Passed over what was corrected or retried since, in {plural(len(outdated), 'row')}; "
            f"the first is {outdated[0]}. If it is a new result, record it with correct."
        )


def _metrics(spec: Specification) -> dict[str, str]:
    """Each metric to fill in, and its column."""
    names = dict.fromkeys([*(spec.question.metrics or ()), *spec.criteria.allowed(spec.cost)])
    return {name: f"value.{name}" if fold(name) in _OWN else name for name in names}


def _settings(spec: Specification) -> dict[Any, str]:
    """Each of the arms' parameters, and its column."""
    if not all(isinstance(params, Mapping) for params in spec.arms.values()):
        return {}
    taken = {*_OWN, "failed", *map(fold, _metrics(spec))}
    keys = dict.fromkeys(key for params in spec.arms.values() for key in params)
    return {key: f"param.{key}" if fold(key) in taken else str(key) for key in keys}
