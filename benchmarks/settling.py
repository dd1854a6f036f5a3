"""What it takes to settle every arm."""

import numpy as np
import pandas as pd
from figures import mean, targets

import feasarm as fa

BERNOULLI = [  # from Kano et al., "Good Arm Identification via Bandit Feedback"
    (".1×3, .35, .45, .55, .65, .9×3", [*[0.1] * 3, 0.35, 0.45, 0.55, 0.65, *[0.9] * 3], 0.5, 3200),
    (".1, .2, …, .6", [0.1, 0.2, 0.3, 0.4, 0.5, 0.6], 0.35, 2700),
    (".55×3, .45×7", [0.55] * 3 + [0.45] * 7, 0.5, 13_800),
]
SEEDS = 200


def measure(folder):
    rows = []
    for name, means, bound, target in BERNOULLI:
        problem = fa.Problem.bernoulli(means, require=f"x1 >= {bound}")
        sim = fa.simulate(problem, budget=200_000, runs=2000, confidence=0.95)
        figure = f"{sim.mean_spent:,.0f} ± {sim.spent_error:.0f}"
        rows.append([f"Bernoulli {name}", figure, f"{target:,}", sim.mean_spent <= target])

    table = pd.read_csv(folder / "data" / "swebench.csv")

    def replays(table=table, cost_bound=0.4, seeds=SEEDS, **keywords):
        require = ["resolved >= 0.37", f"cost_usd <= {cost_bound}", "api_calls <= 30"]
        settings = {"arm": "model", "item": "task", "require": require, **keywords}
        return [fa.replay(table, seed=seed, **settings) for seed in range(seeds)]

    single, batched, priced = (
        np.array([result.spent for result in replays(**keywords)])
        for keywords in ({}, {"batch": 16}, {"cost": "cost_usd"})
    )
    extra, whole = 100 * (batched - single) / single.mean(), table["cost_usd"].sum()
    short = replays(budget=1500)
    right = np.array([each.to_dict()["comparisons"][0]["agrees"] for each in short])
    scaled = replays(table.assign(cost_usd=table["cost_usd"] * 1e6), 4e5, 20, budget=1500)
    same = sum(
        [arm.n for arm in one] == [arm.n for arm in other]
        for one, other in zip(short, scaled, strict=False)
    )
    dollars = 100 * priced / whole
    return targets(
        *rows,
        ["`swebench`, of 12,000 measurements", mean(single), "3,400", single.mean() <= 3400],
        ["… more in batches of 16, in %", mean(extra, 1), "15", extra.mean() <= 15],
        [f"… by cost, in % of ${whole:,.0f}", mean(dollars, 1), "30", dollars.mean() <= 30],
        [
            "… seeds right at a budget of 1,500",
            f"{right.sum()} of {SEEDS}",
            "19 of 20",
            right.mean() >= 0.95,
        ],
        ["… seeds unchanged when cost is scaled by 1e6", f"{same} of 20", "all", same == 20],
    )
