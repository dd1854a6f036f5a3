"""How often the range that a plan states from a 30-row pilot holds the budget really needed."""

import json

import numpy as np
import pandas as pd
import problems
from figures import table

import feasarm as fa

PILOTS, ROWS = 50, 30


def needs(problem, usual):
    """On the full table: for a 5% error, and to settle every arm."""
    settling = fa.simulate(problem, budget=5_000_000, runs=200, confidence=0.95)
    return problems.budget_for(problem, "auto", usual, 4000)[0], settling.mean_spent


def measure(folder):
    descriptions, rows = json.loads((folder / "problems.json").read_text()), []
    for name in ("swebench", "oats"):
        each, true = descriptions[name], needs(*problems.load(folder)[name])
        full = pd.read_csv(folder / each["file"]).dropna().groupby(each["arm"])
        plans = [
            fa.plan(
                full.sample(ROWS, replace=True, random_state=seed),
                arm=each["arm"],
                require=each["require"],
                seed=seed,
            )
            for seed in range(PILOTS)
        ]
        for goal, field, need in zip(
            ("5% error", "settling"), ("budget", "settle_budget"), true, strict=True
        ):
            low, _, high = stated = np.array([getattr(made, field) for made in plans]).T
            usual = "{1:,.0f} ({0:,.0f} to {2:,.0f})".format(*np.median(stated, axis=1))
            counts = [
                ((low <= need) & (need <= high)).sum(),
                (need < low).sum(),
                (need > high).sum(),
            ]
            rows.append([f"`{name}`, {goal}", f"{need:,.0f}", usual, *counts])
    header = [
        "",
        "Really needed",
        "The median plan",
        f"Held, of {PILOTS}",
        "Needed less",
        "Needed more",
    ]
    return table(header, rows)
