"""The limit of each benchmark of a suite, and the change that is held to it."""

from collections.abc import Mapping
from typing import Any

from feasarm.calling import option
from feasarm.errors import InputError
from feasarm.suites.patterns import Params, matching
from feasarm.text import quote
from feasarm.timing.settings import within_of

_USUAL = 0.1  # Some benchmark in a suite is always noisy.
_ENDLESS = 1e9  # the ratio of something to nothing


class Limits:
    """From "5%" and "Sort/*=15%", of which the one that spells out most of a name holds."""

    def __init__(self, given: Any) -> None:
        self.usual, self._patterns = _USUAL, list[tuple[str, float, set[str]]]()
        if isinstance(given, Mapping):
            given = [f"{pattern}={limit}" for pattern, limit in given.items()]
        for each in given if isinstance(given, list | tuple) else [] if given is None else [given]:
            pattern, _, limit = each.rpartition("=") if isinstance(each, str) else ("", "", each)
            if pattern.strip():
                self._patterns.append((pattern.strip(), within_of(limit), set()))
            else:
                self.usual = within_of(limit)
        self._patterns.sort(key=lambda each: (len(each[0].replace("*", "")), "*" not in each[0]))

    def of(self, arms: Mapping[str, Params]) -> dict[str, float]:
        """As ratios, such as 1.05."""
        found = dict.fromkeys(arms, 1 + self.usual)
        for pattern, limit, names in self._patterns:
            names.update(matching(pattern, arms))  # A new arm can change the others' short names.
            if not names:
                raise InputError(f"In {option('within')}, {quote(pattern)} matches no benchmark.")
            found |= dict.fromkeys(names, 1 + limit)
        return found


def ratio(new: float, base: float) -> float:
    """Of two costs. Nothing against nothing, as with allocations, is no change."""
    return new / base if base else _ENDLESS if new else 1.0
