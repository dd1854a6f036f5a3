"""`together=True`: one measurement is a round, with a trial of every arm that is still open."""

import subprocess
import sys

import flaky
import numpy as np
import pandas as pd
import pytest

import feasarm as fa

RATES = {"good": 1, "bad": 0, "close": 0.81}


def measure(trials):
    draw = np.random.default_rng(trials[0].seed).random()
    return [{"ok": draw < RATES[trial.arm], "usd": 1 + RATES[trial.arm] + draw} for trial in trials]


def study(budget=100, **keywords):
    return fa.Study(list(RATES), "ok >= 80%", budget, together=True, **keywords)


@pytest.mark.parametrize("items", [None, 500])
@pytest.mark.parametrize("workers", [1, 3])
def test_the_budget_counts_rounds_and_settled_arms_drop_out(items, workers):
    seen = []
    result = fa.identify(
        lambda trials: seen.append(trials) or measure(trials), list(RATES), "ok >= 80%", 100,
        items=items, together=True, workers=workers,
    )  # fmt: skip
    assert (result.spent, result.measured, len(seen), result["close"].n) == (100,) * 4
    assert all(len({(x.round, x.item, x.seed) for x in each}) == 1 for each in seen)
    assert result["bad"].settled_at <= result["bad"].n < 12
    assert "100 rounds of a budget of 100" in str(result)
    assert result.needed.typical >= 100


def test_ask_hands_out_whole_rounds_which_are_read_in_their_order():
    asked = (opened := study()).ask(12)
    assert [trial.round for trial in asked] == [at for at in range(12) for _ in RATES]
    opened.tell(asked[3:], [{"ok": False}] * 33)
    assert (opened.result().spent, opened.result().decided) == (11, False)
    opened.tell(asked[:3], [{"ok": False}] * 3)
    assert opened.result().decided


def test_a_round_is_stored_whole_or_not_at_all():
    asked = (opened := study()).ask()
    with pytest.raises(fa.InputError):
        opened.tell(asked, [{"ok": True}, {"ok": "what"}, {"ok": True}])
    assert len(opened.pending) == 3
    opened.tell(asked, [{"ok": True}, ValueError("broke"), {"ok": True}])
    assert [(arm.n, arm.failures) for arm in opened.result()] == [(1, 0), (0, 1), (1, 0)]


def test_an_exception_fails_all_trials_of_its_round():
    def flawed(trials):
        return 1 / 0 if trials[0].round == 1 else measure(trials)

    with pytest.warns(fa.FeasarmWarning):
        result = fa.identify(flawed, list(RATES), "ok >= 80%", 3, together=True)
    assert [(arm.n, arm.failures) for arm in result] == [(2, 1)] * 3


def test_a_round_that_is_released_comes_back_whole_and_free():
    first = (opened := study(budget=2)).ask(2)
    opened.release(outage=True)
    assert (opened.ask(), opened.ask(5)) == (first[:3], first[3:])


def test_a_run_that_is_killed_in_a_round_resumes_with_that_round(tmp_path):
    script = (
        "import os, sys, feasarm as fa\n"
        "def measure(trials):\n"
        "    if trials[0].round == 4 and len(sys.argv) > 1: os._exit(9)\n"
        "    return [True] * len(trials)\n"
        "r = fa.identify(measure, 'a b'.split(), 'ok >= 80%', 50, together=True, gate='all', "
        "storage='s.db')\nprint(r.spent, r.measured, r.passes('all'))"
    )

    def run(*more):
        words = [sys.executable, "-c", script, *more]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)

    assert run("die").returncode == 9
    assert run().stdout.split() == ["18", "14", "True"]


@pytest.mark.parametrize("items", [None, 9])
def test_record_charges_an_item_once(items):
    opened = study(budget=2, items=items)
    for item in range(2):
        for arm in RATES:
            opened.record(arm, True, item=item if items else None)
    assert opened.result().spent == 2
    with pytest.raises(fa.InputError, match="used up"):
        opened.record("good", True, item=2 if items else None)


def test_an_added_arm_catches_up_on_the_earliest_item_that_it_lacks():
    opened = study(items=50)
    opened.tell(first := opened.ask(2), [True] * 6)
    opened.add_arms(["late"], tuned=False)
    assert [(trial.arm, trial.item) for trial in opened.ask()] == [("late", first[0].item)]


def test_a_cost_adds_up_over_the_trials_and_an_objective_is_decided():
    asked = {"together": True, "minimize": "usd", "cost": "usd"}
    result = fa.identify(measure, list(RATES), "ok >= 50%", 5000, **asked)
    assert (result.decided, result.chosen, result.best_sure) == (True, ["close"], ["close"])
    assert result.spent == pytest.approx(sum(arm.n * arm.means["usd"] for arm in result))


def test_replay_simulate_and_plan_count_rounds():
    rows = pd.DataFrame([{"arm": x, "item": at, "ok": True} for x in "abc" for at in range(500)])
    asked = {"together": True, "gate": "all"}
    replayed = fa.replay(
        rows, arm="arm", item="item", require="ok >= 80%", scope="population", **asked
    )
    problem = fa.Problem.bernoulli([[1.0]] * 3, require="ok >= 80%", metrics=["ok"])
    made = fa.plan(problem, **asked)
    assert (replayed.spent, flaky.gate([1] * 3, 5, **asked).mean_spent) == (18, 18)
    assert (made.settle_budget.typical, "18 rounds" in str(made)) == (18, True)


def test_an_undecided_answer_names_a_safe_threshold_before_its_guess():
    result = flaky.threshold(2000, 0)
    (sure,) = result.best_sure
    assert result[sure].settled
    assert result[sure].params["cut"] == min(
        x.params["cut"] for x in result if x.settled and x.feasible
    )
    assert f"Not decided yet. {sure} is the best so far that is sure" in str(result)


@pytest.mark.parametrize(
    ("keywords", "said"),
    [({"per_call": 4}, "per_call cannot go with together"), ({"strategy": "md-apt"}, "md-apt")],
)
def test_what_cannot_go_with_it_is_refused_by_name(keywords, said):
    with pytest.raises(fa.InputError, match=said):
        fa.identify(measure, list(RATES), "ok >= 80%", 9, together=True, **keywords)
