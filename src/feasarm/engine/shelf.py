"""Trials that are out of turn, and their rows, by arm and item: a hash table that never allocates.

A trial that is asked and answered in its arm's order never comes here.
"""

from typing import Any, NamedTuple

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.compiled import Records, inline, kernel, routine, struct

ENTRY = struct(
    key="i8",  # 0 if the place is free
    arrived="?",  # the row is in; until then the item is only handed out
    way="i1",  # how the row reaches the evidence
)
_ITEM_BITS = 40
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Shelf(NamedTuple):
    entries: Records  # (places,), a power of two, of which at most half are used
    rows: Floats  # (places, row)
    used: Integers  # (1,)


def new_shelf(width: int, places: int = 2) -> Shelf:
    return Shelf(np.zeros(places, ENTRY), np.zeros((places, width)), np.zeros(1, np.int64))


def spare(shelf: Shelf) -> int:
    """How many more trials it can take."""
    return len(shelf.entries) // 2 - int(shelf.used[0])


def enlarged(shelf: Shelf, more: int) -> Shelf:
    """A shelf with the same content, and room for so many more trials."""
    used = int(shelf.used[0])
    larger = new_shelf(shelf.rows.shape[1], 2 << (used + more + used // 4).bit_length())
    if used:
        _move(shelf, larger, effort=1e-5 * used)
    return larger


@kernel
def _move(old: Shelf, new: Shelf) -> None:
    for at in range(len(old.entries)):
        if old.entries[at].key:
            place = _search(new, old.entries[at].key)
            new.entries[place] = old.entries[at]
            for column in range(old.rows.shape[1]):
                new.rows[place, column] = old.rows[at, column]
    new.used[0] = old.used[0]


@inline
def _search(shelf: Shelf, key: int) -> int:
    """The place that has this key, or the free one where it belongs."""
    mask = len(shelf.entries) - 1
    place: Any = np.int64(np.uint64(key) * _GOLDEN >> np.uint64(32)) & mask
    while shelf.entries[place].key != key and shelf.entries[place].key != 0:
        place = (place + 1) & mask
    return place


@routine
def find(shelf: Shelf, arm: int, item: int) -> int:
    """The trial's place, or -1."""
    place = _search(shelf, (arm << _ITEM_BITS) + item + 1)
    return place if shelf.entries[place].key else -1


@routine
def find_row(shelf: Shelf, arm: int, item: int) -> int:
    """The trial's place if its row is in, or -1."""
    place = find(shelf, arm, item)
    return place if place >= 0 and shelf.entries[place].arrived else -1


@routine
def claim(shelf: Shelf, arm: int, item: int) -> int:
    """The trial's place, which it is given if it has none."""
    key = (arm << _ITEM_BITS) + item + 1
    place = _search(shelf, key)
    if not shelf.entries[place].key:
        shelf.entries[place].key, shelf.entries[place].arrived = key, False
        shelf.used[0] += 1
    return place


@routine
def put(shelf: Shelf, arm: int, item: int, row: Floats, way: int) -> None:
    place = claim(shelf, arm, item)
    shelf.entries[place].arrived, shelf.entries[place].way = True, way
    for column in range(len(row)):
        shelf.rows[place, column] = row[column]


@routine
def clear(shelf: Shelf) -> None:
    for place in range(len(shelf.entries) if shelf.used[0] else 0):
        shelf.entries[place].key = 0
    shelf.used[0] = 0
