"""Tune the constants of `find`, `settle` and the duels, on random problems alone.

uv run benchmarks/goal_tuning.py    # about 10 minutes on two cores

Each constant is tried in turn at several values, with the others as they stand in the source.
"""

import warnings
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import numpy as np
import pandas as pd
import random_problems
from figures import mean
from scipy.special import ndtr, ndtri

import feasarm as fa
from feasarm.evidence import betting
from feasarm.goals.question import Question
from feasarm.simulation.problem import world_of
from feasarm.simulation.simulate import new_game
from feasarm.strategies.auto import Auto
from feasarm.strategies.auto_enough import AutoEnough
from feasarm.strategies.settle import Settle

SEEDS, RUNS, MOST = range(5000, 5080), 12, 40_000
GRID = {
    "optimism": [0.5, 0.75, 1.0, 1.3, 1.7],
    "shrinking": [0.5, 1.5, 3.0, 6.0],
    "exploration": [0.0, 0.5, 2.0, 8.0],
    "least_z": [0.4, 0.8, 1.4],
}
NEVER = np.zeros(1, np.int64)


def play(problem, strategy, budget, runs=RUNS, **goal):
    asked = world_of(problem).asking(Question.of((), goal))
    return new_game(asked, strategy, budget, 0.95).play((0,), runs, NEVER)


def finding(problem):
    """The log of what it takes to find one arm, and three."""
    counts = [1, min(3, len(problem.arms))]
    return np.mean([np.log(play(problem, Auto(), MOST, find=n).sums[0]) for n in counts])


def settling(problem):
    """Minus the share of arms that 40 and 100 measurements an arm settle."""
    arms = len(problem.arms)
    return -np.mean(
        [play(problem, Settle(), n * arms).settled[-1] / arms / RUNS for n in (40, 100)]
    )


def draw_contest(seed):
    """Arms on shared items whose difficulty varies, with 0/1 or graded scores."""
    rng = np.random.default_rng([2026, seed])
    arms, items = rng.integers(3, 40), round(np.exp(rng.uniform(np.log(200), np.log(2000))))
    shared = rng.uniform(0.2, 0.9)
    skills = ndtri(rng.uniform(0.2, 0.8)) + rng.normal(0, 0.4, (arms, 1))
    noise = shared**0.5 * rng.normal(size=items) + (1 - shared) ** 0.5 * rng.normal(
        size=(arms, items)
    )
    scores = ndtr((skills + noise) / rng.choice([1e-9, 1e-9, 0.5]))
    table = pd.DataFrame(
        {"arm": np.arange(arms).repeat(items), "item": np.tile(np.arange(items), arms)}
    )
    keywords = {"arm": "arm", "item": "item", "require": [], "ranges": {"x": (0, 1)}}
    return fa.Problem.from_table(table.assign(x=scores.ravel()), **keywords), rng.uniform(0, 0.05)


def contesting(drawn):
    problem, tolerance = drawn
    return np.log(play(problem, Auto(), 10**5, 4, maximize=f"x ± {tolerance:.3f}").sums[0])


def compare(name, loss, problems, changes):
    """Print each change's loss beside that of the source as it stands."""
    with ThreadPoolExecutor() as pool:
        usual = np.array(list(pool.map(loss, problems)))
        for words, change in changes:
            with change:
                losses = np.array(list(pool.map(loss, problems)))
            print(name, words, mean(100 * (losses - usual), 1), flush=True)


def changed_constants(rule):
    for key, values in GRID.items():
        for value in set(values) - {getattr(rule._constants, key)}:
            changed = rule._constants._replace(**{key: value})
            yield f"{key}={value}", patch.object(rule, "_constants", changed)


if __name__ == "__main__":
    warnings.simplefilter("ignore", fa.FeasarmWarning)
    drawn = [each for each in map(random_problems.draw, SEEDS) if len(each.arms) <= 300]
    compare("find", finding, drawn, changed_constants(AutoEnough))
    compare("settle", settling, drawn, changed_constants(Settle))
    leans = [
        (f"lean={lean}", patch.object(betting, "_PAIRS_LEAN", lean)) for lean in (1, 3, 9, 100)
    ]
    compare("duels", contesting, list(map(draw_contest, SEEDS[:40])), leans)
