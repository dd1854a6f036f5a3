"""A trial's outcome: checking what a user reports, and turning it into the engine's row."""

import math
import numbers
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Any, NotRequired, TypedDict

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.errors import InputError
from feasarm.requirements.criteria import Criteria
from feasarm.text import quote, suggest

BUILT_IN_METRICS = ("failed", "seconds")
_PLAIN = (float, int, bool)
_CLEAR_OF_A_TIE = 1 + 1e-9


class Outcome(TypedDict):
    """As the log keeps it. In `values`, None is a blank."""

    values: dict[str, Any]
    error: NotRequired[str]
    seconds: NotRequired[float]
    timed_out: NotRequired[bool]


def filled(outcome: Outcome) -> dict[str, Any]:
    """Its values, without the blanks."""
    return {name: value for name, value in outcome["values"].items() if value is not None}


class Rules:
    """What the criteria ask of a result, and the row that they make of it."""

    def __init__(
        self, criteria: Criteria, cost: str | None, metrics: tuple[str, ...] | None, is_region: bool
    ) -> None:
        """`metrics` names the values of a result that is given as a vector."""
        self._allowed = criteria.allowed(cost)
        self._required, self._cost = criteria.metrics, cost
        measured = tuple(name for name in self._required if name not in BUILT_IN_METRICS)
        # Without `metrics`, only a region or a lone metric leaves no doubt about a vector's order.
        certain = is_region or len(measured) == 1
        self._vector = metrics or (measured if certain else None)
        self._expected = [name for name in self._allowed if name != "failed"]
        self._built_in = not {*self._required, cost}.isdisjoint(BUILT_IN_METRICS)
        self._columns = [*self._required, cost or ""]
        self._too_slow, self._mark = _too_slow(criteria), criteria.failure_mark
        self._cut_off_matters = _cut_off_matters(criteria)

    def outcome(self, given: Any, where: str, **details: Any) -> Outcome:
        """Check a result. `details` are the other keys of an `Outcome`, None if absent."""
        outcome: Any = {"values": _flatten(self._named(given, where))}
        outcome |= {key: detail for key, detail in details.items() if detail is not None}
        self.check(outcome, where)
        values = outcome["values"]
        for name in () if "error" in outcome or values.get("failed") else self._expected:
            if name == "seconds" and name not in values and name not in outcome:
                raise InputError(f"{where} lacks 'seconds'. Time the trial, and report it too.")
            if name not in values and name != "seconds":
                raise InputError(
                    f"{where} has no metric {quote(name)}. {suggest(name, values)} "
                    "Report None for a value that is missing."
                )
        return outcome

    def check(self, outcome: Outcome, where: str) -> None:
        """Refuse a value that is not a number within its limits."""
        values = self._with_built_ins(outcome) if self._built_in else outcome["values"]
        for name, (low, high, why) in self._allowed.items():
            if (value := values.get(name)) is None:
                continue
            if type(value) not in _PLAIN:
                raise InputError(
                    f"{where}: {quote(name)} is {quote(value)}, which is not a finite number. "
                    "Report a number, None for a blank, or fail the trial."
                )
            if not low <= value <= high:
                raise InputError(f"{where}: {quote(name)} = {quote(value)} {why}")

    def row(self, outcome: Outcome) -> list[float]:
        """The required metrics and then the cost, with NaN for a blank."""
        values = self._with_built_ins(outcome) if self._built_in else outcome["values"]
        row = [math.nan if (value := values.get(name)) is None else value for name in self._columns]
        if self.has_failed(outcome):
            # A timeout does say that the trial was slow; a quick crash must not count as fast.
            seconds = self.cut_off(outcome) if outcome.get("timed_out") else math.nan
            known = {"failed": 1.0, "seconds": seconds}
            row[:-1] = [known.get(name, math.nan) for name in self._required]
        return row

    def has_failed(self, outcome: Outcome) -> bool:
        return "error" in outcome or outcome["values"].get(self._mark or "") == 1

    def is_unsure(self, outcome: Outcome) -> bool:
        """Whether its row holds a value that may be too good."""
        return self._cut_off_matters and "timed_out" in outcome

    def cut_off(self, outcome: Outcome) -> float:
        """What a timeout counts as in `seconds`: its limit, yet past every bound on them."""
        return max(outcome["seconds"], self._too_slow)

    def on_timeouts(self, outcomes: Iterable[Outcome | None]) -> Iterator[str]:
        """What a reader should know of the times that were cut off."""
        timeouts = (each for each in outcomes if each and each.get("timed_out"))
        if "seconds" in self._required and (first := next(timeouts, None)):
            yield (
                f"In 'seconds', a timeout counts as {self.cut_off(first):g}. Its true time is "
                "unknown, so verdicts on 'seconds' rest on that figure."
            ) + " Raise the timeout well above the bounds." * (first["seconds"] < self._too_slow)

    @staticmethod
    def _with_built_ins(outcome: Outcome) -> dict[str, Any]:
        values = {"failed": 0.0, "seconds": outcome.get("seconds")} | outcome["values"]
        return values | {"failed": 1.0} if "error" in outcome else values

    def _named(self, given: Any, where: str) -> Mapping[Any, Any]:
        if type(given) is dict or isinstance(given, Mapping):
            return given
        if hasattr(given, "_asdict") or hasattr(given, "to_dict"):  # a named tuple or a Series
            return given._asdict() if hasattr(given, "_asdict") else given.to_dict()
        vector = given.tolist() if hasattr(given, "tolist") else given
        vector = [vector] if isinstance(vector, numbers.Real) else vector
        if isinstance(vector, str | bytes) or not isinstance(vector, Sequence):
            raise InputError(f"{where} is {quote(given)}. Report a dict of metrics to numbers.")
        if self._vector is None:
            raise InputError(f"{where} is not a dict. Name its values, or give metrics=[...].")
        if len(vector) != len(self._vector):
            raise InputError(f"{where} has {len(vector)} values, for {len(self._vector)} metrics.")
        return dict(zip(self._vector, vector, strict=True))


