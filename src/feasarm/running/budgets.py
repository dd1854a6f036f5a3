"""A budget that is a count or a time."""

import re
from dataclasses import dataclass
from typing import Any

from feasarm import checks
from feasarm.errors import InputError
from feasarm.limits import within_limit
from feasarm.tables.durations import split_duration
from feasarm.text import quote


@dataclass(frozen=True)
class Budget:
    """It lasts until both are used up."""

    count: float = 0.0
    seconds: float = 0.0

    def allows(self, count: int, seconds: float) -> bool:
        """Whether work may start that would bring the count and the clock to these."""
        return count <= self.count or seconds < self.seconds


def budget_in(given: Any, what: str) -> Budget:
    """`what` is counted, as in "runs"."""
    if hasattr(given, "total_seconds"):
        return Budget(seconds=checks.positive("budget", given.total_seconds()))
    if isinstance(given, str):
        text = re.sub(r"m$", "min", given.strip().lower())
        if not text.isdecimal():
            amount, unit = split_duration(text) or ("", 0)
            if not re.fullmatch(r"[0-9]*\.?[0-9]+", amount):
                raise InputError(
                    f"Give the budget in {what}, as in 500, or as a time, as in 30s or 2m; not "
                    f"{quote(given)}."
                )
            return Budget(seconds=checks.positive("budget", float(amount) * float(unit)))
        given = int(text)
    within_limit("measurements in a budget", count := checks.whole("budget", given, 1))
    return Budget(count)
