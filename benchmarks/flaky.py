"""Gates on suites of flaky tests, and a threshold that is chosen with shared labels.

uv run benchmarks/flaky.py
"""

import numpy as np
from figures import share, table

import feasarm as fa

RUNS, REQUIRE = 2000, "ok >= 80%"
CUTS = [round(0.2 + step / 100, 2) for step in range(71)]
LOWEST_SAFE = 0.42


def gate(rates, runs=RUNS, budget=10**5, **asked):
    problem = fa.Problem.bernoulli(np.array(rates, float)[:, None], require=REQUIRE, metrics=["ok"])
    return fa.simulate(problem, "auto", budget=budget, runs=runs, confidence=0.95, **asked)


def threshold(labels, seed):
    """A score is uniform, and its label is true with a chance that rises steeply at 0.3."""
    rng = np.random.default_rng(seed)
    scores = rng.random(labels)
    truths = rng.random(labels) < 0.995 / (1 + np.exp(-(scores - 0.3) / 0.1))

    def measure(trials):
        score, truth = scores[trials[0].item], bool(truths[trials[0].item])
        flags = (bool(score >= trial.params["cut"]) for trial in trials)
        return [{"flagged": each, "right": each and truth} for each in flags]

    return fa.identify(
        measure, fa.grid(cut=CUTS), "mean(right) / mean(flagged) >= 95%", labels,
        items=labels, minimize="params.cut", together=True, seed=seed,
    )  # fmt: skip


def measure(_folder=None):
    rows = []
    for name, rates in {
        "All always pass": [1] * 60,
        "All pass 97%": [0.97] * 60,
        "… but one passes 40%": [0.97] * 59 + [0.4],
    }.items():
        asked = [{}, {"gate": "all"}, {"gate": "all", "together": True}]
        found = [gate(rates, RUNS // 10, **each) for each in asked]
        rows.append([name, *(f"{each.mean_spent:,.0f}" for each in found)])
    header = ["Sixty tests", "Results for every verdict", "For the gate", "Rounds, with `together`"]
    # Each good arm clears at once, so the budget is the close call's alone.
    wrong = [
        gate([0.799] + [1] * (count - 1), budget=20_000 + 20 * count, gate="all").settled_error_rate
        for count in (1, 20, 200)
    ]
    failing = gate([0.801] * 20, budget=40_000, gate="all").settled_error_rate
    runs = RUNS // 20
    cuts = [
        (found.best_sure or ["cut=1"])[0][4:] for found in (threshold(3000, x) for x in range(runs))
    ]
    cuts = np.array(cuts, float)
    return (
        f"{table(header, rows)}\n\nWith one test at 79.9% among 1, 20 or 200, the gate passes in "
        f"{', '.join(share(x, RUNS) for x in wrong)} of runs. With 20 at 80.1% it fails in "
        f"{share(failing, RUNS)}. After 3,000 labels the median `best_sure` is "
        f"{np.median(cuts):.2f}, where the lowest safe threshold is {LOWEST_SAFE}, and it is "
        f"unsafe in {share(np.mean(cuts < LOWEST_SAFE), runs)}."
    )


if __name__ == "__main__":
    print(measure())
