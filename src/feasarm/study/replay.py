"""What an adaptive study would have spent on a table that is already complete."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from feasarm import checks
from feasarm.checks import Floats
from feasarm.engine.engine import OBSERVE_AND_WEIGH, Engine
from feasarm.engine.state import Design, checked_budget
from feasarm.limits import within_limit
from feasarm.records import Comparison
from feasarm.regions.criteria import Require, compile_criteria
from feasarm.report.progress import progress_bar
from feasarm.strategies.lookup import resolve
from feasarm.strategies.strategy import Strategy
from feasarm.strategies.uniform import Uniform
from feasarm.study.assessment import History, assess
from feasarm.study.randomness import shuffled
from feasarm.study.result import Result
from feasarm.tables.measurements import Measurements, read_measurements


def replay(
    table: Any,
    *,
    arm: str | Sequence[str],
    require: Require,
    item: str | None = None,
    budget: float | None = None,
    cost: str | None = None,
    confidence: float | None = 0.95,
    strategy: str | Strategy = "auto",
    tolerance: float = 0.0,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    metrics: Sequence[str] | None = None,
    seed: int = 0,
    batch: int = 1,
    progress: bool | None = None,
    **reading: str | None,
) -> Result:
    """Run a study whose measurements are the table's rows, each used at most once.

    The target is each arm's mean over all of its rows, and the result is set beside that answer.
    With `item`, all arms meet the items in one random order. Without a budget it runs until all
    is settled. `batch` trials are asked at a time. The rest is as for `check` and `Study`.
    """
    criteria, rule = compile_criteria(require, metrics, tolerance, ranges), resolve(strategy)
    seed, batch = checks.whole("seed", seed), checks.whole("batch", batch, 1)
    within_limit("trials in one ask", batch)
    confidence = None if confidence is None else checks.probability("confidence", confidence)
    read = read_measurements(table, arm, criteria, item=item, cost=cost, reading=reading)
    count, size = len(read.arms), len(criteria.metrics)
    limit = math.inf if budget is None else checked_budget(budget, cost, count)
    order = _drawing_order(read, seed)
    arms, values = read.arm_index[order], read.values[order]
    costs = values[:, read.columns.index(cost)] if cost else np.ones(len(arms))
    rows, sizes = np.column_stack([values[:, :size], costs]), np.bincount(arms)
    design = Design(
        criteria, (count,), rule, limit, cost is not None, confidence, sizes.astype(float)
    )

    engine, starts = Engine(design), sizes.cumsum() - sizes
    whole = float(np.nansum(costs)) if cost else len(rows)
    _play(engine, rows, starts.tolist(), batch, progress, min(limit, whole))
    used = np.arange(len(arms)) < (starts + engine.state.arms["pulls"])[arms]
    history = History(arms[used], dict(zip(read.columns, values[used].T, strict=True)))
    findings = assess(engine, {name: {} for name in read.arms}, history, cost, seed, read.warnings)

    full = Engine(Design(criteria, (count,), Uniform()))
    full.collect(arms, rows)
    feasible = tuple(read.arms[at] for at in np.flatnonzero(full.guesses() > 0))
    comparison = Comparison("the full table", feasible, whole)
    return Result(dataclasses.replace(findings, comparisons=(comparison,)))


def _drawing_order(read: Measurements, seed: int) -> Any:
    if read.items is None or read.item_index is None:
        return np.lexsort((shuffled(len(read.arm_index), seed), read.arm_index))
    slots = shuffled(len(read.items), seed).argsort()
    return np.lexsort((slots[read.item_index], read.arm_index))


def _play(
    engine: Engine,
    rows: Floats,
    cursors: list[int],
    batch: int,
    progress: bool | None,
    total: float,
) -> None:
    with progress_bar(progress, total) as update:
        rounds = 0
        while chosen := engine.advance(batch):
            for arm in chosen:
                engine.queue(OBSERVE_AND_WEIGH, arm, rows[cursors[arm]].tolist())
                cursors[arm] += 1
            if (rounds := rounds + 1) % 64 == 0:
                update(*engine.standing())
