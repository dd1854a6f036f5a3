"""What one call of a measurement is given, and what each of its trials gets from the answer."""

from collections.abc import Iterable, Mapping
from typing import Any

from feasarm.errors import RunError
from feasarm.records import Trial
from feasarm.running.attempts import Attempt, failure
from feasarm.study.lease import Lease
from feasarm.text import plural, quote


class OneTrial:
    is_round = False  # whether a call's results are stored together

    def ask(self, lease: Lease, calls: int) -> list[list[Trial]]:
        return [[trial] for trial in lease.ask(calls)]

    def argument(self, trials: list[Trial]) -> Any:
        return trials[0]

    def split(self, lease: Lease, trials: list[Trial], attempt: Attempt) -> list[Attempt]:
        return [attempt]


class ListOfTrials(OneTrial):
    """With `most`, so many of one arm. Otherwise a whole round."""

    def __init__(self, most: int | None) -> None:
        self._most, self.is_round = most, most is None

    def ask(self, lease: Lease, calls: int) -> list[list[Trial]]:
        lists: list[list[Trial]] = []
        while len(lists) < calls:
            if not (trials := lease.ask_alike(self._most) if self._most else lease.ask(1)):
                break
            lists.append(trials)
        return lists

    def argument(self, trials: list[Trial]) -> Any:
        return list(trials)  # which the measurement may sort, or pop from

    def split(self, lease: Lease, trials: list[Trial], attempt: Attempt) -> list[Attempt]:
        """A share of the call's time may count as a cost, but it is no trial's own latency."""
        seconds = None if lease.is_timed or not attempt.seconds else attempt.seconds / len(trials)
        if attempt.error is not None:
            return [attempt._replace(seconds=seconds, timed_out=None)] * len(trials)
        given = attempt.values
        is_list = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
        results = list(given) if is_list and not hasattr(given, "columns") else None
        if results is None or len(results) != len(trials):
            whose = "" if self.is_round else f" of {quote(trials[0].arm)}"
            raise RunError(
                f"measure was given {plural(len(trials), 'trial')}{whose}, and returned "
                f"{quote(given) if results is None else plural(len(results), 'result')}. With "
                f"{'together' if self.is_round else 'per_call'}, return a list with one result for "
                "each trial, in their order."
            )
        return [
            failure(each, seconds) if isinstance(each, BaseException) else Attempt(each, seconds)
            for each in results
        ]
