"""When the budget ends first: the pick, the shortlist and what more it would take."""

import re

import numpy as np
import pandas as pd
import pytest
from helpers import at_most, drive

import feasarm as fa

pytestmark = pytest.mark.filterwarnings("ignore::feasarm.FeasarmWarning")


def leaderboard(seed, arms=20, items=300):
    """The items differ far more than the arms do."""
    rng = np.random.default_rng(seed)
    skills, hardness = rng.normal(0, 0.5, (arms, 1)), rng.normal(0, 2, items)
    ok = rng.logistic(skills - hardness) > 0
    places = np.indices(ok.shape).reshape(2, -1)
    return pd.DataFrame({"arm": places[0], "item": places[1], "ok": ok.ravel()}), ok.mean(axis=1)


def replay(table, **keywords):
    return fa.replay(table, arm="arm", item="item", **{"maximize": "ok"} | keywords)


def test_the_pick_beats_equal_shares_and_the_shortlist_holds_the_best():
    gains, missed, lengths = [], 0, []
    for seed in range(40):
        table, means = leaderboard(seed)
        own, equal = (replay(table, budget=500, strategy=each) for each in ("auto", "uniform"))
        gains.append(means[int(own.chosen[0])] - means[int(equal.chosen[0])])
        missed += means[list(map(int, own.shortlist))].max() < means.max()
        lengths.append(len(own.shortlist))
        assert own.shortlist[0] == own.chosen[0]
    assert np.mean(gains) > 0
    assert missed / 40 <= at_most(0.05, 40)
    later = [len(replay(leaderboard(seed)[0], budget=2000).shortlist) for seed in range(10)]
    assert np.mean(later) < np.mean(lengths) / 2


def test_an_objective_needs_no_requirement():
    result = fa.identify(lambda trial: trial.arm == "b", ["a", "b"], maximize="ok", budget=200)
    assert (result.chosen, result.shortlist, result.needed) == (["b"], ["b"], None)
    with pytest.raises(fa.RequirementError, match="Nothing is asked"):
        fa.Study(["a", "b"], budget=200)


def test_needed_is_about_the_whole_question():
    held = 0
    for seed in range(20):
        study = fa.Study(fa.grid(p=[0.3, 0.4, 0.45, 0.6, 0.7]), "ok >= 50%", 200, seed=seed)

        def measure(trial):
            return {"ok": np.random.default_rng(trial.seed).random() < trial.params["p"]}

        drive(study, measure)
        need = study.result().needed
        study.extend(100_000)
        drive(study, measure, batch=8)
        held += need.low <= study.result().spent - 200 <= need.high
        assert (study.result().needed, study.result().shortlist) == (None, study.result().chosen)
    assert held >= 14


@pytest.mark.parametrize("had", [10, 20, 30])
def test_needed_counts_the_results_that_rule_out_rare_values(had):
    """The means are clear from the start, but the metric has no declared limits."""

    def check(count):
        rows = [
            {"arm": arm, "x": at + n % 3} for n in range(count) for at, arm in [(0, "a"), (9, "b")]
        ]
        return fa.check(rows, arm="arm", require="x <= 5", independent=True)

    enough, need = next(n for n in range(had, 200) if check(n).decided), check(had).needed
    assert 0 < need.low <= 2 * (enough - had) <= need.high


def test_the_report_leads_with_the_shortlist_and_suggests_a_tolerance_that_saves():
    table, means = leaderboard(1)
    result = replay(table, budget=600)
    text = str(result)
    assert f"may still turn out to be {result.shortlist[1]}" in text
    assert f"Deciding would take about {result.needed.typical:,} more measurements" in text
    size = float(re.search(r"use maximize='ok ± ([\d.]+)', which would take only", text)[1])
    assert size < np.ptp(means) / 2
    assert replay(table, maximize=f"ok ± {size}").spent < replay(table).spent


def test_a_near_tie_does_not_starve_a_leader_that_began_unluckily():
    def measure(trial):
        counts[trial.arm] += 1
        is_unlucky = trial.arm == "best" and counts["best"] <= 6
        rate = 0 if is_unlucky else {"best": 0.8, "a": 0.6, "b": 0.6}.get(trial.arm, 0.1)
        return {"x": np.random.default_rng(trial.seed).random() < rate}

    for seed in range(5):
        counts = dict.fromkeys(["best", "a", "b", *"cdefgh"], 0)
        result = fa.identify(measure, list(counts), [], 900, maximize="x", seed=seed)
        assert result.chosen == ["best"]
