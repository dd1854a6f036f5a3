"""Tune the constants of `auto` on random problems, and see what each is worth on others.

uv run benchmarks/tuning.py    # about 20 minutes on two cores
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import paired
import random_problems
from figures import mean, table

import feasarm as fa
from feasarm.strategies.auto import Auto, Constants

TRAINING, HELD_OUT = range(200), range(2000, 2130)
DEAREST = 12_000  # problems that need more measurements than this are left out, for time
MARKS = np.geomspace(1 / 2.2, 2.2, 11)
STEPS = Constants(0.12, 0.3, 0.5, 0.2, 0.3, 1, 8, 40, 0.25)  # of about equal effect
WITHOUT = {
    "The ln n term": {"patience": 0},
    "The √z term": {"cusp": 0},
    "Counting faces that are just met": {"overlap": 0, "discount": 0},
    "Discounting the tolerance": {"slack": 1},
    "Pooling near the bound": {"nearness": 0},
    "A learnt weight for the pool": {"least_weight": 10, "most_weight": 1e-9},
    "The gap as variance": {"gap_weight": 0},
}


def prepare(seeds):
    """Each problem, with about the budget at which `auto` is wrong in 5% of runs."""
    for seed in seeds:
        problem = random_problems.draw(seed)
        arms = len(problem.arms)
        marks = np.geomspace(3 * arms, max(DEAREST, 30 * arms), 30).round()
        sim = fa.simulate(problem, budget=marks[-1], runs=150, checkpoints=marks)
        if (low := sim.checkpoint_error_rates <= 0.05).any():
            yield problem, max(sim.checkpoints[low.argmax()], 8 * arms)


def log_budgets(constants, problems, seed):
    """For each problem, the log budget needed, averaged over errors from 2% to 10%."""
    rule = type("Variant", (Auto,), {"_constants": Constants(*map(float, constants))})()

    def one(problem, usual):
        marks, runs = (usual * MARKS).round(), int(300 * min(3, (1000 / usual) ** 0.6))
        unmet = (paired.error_rates(problem, rule, marks, runs, seed) - 0.02) / 0.08
        return np.log(marks[0]) + np.trapezoid(unmet.clip(0, 1), np.log(marks))

    with ThreadPoolExecutor() as pool:
        return np.array(list(pool.map(one, *zip(*problems, strict=True))))


def search(steps=48):
    """Simultaneous perturbation, with fresh noise at each step so that no seed is fitted."""
    problems, rng = list(prepare(TRAINING)), np.random.default_rng(0)
    path = [np.array(Constants())]
    for step in range(steps):
        nudge = 0.6 * rng.choice([-1, 1], len(STEPS)) * STEPS
        up, down = (
            log_budgets((path[-1] + side * nudge).clip(0.01), problems[step % 2 :: 2], step).mean()
            for side in (1, -1)
        )
        path.append((path[-1] - 7 * np.clip(up - down, -0.05, 0.05) * nudge).clip(0.01))
        recent = np.mean(path[len(path) * 2 // 3 :], axis=0).round(2)
        print(step, Constants(*recent.tolist()), flush=True)


def ablate(_folder):
    problems = list(prepare(HELD_OUT))
    full, rows = log_budgets(Constants(), problems, 0), []
    for name, changes in WITHOUT.items():
        loss = log_budgets(Constants()._replace(**changes), problems, 0) - full
        rows.append([name, mean(100 * loss, 1)])
    return table(["Without", f"Rise in 100·ln(measurements), over {len(problems)} problems"], rows)


if __name__ == "__main__":
    search()
