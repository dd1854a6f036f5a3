"""What an adaptive study would have spent on a table that is already complete."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from feasarm import checks
from feasarm.checks import Flags, Floats, Integers
from feasarm.engine.design import Design, checked_budget
from feasarm.engine.engine import Engine
from feasarm.engine.orders import Orders
from feasarm.findings.assessment import assess
from feasarm.findings.history import History
from feasarm.findings.result import Result
from feasarm.limits import within_limit
from feasarm.records import Comparison
from feasarm.report.progress import Update, progress_bar
from feasarm.requirements.criteria import Require, compile_criteria
from feasarm.requirements.rows import table_rows
from feasarm.strategies.lookup import resolve
from feasarm.strategies.strategy import Strategy
from feasarm.strategies.uniform import Uniform
from feasarm.tables.measurements import binary_columns, read_measurements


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
    count = len(read.arms)
    limit = math.inf if budget is None else checked_budget(budget, cost, count)
    items = np.arange(len(read.arm_index)) if read.item_index is None else read.item_index
    orders = Orders.of_table(read.arm_index, items, seed)
    slots = orders.slots(read.arm_index, items)
    order = np.lexsort((slots, read.arm_index))
    arms, values = read.arm_index[order], read.values[order]
    costs = values[:, read.columns.index(cost)] if cost else np.ones(len(arms))
    failed = read.failed[order]
    rows = table_rows(criteria, values, failed, costs)
    design = Design(
        criteria=criteria,
        cohorts=(count,),
        strategy=rule,
        budget=limit,
        priced=cost is not None,
        confidence=confidence,
        orders=orders,
        booleans=binary_columns(read.columns, values),
    )

    engine, whole = Engine(design), float(np.nansum(costs)) if cost else len(rows)
    with progress_bar(progress, min(limit, whole)) as update:
        used = _play(engine, arms << 31 | items[order], rows, batch, update)
    columns = dict(zip(read.columns, values[used].T, strict=True))
    columns |= zip(criteria.metrics, rows[used].T, strict=False)
    history = History(count=count, arms=arms[used], columns=columns, failed=failed[used])
    names: dict[str, Any] = {name: {} for name in read.arms}
    findings = assess(engine.snapshot(done=True), names, history, cost, seed, read.warnings)

    full = Engine(Design(criteria=criteria, cohorts=(count,), strategy=Uniform()))
    full.collect(arms, rows)
    feasible = tuple(read.arms[at] for at in full.snapshot(done=False).chosen)
    comparison = Comparison("the full table", feasible, whole)
    return Result(
        dataclasses.replace(findings, comparisons=(comparison,), measured=int(used.sum()))
    )


def _play(engine: Engine, keys: Integers, rows: Floats, batch: int, update: Update) -> Flags:
    """Answer each trial with the row whose key is its arm and item. Returns the rows used."""
    ranked, used, rounds = keys.argsort(), np.zeros(len(keys), bool), 0
    find = keys[ranked].searchsorted
    while chosen := engine.choose(batch):
        for arm, item in chosen:
            used[row := ranked[find(arm << 31 | item)]] = True
            engine.tell(arm, item, rows[row].tolist())
        if (rounds := rounds + 1) % 64 == 0:
            update(*engine.progress())
    return used
