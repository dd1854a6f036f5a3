"""`diff`: what changed between two saved runs of a suite, which were not measured in turns."""

import math
import os
import re
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from feasarm import checks
from feasarm.errors import TableError
from feasarm.evidence import student, tally
from feasarm.evidence.error_budget import levels
from feasarm.findings.result import Result
from feasarm.goals.question import Question
from feasarm.messages.suites import LEFT_OUT
from feasarm.records import Change, Changes, Findings, Verdict
from feasarm.suites.patterns import matching, params_of, with_labels
from feasarm.suites.runner import texts_of
from feasarm.tables.batches import LITTLE, MUCH, is_of_time
from feasarm.tables.suite_runs import Case, SuiteRun, read_run
from feasarm.tables.tools.tool import TIME, WHOLE_RUNS, is_more_better
from feasarm.timing import sides
from feasarm.timing.limits import Limits, ratio

_COUNTED = re.compile(r"alloc|byte|^B\b", re.IGNORECASE)  # so that one value is enough


def diff(
    old: str | os.PathLike[str],
    new: str | os.PathLike[str],
    *,
    within: Any = None,
    metric: str | Sequence[str] | None = None,
    arm: str | Sequence[str] | None = None,
    skip: str | Sequence[str] | None = None,
    confidence: float = 0.95,
) -> Result:
    """Compare two saved files, or folders of them, benchmark by benchmark.

    The machine may have changed its speed between them, so a verdict must hold with the ratio
    moved 15% against it. With fewer than five processes a side, a failure must also hold with the
    new times halved. The arguments are those of `compare` with `suite=True`.
    """
    metrics, limits = texts_of(metric) or [TIME], Limits(within)
    runs = [read_run(Path(each), metrics, texts_of(arm)) for each in (old, new)]
    found = {each.name: each for each in sides.pairs(runs[0], runs[1], metrics)}
    arms = {name: params_of(each.base) for name, each in found.items()}
    own_limits = limits.of(arms)
    skipped = {name: LEFT_OUT for pattern in texts_of(skip) for name in matching(pattern, arms)}
    for name in skipped:
        del found[name]
    if not found:
        raise TableError(f"{old} has no benchmark to compare.")
    require = [f"`{x}.ratio` <= {1 + limits.usual:.15g}" for x in metrics]
    criteria = Question.of(require, {}).criteria()
    confidence = checks.probability("confidence", confidence)
    level = levels(criteria, confidence, [len(found)], 0.0, 0, 0, True, len(found) == 1)
    faults = [
        f"Nothing can pass, as {x} is not whole: {run.faults[0]}."
        for x, run in zip((old, new), runs, strict=True)
        if run.faults
    ]
    changes, standings = list[Change](), dict[str, tuple[bool, bool, bool]]()
    for name, pair in found.items():
        judged = [_judged(pair, x, own_limits[name], runs[0], level) for x in metrics]
        changes += (each[0] for each in judged)
        clears, passes, fails = zip(*(each[1] for each in judged), strict=True)
        standings[name] = (all(clears) and not faults, all(passes) and not faults, any(fails))
    passes_gate = all(clears for clears, _, _ in standings.values())
    has_failed = any(fails for _, _, fails in standings.values())
    verdicts = [
        _verdict(
            found[name], own, changes[at * len(metrics) :][: len(metrics)], passes_gate, require
        )
        for at, (name, own) in enumerate(standings.items())
    ]
    is_decided = passes_gate or has_failed
    passes_any = any(each.settled and each.feasible for each in verdicts)
    findings = Findings(
        verdicts=tuple(verdicts), requirements=tuple(require), bounds=(), metrics=tuple(metrics),
        spent=0, budget=None, unit=None, confidence=confidence, strategy=None, seed=None,
        gates={"all": passes_gate if is_decided else None, "any": passes_any or None},
        asked_gate="all", decided=is_decided, guarantee="approximate" if is_decided else None,
        chosen=tuple(x.name for x in verdicts if x.feasible), warnings=tuple(faults),
        is_held=bool(faults) or any(each.why_not for each in found.values()),
    )  # fmt: skip
    own = Changes(
        tuple(changes),
        sides.unjudged(*runs) | skipped,
        command=(runs[0].tool and runs[0].tool.command) or "SUITE",
    )
    return with_labels(Result(findings), arms, changes=own)


