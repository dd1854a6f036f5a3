"""How often the range that a plan states from a 30-row pilot holds the budget really needed."""

import itertools
import json

import numpy as np
import pandas as pd
import problems
import random_problems
from figures import table

import feasarm as fa

PILOTS, ROWS, MOST_PULLS = 50, 30, 20_000_000
FIRST_UNSEEN, MOST_ARMS = 5000, 40  # no problem from this seed on was used for tuning


def to_settle(problem, runs):
    return fa.simulate(problem, budget=MOST_PULLS, runs=runs, confidence=0.95).mean_spent


def ranges(full, question, seed):
    """What a plan from one pilot states for settling every arm, and for a 5% error."""
    pilot = full.groupby(question["arm"]).sample(ROWS, replace=True, random_state=seed)
    made = fa.plan(pilot, seed=seed, **question)
    return made.settle_budget, made.budget


def real(folder, name):
    """Many pilots of one table."""
    each = json.loads((folder / "problems.json").read_text())[name]
    full = pd.read_csv(folder / each["file"]).dropna()
    problem, usual = problems.load(folder)[name]
    true = to_settle(problem, 200), problems.budget_for(problem, "auto", usual, 4000)[0]
    question = {"arm": each["arm"], "require": each["require"]}
    for seed in range(PILOTS):
        yield true, ranges(full, question, seed)


def unseen(gap):
    """One pilot of each of many random tables. Only settling is cheap enough to check on all."""
    for seed in itertools.count(FIRST_UNSEEN):
        full, question = random_problems.draw_table(seed, gap)
        if full["arm"].nunique() <= MOST_ARMS:
            problem = fa.Problem.from_table(full, **question)
            yield [to_settle(problem, 10)], ranges(full, question, seed)


def rows(name, cases):
    true, stated = map(np.array, zip(*itertools.islice(cases, PILOTS), strict=True))
    for at, goal in enumerate(("settling", "5% error")[: true.shape[1]]):
        need, (low, _, high) = true[:, at], stated[:, at].T
        usual = "{1:,.0f} ({0:,.0f} to {2:,.0f})".format(*np.median(stated[:, at], axis=0))
        counts = np.sum([(low <= need) & (need <= high), need < low, need > high], axis=1)
        yield [f"{name}, {goal}", f"{np.median(need):,.0f}", usual, *counts]


def measure(folder):
    sources = {f"`{name}`": real(folder, name) for name in ("swebench", "oats")}
    sources |= {"Random, with a gap": unseen(gap=True), "Random, no gap": unseen(gap=False)}
    header = ["", "Really needed", "The median plan", f"Held, of {PILOTS}"]
    lines = [row for name, cases in sources.items() for row in rows(name, cases)]
    return table([*header, "Needed less", "Needed more"], lines)
