"""The order in which a table's rows were measured, where a column says when."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np

from feasarm.checks import Floats
from feasarm.tables.source import Texts

_CLOCKS = ("timestamp", "datetime", "datetime_start", "start_time", "started_at", "created_at")
_PERHAPS_DURATIONS = ("date", "time", "t")
TIME_COLUMNS = (*_CLOCKS, *_PERHAPS_DURATIONS)


def times(texts: Mapping[str, Texts]) -> Floats | None:
    """Each row's, from the first such column that is filled with moments."""
    for name in filter(texts.__contains__, TIME_COLUMNS):
        values, codes = texts[name]
        with suppress(ValueError):
            return np.array([_moment(datetime.fromisoformat(each)) for each in values])[codes]
        with suppress(ValueError):
            numbers = np.array(values, float)
            if np.isfinite(numbers).all() and (name in _CLOCKS or _is_a_clock(numbers)):
                return numbers[codes]
    return None


def _moment(when: datetime) -> float:
    return when.replace(tzinfo=when.tzinfo or UTC).timestamp()


def _is_a_clock(numbers: Floats) -> bool:
    """Readings of a clock count from 1970 or are evenly spread, and durations are neither."""
    even = np.linspace(numbers.min(), numbers.max(), len(numbers))
    return bool(numbers.min() > 1e9 or np.abs(np.sort(numbers) - even).max() < np.ptp(even) / 20)
