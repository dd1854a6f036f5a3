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
    """One for each benchmark that the base has run."""
    for name, case in base.cases.items():
        if not case.is_skipped:
            other = new.cases.get(name)
            yield Pair(
                name, case, other, _lack(case, "base", metrics) or _lack(other, "new", metrics)
            )


def unjudged(base: SuiteRun, new: SuiteRun) -> dict[str, str]:
    """Those that the base has not run, and why."""
    found = {name: say.SKIPPED for name, case in base.cases.items() if case.is_skipped}
    return found | {name: say.ONLY_NEW for name in new.cases if name not in base.cases}


def costs(case: Case, metric: str) -> list[float]:
    """Its values, turned over if more is better."""
    if is_more_better(metric, case.units.get(metric, "")):
        return [1 / max(each, 1e-100) for each in case.values[metric]]
    return list(map(float, case.values[metric]))


def _lack(case: Case | None, side: str, metrics: Sequence[str]) -> str:
    if case is None or case.is_skipped:
        return say.lacks(side)
    if case.has_failed:
        return f"it failed on the {side} side: {case.message or 'failed'}"
    for metric in metrics:
        values = case.values.get(metric) or [math.nan]
        if not (min(values) >= 0 and math.isfinite(sum(values))):
            return f"on the {side} side, its {metric} is blank or below 0"
    return ""
