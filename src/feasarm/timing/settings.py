"""The keywords of `compare`, checked."""

import math
import numbers
import shlex
from collections import Counter
from collections.abc import Sequence
from typing import Any

from feasarm.errors import InputError
from feasarm.running.budgets import Budget, budget_in
from feasarm.suites.runner import texts_of
from feasarm.text import plural, quote

METRICS = ("wall", "cpu", "memory")
FEWEST = 10  # observations, each of which is two runs of every command, before anything is settled
RUNS_TO_PASS, SECONDS_TO_PASS = 60, 30.0  # of each command, or in all; whichever comes first
_USUAL_SECONDS, _USUAL_RUNS = 120.0, 40  # The default budget; the runs are of each command.


def budget_of(given: Any, commands: int) -> Budget:
    if given is None:
        return Budget(_USUAL_RUNS * commands, _USUAL_SECONDS)
    if 0 < (runs := (budget := budget_in(given, "runs")).count) < 2 * commands:
        raise InputError(
            f"A budget of {plural(runs, 'run')} cannot run each of {commands} commands twice. "
            f"It takes at least {2 * FEWEST * commands:,} to be sure of anything."
        )
    return budget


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
    names = texts_of(given)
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
