"""Monte Carlo: how often a strategy is wrong on a problem, and what it spends."""

import functools
import math
import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np

from feasarm import checks
from feasarm.checks import Floats
from feasarm.engine.design import Design, checked_budget
from feasarm.engine.engine import Engine
from feasarm.errors import InputError
from feasarm.executors import as_executor
from feasarm.goals.question import GoalKeywords, Question, spelling_out
from feasarm.limits import within_limit
from feasarm.report.progress import progress_bar
from feasarm.simulation.games import Game, Totals
from feasarm.simulation.populations import PLACED_ROWS, SHARED_ROWS, UNUSED_ROWS
from feasarm.simulation.problem import Problem, world_of
from feasarm.simulation.scoring import Truth
from feasarm.simulation.world import World
from feasarm.strategies.lookup import label, resolve
from feasarm.strategies.strategy import Strategy
from feasarm.text import quote

_PULLS_A_BLOCK = 100_000  # a block has its own generator, so workers cannot change a result


@dataclass(frozen=True, eq=False)
class Simulation:
    """Averages over `runs` games.

    Attributes:
        error_rate: the share of games with any relevant arm wrong (the paper's loss), or with a
            goal, with a wrong choice.
        error_interval: its 95% Wilson interval.
        mean_pulls, arm_error_rates: one for each arm.
        spent_error: the standard error of `mean_spent`.
        settled_error_rate: the share of games that end with an arm wrongly settled, or with a
            choice wrongly decided.
        settled_rate: the share that end with every arm settled, or with the goal decided.
        checkpoints, checkpoint_error_rates: the error against the amount spent.
        own_runs: whether each checkpoint is as good as a game with that budget. If not, it is a
            look into games that plan for the whole budget.
    """

    strategy: str
    budget: float
    runs: int
    error_rate: float
    error_interval: tuple[float, float]
    mean_pulls: Floats
    arm_error_rates: Floats
    mean_spent: float
    spent_error: float
    settled_error_rate: float
    settled_rate: float
    checkpoints: Floats
    checkpoint_error_rates: Floats
    own_runs: bool

    def to_dict(self) -> dict[str, Any]:
        return {key: np.asarray(value).tolist() for key, value in vars(self).items()}


@spelling_out(GoalKeywords, confidence=None)
def simulate(
    problem: Problem,
    strategy: str | Strategy = "auto",
    *,
    budget: float,
    runs: int = 1000,
    seed: int = 0,
    cost: str | None = None,
    checkpoints: Sequence[float] = (),
    own_runs: bool = False,
    workers: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
    **asked: Unpack[GoalKeywords],
) -> Simulation:
    """Play `runs` games. With `confidence` they stop once all is settled; else they use the budget.

    With `find`, `minimize` or `maximize`, a game stops once that is decided, at a confidence of
    0.95 by default, and is an error if its choice is wrong.

    `checkpoints` are amounts spent at which to note the error. With `own_runs`, a rule that plans
    for its budget plays separate games for each. Work runs on `workers` threads (by default one a
    core), or on an `executor` or Dask client; the result depends on `seed` alone.
    """
    if not isinstance(problem, Problem):
        raise InputError(f"simulate takes a Problem, not {quote(problem)}.")
    rule, runs, seed = resolve(strategy), checks.whole("runs", runs, 1), checks.whole("seed", seed)
    within_limit("runs", runs)
    question = Question.of((), {"confidence": None, **asked}, GoalKeywords)
    world, confidence = world_of(problem).asking(question), question.confidence
    if confidence is None and (world.goal.stops_early or world.ordering or rule.reads_fewest):
        confidence = 0.95
    game = new_game(world, rule, budget, confidence, cost, checkpoints)
    marks = game.checkpoints[:-1]
    games = [game]
    if own_runs and game.design.rule.uses_budget:
        games += [new_game(world, rule, mark, confidence, cost) for mark in marks]
    for each in games:
        Engine(each.design, lean=True)  # a strategy's refusal belongs here, not in a worker

    with ExitStack() as stack:
        stop = np.zeros(1, np.int64)
        width = checks.whole("workers", workers, 1) if workers is not None else os.cpu_count() or 1
        if executor is None:
            within_limit("workers", width)
            game.prepare(runs)
            capacity: Callable[[], int] = functools.partial(int, width)
            pool: Executor = stack.enter_context(ThreadPoolExecutor(width))
        else:
            pool, capacity = as_executor(executor)
        stack.callback(stop.fill, 1)  # on Ctrl-C, the threads leave their games at once
        update = stack.enter_context(progress_bar(progress, runs * len(games)))
        played, results = 0, []
        for each in games:
            sums: Any = (0.0,) * len(Totals._fields)
            for count, block in _blocks(each, seed, runs, pool, capacity, stop):
                sums = [total + part for total, part in zip(sums, block, strict=True)]
                update(played := played + count, f"{label(rule)}: {played:,} runs")
            results.append(Totals(*(total / runs for total in sums)))

    (errors, _, _, pulls, _, arm_errors, (spent, squared, misjudged, settled)), *others = results
    return Simulation(
        strategy=label(rule),
        budget=game.design.budget,
        runs=runs,
        error_rate=float(errors[-1]),
        error_interval=wilson(errors[-1], runs),
        mean_pulls=pulls,
        arm_error_rates=arm_errors,
        mean_spent=float(spent),
        spent_error=math.sqrt(max(squared - spent**2, 0) / max(runs - 1, 1)),
        settled_error_rate=float(misjudged),
        settled_rate=float(settled),
        checkpoints=marks,
        checkpoint_error_rates=np.array([o.errors[-1] for o in others]) if others else errors[:-1],
        own_runs=own_runs or not game.design.rule.uses_budget,
    )


