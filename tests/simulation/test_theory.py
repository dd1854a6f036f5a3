import math

import pytest

import feasarm as fa
from feasarm import theory
from feasarm.simulation.catalogue import BUILT_IN, build

# Gaps of 0.5 inside, and of 1 past a corner, where the largest violation is only 0.8.
PROBLEM = fa.Problem.gaussian([[-0.5, -2], [0.6, 0.8]], 0.5, require=["x1 <= 0", "x2 <= 0"])


def test_gaps_and_hardness_by_hand():
    assert theory.gaps(PROBLEM).tolist() == [0.5, 1]
    assert (theory.hardness(PROBLEM), theory.hardness2(PROBLEM)) == (5, 4)


@pytest.mark.parametrize(
    ("name", "hardness"),
    [("groups-tolerant", 350.99), ("linear", 791.42), ("simplex", 680.07), ("ordered", 502.65)],
)
def test_hardness_agrees_with_another_implementation(name, hardness):
    assert theory.hardness(build(BUILT_IN[name])[0]) == pytest.approx(hardness, abs=0.01)


def test_each_bound_by_hand():
    c = 2 * (math.log(1000) + 1) * 2 * 25  # K = D = 2, R² = 1/4, H = 5, H2 = 4, logbar = 1
    expected = {
        "oracle": 100 * math.exp(-100),
        "md-apt": c * math.exp(-1000 / 1620),
        "md-ucbe": c * math.exp(-25 / 36 * 998 / 5 / 400),
        "md-sar": c * math.exp(-998 / (1296 * math.log(4))) + 800 * math.exp(-998 / 512),
    }
    for bound, value in expected.items():
        assert theory.log_bound(PROBLEM, bound, 1000) == pytest.approx(math.log(value))
    lower = -2600 - 50 * math.log(192 * (math.log(1000) + 1))
    assert theory.log_bound(PROBLEM, "lower", 1000) == pytest.approx(lower)


@pytest.mark.parametrize("bound", ["oracle", "md-apt", "md-sar", "md-ucbe"])
def test_the_budget_is_the_least_that_meets_the_bound(bound):
    budget = theory.budget_for(PROBLEM, bound, 0.05)
    before, after = (theory.log_bound(PROBLEM, bound, each) for each in (budget - 1, budget))
    assert before > math.log(0.05) >= after


def test_each_hard_problem_moves_one_arm_out_and_keeps_the_hardness():
    require = ["x1 + x2 <= 1", "x1 >= -1"]
    problem = fa.Problem.gaussian([[0, 0], [-0.8, 0]], require=require, tolerance=0.1)
    hard = theory.hard_problems(problem)
    assert [each.infeasible for each in hard] == [[], ["0"], ["1"]]
    assert hard[1].means[0].tolist() == pytest.approx([1, 1])
    assert list(map(theory.hardness, hard)) == pytest.approx([theory.hardness(problem)] * 3)
