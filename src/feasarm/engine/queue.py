"""A tournament tree over the arms' priorities: the least in O(1), a change in O(log K).

A node is one integer: the priority's leading bits, in an order-keeping form, then the arm's index.
So comparing needs no branch, and priorities equal to nine digits go to the first arm.
"""

from typing import Any

import numpy as np

from feasarm.checks import Integers
from feasarm.compiled import inline

_INDEX_BITS = 20  # enough for the limit on arms
_INDEX_MASK = (1 << _INDEX_BITS) - 1
_NEVER = 0x7FF0_0000_0000_0000  # the bits of infinity


def new_queue(arms: int) -> Integers:
    return np.full(2 << (arms - 1).bit_length(), _NEVER, np.int64)


@inline
def _key(arm: int, priority: float) -> int:
    bits: Any = np.float64(priority + 0.0).view(np.int64)
    ordered = bits ^ ((bits >> 63) & 0x7FFF_FFFF_FFFF_FFFF)
    return (ordered + (1 << (_INDEX_BITS - 1))) & ~_INDEX_MASK | arm


@inline
def place(queue: Integers, arm: int, priority: float) -> None:
    """Set one arm's priority."""
    key, node, one = _key(arm, priority), np.uint64(len(queue) // 2 + arm), np.uint64(1)
    queue[node] = key
    while node > one:
        key = min(key, queue[node ^ one])
        node >>= one
        queue[node] = key


@inline
def stage(queue: Integers, arm: int, priority: float) -> None:
    """Set one arm's priority, for a `rebuild` to take in."""
    queue[len(queue) // 2 + arm] = _key(arm, priority)


@inline
def rebuild(queue: Integers) -> None:
    for node in range(len(queue) // 2 - 1, 0, -1):
        queue[node] = min(queue[2 * node], queue[2 * node + 1])


@inline
def next_within(queue: Integers, start: int, priority: float) -> int:
    """The first arm from `start` on whose priority is at most this, or -1."""
    leaves, key = len(queue) // 2, _key(_INDEX_MASK, priority)
    node = leaves + start
    if start >= leaves:
        return -1
    while queue[node] > key:
        while node & 1:
            node >>= 1
        if node == 0:
            return -1
        node += 1
    while node < leaves:
        node = 2 * node + int(queue[2 * node] > key)
    return node - leaves


@inline
def priority_of(queue: Integers, arm: int) -> float:
    """To nine digits."""
    ordered: Any = queue[len(queue) // 2 + arm] & ~_INDEX_MASK
    bits: Any = np.int64(ordered ^ ((ordered >> 63) & 0x7FFF_FFFF_FFFF_FFFF))
    return float(bits.view(np.float64))


@inline
def first(queue: Integers) -> int:
    """The arm with the least priority, or -1 if all are infinite."""
    return (queue[1] & _INDEX_MASK) if queue[1] < _NEVER else -1
