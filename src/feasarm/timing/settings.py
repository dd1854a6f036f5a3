"""The keywords of `compare`, checked."""

import math
import numbers
import re
import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from feasarm import checks
from feasarm.errors import InputError
from feasarm.limits import within_limit
from feasarm.tables.durations import split_duration
from feasarm.text import plural, quote

METRICS = ("wall", "cpu", "memory")
FEWEST = 10  # observations, each of which is two runs of every command, before anything is settled
RUNS_TO_PASS, SECONDS_TO_PASS = 60, 30.0  # of each command, or in all; whichever comes first
_USUAL_SECONDS, _USUAL_RUNS = 120.0, 40  # The default budget; the runs are of each command.


@dataclass(frozen=True)
class Budget:
    """It lasts until both are used up."""

    runs: float = 0.0
    seconds: float = 0.0

    def allows(self, runs: int, seconds: float) -> bool:
        """Whether a round may start at this time, if it would bring the runs to this number."""
        return runs <= self.runs or seconds < self.seconds


def budget_of(given: Any, commands: int) -> Budget:
    if given is None:
        return Budget(_USUAL_RUNS * commands, _USUAL_SECONDS)
    if hasattr(given, "total_seconds"):
        return Budget(seconds=checks.positive("budget", given.total_seconds()))
    if isinstance(given, str):
        text = re.sub(r"m$", "min", given.strip().lower())
        if not text.isdecimal():
            amount, unit = split_duration(text) or ("", 0)
            if not re.fullmatch(r"[0-9]*\.?[0-9]+", amount):
                raise InputError(
                    f"Give the budget in runs, as in 500, or as a time, as in 30s or 2m; not "
                    f"{quote(given)}."
                )
            return Budget(seconds=checks.positive("budget", float(amount) * float(unit)))
        given = int(text)
    within_limit("measurements in a budget", runs := checks.whole("budget", given, 1))
    if runs < 2 * commands:
        raise InputError(
            f"A budget of {plural(runs, 'run')} cannot run each of {commands} commands twice. "
            f"It takes at least {2 * FEWEST * commands:,} to be sure of anything."
        )
    return Budget(runs=runs)


def within_of(given: Any) -> float:
    """As a share. A bare 5 is refused, since whoever means 5% would be allowed 500%."""
    text = str(given).strip().replace("−", "-")
    is_text = isinstance(given, str)
    try:
        number = (
            float(text.removesuffix("%"))
            if is_text or isinstance(given, numbers.Real)
            else math.nan
        )
    except ValueError:
        number = math.nan
    share = number / 100 if text.endswith("%") else number
    if not text.endswith("%") and (abs(share) > 1 or text.lstrip("+-") == "1"):
        raise InputError(
            f"within={text} would mean {100 * share:g}%. Write '{text}%', or '{100 * share:g}%' "
            "if that is what you mean."
        )
    if not -1 < share < 1e6:
        raise InputError(
            f"within must be a share above -100%, such as 2% or 0.02, not {quote(given)}."
        )
    return share


def one_each(what: str, given: Any, count: int) -> list[Any]:
    """One value serves all; a list has one for all, or one for each."""
    listed = list(given) if isinstance(given, list | tuple) else [given]
    if len(listed) not in (0, 1, count):
        raise InputError(f"Give {what} once, or once for each of the {count} that are compared.")
    return listed if len(listed) == count else (listed or [None]) * count


def names_of(works: Sequence[Any], given: Any) -> list[str]:
    """The given names go to the first ones. Equal names get a number, as in "./a (2)"."""
    names = [] if given is None else list(map(str, [given] if isinstance(given, str) else given))
    if len(names) > len(works) or not all(name.strip() for name in names):
        raise InputError(f"Give at most {len(works)} names, one for each, and no empty one.")
    names += map(_own_name, works[len(names) :])
    taken, counts = dict[str, None](), Counter[str]()
    for name in names:
        counts[name] += 1
        while (numbered := f"{name} ({counts[name]})" if counts[name] > 1 else name) in taken:
            counts[name] += 1
        taken[numbered] = None
    return list(taken)


def _own_name(work: Any) -> str:
    if isinstance(work, list | tuple):
        return shlex.join(map(str, work))
    if not callable(work):
        return str(work).strip()
    name = getattr(getattr(work, "func", work), "__name__", type(work).__name__)
    return "function" if name == "<lambda>" else str(name)
