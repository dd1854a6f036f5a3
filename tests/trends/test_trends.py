"""Declared trends: what they save, what follows from them, and what happens if they are false."""

import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import trends
from helpers import at_most, drive

import feasarm as fa

pytestmark = pytest.mark.filterwarnings("ignore::feasarm.FeasarmWarning")
LOADS, FALLS = fa.grid(load=range(1, 21)), "ok falls with load"
GOOD = [f"load={n}" for n in range(1, 13)]


def step(trial):
    return {
        "ok": np.random.default_rng(trial.seed).random() < (0.9, 0.3)[trial.params["load"] > 12]
    }


def run(measure=step, arms=LOADS, require="ok >= 60%", budget=20_000, **keywords):
    drive(study := fa.Study(arms, require, budget, **{"assume": FALLS} | keywords), measure)
    return study.result()


def table(count=200):
    rng = np.random.default_rng(0)
    loads = np.repeat(range(1, 21), count)
    return pd.DataFrame(
        {"load": loads, "ok": rng.random(len(loads)) < np.where(loads > 12, 0.3, 0.9)}
    )


def test_only_the_edge_is_measured_and_the_rest_follows_from_it():
    result = run()
    assert (result.feasible, result.decided) == (GOOD, True)
    assert 3 * result.spent < run(assume=None).spent
    assert (result["load=5"].implied_by, result["load=12"].implied_by) == (("load=12",), ())
    assert "Holds up to load=12; fails from load=13." in str(result)
    assert result.to_frame().set_index("load").loc[5, "implied_by"] == "load=12"


@pytest.mark.parametrize("goal", [{"maximize": "params.load"}, {"find": 3}])
def test_a_chosen_arm_is_settled_by_its_own_results(goal):
    result = run(**goal)
    assert result.decided
    assert all(name in GOOD and not result[name].implied_by for name in result.chosen)
    assert "find" in goal or result.chosen == ["load=12"]


def test_text_is_ordered_as_it_was_given():
    sizes = ["small", "medium", "large", "huge"]
    result = run(
        lambda trial: {"ok": trial.params["size"] in sizes[2:]},
        fa.grid(size=sizes),
        assume="ok rises with size",
        minimize="params.size",
    )
    assert (result.chosen, result.decided) == (["size=large"], True)


def test_two_parameters_and_two_opposite_trends():
    def measure(trial):
        dose, age = trial.params["dose"], trial.params["age"]
        return {"works": dose > 3, "safe": dose + age < 9}

    assume = ["works rises with dose", "safe falls with dose", "safe falls with age"]
    arms = fa.grid(dose=range(1, 9), age=range(1, 5))
    result = run(measure, arms, ["works >= 50%", "safe >= 50%"], assume=assume)
    assert result.feasible == [name for name, x in arms.items() if 3 < x["dose"] < 9 - x["age"]]
    assert result.decided


def test_a_backwards_trend_is_noticed_and_dropped():
    result = run(assume="ok rises with load")
    assert (result.feasible, result.decided) == (GOOD, True)
    assert result.to_dict()["contradicted"] == ["ok rises with load"]
    assert not any(arm.implied_by for arm in result)
    assert "does plainly worse than" in result.warnings[0]


@pytest.mark.parametrize(("low", "high"), [(0.15, 0.9), (0.0, 0.22)])
def test_a_study_goes_on_while_the_ends_look_the_wrong_way_round(low, high):
    """One end is settled at once, and the other is too near the limit to speak against it."""
    met = Counter()

    def measure(trial):
        met[trial.arm] += 1
        count, rate = met[trial.arm], low if trial.params["commit"] < 4 else high
        return {"bad": round(count * rate) > round((count - 1) * rate)}

    commits = fa.grid(commit=range(8))
    result = fa.identify(measure, commits, "bad <= 0.19", 3000, assume="bad falls with commit")
    assert result.to_dict()["contradicted"] == ["bad falls with commit"]
    assert result.feasible == list(commits)[:4]


def test_an_overloaded_server_that_answers_a_few_quickly_vouches_for_nothing():
    def measure(trial):
        load, luck = trial.params["load"], np.random.default_rng(trial.seed).random()
        if load > 10 and luck < 0.7:
            raise RuntimeError("refused")
        return {"ms": 10 + luck if load > 10 or load < 4 else 500 + luck}

    require = ["median(ms) <= 100", "failed <= 90%"]
    result = fa.identify(measure, LOADS, require, 6000, assume="ms rises with load")
    assert not any(
        result[f"load={n}"].settled and result[f"load={n}"].feasible for n in range(4, 11)
    )


