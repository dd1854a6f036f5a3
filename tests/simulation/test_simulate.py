import dataclasses
import math

import numpy as np
import pytest
from scipy.special import ndtr

import feasarm as fa
from feasarm.simulation.catalogue import BUILT_IN, build, load
from feasarm.simulation.problem import world_of
from feasarm.simulation.simulate import new_game
from feasarm.strategies.uniform import Uniform

RULES = ["uniform", "md-apt", "md-sar", "md-ucbe", "md-ucbe:multiplier=10"]
ERRORS = {  # from an independent implementation, over 2,000 runs
    "groups-tolerant": [0.203, 0.004, 0.002, 0.008, 0.028],
    "groups": [0.662, 0.453, 0.172, 0.477, 0.195],
    "linear-tolerant": [0.118, 0.000, 0.002, 0.001, 0.006],
    "linear": [0.646, 0.160, 0.159, 0.255, 0.106],
    "simplex": [0.056, 0.018, 0.021, 0.112, 0.022],
    "ordered": [0.318, 0.054, 0.101, 0.138, 0.100],
    "dose": [0.181, 0.070, 0.130, 0.268, 0.060],
    "crowd": [0.427, 0.136, 0.056, 0.451, 0.084],
    "mixed-units": [0.546, 1.000, 0.640, 1.000, 1.000],
    "swebench": [0.288, 0.881, 0.050, 0.897, 0.865],
    "llmperf": [0.317, 0.661, 0.083, 0.742, 0.480],
    "alpacaeval": [0.721, 0.994, 0.267, 1.000, 0.975],
    "oats": [0.501, 1.000, 0.408, 1.000, 0.999],
}
LINEAR = build(BUILT_IN["linear"])[0]


def near(rate, *runs):
    """Within 3.5 standard errors."""
    return pytest.approx(
        rate, abs=3.5 * math.sqrt(rate * (1 - rate) * sum(1 / n for n in runs)) + 0.003
    )


@pytest.mark.filterwarnings("ignore::feasarm.FeasarmWarning")
@pytest.mark.parametrize("name", ERRORS)
def test_the_papers_rules_agree_with_another_implementation(name, request):
    if name in BUILT_IN:
        problem, budget = build(BUILT_IN[name])
    else:
        problem, budget = load(request.getfixturevalue("reference") / "problems.json", name)
    found = [fa.simulate(problem, rule, budget=budget, runs=600).error_rate for rule in RULES]
    assert found == [near(rate, 600, 2000) for rate in ERRORS[name]]


def test_md_sar_gives_the_papers_pulls():
    sim = fa.simulate(LINEAR, "md-sar", budget=2000, runs=4000)
    assert sim.mean_pulls[4] == pytest.approx(319.59, abs=1)


def test_uniform_errs_as_the_normal_distribution_says():
    cov = [[4, -1], [-1, 1]]  # so x1 + x2 has a variance of 3
    problem = fa.Problem.gaussian([[0.2, 0.1], [0, -0.5]], cov=cov, require="x1 + x2 <= 0")
    sim = fa.simulate(problem, "uniform", budget=96, runs=20_000, checkpoints=[24])
    late, early = (ndtr(-np.array([0.3, 0.5]) * math.sqrt(n / 3)) for n in (48, 12))
    assert sim.arm_error_rates.tolist() == [near(rate, 20_000) for rate in late]
    assert sim.error_rate == near(1 - np.prod(1 - late), 20_000)
    assert sim.checkpoint_error_rates[0] == near(1 - np.prod(1 - early), 20_000)
    assert sim.error_interval[0] < sim.error_rate < sim.error_interval[1] < sim.error_rate + 0.006


def test_an_arm_within_the_tolerance_is_never_wrong():
    problem = fa.Problem.gaussian([0.09, -0.1, 0.1], require="x1 <= 0", tolerance=0.1)
    assert (problem.feasible, problem.infeasible) == (["1"], ["2"])
    assert fa.simulate(problem, budget=9, runs=100).arm_error_rates[0] == 0


def test_the_oracle_pulls_by_the_inverse_square_gap():
    problem = fa.Problem.gaussian([1, -2, 2], require="x1 <= 0")
    assert fa.simulate(problem, "oracle", budget=60, runs=1).mean_pulls.tolist() == [40, 10, 10]


def test_results_depend_on_the_seed_and_not_on_the_workers():
    one, three, other = (
        fa.simulate(LINEAR, budget=2000, runs=170, seed=seed, workers=workers).to_dict()
        for seed, workers in ((1, 1), (1, 3), (2, 3))
    )
    assert one == three != other


def test_checkpoints_say_whether_they_are_runs_of_their_own():
    settings = {"budget": 2000, "runs": 200, "checkpoints": [1000]}
    assert fa.simulate(LINEAR, "md-apt", **settings).own_runs
    assert not fa.simulate(LINEAR, "md-sar", **settings).own_runs
    own = fa.simulate(LINEAR, "md-sar", **settings, own_runs=True).checkpoint_error_rates[0]
    assert own == fa.simulate(LINEAR, "md-sar", budget=1000, runs=200).error_rate


def test_a_budget_in_cost():
    problem = fa.Problem.gaussian([[0.1, 1], [0.1, 9]], [1, 0], require="x1 <= 0")
    sim = fa.simulate(problem, budget=3000, cost="x2", runs=200)
    assert 3000 <= sim.mean_spent == pytest.approx(sim.mean_pulls @ [1, 9])
    assert sim.mean_spent < 3009
    assert sim.mean_pulls[0] > 1.5 * sim.mean_pulls[1]


def test_spreads_go_by_their_labels_too():
    pandas = pytest.importorskip("pandas")
    means, sd = pandas.DataFrame({"b": [0], "a": [0]}), pandas.Series({"b": 9, "a": 0.1})
    cov = pandas.DataFrame([[81, 0], [0, 0.01]], index=sd.index, columns=sd.index)
    for spread in ({"sd": sd}, {"sd": sd.to_frame().T}, {"cov": cov}):
        problem = fa.Problem.gaussian(means, **spread, require="p90(a) <= 1", metrics=["a", "b"])
        assert problem.feasible == ["0"]


def test_a_frame_of_means_goes_by_its_labels():
    frame = pytest.importorskip("pandas").DataFrame({"b": [5, 0], "a": [0, 5]})
    for metrics in (None, ["a", "b"]):
        assert fa.Problem.gaussian(frame, require="a <= 1", metrics=metrics).feasible == ["0"]


def test_play_ends_once_too_many_games_are_wrong_and_not_before():
    problem, never = fa.Problem.gaussian([0.05], require="x1 <= 0"), np.zeros(1, np.int64)
    game = new_game(world_of(problem), Uniform(), 10, checkpoints=[10])

    def play(most_wrong):
        return dataclasses.replace(game, most_wrong=most_wrong).play((0,), 200, never)

    whole, cut = play(math.inf), play(5)
    assert cut.errors[0] == 6 < whole.errors[0]
    assert cut.pulls[0] < whole.pulls[0] == play(whole.errors[0]).pulls[0] == 2000
