"""Changes to a study under way. Each is checked on the study and on its file opened afresh."""

import numpy as np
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
    with pytest.raises(fa.TableError, match="no candidate 'lo'"):
        study.import_results(records(lo=[1]))
    assert len(drive(study, lambda trial: trial.id % 2)) == 10


def test_an_imported_item_is_not_measured_again(path):
    study = fa.Study(["a"], "x <= 2", items=list("uvwx"), storage=path, scope="items")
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


def test_added_arms_do_not_start_on_the_items_already_seen(path):
    study = fa.Study(["a"], "x <= 0.5", 40, items=1000, storage=path)
    seen = {trial.item for trial in drive(study, lambda trial: trial.id % 2)}
    study.add_arms(["tuned", "too"])
    study.extend(40)
    asked = study.ask(40)
    tuned, too = ([t.item for t in asked if t.arm == name] for name in ("tuned", "too"))
    assert tuned[:10] == too[:10]
    assert len(set(tuned) - seen) >= 0.75 * len(tuned) > 10
    assert fa.Study.open(path).export() == study.export()


def test_studies_with_neighbouring_seeds_share_no_trial_seeds():
    studies = [fa.Study(["a"], "x <= 0", 500, seed=seed) for seed in range(4)]
    assert len({trial.seed for study in studies for trial in study.ask(500)}) == 2000


def test_a_new_tolerance_on_a_curved_region_is_a_change_of_requirements():
    drive(study := fa.Study(["a"], fa.Ball([0], 1), 3), lambda trial: [trial.id])
    study.revise(tolerance=0.5)
    assert "changed after results" in study.result().warnings[0]


@pytest.mark.parametrize("values", [[0, 1, 1, 0, 0, 0, 1, 0] * 3, [n / 7 for n in range(24)]])
def test_a_table_that_has_grown_is_not_counted_twice(values, path):
    study = fa.Study(["a", "b"], "x <= 0.5", 10, storage=path)
    study.import_results(records(a=values[:10], b=values[:5]))
    with pytest.raises(fa.InputError, match="15 of these rows have been imported already"):
        fa.Study.open(path).import_results(records(a=values, b=values))
    assert study.import_results(records(a=values[10:], b=values[5:])) == 33
    assert study.import_results(records(a=values[:10], b=values[:5]), allow_repeats=True) == 15


def test_one_new_row_does_not_let_in_the_studys_own_export():
    drive(study := fa.Study(["a"], "x <= 0.5", 10), lambda trial: trial.id / 7)
    with pytest.raises(fa.InputError, match="own results"):
        study.import_results([*study.export(), {"arm": "a", "x": 3, "failed": 0}])


def test_an_exported_crash_is_not_a_fast_trial():
    study = fa.Study(["a"], "seconds <= 1", 3)
    slow, *crashed = study.ask(3)
    study.tell(slow, {"seconds": 2})
    for trial in crashed:
        study.fail(trial, "crashed", {"seconds": 0.01})
    assert fa.check(study.export(), arm="arm", require="seconds <= 1")["a"].means["seconds"] == 2
    assert study.export()[1]["failure.seconds"] == 0.01


def test_failed_trials_can_be_retried(path):
    study = fa.Study(["a"], "x <= 0.5", items=6, storage=path, scope="items")
    asked = study.ask(6)
    for trial in asked:
        study.fail(trial, "outage") if trial.id > 1 else study.tell(trial, 0)
    assert "No items are left for a" in " ".join(study.result().warnings)
    assert study.retry() == asked[2:]
    assert (result_of(study, path).unsettled, study.done) == (["a"], False)
    study.fail(study.ask()[0], "again")
    study.retry([2])
    assert drive(study, lambda trial: 1) == asked[2:]
    arm = result_of(study, path)["a"]
    assert (arm.feasible, arm.guarantee, arm.n, arm.failures) == (False, "approximate", 6, 0)


def test_a_correction_can_mark_a_trial_as_failed(path):
    drive(study := fa.Study(["a"], "x <= 2", 2, storage=path), lambda trial: 9 * trial.id)
    study.correct(1, error="contaminated")
    arm = result_of(study, path)["a"]
    assert (arm.means["x"], arm.failures) == (0, 1)


def test_retried_trials_stay_within_a_budget_in_money(path):
    study = fa.Study(["a"], "x <= 0.5", 10, cost="usd", storage=path)
    first, *others = study.ask(40)
    study.tell(first, {"x": 0, "usd": 1})
    for trial in others:
        study.fail(trial, "outage", {"usd": 0})
    study.retry()
    drive(study, lambda trial: {"x": trial.id % 2, "usd": 1}, batch=4)
    assert (result_of(study, path).spent, study.done) == (10, True)
    study.extend(2)
    assert [trial.id for trial in study.ask(5)] == [10, 11]


def test_an_imported_failure_is_not_retried():
    study = fa.Study(["a"], "x <= 2", 2)
    study.import_results(records(a=[1]))
    study.correct(0, error="contaminated")
    assert (study.retry(), study.result()["a"].failures) == ([], 1)


DRAWS = {
    "0/1": lambda rng, count: rng.integers(0, 2, count),
    "half stars": lambda rng, count: rng.integers(2, 11, count) / 2,
    "milliseconds": lambda rng, count: rng.integers(100, 900, count),
    "seconds": lambda rng, count: rng.random(count),
}


@pytest.mark.parametrize("kind", ["milliseconds", "seconds"])
@pytest.mark.parametrize("window", [slice(50, 100), slice(20, 80), slice(60, 150)])
def test_a_table_that_overlaps_earlier_ones_is_refused(kind, window):
    a, b = DRAWS[kind](np.random.default_rng(0), (2, 150)).tolist()
    study = fa.Study(["a", "b"], "x <= 0.5", 10)
    for part in (slice(50), slice(50, 100)):
        study.import_results(records(a=a[part], b=b[part]))
    with pytest.raises(fa.InputError, match="imported already"):
        study.import_results(records(a=a[window], b=b[window]))


@pytest.mark.parametrize("kind", DRAWS)
def test_new_rows_are_not_taken_for_old_ones(kind):
    rng = np.random.default_rng(0)
    for _ in range(10):
        study = fa.Study(["a", "b"], "x <= 0.5", 10)
        for count in (2, 300, 20, 60):
            a, b = DRAWS[kind](rng, (2, count)).tolist()
            rows = [row | {"trial": at} for at, row in enumerate(records(a=a, b=b))]
            assert study.import_results(rows) == 2 * count
