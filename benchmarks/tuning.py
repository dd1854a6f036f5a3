"""Tune the constants of `auto` on random problems, and see what each is worth on others.

python benchmarks/tuning.py search    # about 40 minutes on two cores
python benchmarks/tuning.py ablate
"""

import sys

import numpy as np
import random_problems

import feasarm as fa
from feasarm.strategies.auto import Auto, Constants

TRAINING, HELD_OUT = range(120), range(1000, 1120)
DEAREST = 15_000  # problems that need more measurements than this are left out, for time
MARKS = np.geomspace(1 / 3, 3, 13)
WITHOUT = {
    "the shape of h": {"cusp": 0},
    "adding up faces": {"pooling": 0},
    "a learnt prior weight": {"least_weight": 10, "most_weight": 1e-9},
    "the skew term": {"tail": 0},
    "the gap as variance": {"doubt": 0},
}


def variant(constants):
    return type("Variant", (Auto,), {"_constants": Constants(*map(float, constants))})()


def prepare(seeds):
    """Each problem, with about the budget at which `auto` is wrong in 5% of runs."""
    for seed in seeds:
        problem = random_problems.draw(seed)
        marks = np.geomspace(
            3 * len(problem.arms), max(DEAREST, 30 * len(problem.arms)), 30
        ).round()
        sim = fa.simulate(problem, budget=marks[-1], runs=200, checkpoints=marks)
        if (low := sim.checkpoint_error_rates <= 0.05).any():
            yield problem, max(sim.checkpoints[low.argmax()], 8 * len(problem.arms))


def log_budgets(constants, problems, runs, seed):
    """For each problem, the log budget needed, averaged over errors from 2% to 10%."""
    found = []
    for problem, usual in problems:
        marks = (usual * MARKS).round()
        count = runs if usual < DEAREST else runs // 4
        sim = fa.simulate(
            problem, variant(constants), budget=marks[-1], runs=count, checkpoints=marks, seed=seed
        )
        unmet = np.clip((sim.checkpoint_error_rates - 0.02) / 0.08, 0, 1)
        found.append(np.log(marks[0]) + np.trapezoid(unmet, np.log(sim.checkpoints)))
    return np.array(found)


def search(steps=60):
    """Simultaneous perturbation, with fresh noise at each step so that no seed is fitted."""
    problems, rng = list(prepare(TRAINING)), np.random.default_rng(0)
    additive = np.isin(Constants._fields, ["cusp", "doubt", "tail"])
    scales = np.array(Constants(0.2, 0.4, 0.5, 0.4, 0.6, 0.9, 0.3, 0.25))

    def constants(point):
        shift = scales * point
        moved = np.where(
            additive, np.array(Constants()) + shift, np.array(Constants()) * np.exp(shift)
        )
        return moved.clip(0)

    path = [np.zeros(len(scales))]
    for step in range(steps):
        nudge = 0.7 * rng.choice([-1, 1], len(scales))
        up, down = (
            log_budgets(constants(path[-1] + side * nudge), problems, 100, step).mean()
            for side in (1, -1)
        )
        path.append(path[-1] - 4 * np.clip(up - down, -0.08, 0.08) * nudge)
        recent = constants(np.mean(path[len(path) * 2 // 3 :], axis=0)).round(2)
        print(step, f"{np.exp((up + down) / 2):.0f}", Constants(*recent.tolist()), flush=True)


def ablate():
    problems = list(prepare(HELD_OUT))
    full = log_budgets(Constants(), problems, 1000, 1)
    print(f"On {len(problems)} other problems, the extra measurements needed without:")
    everything = {key: value for each in WITHOUT.values() for key, value in each.items()}
    for name, changes in (WITHOUT | {"all of these": everything | {"patience": 0.6}}).items():
        loss = log_budgets(Constants()._replace(**changes), problems, 1000, 2) - full
        error = loss.std() / len(loss) ** 0.5
        print(f"  {name}: {np.expm1(loss.mean()):+.1%} ± {error:.1%}", flush=True)


if __name__ == "__main__":
    {"search": search, "ablate": ablate}[sys.argv[1]]()
