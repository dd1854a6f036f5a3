"""The trials that have been handed out, and the rows that have come in, by arm and item.

It is a hash table that never allocates and only grows, so an earlier moment is a shorter table.
"""

from typing import Any, NamedTuple

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.compiled import compilable, inline, kernel
from feasarm.trial_keys import trial_key

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class RowTable(NamedTuple):
    keys: Integers  # (entries,): twice a trial's key, plus 1 if the entry has its row
    rows: Floats  # (entries, row)
    places: Integers  # (2 * entries,), a power of two: an entry plus 1, or 0 if the place is free
    used: Integers  # (1,)


def new_table(width: int, entries: int = 1) -> RowTable:
    keys, places, used = (np.zeros(size, np.int64) for size in (entries, 2 * entries, 1))
    return RowTable(keys, np.zeros((entries, width)), places, used)


@inline
def room(table: RowTable) -> int:
    """How many more entries fit. A trial takes one when it is asked, and one for its row."""
    return len(table.keys) - int(table.used[0])


def enlarged(table: RowTable, more: int) -> RowTable:
    """A table with the same content, and room for so many more entries."""
    used = int(table.used[0])
    larger = new_table(table.rows.shape[1], 1 << (used + more + used // 4).bit_length())
    larger.rows[:used] = table.rows[:used]
    if used:
        _add_all(larger, table.keys[:used], effort=5e-6 * used)
    return larger


@kernel
def _add_all(table: RowTable, keys: Integers) -> None:
    for key in keys:
        _add(table, key)


@inline
def _place(table: RowTable, key: int) -> int:
    """The place that has this key, or the free one where it belongs."""
    mask = len(table.places) - 1
    place: Any = np.int64(np.uint64(key) * _GOLDEN >> np.uint64(32)) & mask
    while table.places[place] and table.keys[table.places[place] - 1] != key:
        place = (place + 1) & mask
    return place


@compilable
def _add(table: RowTable, key: int) -> int:
    entry = table.used[0]
    table.places[_place(table, key)], table.keys[entry], table.used[0] = entry + 1, key, entry + 1
    return entry


@compilable
def find_row(table: RowTable, arm: int, item: int) -> int:
    """The entry that has the trial's row, or -1 if that has not come in."""
    return table.places[_place(table, 2 * trial_key(arm, item) + 1)] - 1


@compilable
def has_trial(table: RowTable, arm: int, item: int) -> bool:
    is_asked = table.places[_place(table, 2 * trial_key(arm, item))] > 0
    return is_asked or find_row(table, arm, item) >= 0


@inline
def add_trial(table: RowTable, arm: int, item: int) -> None:
    _add(table, 2 * trial_key(arm, item))


@inline
def add_row(table: RowTable, arm: int, item: int, row: Floats) -> None:
    entry = _add(table, 2 * trial_key(arm, item) + 1)
    for column in range(len(row)):
        table.rows[entry, column] = row[column]


@compilable
def shorten(table: RowTable, entries: int) -> None:
    """Forget all but the first so many entries. The latest go first, which leaves no false gap."""
    while table.used[0] > entries:
        table.used[0] -= 1
        table.places[_place(table, table.keys[table.used[0]])] = 0