def test_a_flat_stretch_a_hair_past_the_bound_seldom_passes():
    rows = [{"load": n, "ok": k < 499} for n in range(10) for k in range(1000)]
    problem = fa.Problem.from_table(rows, arm="load", require="ok >= 50%")
    played = fa.simulate(problem, budget=3000, runs=400, confidence=0.9, assume=FALLS)
    assert 0 < played.settled_error_rate <= at_most(0.1, 400)


def test_a_stored_study_resumes_gains_arms_and_loses_its_trend(tmp_path):
    keywords = {"assume": FALLS, "storage": tmp_path / "study.db"}
    with fa.Study(LOADS, "ok >= 60%", 20_000, **keywords) as study:
        drive(study, step, most=30)
    with fa.Study.open(keywords["storage"]) as study:
        drive(study, step)
        assert study.result().spent == run().spent
        study.add_arms({"load=0.5": {"load": 0.5}, "load=30": {"load": 30}})
        added = study.result()
        assert (added["load=0.5"].feasible, added["load=30"].feasible) == (True, False)
        assert added.decided
        study.revise(assume=[])
        assert not study.result()["load=5"].settled


def test_with_a_baseline_and_slices():
    def measure(trial):
        worse = trial.params["load"] > 12 and trial.item % 2
        return {"ok": bool(trial.item % 10 < 8 and not worse)}

    result = run(
        measure,
        {"prod": {"load": 0}} | LOADS,
        "ok >= baseline(ok) - 20% for each kind",
        baseline="prod",
        items={n: {"kind": n % 2} for n in range(2000)},
    )
    assert (result.feasible, result.decided) == (GOOD, True)
    assert result["load=5"].implied_by


def test_tables_and_their_reports(cli, tmp_path):
    rows = table()
    rows[(rows.load != 5) | (rows.index % 200 < 2)].to_csv(path := tmp_path / "t.csv", index=False)
    asked = [path, "--arm", "load", "--require", "ok >= 60%", "--assume", FALLS]
    reports = [word for end in ("html", "md", "png") for word in ("-o", tmp_path / f"r.{end}")]
    answer = json.loads(cli("check", *asked, "--json", *reports).stdout)
    assert (len(answer["feasible"]), answer["decided"]) == (12, True)
    assert "follows from" in (page := (tmp_path / "r.html").read_text(encoding="utf-8"))
    assert "meets, by the trend" in page
    assert "Holds up to load=12" in (tmp_path / "r.md").read_text(encoding="utf-8")
    plain, ordered = (
        fa.replay(rows, arm="load", require="ok >= 60%", assume=x) for x in (None, FALLS)
    )
    assert (ordered.feasible, 2 * ordered.spent < plain.spent) == (plain.feasible, True)


@pytest.mark.parametrize(
    ("assume", "said"),
    [
        ("okk falls with load", "Did you mean 'ok'"),
        ("ok falls with lode", "Did you mean 'load'"),
        ("ok sinks with load", "rises with"),
        ([FALLS, "ok rises with load"], "ok rises with load"),
    ],
)
def test_a_mistake_is_pointed_at(assume, said):
    with pytest.raises(fa.InputError, match=said):
        run(assume=assume)


def test_a_short_budget_first_secures_a_bracket():
    widths = trends.brackets(100, 12)
    assert (widths.max() < np.inf, np.median(widths) <= 6) == (True, True)


def test_a_fine_grid_gets_a_bracket_too():
    """With five times as many rates, the next one is hardly clearer than its neighbour."""
    case = trends.CASES["capacity"]._replace(
        arms=fa.grid(rate=range(2, 402, 2)), require=["median(ms) <= 75"]
    )
    sides = [{arm.feasible for arm in case.study(seed, 70) if arm.settled} for seed in range(20)]
    assert sides.count({True, False}) >= 14


def test_no_arm_is_passed_over_once_the_trend_is_dropped():
    """Then no other arm's verdict says anything of it, and the guess needs its own results."""
    case = trends.CASES["commits"]
    for seed in range(3):
        result = case.study(seed, 4000, assume="fails falls with commit", **case.best)
        assert result.chosen == ["commit=40"]


def test_the_headline_calls_only_the_settled_part_sure():
    text = str(run(budget=60))
    assert ("ot sure" in text, "\nThat is sure" in text) == (True, False)
