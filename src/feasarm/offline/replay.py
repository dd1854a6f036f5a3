"""What an adaptive study would have spent on a table that is already complete."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from feasarm import checks
from feasarm.checks import Flags, Floats, Integers
from feasarm.engine.design import Design, checked_budget, is_sample
from feasarm.engine.engine import Engine
from feasarm.engine.orders import Orders
from feasarm.findings.result import Result
from feasarm.goals.every_arm import EveryArm
from feasarm.limits import within_limit
from feasarm.offline.check import collect_at_once
from feasarm.offline.table import Table, read_table
from feasarm.records import Comparison, Findings
from feasarm.report.progress import Update, progress_bar
from feasarm.requirements.compiling import Require, compile_criteria
from feasarm.requirements.parser import parse_objective
from feasarm.strategies.lookup import resolve
from feasarm.strategies.strategy import Strategy
from feasarm.tables.hyphens import with_column_names


def replay(
    table: Any,
    *,
    arm: str | Sequence[str] | None = None,
    require: Require,
    item: str | Sequence[str] | None = None,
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
    find: int | str | None = None,
    minimize: str | None = None,
    maximize: str | None = None,
    baseline: str | None = None,
    scope: str | None = None,
    params: Mapping[str, Mapping[str, Any]] | None = None,
    **reading: Any,
) -> Result:
    """Run a study whose measurements are the table's rows, each used at most once.

    The target is each arm's mean over all of its rows, and the result is set beside that answer.
    With `item`, all arms meet the items in one random order. Without a budget it runs until the
    question is decided. `batch` trials are asked at a time. The rest is as for `check` and `Study`.
    """
    table, require, minimize, maximize = with_column_names(
        table, arm, reading, require, minimize, maximize
    )
    objective, rule = parse_objective(minimize, maximize), resolve(strategy)
    criteria = compile_criteria(require, metrics, tolerance, ranges, objective)
    seed, batch = checks.whole("seed", seed), checks.whole("batch", batch, 1)
    within_limit("trials in one ask", batch)
    confidence = None if confidence is None else checks.probability("confidence", confidence)
    sample = is_sample(scope, has_items=True)
    read = read_table(
        table, criteria, arm=arm, item=item, find=find, baseline=baseline, is_whole=not sample,
        params=params, cost=cost, reading=reading,
    )  # fmt: skip
    count = len(read.params)
    limit = math.inf if budget is None else checked_budget(budget, cost, count, read.goal)
    orders = Orders.of_table(read.arms, read.items, seed, read.is_compared)
    design = Design(
        criteria=read.criteria,
        cohorts=(count,),
        strategy=rule,
        goal=read.goal,
        baseline=read.baseline,
        budget=limit,
        priced=cost is not None,
        confidence=confidence,
        orders=orders,
        is_sample=sample,
        booleans=read.booleans,
        unlike=read.unlike,
    )
    engine, whole = Engine(design), float(np.nansum(read.rows[:, -1])) if cost else len(read.rows)
    with progress_bar(progress, min(limit, whole)) as update:
        used = np.flatnonzero(_play(engine, read.arms << 31 | read.items, read.rows, batch, update))
    used = used[np.lexsort((orders.slots(read.arms[used], read.items[used]), read.arms[used]))]
    snapshot = engine.snapshot(done=True)
    findings = read.assess(snapshot, used, cost, seed)
    comparison = Comparison("the full table", full_answer(read, findings), whole)
    return Result(dataclasses.replace(findings, comparisons=(comparison,), measured=len(used)))


def full_answer(table: Table, findings: Findings) -> tuple[str, ...]:
    """What all rows say. Where they allow several answers, the findings' own if it is one."""
    names, goal = list(table.params), table.goal
    full = collect_at_once(table, 0.95, sample=False)[0]
    own = [names.index(name) for name in findings.chosen]
    feasible = full.guesses > 0
    if isinstance(goal, EveryArm) or len(own) < min(goal.find, feasible.sum()):
        is_right = False
    else:
        others = feasible & ~np.isin(np.arange(len(names)), own)
        best = full.merits[others].min(initial=np.inf)
        is_right = (
            bool(feasible[own].all()) and not (full.merits[own] > best + goal.tolerance).any()
        )
    return findings.chosen if is_right else tuple(names[at] for at in full.chosen)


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
