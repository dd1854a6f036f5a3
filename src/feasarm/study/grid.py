"""Arms from every combination of settings."""

import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Any

from feasarm import checks
from feasarm.errors import InputError
from feasarm.limits import within_limit
from feasarm.requirements.ordering import Unordered
from feasarm.text import quote


def grid(**settings: Iterable[Any]) -> dict[str, dict[str, Any]]:
    """A mapping of arm name to parameters, for `arms=`. The last setting varies fastest.

    >>> list(grid(codec=["zlib"], level=[1, 9]))
    ['codec=zlib, level=1', 'codec=zlib, level=9']
    """
    if not settings:
        raise InputError("A grid needs at least one setting, as in grid(level=[1, 6, 9]).")
    axes = {}
    for name, values in settings.items():
        listed = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping)
        axes[name] = list(itertools.islice(values, 1_000_001)) if listed else []
        if isinstance(values, set | frozenset):
            axes[name] = [Unordered(x) if isinstance(x, str) else x for x in axes[name]]
        if not axes[name]:
            raise InputError(f"The grid's {quote(name)} must list its values; got {quote(values)}.")
        within_limit("arms", math.prod(map(len, axes.values())), "Use a coarser grid.")
    combinations = [dict(zip(axes, row, strict=True)) for row in itertools.product(*axes.values())]
    names = (
        ", ".join(f"{key}={_spelt(value)}" for key, value in each.items()) for each in combinations
    )
    return dict(zip(checks.names("arms", names), combinations, strict=True))


def _spelt(value: Any) -> str:
    """Without the stray last digits of 0.1 * 3."""
    return str(float(f"{value:.15g}")) if isinstance(value, float) else str(value)
