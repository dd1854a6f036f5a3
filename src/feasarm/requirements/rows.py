"""A trial's outcome: checking what a user reports, and turning it into the engine's row."""

import math
import numbers
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NotRequired, TypedDict

from feasarm.errors import InputError
from feasarm.requirements.averaging import average_lists
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.forms import FAILED, TIMED_OUT
from feasarm.requirements.values import PLAIN, flatten
from feasarm.text import quote, suggest

BUILT_IN_METRICS = ("failed", "seconds")
_TIMEOUT = re.compile(r"time[d _-]*out|deadline[ _]?exceeded", re.IGNORECASE)
_SETTING = re.compile(r"timeout\w*=[\w.]*", re.IGNORECASE)  # as a traceback's code may have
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


def speaks_of_timeout(error: str) -> bool:
    return bool(_TIMEOUT.search(_SETTING.sub("", error)))


def has_timed_out(outcome: Outcome) -> bool:
    """Whether it ran past our own limit, or failed with an error that speaks of a timeout."""
    return "timed_out" in outcome or speaks_of_timeout(outcome.get("error", ""))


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
        self._criteria = criteria
        self._columns = [*self._required, *[None] * (criteria.width - len(self._required)), cost]
        self._too_slow, self._mark = too_slow(criteria), criteria.failure_mark

    def outcome(self, given: Any, where: str, **details: Any) -> Outcome:
        """Check a result. `details` are the other keys of an `Outcome`, None if absent."""
        outcome: Any = {"values": (values := flatten(self._named(given, where)))}
        for key, detail in details.items():
            if detail is not None:
                outcome[key] = detail
        self.check(outcome, where)
        if "error" in outcome or values.get("failed"):
            return outcome
        for name in self._expected:
            if name == "seconds" and name not in values and name not in outcome:
                raise InputError(f"{where} lacks 'seconds'. Time the trial, and report it too.")
            if name not in values and name != "seconds":
                raise InputError(
                    f"{where} has no metric {quote(name)}. {suggest(name, values)} "
                    "Report None for a value that is missing."
                )
        return outcome

    def check(self, outcome: Outcome, where: str) -> None:
        """Refuse a value that is not a number within its limits, or a list of those."""
        values: Any = self._with_built_ins(outcome) if self._built_in else outcome["values"]
        for name, (low, high, why) in self._allowed.items():
            if type(given := values.get(name)) in PLAIN and low <= given <= high:
                continue
            listed = given if type(given) is list else [given]
            for value in listed:
                if value is None:
                    continue
                if type(value) not in PLAIN:
                    raise InputError(
                        f"{where}: {quote(name)} is {quote(value)}, which is not a finite number. "
                        "Report a number, None for a blank, or fail the trial."
                    )
                if not low <= value <= high:
                    raise InputError(f"{where}: {quote(name)} = {quote(value)} {why}")

    def row(
        self, outcome: Outcome, retried: Sequence[Outcome], is_lost: bool, is_imported: bool
    ) -> list[float]:
        """The row that forms.py describes, with NaN for a blank and for what the engine fills in.

        `retried` are the trial's earlier failures, and it `is_lost` if it was ever released.
        """
        values = self._with_built_ins(outcome) if self._built_in else outcome["values"]
        get: Any = values.get
        row = [math.nan if (value := get(name)) is None else value for name in self._columns]
        row += (0.0, is_imported, is_lost, 0.0, 0.0, 0.0, 0.0)
        has_failed = self.has_failed(outcome)
        if has_failed:
            row[: len(self._required)] = [
                1.0 if x == "failed" else math.nan for x in self._required
            ]
        if (has_failed or retried) and "seconds" in self._required:
            # A timeout does say that the trial was slow, and no retry makes up for that time.
            # A quick crash must not count as fast.
            for each in filter(has_timed_out, [outcome, *retried]):
                if "seconds" in each:
                    row[self._required.index("seconds")] = self.cut_off(each)
        if list in map(type, row):
            average_lists(self._criteria, row)
        if has_failed or retried:
            row[FAILED], row[TIMED_OUT] = 1.0, any(map(has_timed_out, [outcome, *retried]))
            if self._mark in self._required:
                row[self._required.index(self._mark)] = 1.0
        return row

    def lists(self, outcome: Outcome) -> dict[int, list[float]]:
        """By column, the values of each metric that was given as a list and has any."""
        given = {} if self.has_failed(outcome) else outcome["values"]
        return {
            at: known
            for at, name in enumerate(self._required)
            if type(given.get(name)) is list
            if (known := [each for each in given[name] if each is not None])
        }

    def has_failed(self, outcome: Outcome) -> bool:
        return "error" in outcome or outcome["values"].get(self._mark or "") == 1

    def cut_off(self, outcome: Outcome) -> float:
        """What a timeout counts as in `seconds`: its limit, yet past every bound on them."""
        return max(outcome["seconds"], self._too_slow)

    def on_timeouts(self, outcomes: Iterable[Outcome | None]) -> Iterator[str]:
        """What a reader should know of the times that were cut off."""
        timeouts = (each for each in outcomes if each and "seconds" in each and has_timed_out(each))
        if "seconds" in self._required and (first := next(timeouts, None)):
            text = (
                f"In 'seconds', a timeout counts as {self.cut_off(first):g}. Its true time is "
                "unknown, so verdicts on 'seconds' rest on that figure."
            )
            if first["seconds"] < self._too_slow:
                text += " Raise the timeout well above the bounds."
            yield text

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


def too_slow(criteria: Criteria) -> float:
    """Just past every upper bound on `seconds`, or 0 if there is none."""
    bounds = [
        each.lenient_bound
        for each in criteria.conditions
        if each.upper and each.quantity.metrics == ["seconds"]
    ]
    longest = criteria.ranges.get("seconds", (0, math.inf))[1]
    return min(max(bounds, default=0.0), longest) * _CLEAR_OF_A_TIE
