"""What budget a study will need, before it is spent."""

import dataclasses
import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Unpack

import numpy as np

from feasarm import checks
from feasarm.checks import Floats
from feasarm.errors import InputError
from feasarm.findings.history import History
from feasarm.goals.question import (
    DEFAULTS,
    GOAL_KEYWORDS,
    GoalKeywords,
    PlanKeywords,
    Question,
    spelling_out,
)
from feasarm.offline.observations import Observations
from feasarm.offline.reading import read_table
from feasarm.planning import worlds
from feasarm.planning.budgets import COVERAGE, Plan, Prospect
from feasarm.planning.item_pilots import ItemPilot
from feasarm.planning.outlook import outlook
from feasarm.planning.pilots import pilot_of, redraw
from feasarm.planning.searches import BudgetSearch
from feasarm.planning.tolerances import suggest_tolerances
from feasarm.records import Range
from feasarm.report.progress import progress_bar
from feasarm.requirements.compiling import Require
from feasarm.requirements.criteria import Criteria
from feasarm.simulation.games import Totals
from feasarm.simulation.problem import Problem, world_of
from feasarm.simulation.simulate import new_game
from feasarm.strategies.auto import Auto
from feasarm.strategies.uniform import Uniform
from feasarm.study.specification import specify
from feasarm.study.study import Study, history_of, specification_of
from feasarm.tables.hyphens import with_column_names
from feasarm.tables.measurements import read_measurements, read_options
from feasarm.tables.results import Measurements
from feasarm.tables.source import ReadKeywords, ReadOptions
from feasarm.text import plural

# The least and the most of 19 hold another one nine times in ten, as do the 2nd and 38th of 39.
_WORLDS, _GAMES = 19, 39
_MOST_ITEMS = 5_000  # more than this are taken as endless


class _Keywords(PlanKeywords, ReadKeywords, total=False):
    baseline: str | None


