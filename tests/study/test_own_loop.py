"""record, order, wants and ask(arm=)."""

import numpy as np
import pytest

import feasarm as fa


def drive(study, arms, value):
    for arm in arms:
        for item in study.order(arm):
            if not study.wants(arm):
                break
            study.record(arm, value(arm, item), item=item)
    return study.result()


def test_recording_in_order_gives_what_asking_gives():
    table = np.random.default_rng(0).random((2, 400)) < [[0.9], [0.6]]

    def value(arm, item):
        return {"ok": bool(table[int(arm == "b"), item])}

    asked = fa.identify(lambda t: value(t.arm, t.item), ["a", "b"], "ok >= 0.75", items=400)
    recorded = drive(fa.Study(["a", "b"], "ok >= 0.75", items=400), "ab", value)
    assert [(arm.n, arm.feasible, arm.guarantee) for arm in recorded] == [
        (arm.n, arm.feasible, "exact") for arm in asked
    ]


def test_a_sorted_file_settles_nothing_until_the_rest_cannot_matter():
    study = fa.Study(["a"], "ok >= 0.5", items=200, scope="items")
    gap, *others = study.order("a")
    for count, item in enumerate(sorted(others), 1):  # its first 60 items fail
        study.record("a", {"ok": count > 60}, item=item)
        if count == 60:
            assert "study.order(arm)" in " ".join(study.result().warnings)
        assert study.result()["a"].settled == (count > 160)
    assert (study.result()["a"].guarantee, study.result().feasible) == ("exact", ["a"])
    study.record("a", {"ok": False}, item=gap)
    assert study.result().passes("all")


def test_quick_results_that_are_good_do_not_pass_a_bad_arm():
    wrong = 0
    for seed in range(40):
        study, rng = fa.Study(["a"], "ok >= 0.7", items=300, seed=seed), np.random.default_rng(seed)
        good = rng.permutation(300) < 200
        order = study.order("a")
        ends = np.arange(300) // 64 + np.where(good[order], 1, 10)
        for slot in ends.argsort(kind="stable"):
            if study.wants("a"):
                item = order[slot]
                study.record("a", {"ok": bool(good[item])}, item=item)
        wrong += study.result().feasible == ["a"]
    assert wrong <= 3


def test_repeats_conflicts_pending_trials_and_the_budget(tmp_path):
    study = fa.Study(["a", "b"], "x >= 0", 3, items=["p", "q"], storage=tmp_path / "s.db")
    study.record("a", {"x": 1}, item="p")
    study.record("a", {"x": 1}, item="p")
    with pytest.raises(fa.ConflictError):
        study.record("a", {"x": 2}, item="p")
    (trial,) = study.ask(arm="b")
    study.record("a", item="q", error="out of memory")
    assert not study.wants("b")
    with pytest.raises(fa.InputError, match="budget of 3 is used up"):
        study.record("b", {"x": 1}, item=study.order("b")[1])
    study.record("b", {"x": 5}, item=trial.item)
    study.backup(tmp_path / "copy.db")
    for name in ("s.db", "copy.db"):
        again = fa.Study.open(tmp_path / name).result()
        assert [(arm.n, arm.failures) for arm in again] == [(1, 1), (1, 0)]
    assert [(t.arm, t.item) for t in study.retry()] == [("a", "q")]
    assert study.wants("a")


@pytest.mark.parametrize(
    ("items", "arguments", "message"),
    [
        (["one"], {"arm": "aa", "values": {"x": 1}, "item": "one"}, "no candidate 'aa'"),
        (["one"], {"arm": "a", "values": {"x": 1}, "item": "onne"}, "no item 'onne'.*'one'"),
        (["one"], {"arm": "a", "values": {"x": 1}}, "which one"),
        (None, {"arm": "a", "values": {"x": 1}, "item": 3}, "has no items"),
        (None, {"arm": "a"}, "Nothing to record"),
        (None, {"arm": "a", "values": {"y": 1}}, "no metric 'x'"),
    ],
)
def test_a_bad_record_changes_nothing(items, arguments, message):
    study = fa.Study(["a"], "x >= 0", 10, items=items)
    with pytest.raises(fa.InputError, match=message):
        study.record(**arguments)
    assert study.export() == []


def test_one_arm_is_asked_for_in_order_with_released_trials_first():
    study = fa.Study(["a", "b"], "ok >= 0.5", 70, items=50)
    first = study.ask(5, arm="b")
    study.release(first[1:3])
    second = study.ask(100, arm="b")
    assert [t.item for t in first + second[2:]] == study.order("b")
    assert second[:2] == first[1:3]
    assert {t.arm for t in study.ask(100)} == {"a"}
    assert len(study.pending) == 70
    study.extend(10)
    for trial in study.pending:
        study.tell(trial, {"ok": True})
    assert study.ask(arm="a") == []


@pytest.mark.parametrize("way", ["record", "ask"])
def test_they_mix_with_a_goal_a_baseline_and_slices(way):
    items = {n: {"level": "hard" if n % 4 == 0 else "easy"} for n in range(1200)}
    rates = {"prod": 0.6, "weak": 0.2, "good": 0.9, "dear": 0.9}
    draws = np.random.default_rng(1).random(1200)
    study = fa.Study(
        {name: {"price": at} for at, name in enumerate(rates)},
        "ok >= baseline(ok) - 5% where level = 'hard'",
        items=items,
        baseline="prod",
        minimize="params.price",
    )
    if way == "record":
        drive(study, rates, lambda arm, item: {"ok": bool(draws[item] < rates[arm])})
    for arm in list(rates) * 20 * (way == "ask"):
        for trial in study.ask(8, arm=arm):
            assert items[trial.item]["level"] == "hard"
            study.tell(trial, {"ok": bool(draws[trial.item] < rates[arm])})
    result = study.result()
    assert (result.chosen, result.guarantee, study.wants("dear")) == (["good"], "exact", False)


def test_arms_that_are_expected_get_more_of_the_error_but_only_before_any_trial(tmp_path):
    def needs(expects, begun):
        path = tmp_path / f"{expects}-{begun}.db"
        if begun:
            fa.Study(["first"], "ok >= 50%", 100, storage=path).ask()
        reserve = {"reserve": 0.5} if expects else {}
        study = fa.Study(["first"], "ok >= 50%", 100, storage=path, **reserve)
        study.add_arms(["second"])
        study = fa.Study.open(path)
        while study.wants("second"):
            study.record("second", {"ok": True})
        return study.result()["second"].n

    assert needs(True, False) < needs(False, False) == needs(True, True)
