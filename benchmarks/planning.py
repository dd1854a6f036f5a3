"""How often the ranges that a plan states from a 30-row pilot hold what really happens."""

import itertools
import time

import numpy as np
import random_problems
from figures import mean, table
from goals import NEVER

import feasarm as fa
from feasarm.simulation.problem import world_of
from feasarm.simulation.simulate import new_game
from feasarm.strategies.auto import Auto

TABLES, ROWS, RUNS, MOST_PULLS = 50, 30, 5, 1_000_000
FIRST_UNSEEN, MOST_ARMS = 5000, 40  # no problem from this seed on was used for tuning


def unseen(gap):
    """For one pilot of each random table: how its outlook did, and its range for settling all."""
    for seed in itertools.count(FIRST_UNSEEN):
        full, question = random_problems.draw_table(seed, gap)
        if (arms := full["arm"].nunique()) > MOST_ARMS:
            continue
        pilot = full.groupby("arm").sample(ROWS, replace=True, random_state=seed)
        made = fa.plan(pilot, seed=seed, **question)
        problem = fa.Problem.from_table(full, **question)
        budgets, lows, highs = np.array([(r.budget, r.low, r.high) for r in made.outlook]).T
        game = new_game(world_of(problem), Auto(), int(budgets[-1]), 0.95, checkpoints=budgets)
        counts = np.array([game.play((seed, run), 1, NEVER).settled[:-1] for run in range(RUNS)])
        need = fa.simulate(problem, budget=MOST_PULLS, runs=2, confidence=0.95).mean_spent
        low, _, high = made.settle_budget
        yield (
            100 * np.mean((lows <= counts) & (counts <= highs)),
            100 * np.mean(highs - lows) / arms,
            min(low, MOST_PULLS) <= need <= high,
        )


def seconds_for_100_arms():
    rng = np.random.default_rng(0)
    means = rng.normal(size=100)
    pilot = [{"arm": at, "x": rng.normal(means[at])} for at in range(100) for _ in range(ROWS)]
    start = time.process_time()
    fa.plan(pilot, arm="arm", require="x <= 0")
    return time.process_time() - start


def measure(_folder):
    rows = []
    for name, gap in (("With a gap", True), ("No gap", False)):
        held, width, whole = np.array(list(itertools.islice(unseen(gap), TABLES))).T
        rows.append([name, mean(held, 1), mean(width, 1), f"{whole.sum():.0f} of {TABLES}"])
    header = [
        "",
        "`outlook` held, in %",
        "Its width, in % of the arms",
        "`settle_budget` held",
    ]
    speed = f"A plan for 100 arms takes {seconds_for_100_arms():.1f} CPU seconds."
    return f"{table(header, rows)}\n\n{speed}"
