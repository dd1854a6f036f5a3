"""What `compare` and the adapters need of a study is open to any program, and is stored."""

import pytest
from helpers import drive

import feasarm as fa


def perfect(_trial):
    return {"ok": True, "x": 0.0}


def test_fewest_and_per_result_are_stored_and_counted(tmp_path):
    keywords = {"fewest": 50, "per_result": 2, "storage": tmp_path / "s.db"}
    assert len(drive(fa.Study(["a"], "ok >= 50%", 60, **keywords), perfect)) == 30
    study = fa.Study.open(tmp_path / "s.db")
    assert (study.result().spent, study.result()["a"].n, study.result().decided) == (60, 60, False)
    study.extend(100)
    drive(study, perfect)
    assert (study.result().spent, study.result()["a"].settled_at) == (100, 100)
    with pytest.raises(fa.InputError, match="fewest is 50 there and 0 here"):
        fa.Study(["a"], "ok >= 50%", 60, per_result=2, storage=tmp_path / "s.db")


def test_a_cross_check_cannot_be_the_only_requirement():
    with pytest.raises(fa.InputError, match="some of the requirements"):
        fa.Study(["a"], "x <= 1", 10, cross_check="x <= 1")


def test_a_withheld_arm_can_fail_but_not_pass(tmp_path):
    study = fa.Study(["good", "bad"], "ok >= 50%", 200, storage=tmp_path / "s.db")
    drive(study, lambda trial: {"ok": trial.arm == "good"})
    study.withhold({"good": "The rig was not calibrated.", "bad": "The rig was not calibrated."})
    result = fa.Study.open(tmp_path / "s.db").result()
    assert (result.unsettled, result.passes("any")) == (["good"], False)
    assert result.warnings == ["The rig was not calibrated."]
    study.withhold({})
    assert study.result().passes("any")


def test_settings_follow_changes_and_cannot_change_the_study():
    study = fa.Study(["a"], "x <= 1", 10)
    study.extend(5)
    study.settings["arms"]["b"] = {}
    assert (study.settings["budget"], study.settings["arms"], study.metrics) == (
        15,
        {"a": {}},
        ["x"],
    )


def test_a_result_that_was_begun_is_taken_after_the_budget():
    study = fa.Study(["a"], "x <= 1", 2)
    assert (study.record("a", {"x": 0}), study.wants("a"), study.wants("a", begun=1)) == (
        0,
        True,
        False,
    )
    study.record("a", {"x": 0})
    assert study.record("a", {"x": 0}, begun=True) == 2
