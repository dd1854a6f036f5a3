"""A trial's arm and item as one number, by which trials are sorted and looked up."""

from typing import Any

from feasarm.compiled import inline

_ITEM_BITS = 31  # The limits on items and on a budget keep every item below 2**31.


@inline
def trial_key(arm: Any, item: Any) -> Any:
    """It takes two integers or two arrays. Keys sort by arm, and then by item."""
    return arm << _ITEM_BITS | item


@inline
def arm_and_item(key: int) -> tuple[int, int]:
    return key >> _ITEM_BITS, key & ((1 << _ITEM_BITS) - 1)