def table_rows(criteria: Criteria, values: Floats, failed: Flags, costs: Floats) -> Floats:
    """As `Rules.row`, for a table whose first columns are the required metrics.

    A table does not say which failures timed out, so a time is kept only where that cannot matter.
    """
    rows = np.column_stack([values[:, : len(criteria.metrics)], costs])
    for name, column in zip(criteria.metrics, rows.T, strict=False):
        if name == "seconds" and not _cut_off_matters(criteria):
            column[failed & ~(column >= (_too_slow(criteria) or math.inf))] = np.nan
        else:
            column[failed] = 1.0 if name == "failed" else np.nan
    return rows


def averaged(criteria: Criteria, rows: Floats, starts: Integers) -> Floats:
    """One row for each run of repeats, from `table_rows`. Unlike those, it has its indicators.

    Every form is linear in the row, so the form of the average is the average of the forms. That
    needs one set of repeats for all columns: the whole ones, or else each column's own.
    """
    size, counts = len(criteria.metrics), np.diff(starts, append=len(rows))
    past = [sign * (rows[:, source] - bound) for source, sign, bound in criteria.indicators]
    values = np.column_stack([rows[:, :size], *(np.where(x == x, x > 0, x) for x in past)])
    whole = ~np.isnan(values).any(axis=1)
    used = (
        ~np.isnan(values) & (whole | ~np.logical_or.reduceat(whole, starts).repeat(counts))[:, None]
    )
    lost = ~whole
    if "failed" in criteria.metrics:
        at = criteria.metrics.index("failed")
        used[:, at] = ~np.isnan(values[:, at])
        lost &= ~(criteria.allows_failures & (values[:, at] == 1))
    with np.errstate(invalid="ignore"):
        means = np.add.reduceat(np.where(used, values, 0), starts) / np.add.reduceat(
            1 * used, starts
        )
    costs = np.add.reduceat(np.nan_to_num(rows[:, -1]), starts)
    of_baseline = np.full((len(starts), len(criteria.compared)), np.nan)
    shares = np.add.reduceat(1.0 * lost, starts) / counts
    return np.column_stack([means[:, :size], of_baseline, means[:, size:], shares, costs])


def _cut_off_matters(criteria: Criteria) -> bool:
    """A time that was cut off is past every percentile's bound, but too small for a mean."""
    means = [] if criteria.allows_failures else [each.quantity for each in criteria.conditions]
    means += [criteria.objective.quantity] if criteria.objective and criteria.score else []
    return any("seconds" in each.metrics and each.kind != "percentile" for each in means)


def _too_slow(criteria: Criteria) -> float:
    """Just past every upper bound on `seconds`, or 0 if there is none."""
    bounds = [
        each.lenient_bound
        for each in criteria.conditions
        if each.upper and each.quantity.metrics == ["seconds"]
    ]
    longest = criteria.ranges.get("seconds", (0, math.inf))[1]
    return min(max(bounds, default=0.0), longest) * _CLEAR_OF_A_TIE


def _flatten(given: Mapping[Any, Any], prefix: str = "") -> dict[str, Any]:
    """Plain values under dotted names. What is not a finite number is kept as its text."""
    values: dict[str, Any] = {}
    for key, value in given.items():
        name = f"{prefix}{key}"
        if type(value) not in _PLAIN:
            if isinstance(value, Mapping) and prefix.count(".") < 20:
                values |= _flatten(value, f"{name}.")
                continue
            if type(value).__name__ in ("NAType", "NaTType"):  # pandas' blanks
                value = None
            if isinstance(value, np.float32 | np.float16):  # widened, 0.8 would be 0.800000012
                value = float(str(value))
            elif isinstance(value, np.timedelta64):  # `item` would give bare nanoseconds
                value = value / np.timedelta64(1, "s")
            elif isinstance(value, np.datetime64):
                value = str(value)
            if isinstance(value, np.generic) or getattr(value, "shape", None) == ():
                value = value.item()
            if type(value) not in _PLAIN and isinstance(value, numbers.Real | Decimal):
                value = float(value)
        if type(value) is float:
            values[name] = value if math.isfinite(value) else None if value != value else str(value)
        elif type(value) is int and value.bit_length() > 1000:
            values[name] = "a huge number"
        else:
            values[name] = value if value is None or type(value) in _PLAIN else str(value)
    return values