def _judged(
    pair: sides.Pair, metric: str, limit: float, run: SuiteRun, level: Any
) -> tuple[Change, tuple[bool, bool, bool]]:
    """Its change, and whether that is cleared, sure to pass, and sure to fail."""
    unit = pair.base.units.get(metric, "")
    about = (pair.name, metric, unit, is_more_better(metric, unit))
    if pair.why_not or pair.new is None:
        return Change(*about, None, None, None, 0, math.inf, limit, (), pair.why_not), (False,) * 3
    is_each_alone = run.tool is not None and run.tool.timing == WHOLE_RUNS
    (old, many_old), (now, many_new) = (
        _sample(x, metric, is_each_alone) for x in (pair.base, pair.new)
    )
    usual = ratio(statistics.fmean(now), statistics.fmean(old))
    is_repeated = min(len(old), len(now)) > 1 or _COUNTED.search(unit or metric) is not None
    is_count = is_repeated and not is_of_time(unit or metric) and len({*old}) == len({*now}) == 1

    def ends(chance: float) -> tuple[float, float]:
        if is_count:
            return usual, usual
        reach = math.exp(min(math.hypot(_reach(old, chance), _reach(now, chance)), 700))
        return usual / reach / (LITTLE if many_old and many_new else MUCH), usual * reach * LITTLE

    low, high = ends(level.failing[0, 0])[0], ends(level.passing[0])[1]
    change = Change(
        *about, statistics.fmean(old), statistics.fmean(now), usual, low, high, limit, (), ""
    )
    return change, (ends(level.clearing[0])[1] <= limit, high <= limit, low > limit)


def _sample(case: Case, metric: str, is_each_alone: bool) -> tuple[list[float], bool]:
    """With five or more processes, their means. It also says whether there are so many."""
    values, by_process = sides.costs(case, metric), defaultdict[Any, list[float]](list)
    for process, value in zip(case.processes[metric], values, strict=False):
        by_process[process].append(value)
    if len(by_process) >= student.FEWEST_AVERAGES:
        return list(map(statistics.fmean, by_process.values())), True
    return values, is_each_alone and len(values) >= student.FEWEST_AVERAGES


def _reach(values: list[float], level: float) -> float:
    """How far the true mean may be from theirs, as a share of it."""
    if len(values) >= student.FEWEST_AVERAGES and len(set(values)) == 1:
        return 0.0  # They differ by less than their last digit, and the allowance is far more.
    sums: Any = np.zeros(1, tally.TALLY).view(np.recarray)
    tally.add_all(sums, np.array(values), np.array([len(values)]))
    return float(student.reach_of_averages(sums[0], 0.0, level)) / (statistics.fmean(values) or 1.0)


def _verdict(
    pair: sides.Pair,
    standing: tuple[bool, bool, bool],
    changes: Sequence[Change],
    passes_gate: bool,
    require: Sequence[str],
) -> Verdict:
    clears, passes, fails = standing
    is_settled = passes or fails or passes_gate
    excesses = [(x.ratio or 0) / x.limit for x in changes]
    return Verdict(
        name=pair.name, params=params_of(pair.base), settled=is_settled, cleared=clears,
        feasible=None if pair.why_not else max(excesses) <= 1,
        guarantee="approximate" if is_settled else None,
        n=len(pair.new.values[changes[0].metric]) if pair.new and not pair.why_not else 0,
        failures=int(bool(pair.why_not)), pending=0, blanks={}, spent=0,
        means={key: x for each in changes for key, x in each.means().items()},
        intervals={f"{x.metric}.ratio": (x.low, x.high) for x in changes},
        limiting=require[excesses.index(max(excesses))], needed=None, settled_at=None,
    )  # fmt: skip
