"""The 13 benchmark problems, from a folder that holds problems.json and its tables."""

import json
import warnings

import numpy as np

import feasarm as fa
from feasarm.simulation.catalogue import build

MOST = 80_000  # the search for a budget gives up here


def load(folder):
    """By name, each problem and its usual budget."""
    descriptions = json.loads((folder / "problems.json").read_text())
    with warnings.catch_warnings(action="ignore", category=fa.FeasarmWarning):
        return {name: build(each, folder) for name, each in descriptions.items()}


def budget_for(problem, strategy, start, runs, target=0.05, **keywords):
    """The budget at which the error falls to the target, and the standard error of its log.

    Budgets grow by a third until one is enough; then the log error is interpolated.
    """

    def error(budget):
        sim = fa.simulate(
            problem, strategy, budget=round(budget), runs=runs, seed=round(budget), **keywords
        )
        return max(sim.error_rate, 0.5 / runs)

    step = 4 / 3 if (here := error(start)) > target else 3 / 4
    while ((there := error(start * step)) > target) == (here > target):
        start, here = start * step, there
        if start * step > MOST:
            return np.inf, 0.0
    slope = np.log(there / here) / np.log(step)
    budget = start * np.exp(np.log(target / here) / slope)
    return budget, np.sqrt((1 - target) / (target * runs)) / max(-slope, 1)
