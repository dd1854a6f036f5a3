"""Data that tempts a wrong verdict: numbers that look like 0/1, missing results, and long tails.

A case plays one run from a seed, and gives the verdicts that are settled wrongly. Run as a
script, this prints the cases of gates.py, which need no data.
"""

import functools
import warnings

import gates
import numpy as np
from figures import share, table
from gates import play

import feasarm as fa

RUNS = 400


def wrong(result, feasible):
    return [arm for arm in result if arm.settled and arm.feasible != feasible]


def discrete(values, chances, require, feasible, seed):
    rng, study = np.random.default_rng(seed), fa.Study(["a"], require, 1000, seed=seed)
    draws = rng.choice(values, 1000, p=chances).tolist()
    return wrong(play(study, lambda trial: {"x": draws[trial.id]}), feasible)


def failing_items(seed):
    rng, study = np.random.default_rng(seed), fa.Study(["a"], "x >= 0.8", items=200, seed=seed)
    return wrong(
        play(study, lambda t: "crash" if rng.random() < 0.1 else {"x": t.item < 159}), False
    )


def timed_out(lost, slow, seed):
    rng, study = np.random.default_rng(seed), fa.Study(["a"], "p95(x) <= 1", 3000, seed=seed)

    def measure(_):
        return "lost" if (draw := rng.random()) < lost else {"x": 0.5 + (draw < lost + slow)}

    return wrong(play(study, measure, 50), False)


def cold_starts(arms, require, sign, feasible, seed):
    """5% of values are 12.5, and the rest about 0.5, so the mean is 1.1."""
    rng = np.random.default_rng(seed)
    values = sign * np.where(rng.random(4000) < 0.05, 12.5, rng.normal(0.5, 0.05, 4000))
    study = fa.Study(range(arms), require, 400 * arms, seed=seed)
    return wrong(play(study, lambda trial: {"x": values[trial.id]}), feasible)


def _case(function, *arguments):
    return functools.partial(function, *arguments)


NEVER_EXACT = {
    "−1, 0, 1 at 3%, 95%, 2%; `x <= 0`": _case(
        discrete, [-1, 0, 1], [0.03, 0.95, 0.02], "x <= 0", True
    ),
    "0, 1, 20 at 93%, 5%, 2%; `x <= 0.3`": _case(
        discrete, [0, 1, 20], [0.93, 0.05, 0.02], "x <= 0.3", False
    ),
    "100 at 1%, else 0; `x >= 0.5`": _case(discrete, [0, 100], [0.99, 0.01], "x >= 0.5", True),
    "2, 3, 4 at 20%, 60%, 20%; `median(x) > 3`": _case(
        discrete, [2, 3, 4], [0.2, 0.6, 0.2], "median(x) > 3", False
    ),
    "159 of 200 items pass, a tenth fail; `x >= 0.8`": failing_items,
    "3% time out and 3.5% are slow; `p95(x) <= 1`": _case(timed_out, 0.03, 0.035),
    "… 5% and 1%": _case(timed_out, 0.05, 0.01),
}
TAILS = {
    f"{words}, {arms} arm{'s' * (arms > 1)}; `{require}`": _case(
        cold_starts, arms, require, sign, feasible
    )
    for words, require, sign, feasible in [
        ("5% cold starts", "x <= 1", 1, False),
        ("The same", "x >= 1", 1, True),
        ("Negated", "x >= -1", -1, False),
        ("Negated", "x <= -1", -1, True),
    ]
    for arms in (1, 10)
}


def rates(case, runs):
    """The shares of runs with a wrong verdict that is exact, not doubtful, and of any kind."""
    found = [case(seed) for seed in range(runs)]
    kinds = (lambda arm: arm.guarantee == "exact", lambda arm: not arm.doubtful, lambda arm: True)
    return [np.mean([any(map(kind, arms)) for arms in found]) for kind in kinds]


def llmperf(folder, require, runs):
    with warnings.catch_warnings(action="ignore", category=fa.FeasarmWarning):
        path = folder / "data" / "llmperf.csv"
        problem = fa.Problem.from_table(path, arm="endpoint", require=require)
    return fa.simulate(problem, budget=20_000, runs=runs, confidence=0.95).settled_error_rate


def measure(folder):
    rows = []
    for name, case in (NEVER_EXACT | TAILS).items():
        runs = RUNS // 4 if "10 arms" in name else RUNS // 2
        rows.append([name, *(share(rate, runs) for rate in rates(case, runs))])
    for require in ("ttft_s <= 0.9", "ttft_s >= 0.9"):
        rate = share(llmperf(folder, require, RUNS), RUNS)
        rows.append([f"`llmperf`; `{require}`", "none is exact", rate, rate])
    return table(["Case", "Wrong and `exact`", "Wrong and not doubtful", "Wrong at all"], rows)


if __name__ == "__main__":
    print(gates.measure(None))
