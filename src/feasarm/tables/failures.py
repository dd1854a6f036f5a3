"""Which rows of a table are failed trials, when no column `failed` says so."""

import math
from collections.abc import Mapping

import numpy as np

from feasarm.checks import Flags
from feasarm.requirements.rows import speaks_of_timeout
from feasarm.tables.header import fold
from feasarm.tables.numbers import read_cell
from feasarm.tables.source import Texts

_ERRORS = ("error", "error.message", "error_message")
_NO_ERROR = ("ok", "{}", "[]")
# For a column whose values are all among the first states, the second are failures.
_STATES = [
    ("state", {"COMPLETE", "RUNNING", "WAITING"}, {"FAIL", "PRUNED"}),
    ("status", {"FINISHED", "RUNNING", "SCHEDULED"}, {"FAILED", "KILLED"}),
]
MARKING_COLUMNS = (*_ERRORS, *(name for name, _, _ in _STATES))


def failed_rows(texts: Mapping[str, Texts]) -> tuple[str, Flags] | None:
    """The column that tells, and its verdict on each row."""
    for name, fine, failing in _STATES:
        values, codes = texts.get(name, Texts((), np.zeros(0, np.int64)))
        if fine.intersection(values) and (fine | failing).issuperset(values):
            return name, np.isin(values, list(failing))[codes]
    for name in filter(texts.__contains__, _ERRORS):
        if (marks := np.array(list(map(_is_error, texts[name].values)))).any():
            return name, marks[texts[name].codes]
    return None


def timed_out_rows(texts: Mapping[str, Texts]) -> Flags | bool:
    """Those whose error speaks of a timeout."""
    found: Flags | bool = False
    for values, codes in (texts[name] for name in _ERRORS if name in texts):
        found = found | np.array(list(map(speaks_of_timeout, values)))[codes]
    return found


def _is_error(text: str) -> bool:
    """A number there is a metric, such as a standard error."""
    reading = read_cell(text)
    is_word = math.isinf(reading.point) and math.isinf(reading.comma)
    is_true = fold(text) in ("true", "yes")
    return is_true or (is_word and fold(text).lstrip("-") not in (*_NO_ERROR, "inf", "infinity"))
