"""The benchmarks of a suite's two sides, set against each other."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from feasarm.messages import suites as say
from feasarm.tables.suite_runs import Case, SuiteRun
from feasarm.tables.tools.tool import is_more_better


class Pair(NamedTuple):
    name: str
    base: Case
    new: Case | None
    why_not: str  # why the two cannot be compared; or ""


def pairs(base: SuiteRun, new: SuiteRun, metrics: Sequence[str]) -> Iterator[Pair]:
    """One for each benchmark that the base has run, and for any new one that has failed."""
    for name, case in new.cases.items():
        if case.has_failed and (name not in base.cases or base.cases[name].is_skipped):
            yield Pair(name, case, case, _lack(case, "new", metrics))
    for name, case in base.cases.items():
        if not case.is_skipped:
            other = new.cases.get(name)
            yield Pair(
                name, case, other, _lack(case, "base", metrics) or _lack(other, "new", metrics)
            )


def unjudged(base: SuiteRun, new: SuiteRun) -> dict[str, str]:
    """Those that the base has not run, and why."""
    found = {name: say.SKIPPED for name, case in base.cases.items() if case.is_skipped}
    found |= {name: say.ONLY_NEW for name in new.cases if name not in base.cases}
    return {x: why for x, why in found.items() if not (x in new.cases and new.cases[x].has_failed)}


def costs(case: Case, metric: str) -> list[float]:
    """Its values, turned over if more is better."""
    if is_more_better(metric, case.units.get(metric, "")):
        return [1 / max(each, 1e-100) for each in case.values[metric]]
    return list(map(float, case.values[metric]))


def _lack(case: Case | None, side: str, metrics: Sequence[str]) -> str:
    if case is None or case.is_skipped:
        return say.lacks(side)
    if case.has_failed:
        return say.failed(case.message, f" on the {side} side")
    for metric in metrics:
        values = case.values.get(metric) or [math.nan]
        if not (min(values) >= 0 and math.isfinite(sum(values))):
            return f"on the {side} side, its {metric} is blank or below 0"
        if case.units.get(metric) == "s" and not max(values):
            return f"on the {side} side, its {metric} is 0, so it measured nothing"
    return ""
