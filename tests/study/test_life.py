"""Changes to a study under way. Each is checked on the study and on its file opened afresh."""

import pytest
from helpers import MEANS, REQUIRE, drive, measure, records

import feasarm as fa


@pytest.fixture
def path(tmp_path):
    return tmp_path / "study.db"


def result_of(study, path):
    assert fa.Study.open(path).result().to_dict() == study.result().to_dict()
    return study.result()


def test_abandoned_trials_come_back_as_they_were_and_cost_nothing_more(path):
    study = fa.Study(list(MEANS), REQUIRE, 6, items=50, storage=path)
    abandoned = study.ask(6)
    assert (study.ask(), study.done) == ([], False)
    assert study.release(older_than=3600) == []
    assert study.release([abandoned[1]]) == [abandoned[1]]
    assert len(study.release()) == 5
    again = drive(fa.Study.open(path), batch=4)
    assert [(t, t.item) for t in again] == [(t, t.item) for t in abandoned]
    assert (result_of(study, path).spent, study.done) == (6, True)


def test_a_late_result_of_a_released_trial_is_still_taken(path):
    study = fa.Study(["a"], "x <= 0", 1, storage=path)
    (trial,) = study.ask()
    study.release()
    study.tell(trial, 1)
    assert (study.ask(), result_of(study, path).spent) == ([], 1)


def test_extending_the_budget_lets_the_first_script_go_on(path):
    def start():
        return fa.Study(list(MEANS), REQUIRE, 20, storage=path)

    drive(study := start())
    study.extend(15)
    assert len(drive(start())) == 15
    assert result_of(study, path).spent == 35


def test_added_arms_are_measured_and_earlier_verdicts_stand(path):
    study = fa.Study(["good", "weak"], REQUIRE, 2000, storage=path)
    drive(study, batch=10)
    before = list(study.result())
    study.add_arms(["dear"])
    assert {trial.arm for trial in drive(study, batch=10)} == {"dear"}
    assert list(result_of(study, path))[:2] == before
    assert study.result()["dear"].settled
    with pytest.raises(fa.InputError, match="already has good"):
        study.add_arms(["good"])


def test_new_requirements_judge_the_stored_results_again(path):
    study = fa.Study(list(MEANS), "score >= 0.5", 400, strategy="uniform", storage=path)
    spent = len(drive(study, batch=50))
    with pytest.raises(fa.InputError, match="Did you mean 'cost'"):
        study.revise("cots <= 2")
    with pytest.raises(fa.InputError, match="outside its range"):
        study.revise(REQUIRE, ranges={"cost": (0, 2)})
    assert study.result().feasible == ["good", "close", "dear"]
    study.revise(["score >= 0.5", "p90(cost) <= 2"])
    result = result_of(study, path)
    assert (result.feasible, result.spent) == (["good"], spent)
    assert "changed after results" in result.warnings[0]
    with pytest.raises(fa.InputError, match="different study: require"):
        fa.Study(list(MEANS), "score >= 0.5", 400, strategy="uniform", storage=path)


def test_a_correction_can_overturn_a_verdict(path):
    study = fa.Study(["a"], "x <= 2", 3, storage=path)
    drive(study, lambda trial: {"x": [1.1, 12, 1.3][trial.id], "y": 7})
    study.correct(1, {"x": 1.2})
    assert result_of(study, path)["a"].means == pytest.approx({"x": 1.2, "y": 7})
    assert study.result().feasible == ["a"]
    with pytest.raises(fa.InputError, match="no metric 'z'"):
        study.correct(1, {"z": 1})


def test_imported_results_are_free_shuffled_and_never_counted_twice(path):
    study = fa.Study(["even", "low"], "x <= 0.5", 10, storage=path)
    earlier = records(even=[0] * 100 + [1] * 101, low=[0] * 40)
    assert study.import_results(earlier) == 241
    result = result_of(study, path)
    assert (result.spent, result.unsettled, result["even"].n) == (0, ["even"], 201)
    with pytest.raises(fa.InputError, match="imported already"):
        study.import_results(earlier)
    with pytest.raises(fa.TableError, match="no arm 'lo'"):
        study.import_results(records(lo=[1]))
    assert len(drive(study, lambda trial: trial.id % 2)) == 10


def test_an_imported_item_is_not_measured_again(path):
    study = fa.Study(["a"], "x <= 2", items=list("uvwx"), storage=path)
    study.import_results([{"arm": "a", "item": item, "x": 1.5} for item in "vx"])
    assert sorted(trial.item for trial in drive(study, lambda trial: 2.0)) == ["u", "w"]
    arm = result_of(study, path)["a"]
    assert (arm.means["x"], arm.guarantee) == (1.75, "exact")


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl", ".xlsx"])
def test_an_export_holds_every_trial_and_can_be_checked_or_imported(suffix, tmp_path):
    require = [*REQUIRE, "failed <= 0.5"]
    study = fa.Study(list(MEANS), require, 100)
    *done, failed, _pending = study.ask(42)
    for trial in done:
        study.tell(trial, measure(trial))
    study.fail(failed, "lost")
    rows = study.export(out := tmp_path / f"all{suffix}")
    assert [row["status"] for row in rows] == ["done"] * 40 + ["failed", "pending"]

    other = fa.Study(list(MEANS), require, 100)
    other.import_results(out)
    for result in (fa.check(out, arm="arm", require=require), other.result()):
        for arm in study.result():
            assert result[arm.name].means == pytest.approx(arm.means)


def test_an_export_moves_to_another_study_but_not_into_its_own(tmp_path):
    old, new = (fa.Study(list(MEANS), REQUIRE, 100, seed=seed) for seed in (0, 1))
    drive(old, most=12)
    old.ask(3)
    old.export(path := tmp_path / "old.csv")
    with pytest.raises(fa.InputError, match="own results"):
        old.import_results(path)
    assert new.import_results(path) == 12
    for before, after in zip(old.result(), new.result(), strict=True):
        assert (after.n, after.blanks) == (before.n, {})
        assert after.means["cost"] == pytest.approx(before.means["cost"])
