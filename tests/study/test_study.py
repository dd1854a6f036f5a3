import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from helpers import MEANS, REQUIRE, check, drive, measure

import feasarm as fa
from feasarm.engine.engine import Engine


@pytest.fixture(params=["memory", "file"])
def new(request, tmp_path):
    """Make a study, in each kind of storage."""

    def make(arms=tuple(MEANS), require=REQUIRE, budget=2000, **keywords):
        storage = tmp_path / "study.db" if request.param == "file" else None
        return fa.Study(arms, require, budget, storage=storage, **keywords)

    return make


def test_it_stops_early_once_all_is_settled(new):
    study = new()
    trials, result = drive(study, batch=8), study.result()
    assert (result.feasible, result.infeasible) == (["good", "close"], ["weak", "dear"])
    assert (study.done, result.unsettled) == (True, [])
    assert result.spent == len(trials) == sum(arm.n for arm in result) < 2000
    assert (result["weak"].limiting, result["weak"].guarantee) == ("score >= 0.5", "exact")
    assert (result["dear"].limiting, result["dear"].guarantee) == ("cost <= 2", "approximate")
    costs = [measure(trial)["cost"] for trial in trials if trial.arm == "good"]
    assert result["good"].means["cost"] == pytest.approx(np.mean(costs))


def test_before_any_result(new):
    result = new().result()
    assert (result.feasible, result.infeasible, result.unsettled) == ([], [], list(MEANS))
    assert result["good"].feasible is None


def test_each_trial_has_its_own_seed_and_the_seed_decides_them():
    first, again, other = (fa.Study(["a"], "x <= 0", 5000, seed=s).ask(5000) for s in (1, 1, 2))
    assert first == again != other
    assert len({trial.seed for trial in first}) == 5000


def test_arms_meet_the_items_in_one_order():
    trials = drive(fa.Study(["a", "b"], "x <= 0", items=list("uvwxyz")), lambda trial: 1.5)
    a, b = ([trial.item for trial in trials if trial.arm == arm] for arm in "ab")
    assert a == b != sorted(a) == list("uvwxyz")


def test_the_same_result_again_is_harmless_and_another_is_a_conflict(new):
    study = new()
    (trial,) = study.ask()
    for given in (trial, trial.id):
        study.tell(given, {"score": True, "cost": np.float32(1.5)})
    with pytest.raises(fa.ConflictError, match="use correct"):
        study.tell(trial, {"score": 1, "cost": 1.6})
    with pytest.raises(fa.ConflictError):
        study.fail(trial)
    assert study.result().spent == 1


@pytest.mark.parametrize(
    ("trial", "values", "message"),
    [
        (7, {"score": 1, "cost": 1}, "no trial 7"),
        ("0", {"score": 1, "cost": 1}, "'0' is not a trial"),
        (fa.Trial(0, "good", {}, None, 1), {"score": 1, "cost": 1}, "another study"),
        (0, {"score": 1, "cots": 1}, "no metric 'cost'. Did you mean 'cots'"),
        (0, {"score": 1, "cost": "cheap"}, "'cheap', which is not a finite number"),
        (0, {"score": 1, "cost": math.inf}, "not a finite number"),
        (0, {"score": 1, "cost": [1, "cheap"]}, "not a finite number"),
        (0, {"score": 1, "cost": 1e300}, "too large"),
        (0, {"score": 2, "cost": 1}, "outside its range, 0 to 1"),
        (0, [1, 1], "Name its values"),
        (0, None, "Report a dict"),
    ],
)
def test_a_bad_result_changes_nothing(new, trial, values, message):
    study = new(ranges={"score": (0, 1)})
    study.ask()
    before = study.export()
    with pytest.raises(fa.InputError, match=message):
        study.tell(trial, values)
    assert study.export() == before
    study.tell(0, {"score": 1, "cost": 1})
    assert study.result().spent == 1


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"arms": ["a", "a"]}, "duplicate name, 'a'"),
        ({"arms": "ab"}, "as a list"),
        ({"arms": []}, "no arms"),
        ({"arms": range(2_000_000)}, "limit is 1,000,000 arms"),
        ({"budget": 1}, "too small to try each of the 2 candidates"),
        ({"budget": 2.5}, "whole number"),
        ({"budget": None}, "Give a budget"),
        ({"confidence": 95}, "as in 0.95"),
        ({"tolerance": -1}, "at least 0"),
        ({"ranges": {"x": (1, 0)}}, "low < high"),
        ({"metrics": ["y"]}, "no metric 'x'"),
        ({"items": []}, "items is empty"),
        ({"require": []}, "Nothing is asked"),
        ({"require": fa.Ball([0, 0], 1), "metrics": ["x"]}, "2 dimensions"),
        ({"cost": "usd", "strategy": "md-sar"}, "use 'auto'"),
    ],
)
def test_bad_arguments(new, keywords, message, tmp_path):
    with pytest.raises(fa.InputError, match=message):
        new(**{"arms": ["a", "b"], "require": "x <= 0", "budget": 10} | keywords)
    assert not list(tmp_path.iterdir())


