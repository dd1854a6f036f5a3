"""Values that are absent in less obvious ways must not be taken for good ones."""

import numpy as np
import pandas as pd
import pytest

import feasarm as fa


def play(study, measure):
    while trials := study.ask(20):
        for trial in trials:
            values = measure(trial)
            study.fail(trial) if values is None else study.tell(trial, values)
    return study.result()


def test_a_ratios_empty_rows_do_not_bias_a_sum_of_faces():
    rng, wrong = np.random.default_rng(0), 0

    def measure(_):
        predicted = bool(rng.random() < 0.099)
        return {"pred": predicted, "tp": predicted and bool(rng.random() < 0.801)}

    for _ in range(20):
        study = fa.Study(["a"], ["mean(tp) / mean(pred) >= 0.8", "pred <= 0.1"], 2000)
        wrong += (arm := play(study, measure)["a"]).settled and not arm.feasible
    assert wrong <= 2


@pytest.mark.parametrize("values", [(0.2, 0.3, 0.4), (0, 0.0, 0)])
def test_a_column_with_gaps_has_no_known_limits(values):
    rows = [("a", n, values[n % 3] if n < 70 else None, int(n >= 70)) for n in range(100)]
    table = pd.DataFrame(rows, columns=["arm", "item", "wait", "failed"])
    assert fa.replay(table, arm="arm", item="item", require="wait <= 0.5").guarantee != "exact"


def test_a_time_that_was_cut_off_proves_no_mean():
    rows = [("a", 0.1 if n % 5 else 2.0, int(n % 5 == 0)) for n in range(1000)]
    table, ranges = pd.DataFrame(rows, columns=["arm", "seconds", "failed"]), {"seconds": (0, 30)}
    assert not fa.check(table, arm="arm", require="seconds <= 1", ranges=ranges).passes("all")
    study = fa.Study(["hangs", "steady"], [], items=20, minimize="seconds", ranges=ranges)
    while trials := (lease := study.lease({})).ask(1):
        if trials[0].arm == "hangs" and trials[0].item % 4 == 0:
            lease.report(trials[0], {}, error="timed out", seconds=0.08, timed_out=True)
        else:
            lease.report(trials[0], {}, seconds=0.04 * (trials[0].arm == "steady"))
    assert study.result().guarantee != "exact"


def test_a_failed_repeat_beside_empty_ones_is_missing():
    rows = [(n, True, True, 0) for n in range(100)] * 2
    rows += [row for n in range(100, 200) for row in [(n, False, False, 0), (n, None, None, 1)]]
    table = pd.DataFrame(rows, columns=["item", "tp", "pred", "failed"]).assign(arm="a")
    result = fa.check(table, arm="arm", item="item", require="mean(tp) / mean(pred) >= 0.9")
    assert not result.passes("all")


def test_a_stray_value_does_not_turn_failures_into_results():
    table = pd.DataFrame({"arm": "a", "wait": [0, 1.2] * 200, "failed": [2, 0] + [1, 0] * 199})
    with pytest.raises(fa.TableError, match="2 is not 0 or 1"):
        fa.check(table, arm="arm", require="wait <= 1")


def test_an_arm_does_not_win_by_failing():
    def measure(trial):
        if trial.arm == "crashy":
            return None if trial.seed % 10 < 6 else {"ok": True}
        return {"ok": trial.seed % 10 < 6}

    result = play(fa.Study(["crashy", "good"], [], 600, maximize="ok"), measure)
    assert not result.decided
    assert any("crashy leads, but" in note for note in result.warnings)


def test_one_failure_does_not_hold_up_a_clear_duel():
    def measure(trial):
        cost = (1 if trial.arm == "a" else 100) + trial.item / 100
        return None if (trial.arm, trial.item) == ("b", 3) else {"cost": cost}

    result = play(fa.Study(["a", "b"], [], items=25, minimize="cost", scope="items"), measure)
    assert (result.chosen, result.guarantee) == (["a"], "approximate")


def test_samples_that_share_only_some_items_have_no_exact_comparison():
    rows = [(arm, n, arm == "new") for arm in ("old", "new") for n in range(100)][1:]
    table = pd.DataFrame(rows, columns=["arm", "item", "ok"])
    result = fa.check(table, arm="arm", item="item", require="ok > baseline(ok)", baseline="old")
    assert result.guarantee == "approximate"
