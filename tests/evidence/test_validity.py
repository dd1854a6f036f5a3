"""How often an arm is wrongly settled, where that is most likely. benchmarks/ has longer runs."""

import numpy as np
import pytest
from helpers import assert_valid, at_most, records

import feasarm as fa
from feasarm.simulation.problem import world_of
from feasarm.simulation.simulate import new_game
from feasarm.strategies.auto import Auto

CONFIDENCE, RUNS = 0.8, 1000  # a low confidence makes a breach show in few runs
HAIR = 1e-6


def table(values, above, **keywords):
    """One arm with these values, whose mean is a hair above or below its bound."""
    mean = float(np.mean(values))
    require = f"x <= {mean - HAIR}" if above else f"x <= {mean + HAIR}"
    return fa.Problem.from_table(records(a=values.tolist()), arm="arm", require=require, **keywords)


def quantiles(name, *parameters):
    return np.sort(getattr(np.random.default_rng(0), name)(*parameters, 2000))


CASES = {
    "normal": lambda up: fa.Problem.gaussian([HAIR if up else -HAIR], require="x1 <= 0"),
    "coin": lambda up: table(np.arange(100) < 50, up),
    "rare": lambda up: table(np.arange(100) < 2, up),
    "nearly always": lambda up: table(np.arange(100) < 98, up),
    "skewed and bounded": lambda up: table(quantiles("beta", 0.1, 3), up, ranges={"x": (0, 1)}),
    "outliers with a range": lambda up: table(
        np.append(quantiles("exponential", 1), [100] * 20), up, ranges={"x": (0, 120)}
    ),
    "exponential": lambda up: table(quantiles("exponential", 1), up),
    "log-normal": lambda up: table(quantiles("lognormal", 0, 1), up),
    "percentile": lambda up: fa.Problem.gaussian(
        [-1.644854 + (1e-4 if up else -1e-4)], require="p95(x1) <= 0"
    ),
    "ratio": lambda up: fa.Problem.bernoulli(
        [[0.2 + (HAIR if up else -HAIR), 0.4]], require="mean(x1) / mean(x2) <= 0.5"
    ),
    "many faces": lambda up: fa.Problem.bernoulli(
        [[0.5 + HAIR] + [0.1] * 5 if up else [0.5 - HAIR] * 6],
        require=[f"x{j} <= 0.5" for j in range(1, 7)],
    ),
    "many arms": lambda up: fa.Problem.bernoulli(
        [0.5 + (HAIR if up else -HAIR)] * 6, require="x1 <= 0.5"
    ),
    "at the edge of a band": lambda up: fa.Problem.bernoulli(
        [0.55 + HAIR if up else 0.45 - HAIR], require="x1 <= 0.5 ± 0.05"
    ),
    "ball": lambda up: fa.Problem.gaussian(
        [[HAIR if up else -HAIR, 0]], [1, 0.01], require=fa.Ball([-5, 0], 5)
    ),
}
CAUTIOUS = {
    ("exponential", False): 0.13,
    ("log-normal", False): 0.08,
    "many arms": 0.11,
    "ball": 0.03,
}


def wrongly_settled(problem):
    assert problem.feasible or problem.infeasible
    return fa.simulate(problem, budget=1500, runs=RUNS, confidence=CONFIDENCE).settled_error_rate


@pytest.mark.parametrize("above", [True, False])
@pytest.mark.parametrize("case", CASES)
def test_a_mean_a_hair_from_its_bound(case, above):
    most = CAUTIOUS.get(case, CAUTIOUS.get((case, above), 1 - CONFIDENCE))
    assert_valid(lambda: wrongly_settled(CASES[case](above)), most)


@pytest.mark.parametrize("above", [True, False])
@pytest.mark.parametrize("case", ["coin", "rare", "skewed and bounded", "exponential"])
def test_without_replacement(case, above):
    def error_rate():
        game = new_game(world_of(CASES[case](above)), Auto(), 2000, CONFIDENCE, finite=True)
        _, _, misjudged, settled = game.play((0,), RUNS, np.zeros(1, np.int64)).sums
        assert settled == RUNS
        return misjudged / RUNS

    assert_valid(error_rate, 1 - CONFIDENCE if above else 0.17)


def test_an_outlier_among_the_last_items():
    values = np.random.default_rng(0).lognormal(0, 1, (30, 150))
    worlds, never = [world_of(table(each, True)) for each in values], np.zeros(1, np.int64)

    def error_rate():
        games = (new_game(each, Auto(), 150, 0.95, finite=True) for each in worlds)
        return sum(game.play((0,), 50, never).sums[2] for game in games) / 1500

    assert_valid(error_rate, 0.05)


def small_values_first():
    runs, wrong = 150, 0
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        study = fa.Study(["a"], "x <= 0.4999", 64, confidence=CONFIDENCE, ranges={"x": (0, 1)})
        while not study.done:
            trials = study.ask(32)
            for value, at in sorted(zip(rng.integers(0, 2, 32).tolist(), range(32), strict=True)):
                if not study.done:
                    study.tell(trials[at], value)
        wrong += study.result()["a"].settled and study.result()["a"].feasible
    return wrong / runs


def test_batches_whose_small_values_come_back_first():
    assert_valid(small_values_first, 1 - CONFIDENCE)


@pytest.mark.parametrize("name", ["crowd", "swebench", "llmperf", "alpacaeval", "oats"])
def test_real_tables(name, reference):
    from feasarm.simulation.catalogue import load

    with pytest.warns() if name == "llmperf" else np.errstate():
        problem, budget = load(reference / "problems.json", name)
    sim = fa.simulate(problem, budget=3 * budget, runs=200, confidence=0.95)
    assert sim.settled_error_rate <= at_most(0.05, 200)