def test_an_unknown_arm_suggests_the_nearest():
    with pytest.raises(KeyError, match="Did you mean 'alder'"):
        check("x <= 1", alder=[0])["aldre"]


def test_grid():
    assert fa.grid(a=[1, 2], b=["x"]) == {
        "a=1, b=x": {"a": 1, "b": "x"},
        "a=2, b=x": {"a": 2, "b": "x"},
    }
    with pytest.raises(fa.InputError, match="coarser grid"):
        fa.grid(a=range(10**5), b=range(10**5))


def test_failures_stand_beside_the_verdict_and_can_be_required(new):
    study = new(["a"], ["x >= 0.85", "failed <= 0.05"], 100, confidence=None)
    for trial in study.ask(100):
        study.tell(trial, {"x": trial.id < 80}) if trial.id < 90 else study.fail(trial, "429")
    result = study.result()
    arm = result["a"]
    assert (arm.n, arm.failures, result.spent) == (90, 10, 100)
    assert arm.means == pytest.approx({"x": 8 / 9, "failed": 0.1})
    assert (arm.feasible, arm.limiting) == (False, "failed <= 0.05")
    assert result.to_dict()["errors"] == [{"error": "429", "count": 10}]


def test_a_blank_leaves_only_its_own_faces_without_the_observation(new):
    study = new(["a"], ["x <= 5", "y <= 5"], 3)
    for trial, (x, y) in zip(study.ask(3), [(1, 2), (math.nan, 4), (None, 12)], strict=True):
        study.tell(trial, {"x": x, "y": y})
    result = study.result()
    assert (result["a"].means, result["a"].blanks) == ({"x": 1, "y": 6}, {"x": 2})
    assert result.infeasible == ["a"]
    assert "'x' has 2 blanks" in result.warnings[0]


def test_one_nan_does_not_draw_the_budget_to_its_arm():
    study = fa.Study(["a", "b"], "x <= 0", 100, confidence=None)
    values = {name: itertools.cycle([1.3, -0.7]) for name in "ab"}
    drive(study, lambda trial: next(values[trial.arm]) if trial.id else math.nan)
    assert study.result()["a"].n < 55


def test_identical_continuous_values_and_strong_skew_draw_warnings():
    (repeats,) = check("x <= 5", cached=[1.2345] * 5, live=[1.1, 1.2, 1.3, 1.4, 1.5]).warnings
    assert "repeats identical values for cached." in repeats
    (skew,) = check("x <= 5", a=[*np.random.default_rng(0).random(40), 30]).warnings
    assert "a few values far from the rest" in skew


def test_a_budget_in_money_is_overshot_only_by_the_last_trial_and_charges_failures(new):
    study = new(["a", "b"], "x <= 0", 10, cost="usd", confidence=None)
    while trials := study.ask():
        if trials[0].id == 3:
            study.fail(trials[0], "declined")
        else:
            study.tell(trials[0], {"x": (-1) ** trials[0].seed, "usd": 0.75})
    assert study.result().spent == 0.75 * 14 == 0.75 * len(study.export())


def test_a_batch_under_a_budget_in_money_is_sized_to_it():
    study = fa.Study(["a", "b"], "x <= 0", 10, cost="usd")
    drive(study, lambda trial: {"x": trial.seed, "usd": 1}, most=2)
    assert len(study.ask(1000)) == 8


def test_free_measurements_cannot_go_on_for_ever():
    study = fa.Study(["a"], "x <= 0", 1, cost="usd")
    drive(study, lambda trial: {"x": (-1) ** trial.id, "usd": 0}, batch=500)
    assert "cost nothing" in study.result().warnings[0]


def test_threads_may_share_a_study(new):
    study = new(budget=200, confidence=None)
    with ThreadPoolExecutor(4) as pool:
        ids = [trial.id for trials in pool.map(drive, [study] * 4) for trial in trials]
    assert sorted(ids) == list(range(200))


def test_it_says_when_a_lost_trial_holds_up_a_verdict():
    study = fa.Study(["a"], "x >= 0.5", 100)
    lost, *others = study.ask(50)
    for trial in others:
        study.tell(trial, True)
    assert "until an earlier trial is in" in study.result().warnings[0]
    study.fail(lost)
    assert study.result()["a"].settled


@pytest.mark.parametrize(
    "keywords", [{"items": 10**30}, {"items": itertools.count()}, {"arms": itertools.count()}]
)
def test_endless_input_is_refused(keywords):
    with pytest.raises(fa.InputError, match="The limit is"):
        fa.Study(**{"arms": ["a"], "require": "x <= 0", "budget": 9} | keywords)


def test_going_on_after_a_release_looks_at_each_trial_only_a_few_times(monkeypatch):
    study, looks, wants = fa.Study(["a", "b"], "x <= 0", 2000, confidence=None), [], Engine.wants
    monkeypatch.setattr(Engine, "wants", lambda *given: looks.append(1) or wants(*given))
    study.release(study.ask(2000))
    assert len(drive(study, lambda trial: 1.5)) == 2000 == len(looks)
