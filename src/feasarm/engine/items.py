"""Which item an arm meets next."""

from feasarm.compiled import inline
from feasarm.engine import shelf
from feasarm.engine.orders import COUNTING
from feasarm.engine.state import State


@inline
def item_at(state: State, arm: int, slot: int) -> int:
    start = state.books[arm].order
    return slot if start == COUNTING else state.items[start + slot]


@inline
def next_item(state: State, arm: int) -> int:
    """The first in the arm's order that it has not been handed. It must have one left."""
    book = state.books[arm]
    while book.shelved and shelf.find(state.shelf, arm, item_at(state, arm, book.handed)) >= 0:
        book.handed += 1
    return item_at(state, arm, book.handed)


@inline
def hand_out(state: State, arm: int, item: int) -> None:
    book = state.books[arm]
    if not state.status[0].keeps_all and item == next_item(state, arm):
        book.handed += 1
    else:
        book.shelved = True
        shelf.claim(state.shelf, arm, item)
