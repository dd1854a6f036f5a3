"""`compare --suite` on simulated suites of 20 benchmarks, beside ten runs a side and a rank test.

uv run benchmarks/suites.py

The noise is about that of the JMH series in Traini et al. 2023.
"""

import warnings

import numpy as np
import timings
from figures import share, table
from scipy import stats

import feasarm as fa

RUNS, SIZE, MOST = 200, 20, 600
NAMES = [f"b{at}" for at in range(SIZE)]


def sides(seed, factor=1.0, ruined=0.0, machine=None):
    """The first benchmark is `factor` times slower, or 1.5 times with the chance `ruined`."""
    rng = np.random.default_rng([3, seed])
    spreads = dict(zip(NAMES, np.minimum(0.04 * rng.lognormal(0, 0.8, SIZE), 0.25), strict=True))
    speeds = iter(machine(rng) if machine else np.ones(2 * MOST))

    def run(names):
        speed = next(speeds)
        return {
            name: speed * rng.lognormal(0, spreads[name]) * (1.3 if rng.random() < 0.02 else 1)
            for name in names or NAMES
        }

    def changed(names):
        found = run(names)
        if "b0" in found:
            found["b0"] *= factor * (1.5 if rng.random() < ruined else 1)
        return found

    return run, changed


def play(seed, within, **effects):
    with warnings.catch_warnings(action="ignore", category=fa.FeasarmWarning):
        return fa.compare(
            *sides(seed, **effects), suite=True, within=within, budget=MOST, seed=seed
        )


def usual_practice(seed, within, **effects):
    """Which benchmarks are flagged: the ranks differ, and the median is past the limit."""
    old, new = (
        np.array([[*side(None).values()] for _ in range(10)]) for side in sides(seed, **effects)
    )
    differs = stats.mannwhitneyu(new, old, axis=0).pvalue < 0.05
    return differs & (np.median(new, axis=0) > (1 + within) * np.median(old, axis=0))


def failed(result):
    return [arm.name for arm in result if arm.settled and not arm.feasible]


CASES = {
    "Unchanged, 10% allowed": (0.1, {}),
    "Unchanged, 5% allowed": (0.05, {}),
    "One is 10% slower": (0.05, {"factor": 1.1}),
    "… 25%": (0.05, {"factor": 1.25}),
    "… 5.1%": (0.05, {"factor": 1.051}),
    "… 1.5 times, in one run of five": (0.05, {"ruined": 0.2}),
}
MACHINES = (timings.steady_drift, timings.wandering, timings.outliers)


def measure(_folder=None, runs=RUNS):
    rows = []
    for name, (within, effects) in CASES.items():
        found = [play(seed, within, **effects) for seed in range(runs)]
        flags = np.array([usual_practice(seed, within, **effects) for seed in range(runs)])
        fails = [("b0" in failed(each)) if effects else bool(failed(each)) for each in found]
        rows.append(
            [
                name,
                share(np.mean([each.passes("all") for each in found]), runs),
                share(np.mean(fails), runs),
                f"{np.mean([arm.n for each in found for arm in each]):.0f}",
                f"{np.mean(flags[:, 0] if effects else flags.any(axis=1)):.0%}",
            ]
        )
    header = ["Suite", "Passes", "Fails", "Pairs a benchmark", "The usual practice flags it"]
    count = runs // 4
    alarms = [bool(failed(play(seed, 0.05, machine=x))) for x in MACHINES for seed in range(count)]
    return (
        f"{table(header, rows)}\n\nOn the drifting machines above, an unchanged suite fails in "
        f"{share(np.mean(alarms), len(alarms))}."
    )


if __name__ == "__main__":
    print(measure())
