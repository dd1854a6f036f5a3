"""Rounds, and percentiles of pairs."""

import itertools

import numpy as np
import pytest
from helpers import assert_valid, drive

import feasarm as fa

SPEEDS = {"old": 1.0, "same": 1.0, "close": 1.04, "slow": 1.5}
MEDIAN = "median(ms / baseline(ms)) <= 1.05"
GOALS = [{}, {"find": 1}, {"minimize": "ms ± 0.02"}, {"strategy": "uniform"}]


def timed(trial):
    return {"ms": SPEEDS[trial.arm] * np.random.default_rng(trial.id).lognormal(0, 0.05)}


def study(budget=600, **keywords):
    return fa.Study(list(SPEEDS), MEDIAN, budget, baseline="old", **keywords)


def rounds(trials):
    return [[t.arm for t in group] for _, group in itertools.groupby(trials, lambda t: t.seed)]


@pytest.mark.parametrize("batch", [1, 7])
@pytest.mark.parametrize("goal", GOALS)
def test_each_seed_is_one_unbroken_round_in_which_no_arm_goes_twice(goal, batch):
    asked = drive(made := study(**goal), timed, batch)
    assert len(rounds(asked)) == len({trial.seed for trial in asked})
    assert all(len(set(each)) == len(each) for each in rounds(asked))
    assert not any(arm.doubtful for arm in made.result())
    assert made.result()["same"].settled


def test_with_items_the_open_arms_meet_each_item_together():
    asked = drive(study(None, items=300), timed)
    assert len(rounds(asked)) == len({trial.item for trial in asked})
    assert all("old" in each for each in rounds(asked))


def test_every_order_is_about_as_likely_as_any_other():
    made = fa.Study(list("abc"), MEDIAN, 3600, baseline="a", confidence=None)
    orders = ["".join(each) for each in rounds(drive(made, lambda _: {"ms": 1.0}))]
    counts = [orders.count("".join(each)) for each in itertools.permutations("abc")]
    assert max(abs(count - 200) for count in counts) < 4 * (1200 * 5 / 36) ** 0.5


def test_drift_does_not_pass_an_arm_that_is_just_too_slow():
    def passes(seed):
        made = fa.Study(["old", "new"], MEDIAN, 120, baseline="old", seed=seed)
        drive(made, lambda trial: {"ms": 0.99**trial.id * (1, 1.0501)[trial.arm == "new"]}, 20)
        return made.result().passes("all")

    assert_valid(lambda: np.mean([passes(seed) for seed in range(150)]), 0.05)


def test_an_added_arm_is_paired_only_with_new_results_of_the_baseline():
    made = fa.Study(["old", "close"], MEDIAN, 400, baseline="old")
    before = drive(made, lambda _: {"ms": 100.0})
    made.add_arms(["same"])
    after = drive(made, lambda trial: {"ms": 2.0 if trial.arm == "same" else 1.0})
    assert not {trial.seed for trial in before} & {trial.seed for trial in after}
    assert made.result()["same"].means["median(ms / baseline(ms))"] == 2
    assert made.result()["same"].intervals["median(ms / baseline(ms))"][0] > 1
    assert made.result().infeasible == ["same"]


@pytest.mark.parametrize("goal", GOALS[:3])
def test_a_study_that_is_opened_for_every_trial_asks_for_the_same_ones(goal, tmp_path):
    expected, asked = drive(study(60, **goal), timed), []
    study(60, **goal, storage=tmp_path / "s.db").close()
    for _ in expected:
        with fa.Study.open(tmp_path / "s.db") as opened:
            assert not opened.done
            asked += drive(opened, timed, most=1)
    assert asked == expected


def test_recorded_results_pair_by_their_place():
    made = fa.Study(["old", "new"], "p90(ms - baseline(ms)) <= 0.1", 500, baseline="old")
    for name, more in (("new", 0.1), ("old", 0)):
        for at in range(60):
            made.record(name, {"ms": at + more})
    assert made.result().guarantee == "exact"
    assert made.result().feasible == ["new"]  # A difference on the bound passes, despite rounding.


def test_a_percentile_of_pairs_is_not_a_ratio_of_percentiles():
    rows = {"arm": ["old"] * 90 + ["new"] * 90, "item": [*range(90)] * 2}
    rows["ms"] = [1, 2, 3] * 30 + [2, 3, 1] * 30
    result = fa.check(rows, arm="arm", item="item", baseline="old", require=MEDIAN)
    assert result["new"].means["median(ms / baseline(ms))"] == 1.5
    assert result.infeasible == ["new"]


def test_a_pair_whose_baseline_was_retried_counts_at_its_worst():
    made, tried = fa.Study(["old", "new"], MEDIAN, 100, baseline="old"), set()
    while asked := made.ask():
        if asked[0].arm == "old" and asked[0].id not in tried:
            tried.add(asked[0].id)
            made.fail(asked[0])
            made.retry()
        else:
            made.tell(asked[0], {"ms": 1.0})
    assert made.result()["new"].doubtful


@pytest.mark.parametrize(
    "text",
    ["median(baseline(ms)) <= 1", "ms / baseline(ms) <= 1", "p90(ms / baseline(ms) - 1) <= 0.1"],
)
def test_other_uses_of_the_baseline_are_refused_with_the_forms_that_work(text):
    with pytest.raises(fa.RequirementError, match=r"median\(ms / baseline\(ms\)\)"):
        fa.Study(["old", "new"], text, 100, baseline="old")
