"""What every strategy must do, a user's own included."""

import math
from collections import Counter

import numpy as np
import pytest
from helpers import MEANS, REQUIRE, STRATEGIES, drive, measure

import feasarm as fa
from feasarm.simulation.problem import world_of
from feasarm.simulation.simulate import new_game
from feasarm.strategies.lookup import resolve


class Patient(fa.Strategy):
    @staticmethod
    def priority(arm, faces, memory):
        return arm.gap * math.sqrt(arm.pulls) + 0.3 * math.log(arm.pulls)


@pytest.fixture(params=[*STRATEGIES, Patient()], ids=[*STRATEGIES, "own"])
def strategy(request):
    return request.param


def test_it_tries_each_arm_keeps_to_the_budget_and_finds_the_answer(strategy):
    study = fa.Study(list(MEANS), REQUIRE, 1500, strategy=strategy, confidence=None)
    trials = drive(study)
    assert [trial.arm for trial in trials[:4]] == list(MEANS)
    assert 1490 <= len(trials) == study.result().spent <= 1500
    assert study.done
    assert study.result().feasible == ["good", "close"]


@pytest.mark.parametrize("budget", [4, 5, 9])
def test_a_tiny_budget(strategy, budget):
    trials = drive(fa.Study(list(MEANS), REQUIRE, budget, strategy=strategy), batch=3)
    assert len(trials) <= budget
    assert {trial.arm for trial in trials} == set(MEANS)


def test_a_batch_is_spread_and_its_results_may_come_in_any_order(strategy):
    study = fa.Study(list("abcd"), "x <= 0", 400, strategy=strategy, confidence=None)
    for _ in range(3):
        trials = study.ask(12)
        assert max(Counter(trial.arm for trial in trials).values()) <= 4
        for trial in reversed(trials):
            study.tell(trial, 1 + 0.001 * trial.id)
    assert study.result().spent == 36


def test_one_arm_and_one_metric(strategy):
    study = fa.Study(["only"], "x <= 1", 300, strategy=strategy)
    drive(study, lambda trial: np.random.default_rng(trial.seed).normal())
    assert study.result()["only"].feasible
    assert study.result()["only"].settled


def test_ties_and_constant_metrics(strategy):
    values = {"on": 2.5, "twin": 2.5, "above": 3.5, "below": 1.5}
    study = fa.Study(list(values), "x <= 2.5", 100, strategy=strategy)
    drive(study, lambda trial: values[trial.arm])
    assert study.result().feasible == ["on", "twin", "below"]
    assert not study.result()["on"].settled


def test_values_near_1e9_with_a_spread_of_1e_minus_3(strategy):
    study = fa.Study({"in": -1e-3, "out": 1e-3}, "x <= 1e9", 600, strategy=strategy)
    drive(study, lambda trial: 1e9 + np.random.default_rng(trial.seed).normal(trial.params, 1e-3))
    result = study.result()
    assert (result.feasible, result.unsettled) == (["in"], [])
    assert result["out"].means["x"] - 1e9 == pytest.approx(1e-3, rel=0.5)


@pytest.mark.parametrize("trouble", ["blank", "failure"])
def test_an_arm_without_data_gets_no_more_than_its_share_and_is_never_feasible(strategy, trouble):
    study = fa.Study(["broken", *MEANS], REQUIRE, 100, strategy=strategy)
    while trials := study.ask():
        if trials[0].arm != "broken":
            study.tell(trials[0], measure(trials[0]))
        elif trouble == "blank":
            study.tell(trials[0], {"score": 1, "cost": math.nan})
        else:
            study.fail(trials[0])
    broken = study.result()["broken"]
    assert broken.n + broken.failures <= 20
    assert broken.feasible is None
    assert study.done


def test_each_item_serves_an_arm_at_most_once(strategy):
    study = fa.Study(list(MEANS), REQUIRE, items=12, strategy=strategy)
    pairs = [(trial.arm, trial.item) for trial in drive(study, batch=5)]
    assert len(set(pairs)) == len(pairs) <= 48
    assert study.done


def test_a_resumed_study_makes_the_same_choices(strategy, tmp_path):
    settings = {"arms": list(MEANS), "require": REQUIRE, "budget": 150, "strategy": strategy}
    resumed = []
    while trials := drive(fa.Study(**settings, storage=tmp_path / "study.db"), most=17):
        resumed += trials
    assert resumed == drive(fa.Study(**settings))


@pytest.mark.parametrize("confidence", [None, 0.9])
@pytest.mark.parametrize(
    "require", [["0 <= x1 <= 1", "x1 + x2 <= 1 ± 0.05"], ["p80(x2) <= 1"], fa.Ball([0, 0], 1)]
)
def test_a_study_and_the_simulator_choose_alike(strategy, require, confidence):
    means = np.random.default_rng(0).uniform(-0.5, 1.3, (7, 2))
    problem = fa.Problem.gaussian(means, sd=0.5, require=require)
    metrics = world_of(problem).criteria.metrics
    trace = np.full((600, 1 + len(metrics)), -1.0)
    game = new_game(world_of(problem), resolve(strategy), len(trace), confidence)
    game.play((0,), 1, np.zeros(1, np.int64), trace)

    study = fa.Study(problem.arms, require, len(trace), strategy=strategy, confidence=confidence)
    trials = drive(study, lambda trial: dict(zip(metrics, trace[trial.id, 1:], strict=True)))
    assert [int(trial.arm) for trial in trials] == [arm for arm in trace[:, 0] if arm >= 0]
    assert len(trials) > 200
