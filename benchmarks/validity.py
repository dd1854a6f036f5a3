"""How often a run ends with an arm wrongly settled, at a confidence of 0.95."""

import warnings

import numpy as np
import problems
from figures import share, table

import feasarm as fa
from feasarm.simulation.problem import world_of
from feasarm.simulation.simulate import new_game
from feasarm.strategies.auto import Auto

RUNS, HAIR = 1000, 1e-6
TABLES = ["crowd", "swebench", "llmperf", "alpacaeval", "oats"]


def by_a_hair(values, **keywords):
    """Two arms with these values, shifted to a hair on either side of the bound."""
    sides = {"in": -HAIR, "out": HAIR}
    rows = [{"arm": arm, "x": x + shift} for arm, shift in sides.items() for x in values.tolist()]
    return fa.Problem.from_table(rows, arm="arm", require=f"x <= {values.mean()}", **keywords)


def cases(folder):
    rng, unit = np.random.default_rng(0), {"ranges": {"x": (-HAIR, 1 + HAIR)}}
    for rate in (0.5, 0.02, 0.98):
        means = [rate - HAIR, rate + HAIR]
        yield f"Bernoulli({rate})", fa.Problem.bernoulli(means, require=f"x1 <= {rate}"), 10_000
    yield "Beta(0.1, 3), range declared", by_a_hair(rng.beta(0.1, 3, 5000), **unit), 10_000
    yield "Normal", fa.Problem.gaussian([-HAIR, HAIR], require="x1 <= 0"), 10_000
    yield "Exponential", by_a_hair(rng.exponential(1, 5000)), 10_000
    yield "Log-normal(0, 1)", by_a_hair(rng.lognormal(0, 1, 5000)), 10_000
    for name, (problem, usual) in problems.load(folder).items():
        if name in TABLES:
            yield f"`{name}`", problem, 10 * usual
    require = ["ttft_s <= 0.9", "latency_s <= 5.5"]
    for words, ranges in (("no ranges", None), ("ranges (0, 120)", (0, 120))):
        with warnings.catch_warnings(action="ignore", category=fa.FeasarmWarning):
            problem = fa.Problem.from_table(
                folder / "data" / "llmperf.csv",
                arm="endpoint",
                require=require,
                ranges=ranges and dict.fromkeys(["ttft_s", "latency_s"], ranges),
            )
        yield f"`llmperf` outliers, {words}", problem, 20_000


def small_values_first(seed):
    """Whether an arm a hair outside is ever settled feasible, when 0s come back before 1s."""
    rng = np.random.default_rng(seed)
    study = fa.Study(["a"], f"x <= {0.5 - HAIR}", 320, ranges={"x": (0, 1)})
    while not study.done:
        trials, values = study.ask(32), rng.integers(0, 2, 32)
        for at in values.argsort(kind="stable"):
            if not study.done:
                study.tell(trials[at], values[at])
    return study.result()["a"].settled and study.result()["a"].feasible


def without_replacement(problem, seed, runs):
    """In how many runs an arm is wrongly settled, when each row is drawn at most once."""
    game = new_game(world_of(problem), Auto(), 10**6, 0.95, finite=True)
    return game.play((seed,), runs, np.zeros(1, np.int64)).sums[2]


def measure(folder):
    rows = []
    for name, problem, budget in cases(folder):
        runs = RUNS if budget <= 10_000 else RUNS // 5
        sim = fa.simulate(problem, budget=budget, runs=runs, confidence=0.95)
        rows.append([name, f"{budget:,}", share(sim.settled_error_rate, runs)])
    for name, (problem, _) in problems.load(folder).items():
        if name in TABLES:
            wrong = without_replacement(problem, 0, 200)
            rows.append([f"`{name}`, without replacement", "none", share(wrong / 200, 200)])
    rng = np.random.default_rng(0)
    wrong = sum(
        without_replacement(by_a_hair(rng.lognormal(0, 1, 150)), seed, 10)
        for seed in range(RUNS // 10)
    )
    rows.append(["Log-normal(0, 1), fresh sets of 150 items", "none", share(wrong / RUNS, RUNS)])
    rate = np.mean([small_values_first(seed) for seed in range(400)])
    rows.append(["Batches of 32, small values first", 320, share(rate, 400)])
    return table(["Case", "Budget", "Runs with a wrongly settled arm"], rows)
