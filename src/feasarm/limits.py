"""The largest inputs that feasarm takes. Past one, it refuses before doing any work."""

import itertools
import math
from collections.abc import Iterable, Sized
from typing import Any

from feasarm.errors import InputError

LIMITS = {
    "arms": 1_000_000,
    "metrics": 200,
    "faces": 5_000,
    "arms × faces": 2_000_000,
    "arms × metrics": 5_000_000,
    "slices": 200,
    "trends": 200,
    "find × arms, with a measured objective": 1_000_000,
    "items": 10_000_000,
    "values in a result's list": 10_000_000,
    "arms × items, where some arms lack items": 20_000_000,
    "trials in one ask": 1_000_000,
    "characters in a requirement": 5_000,
    "levels of brackets in a requirement": 30,
    "workers": 1_000,
    "measurements in a budget": 2_000_000_000,
    "runs": 100_000_000,
    "empty cells in a workbook": 10_000_000,
    "bytes in an unpacked file": 500_000_000,
    "levels of nesting in a table": 100,
}


def within_limit(what: str, count: float, remedy: str = "") -> None:
    """Refuse a count that is past its limit."""
    if count > LIMITS[what]:
        shown = f"{int(count):,}" if count < 1e18 else "far more"
        message = f"The limit is {LIMITS[what]:,} {what}, and this has {shown}. {remedy}"
        raise InputError(message.strip())


def listed_within_limit(what: str, things: Iterable[Any]) -> list[Any]:
    """As a list, without reading an endless or a huge iterable to its end."""
    try:
        within_limit(what, len(things) if isinstance(things, Sized) else 0)
    except OverflowError:
        within_limit(what, math.inf)
    if len(listed := list(itertools.islice(things, LIMITS[what] + 1))) > LIMITS[what]:
        within_limit(what, math.inf)
    return listed