def new_game(
    world: World,
    strategy: Strategy,
    budget: float,
    confidence: float | None = None,
    cost: str | None = None,
    checkpoints: Sequence[float] = (),
    finite: bool = False,
    most: float = math.inf,
) -> Game:
    """Check a game's settings and compile it.

    If `finite`, a table's rows serve once each. If not, an arm has at `most` so many draws.
    """
    columns = list(world.drawn)
    if cost is not None:
        columns = list(dict.fromkeys([*columns, world.column(cost)]))
    sampler = world.population.sampler(columns)
    finite |= sampler.kind == SHARED_ROWS
    design = Design(
        criteria=world.criteria,
        cohorts=(len(world.arms),),
        strategy=strategy,
        goal=world.goal,
        ordering=world.ordering,
        baseline=world.baseline,
        budget=checked_budget(
            budget, cost, world.criteria, world.goal, len(world.arms), world.together
        ),
        together=world.together,
        priced=cost is not None,
        confidence=None if confidence is None else checks.probability("confidence", confidence),
        **world.item_rules(finite, most),
        booleans=world.booleans,
        gaps=world.gaps if world.criteria.region else None,
    )
    marks: Any = np.unique(checks.array("checkpoints", checkpoints, 1)) if len(checkpoints) else []
    if len(marks) and not 0 < marks[0] <= marks[-1] <= design.budget:
        raise InputError(f"Checkpoints must lie above 0 and up to the budget, {design.budget:g}.")
    return Game(
        design=design,
        sampler=sampler._replace(kind=UNUSED_ROWS)
        if finite and sampler.kind not in (SHARED_ROWS, PLACED_ROWS)
        else sampler,
        truth=truth_of(world),
        checkpoints=np.append(marks, math.inf),
        cost_column=0 if cost is None else columns.index(world.column(cost)),
    )


def truth_of(world: World) -> Truth:
    best = np.sort(world.merits[world.truth >= 0])[: world.goal.wanted]
    usual = float(best.mean()) if len(best) else math.inf
    return Truth(world.truth, world.merits, usual, np.zeros(len(world.arms), bool))


def _blocks(
    game: Game, seed: int, runs: int, pool: Executor, capacity: Callable[[], int], stop: Any
) -> Iterator[tuple[int, Totals]]:
    """Each block's size and totals, in a fixed order, with a few blocks a worker under way."""
    size = 20 if game.design.priced else int(min(max(_PULLS_A_BLOCK // game.design.budget, 1), 500))
    under_way: deque[tuple[int, Future[Totals]]] = deque()
    width = 1
    try:
        for start in range(0, runs, size):
            count = min(size, runs - start)
            under_way.append((count, pool.submit(Game.play, game, (seed, start), count, stop)))
            width = capacity() if len(under_way) > 4 * width else width
            while len(under_way) > 4 * width or (under_way and start + size >= runs):
                yield under_way[0][0], under_way[0][1].result()
                under_way.popleft()
    finally:
        for _, future in under_way:
            future.cancel()


def wilson(rate: float, runs: int, z: float = 1.959964) -> tuple[float, float]:
    """The 95% score interval of a share."""
    middle = rate + z**2 / (2 * runs)
    half = z * math.sqrt((rate * (1 - rate) + z**2 / (4 * runs)) / runs)
    low, high = ((middle + side * half) / (1 + z**2 / runs) for side in (-1, 1))
    return float(min(max(low, 0.0), rate)), float(max(min(high, 1.0), rate))
