from collections import Counter

import numpy as np
import pytest
from helpers import MEANS, REQUIRE, drive, measure

import feasarm as fa


@pytest.mark.parametrize("factor", [1e6, 1e-6])
@pytest.mark.parametrize("batch", [1, 8])
@pytest.mark.parametrize("seed", range(4))
def test_rescaling_a_metric_changes_no_choice(factor, batch, seed):
    means = np.random.default_rng(seed).normal(1, 0.4, (12, 2))

    def choices(scale):
        def scaled(trial):
            a, b = np.random.default_rng(trial.seed).normal(means[int(trial.arm)])
            return {"a": a, "b": scale * b}

        require = ["a <= 1", f"{0.5 * scale} <= b <= {1.3 * scale} ± {0.05 * scale}"]
        return drive(fa.Study(range(12), require, 1500, seed=seed), scaled, batch)

    assert choices(factor) == choices(1)


def test_a_settled_arm_gets_nothing_more():
    study, settled = fa.Study(list(MEANS), REQUIRE, 5000), set()
    while trials := study.ask(10):
        assert settled.isdisjoint(trial.arm for trial in trials)
        for trial in trials:
            study.tell(trial, measure(trial))
        settled = {arm.name for arm in study.result() if arm.settled}
    assert settled == set(MEANS)
    assert study.result().spent < 1500


def test_an_arm_on_its_bound_does_not_starve_the_others():
    problem = fa.Problem.gaussian([0, 0.2, -0.2, 1], require="x1 <= 0")
    sim = fa.simulate(problem, budget=2000, runs=400)
    assert sim.arm_error_rates[1:].max() < 0.02


def test_it_beats_equal_allocation_under_mixed_units():
    effects = np.random.default_rng(3).choice([-2, -1, -0.25, 0.25, 1], (30, 2))
    problem = fa.Problem.gaussian(
        effects * [1e-3, 1e3], [1e-3, 1e3], require=["x1 <= 0", "x2 <= 0"]
    )
    auto, uniform = (fa.simulate(problem, s, budget=2500, runs=400) for s in ("auto", "uniform"))
    assert auto.error_interval[1] < uniform.error_interval[0] / 2


def test_of_two_equally_close_arms_the_cheap_one_gets_more():
    study = fa.Study({"cheap": 0.01, "dear": 1}, "x <= 0", 60, cost="usd", confidence=None)
    trials = drive(study, lambda t: {"x": 0.2 + (-1) ** (t.seed % 2), "usd": t.params})
    counts = Counter(trial.arm for trial in trials)
    assert counts["cheap"] > 2 * counts["dear"]


def test_an_arm_on_its_bound_does_not_keep_obvious_ones_from_settling():
    means = [0, *[1, -1] * 20]
    study = fa.Study(range(41), "x <= 0", 8000)
    drive(study, lambda trial: np.random.default_rng(trial.seed).normal(means[int(trial.arm)]))
    assert len(study.result().unsettled) <= 3