@spelling_out(_Keywords, **vars(ReadOptions()), confidence=None)
def plan(
    source: Any,
    *,
    arm: str | Sequence[str] | None = None,
    item: str | Sequence[str] | None = None,
    require: Require | None = None,
    error: float = 0.05,
    cost: str | None = None,
    items: int | None = None,
    seed: int = 0,
    progress: bool | None = None,
    **keywords: Unpack[_Keywords],
) -> Plan:
    """Simulate the study ahead, in many worlds that the evidence so far allows.

    Args:
        source: a pilot table (with `arm` and `require`), a `Study` under way, or guessed means
            as a `Problem`, which are taken as true.
        item: the pilot's column that names the test item, by which a baseline is paired.
        error: the chance of any wrong arm that you can accept.
        items: the size of a finite test set, which caps what an arm can take.

    A study supplies its own `confidence`, `cost`, `items`, `scope` and goal. The rest is as
    for `Study`.
    """
    error, seed, spent = checks.probability("error", error), checks.whole("seed", seed), None
    if error < 0.002:
        raise InputError(f"An error of {error:g} is too rare to simulate. Give 0.002 or more.")
    question = Question.of(require or (), {"confidence": None, **keywords}, _Keywords)
    options, confidence = read_options(keywords, DEFAULTS), question.confidence
    objective, unknown = question.objective, np.zeros(0, np.int64)
    so_far, most, of_items, scope = Prospect(0, 0, 0, 0, 0), math.inf, None, question.scope
    if isinstance(source, Problem | Study):
        own = (*GoalKeywords.__annotations__, "scope")
        others = [x for key, x in keywords.items() if key not in own]
        if any([arm, require, item, *others]):
            raise InputError("A study or a problem has its own arms and requirements: give none.")
    elif require is None and objective is None:
        raise InputError("To plan from a pilot table, give arm and require too.")
    if isinstance(source, Problem):
        if items is not None:
            raise InputError("items needs a pilot table or a study, not guessed means.")
        pilot = world_of(source).asking(question)
    elif isinstance(source, Study):
        history, spec, result = history_of(source), specification_of(source), source.result()
        spent, settled = float(result.spent), len(result) - len(result.unsettled)
        goal: dict[str, Any] = {key: keywords.get(key) for key in GOAL_KEYWORDS}
        trends: dict[str, Any] = {"assume": question.assume} if question.assume else {}
        if question.together and not spec.question.together:
            raise InputError("This study measures one arm at a time, so plan without together.")
        so_far = Prospect(spent, 0, 0, 0, 0)
        scope = scope or spec.question.scope
        is_same = confidence in (None, spec.question.confidence) and scope == spec.question.scope
        if is_same and not (any(goal.values()) or trends):
            so_far = Prospect(spent, settled, settled, settled, float(result.decided))
        confidence, cost = confidence or spec.question.confidence, cost or spec.cost
        items = items or len(spec.items or ()) or None
        if any(goal.values()) or trends:
            spec = specify(**spec.keywords() | trends | (goal if any(goal.values()) else {}))
        if _has_streams(spec.question, spec.criteria):
            of_items = ItemPilot.of(spec.question, spec.criteria, spec.arms, history, cost)
        else:
            read = Measurements(
                arms=spec.names, arm_index=history.arms, numbers=history.columns,
                failed=np.zeros(len(history.arms), bool), params=tuple(spec.arms.values()),
            )  # fmt: skip
            pilot, unknown = pilot_of(read, spec.criteria, cost)
            pilot = dataclasses.replace(
                pilot, goal=spec.question.goal(spec.arms), together=spec.question.together
            )
    else:
        source, question = with_column_names(source, arm, options, question)
        if _has_streams(question, criteria := question.criteria()):
            question = dataclasses.replace(question, scope="population", independent=True)
            table = read_table(source, question, options, arm, item, None, cost)
            of_items = ItemPilot.of(question, table.criteria, table.params, _by_item(table), cost)
        else:
            read = read_measurements(
                source, arm, criteria, cost=cost, every_number=bool(objective), options=options
            )
            pilot, unknown = pilot_of(read, criteria, cost)
            pilot = pilot.asking(question)
    confidence = 0.95 if confidence is None else confidence
    if scope == "items" and items is None:
        raise InputError("scope='items' is about one pass over a test set. Give items too.")
    if items is not None and scope != "items":
        most, items = float(checks.whole("items", items, 1)), None
    elif items is not None and (items := checks.whole("items", items, 1)) > _MOST_ITEMS:
        items = None
    if of_items:
        pilot = of_items.draw(items, np.random.default_rng(seed))
    if not worlds.prices(pilot, cost).sum() > 0:
        raise InputError(f"Every measurement has a {cost} of 0, so plan without a cost.")

    count = 1 if isinstance(source, Problem) else _WORLDS
    runs, stop = round((2 if count > 1 else 20) / min(error, 0.05)), np.zeros(1, np.int64)
    for rule in (Auto(), Uniform()):
        new_game(pilot, rule, len(pilot.arms), confidence).prepare(math.inf)
    tolerances, relaxed = suggest_tolerances(pilot)

    def needs_in(index: int) -> BudgetSearch:
        rng = np.random.default_rng([seed, index])
        world = pilot
        if count > 1:
            world = of_items.draw(items, rng) if of_items else redraw(pilot, unknown, items, rng)
        return BudgetSearch(world, confidence, cost, items is not None, (seed, index), stop, most)

    marks, repeats = needs_in(0).budgets(), runs // 20 if count == 1 else 1

    def explore(index: int) -> tuple[Totals, list[float], Floats | None]:
        """Every world has a game for the outlook, and the first ones also their needs."""
        game = (needs := needs_in(index)).settling(marks)
        if index >= count:
            return game, [], None
        each = needs.to_settle(game if repeats == 1 else needs.settling(marks, repeats), repeats)
        found = [
            *(needs.for_error(rule, error, runs) for rule in (Auto(), Uniform())),
            needs.total(each),
        ]
        if relaxed:
            needs = dataclasses.replace(needs, world=worlds.with_criteria(needs.world, relaxed))
            tolerant = needs.to_settle(needs.settling(marks, repeats), repeats)
            found += [needs.for_error(Auto(), error, runs), needs.total(tolerant)]
        return game, found, np.minimum(each, 1e200) / np.minimum(each, 1e200).sum()

    explored = []
    with ThreadPoolExecutor(os.cpu_count()) as pool, progress_bar(progress, _GAMES) as update:
        try:
            for outcome in pool.map(explore, range(_GAMES)):
                explored.append(outcome)
                update(len(explored), f"{plural(len(explored), 'world')} simulated")
        finally:
            stop.fill(1)
    games, needs, parts = zip(*explored, strict=True)
    budgets, shares = np.array(needs[:count]), np.mean(parts[:count], 0)
    tail = round((count + 1) * (1 - COVERAGE) / 2)
    ranked = np.sort(budgets if cost else np.ceil(budgets), axis=0)[[tail - 1, count // 2, -tail]]
    budget, uniform, settle, *tolerant = (Range(*each) for each in ranked.T.tolist())
    both = budgets[np.isfinite(budgets[:, :2]).all(axis=1)]
    dearest = np.argsort(-shares, kind="stable")[:5]
    least = 0.1 * shares.max()
    return Plan(
        error=error,
        confidence=confidence,
        cost=cost,
        budget=budget,
        uniform_budget=uniform,
        saving=float(np.median(both[:, 1] / both[:, 0])) if len(both) else None,
        settle_budget=settle,
        shares={pilot.arms[at]: float(shares[at]) for at in dearest if shares[at] >= least},
        tolerances=tolerances,
        tolerant_budget=tolerant[0] if tolerant else None,
        tolerant_settle_budget=tolerant[1] if tolerant else None,
        spent=spent,
        outlook=outlook(marks, games, so_far, pilot.criteria.objective is not None),
        _arms=len(pilot.arms) - (pilot.baseline is not None),
        _has_goal=pilot.goal.chooses,
        gate="all" if pilot.goal.clears else None,
        together=pilot.together,
    )


def _has_streams(question: Question, criteria: Criteria) -> bool:
    return question.baseline is not None or len(criteria.streams) > 1


def _by_item(table: Observations) -> History:
    """With no items and no slices, the arms' rows are paired by their place."""
    rows = table.history(table.arms.argsort(kind="stable"))
    if table.has_items or table.criteria.members:
        return rows
    return dataclasses.replace(rows, items=np.arange(len(rows.arms)) - rows.starts[rows.arms])
