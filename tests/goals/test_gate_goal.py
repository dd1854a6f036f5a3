"""`gate="all"`: arms are cleared, and the first sure failure ends it."""

from pathlib import Path

import flaky
import numpy as np
import pytest
from gates import play

import feasarm as fa

NAMES, REQUIRE = [f"t{at}" for at in range(10)], "ok >= 80%"


def gate(*arguments, **keywords):
    return fa.Study(NAMES, REQUIRE, 10_000, *arguments, gate="all", **keywords)


def test_perfect_arms_take_18_results_and_are_settled_only_together():
    study = gate()
    for trial in study.ask(18, arm="t0"):
        study.tell(trial, True)
    first = study.result()["t0"]
    assert (first.cleared, first.settled, study.wants("t0")) == (True, False, False)
    assert "looks good" in str(study.result())
    result = play(study, lambda _: True, 1)
    assert [(arm.n, arm.guarantee) for arm in result] == [(18, "exact")] * 10
    assert (result.passes("all"), result.to_dict()["gate"]) == (True, "all")


def test_an_arm_that_looks_bad_goes_first_and_ends_it():
    result = play(gate(), lambda trial: trial.arm != "t7", 1)
    assert (result.decided, result.passes("all"), result.spent < 20) == (True, False, True)
    assert "t7 fails ok >= 80%" in str(result)


def test_a_bad_arm_among_many_seldom_passes_and_good_ones_seldom_fail():
    assert flaky.gate([0.799] + [1] * 19, 500, 3000, gate="all").settled_error_rate <= 0.05
    assert flaky.gate([0.801] * 10, 500, 3000, gate="all").settled_error_rate <= 0.01


def test_a_later_sure_failure_overrides_the_clearing():
    study = gate(independent=True)
    for value in [True] * 18 + [False] * 40:
        study.record("t0", value)
    assert (study.result()["t0"].cleared, study.result().infeasible) == (False, ["t0"])
    assert study.result().decided


def test_missing_results_keep_an_arm_from_being_cleared():
    result = play(gate(), lambda trial: "crash" if trial.arm == "t0" and trial.seed % 2 else True)
    assert (result["t0"].cleared, result.passes("all")) == (False, False)


def test_an_added_arm_must_be_cleared_too():
    study = gate()
    assert play(study, lambda _: True).passes("all")
    study.add_arms(["late"])
    assert (study.result().passes("all"), study.result()["t0"].settled) == (False, False)
    assert play(study, lambda _: True, 1)["late"].n == 18


@pytest.mark.parametrize(
    "change",
    [
        lambda study: study.skip(["t0"]),
        lambda study: study.revise("ok >= 79%"),
        lambda study: study.rescale({"t0": {"ok": 1.0}}),
    ],
)
def test_after_a_change_the_arms_are_cleared_on_new_results(change, tmp_path):
    play(study := gate(storage=tmp_path / "s.db"), lambda _: True, 1)
    change(study)
    assert not any(arm.cleared for arm in fa.Study.open(tmp_path / "s.db").result())
    result = play(study, lambda _: True, 1)
    assert (result.passes("all"), result["t1"].n > 30) == (True, True)


def test_any_is_find_one_and_another_goal_is_refused():
    result = fa.identify(lambda _: True, NAMES, REQUIRE, 500, gate="any")
    assert (len(result.chosen), result.passes("any"), result.to_dict()["find"]) == (1, True, 1)
    with pytest.raises(fa.InputError, match="gate cannot go with minimize"):
        gate(minimize="ok")


@pytest.mark.parametrize(
    "asked",
    [
        {"require": "x <= baseline(x) + 0.5", "baseline": "n=0"},
        {"require": "x <= 1 for each kind", "items": {at: {"kind": at % 2} for at in range(999)}},
        {"require": "x <= 1", "assume": "x rises with n"},
        {"require": "x <= 1", "items": 300, "scope": "items"},
        {"require": fa.Ball([0], 1), "metrics": ["x"]},
    ],
)
@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("top", [0.2, 2])
def test_it_goes_with_other_keywords(asked, together, top):
    rng = np.random.default_rng(0)

    def one(trial):
        return {"x": (top if trial.params["n"] == 3 else 0.1) + rng.uniform(0, 0.1)}

    measure = (lambda trials: list(map(one, trials))) if together else one
    result = fa.identify(
        measure, fa.grid(n=range(4)), budget=9999, gate="all", together=together, **asked
    )
    assert (result.decided, result.passes("all")) == (True, top < 1)


def test_the_flag_is_the_goal_and_unsure_sets_the_status(cli):
    Path("t.csv").write_text("arm,ok\n" + "a,true\nb,true\n" * 18)
    command = ["check", "t.csv", "--arm", "arm", "--require", REQUIRE, "--gate", "all"]
    cli(*command)
    cli(*command, "--find", "all", status=4)
    assert "not sure" in cli(*command, "--find", "all", "--unsure", 0).stdout
    cli(*command, "--find", "all", "--unsure", 125, status=125)
    Path("t.csv").write_text("arm,ok\n" + "a,true\nb,true\nb,\n" * 18)
    cli(*command, "--unsure", 0, status=4)


def test_a_stored_study_keeps_its_question(cli):
    Path("s.toml").write_text(f'arms = ["a", "b"]\nrequire = ["{REQUIRE}"]\nbudget = 99')
    for name, first, second in [("1.db", [], ["--gate", "all"]), ("2.db", ["--gate", "all"], [])]:
        cli("init", "s.toml", "--study", name, *first)
        cli("init", "s.toml", "--study", name, *second)
        assert fa.Study.open(name).settings["gate"] == ("all" if first else None)


def test_trials_that_were_under_way_at_a_change_clear_no_arm():
    """Otherwise the quick failures would be dropped, and the slow successes kept."""
    study = fa.Study(["a", "b"], REQUIRE, 1000, gate="all")
    study.tell(study.ask(1, arm="b")[0], True)
    trials = study.ask(25, arm="a")
    study.skip(["b"])
    for trial in trials:
        study.tell(trial, True)
    assert not study.result()["a"].cleared


def test_the_gate_any_does_not_pass_the_gate_all():
    result = fa.identify(lambda x: x.arm == "good", ["bad", "good"], REQUIRE, 500, gate="any")
    assert (result.passes("any"), result.passes("all")) == (True, False)
