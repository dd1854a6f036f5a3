"""What an adaptive study would have spent on a table that is already complete."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np

from feasarm import checks
from feasarm.calling import option
from feasarm.checks import Flags, Floats, Integers
from feasarm.engine.design import checked_budget
from feasarm.engine.engine import Engine
from feasarm.errors import InputError
from feasarm.findings.result import Result
from feasarm.goals.question import DEFAULTS, Question, spelling_out
from feasarm.limits import within_limit
from feasarm.offline.check import collect_at_once
from feasarm.offline.observations import Observations, TableKeywords
from feasarm.offline.reading import read_table
from feasarm.records import Comparison, Findings
from feasarm.report.progress import Update, progress_bar
from feasarm.requirements.compiling import Require
from feasarm.requirements.forms import COST
from feasarm.strategies.lookup import resolve
from feasarm.strategies.strategy import Strategy
from feasarm.tables.measurements import read_options
from feasarm.tables.source import ReadOptions
from feasarm.trial_keys import trial_key


@spelling_out(TableKeywords, **vars(ReadOptions()))
def replay(
    table: Any,
    *,
    arm: str | Sequence[str] | None = None,
    require: Require = (),
    item: str | Sequence[str] | None = None,
    budget: float | None = None,
    cost: str | None = None,
    strategy: str | Strategy = "auto",
    seed: int = 0,
    batch: int = 1,
    progress: bool | None = None,
    params: Mapping[str, Mapping[str, Any]] | None = None,
    **keywords: Unpack[TableKeywords],
) -> Result:
    """Run a study whose measurements are the table's rows, each used at most once.

    The target is each arm's mean over all of its rows, and the result is set beside that answer.
    With `item`, all arms meet the items in one random order. Without a budget it runs until the
    question is decided. `batch` trials are asked at a time. The rest is as for `check` and `Study`.
    """
    question, rule = Question.of(require, keywords, TableKeywords), resolve(strategy)
    question = question.about_fixed_results()
    seed, batch = checks.whole("seed", seed), checks.whole("batch", batch, 1)
    within_limit("trials in one ask", batch)
    read = read_table(table, question, read_options(keywords, DEFAULTS), arm, item, params, cost)
    limit = math.inf
    if budget is not None:
        goal = read.question.goal(read.params)
        limit = checked_budget(
            budget, cost, read.criteria, goal, len(read.params), question.together
        )
    if question.together and not read.has_items:
        raise InputError(
            "With together, a round is the rows of one item. Name its column with "
            f"{option('item')}."
        )
    orders = read.orders(seed)
    design = read.design(
        read.question,
        strategy=rule,
        budget=limit,
        priced=cost is not None,
        orders=orders,
        seed=seed,
    )
    engine, whole = Engine(design), float(np.nansum(read.rows[:, COST])) if cost else len(read.rows)
    whole -= 0 if cost or read.absent is None else int(read.absent.sum())
    if design.counts_rounds:
        whole = len(np.unique(read.items))
    with progress_bar(progress, min(limit, whole)) as update:
        used = np.flatnonzero(
            _play(engine, trial_key(read.arms, read.items), read.rows, batch, update)
        )
    used = used[np.lexsort((orders.slots(read.arms[used], read.items[used]), read.arms[used]))]
    snapshot = engine.snapshot(done=True)
    findings = read.assess(snapshot, used, cost, seed)
    comparison = Comparison("the full table", full_answer(read, findings), whole)
    measured = len(used) if read.absent is None else int((~read.absent[used]).sum())
    measured = int(findings.spent) if design.counts_rounds else measured
    return Result(dataclasses.replace(findings, comparisons=(comparison,), measured=measured))


def full_answer(table: Observations, findings: Findings) -> tuple[str, ...]:
    """What all rows say. Where they allow several answers, the findings' own if it is one."""
    question = dataclasses.replace(table.question, confidence=0.95, scope="items")
    criteria = dataclasses.replace(table.criteria, trends=())
    full = collect_at_once(
        dataclasses.replace(table, blocks=None, criteria=criteria, withheld={}), question
    )[0]
    names, goal = list(table.params), full.design.goal
    own = [names.index(name) for name in findings.chosen]
    if goal.allows(own, full.guesses > 0, full.merits):
        return findings.chosen
    return tuple(names[at] for at in full.chosen)


def _play(engine: Engine, keys: Integers, rows: Floats, batch: int, update: Update) -> Flags:
    """Answer each trial with the row whose key is its arm and item. Returns the rows used."""
    ranked, used, rounds = keys.argsort(), np.zeros(len(keys), bool), 0
    find = keys[ranked].searchsorted
    while chosen := _choose(engine, batch):
        for arm, item, is_first in chosen:
            used[row := ranked[find(trial_key(arm, item))]] = True
            values = rows[row].tolist()
            if engine.design.counts_rounds:
                values[COST] = float(is_first)
            engine.tell(arm, item, values)
        if (rounds := rounds + 1) % 64 == 0:
            update(*engine.progress())
    return used


def _choose(engine: Engine, batch: int) -> list[tuple[int, int, bool]]:
    """The trials of so many measurements: their arms and items, and whether each begins one."""
    if not engine.design.together:
        return [(arm, item, True) for arm, item in engine.choose(batch)]
    chosen = []
    for _ in range(batch):
        if not (trials := engine.next_round()):
            break
        engine.began_round()
        for at, (arm, item) in enumerate(trials):
            engine.asked(arm, item)
            chosen.append((arm, item, at == 0))
    return chosen
