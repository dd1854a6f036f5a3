"""An inventory study with a known answer.

From Zhou, Andradóttir, Kim and Park, "Finding Feasible Systems for Subjective Constraints Using
Recycled Observations". A policy (s, S) orders up to S whenever stock is under s.
"""

import math

import numpy as np

from feasarm.findings.result import Result, amended
from feasarm.records import Comparison, Trial
from feasarm.report.progress import progress_bar
from feasarm.study.grid import grid
from feasarm.study.study import Study

POLICIES = grid(s=range(20, 41, 2), S=range(40, 101, 10))
MOST_SHORTAGE, MOST_COST = 0.01, 120
PERIODS, DEMAND = 30, 25
ORDER_COST, UNIT_COST, HOLDING_COST, SHORTAGE_COST = 32, 3, 1, 5
STORY = (
    "A shop refills its stock to S whenever it falls below s. We try 77 such policies in a noisy",
    "simulation. Which has the lowest s, yet is short on at most 1% of days and costs at most 120?",
    "",
)


def measure(trial: Trial) -> dict[str, float]:
    """Simulate 30 periods: the share that end short, and the mean cost of one."""
    reorder, target = trial.params["s"], trial.params["S"]
    level, cost, short = target, 0, 0
    for demand in np.random.default_rng(trial.seed).poisson(DEMAND, PERIODS).tolist():
        if level < reorder:
            cost += ORDER_COST + UNIT_COST * (target - level)
            level = target
        level -= demand
        short += level < 0
        cost += HOLDING_COST * level if level > 0 else SHORTAGE_COST * -level
    return {"shortage": short / PERIODS, "cost": cost / PERIODS}


def exact_means(reorder: int, target: int) -> tuple[float, float]:
    """The same two numbers, by carrying the level's distribution from period to period."""
    most = 4 * DEMAND  # a larger demand has a chance below 1e-29
    demands = [
        math.exp(k * math.log(DEMAND) - DEMAND - math.lgamma(k + 1)) for k in range(most + 1)
    ]
    levels = np.arange(target, reorder - most - 1, -1)
    chances, low = 1.0 * (levels == target), levels < reorder
    penalty = np.where(levels > 0, HOLDING_COST * levels, SHORTAGE_COST * -levels)
    cost = short = 0.0
    for _ in range(PERIODS):
        cost += chances[low] @ (ORDER_COST + UNIT_COST * (target - levels[low]))
        chances[0] += chances[low].sum()
        chances = np.convolve(chances[~low], demands)
        short += chances[levels < 0].sum()
        cost += chances @ penalty
    return short / PERIODS, cost / PERIODS


def exactly_feasible(shortage: float, cost: float) -> tuple[str, ...]:
    means = {name: exact_means(each["s"], each["S"]) for name, each in POLICIES.items()}
    return tuple(name for name, (x, y) in means.items() if x <= shortage and y <= cost)


def demo(budget: int, seed: int) -> Result:
    """Run the study, and set it beside the exact answer and equal allocation of what it spent."""
    result = _run("auto", budget, seed)
    equal = _run("uniform", int(result.spent), seed)
    lowest = exactly_feasible(MOST_SHORTAGE, MOST_COST)[:1]  # The grid is in the order of s.
    comparisons = (
        Comparison("the true values, which are known here", lowest, None),
        Comparison(
            "measuring every policy equally", tuple(equal.chosen), equal.spent, equal.decided
        ),
    )
    # The calculation answers every doubt about rare values, so advice on those would be noise.
    return amended(result, comparisons=comparisons, warnings=(), unbounded=())


def _run(strategy: str, budget: int, seed: int) -> Result:
    require = [f"shortage <= {MOST_SHORTAGE}", f"cost <= {MOST_COST}"]
    study = Study(POLICIES, require, budget, seed=seed, strategy=strategy, minimize="params.s")
    with progress_bar(None, budget) as update:
        while trials := study.ask(8):
            for trial in trials:
                study.tell(trial, measure(trial))
            update(trials[-1].id + 1, strategy)
    return study.result()
