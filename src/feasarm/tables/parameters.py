"""The parameters of each arm of a table."""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from feasarm.calling import either
from feasarm.errors import InputError, TableError
from feasarm.requirements.conditions import PARAMETER
from feasarm.requirements.ordering import Unordered, may_be_versions
from feasarm.tables.numbers import read_cell
from feasarm.tables.results import Measurements
from feasarm.text import quote, suggest


def parameters(
    table: Measurements, names: Sequence[str], given: Any, with_names: bool, axes: Collection[str]
) -> tuple[dict[str, Any], ...]:
    """Those `given` by the arm's name, and the columns that name the arm if there are several.

    With `with_names` or the `axes` of trends, one such column is a parameter too. The `names` of a
    known objective may also be in a column params.price, or else price.
    """
    params = _of_each_arm(table, {} if given is None else given)
    if len(table.cells) > 1 or with_names or axes:
        for key, cells in table.cells.items():
            is_text = key in axes and may_be_versions(key, cells)
            values = [cell or None for cell in cells] if is_text else _as_numbers(cells)
            for own, value in zip(params, values, strict=False):
                own.setdefault(key, value)
    for own, axis in itertools.product(params, axes):
        if isinstance(own.get(axis), str):  # The order of a table's rows says nothing.
            own[axis] = Unordered(own[axis])
    for name in names:
        key = name.removeprefix(PARAMETER)
        if (column := name if name in table.numbers else key) in table.numbers:
            for own, value in zip(params, _constant(table, column), strict=True):
                if value == value:
                    own.setdefault(key, value)
        elif not any(key in own for own in params):
            raise TableError(
                f"The objective needs a column {quote(name)} or {quote(key)}: after "
                f"{quote(PARAMETER)}, write the column's whole name. If there is none, give each "
                f"candidate's value, as in "
                + either(
                    f"--param {quote(table.arms[0])} {quote(f'{key}=2.5')}.",
                    f"params={ {table.arms[0]: {key: 2.5}} }.",
                )
            )
    return params


def _as_numbers(cells: list[str]) -> list[Any]:
    """Text, unless every cell reads as a number."""
    readings = list(map(read_cell, cells))
    for values in ([each.point for each in readings], [each.comma for each in readings]):
        if all(math.isfinite(value) or not cell for value, cell in zip(values, cells, strict=True)):
            return [None if x != x else int(x) if x.is_integer() else x for x in values]
    return [cell or None for cell in cells]


def _of_each_arm(table: Measurements, given: Any) -> tuple[dict[str, Any], ...]:
    if not isinstance(given, Mapping) or not all(isinstance(x, Mapping) for x in given.values()):
        raise InputError(f"Write params as in params={{'a': {{'price': 2}}}}, not {quote(given)}.")
    arms, shorter = table.arms, {whole: short for short, whole in table.whole_names.items()}
    given = {shorter.get(name, name): own for name, own in given.items()}
    if unknown := given.keys() - set(arms):
        name = unknown.pop()
        raise InputError(
            f"Parameters are given for {quote(name)}, which is no candidate of the table. "
            f"{suggest(str(name), arms)}"
        )
    return tuple(dict(given.get(arm, {})) for arm in arms)


def _constant(table: Measurements, column: str) -> list[float]:
    """An arm has one value, on any of its rows; NaN if on none."""
    rows = np.flatnonzero(~np.isnan(values := table.numbers[column]))
    firsts = np.full(len(table.arms), np.nan)
    firsts[table.arm_index[rows[::-1]]] = values[rows[::-1]]
    if len(odd := rows[values[rows] != firsts[table.arm_index[rows]]]):
        raise TableError(
            f"{table.place(odd[0])}, column {quote(column)}: a parameter is the same on all of a "
            f"candidate's rows, and this differs. To go by its mean, leave out {quote(PARAMETER)}."
        )
    return list(map(float, firsts))
