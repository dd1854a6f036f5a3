"""Requirements against a baseline and on slices; scope; and a table's repeats."""

import comparisons
import numpy as np
import pytest
from helpers import assert_valid, at_most, drive

import feasarm as fa

pytestmark = pytest.mark.filterwarnings("ignore::feasarm.FeasarmWarning")

SKILL = {"prod": 70, "new": 72, "bad": 50}
ITEMS = {
    f"q{n}": {"level": "hard" if n % 4 == 0 else "easy", "year": 2020 + n % 3} for n in range(600)
}
NO_WORSE = "ok >= baseline(ok) - 5%"


def measure(trial):
    """An item is as hard for every arm, so pairs differ little."""
    number = trial.seed if trial.item is None else int(trial.item[1:])
    return {"ok": number * 37 % 101 < SKILL[trial.arm]}


def rows(arms=SKILL):
    trials = (fa.Trial(0, arm, {}, item, 0) for arm in arms for item in ITEMS)
    return [{"arm": t.arm, "item": t.item, **ITEMS[t.item], **measure(t)} for t in trials]


@pytest.mark.parametrize("case", comparisons.CASES)
def test_a_wrong_verdict_is_rare(case):
    most = at_most(0.2, 30) if "one item short" in case else 0.17 if "margin" in case else 0.07
    assert_valid(lambda: comparisons.rate(comparisons.CASES[case], 30, 0.8), most)


@pytest.mark.parametrize("items", [None, ITEMS])
def test_the_baseline_is_paired_measured_as_needed_and_kept_apart(items):
    study = fa.Study(list(SKILL), NO_WORSE, 2000, baseline="prod", items=items)
    trials, result = drive(study, measure, 4), study.result()
    assert (result.feasible, result.infeasible, result.unsettled) == (["new"], ["bad"], [])
    assert ([arm.name for arm in result], len(result), result.passes("any")) == (
        ["new", "bad"],
        2,
        True,
    )
    seeds = {arm: [trial.seed for trial in trials if trial.arm == arm] for arm in SKILL}
    assert seeds["prod"][:20] == seeds["new"][:20] == seeds["bad"][:20]
    assert result["prod"].n <= max(arm.n for arm in result) + 1 < 200
    answer = result.to_dict()
    assert (answer["baseline"]["name"], len(answer["arms"])) == ("prod", 2)
    low, high = result["new"].intervals["ok - baseline(ok)"]
    assert -0.05 <= low < 0.02 < high


def test_a_failure_of_the_baseline_is_a_missing_pair_and_not_the_candidates():
    def flaky(trial):
        assert trial.arm != "prod" or trial.seed % 3
        return measure(trial)

    require = [NO_WORSE, "failed <= 0.05"]
    new = fa.identify(flaky, ["prod", "new"], require, 2000, baseline="prod")["new"]
    assert (new.means["failed"], new.failures, new.feasible) == (0, 0, True)
    assert (new.settled, new.doubtful) == (False, True)


def test_slices_are_steered_and_each_mean_reads_only_its_own_order():
    def by_level(trial):
        number = int(trial.item[1:])
        return {"ok": number % 4 > 0 or number % 20 < trial.params}

    require = ["ok >= 0.5 where level = 'hard'", "ok >= 0.4"]
    study = fa.Study({"good": 12, "weak": 8}, require, items=ITEMS)
    trials, result = drive(study, by_level), study.result()
    assert (result.feasible, result["weak"].limiting) == (["good"], require[0])
    assert np.mean([ITEMS[trial.item]["level"] == "hard" for trial in trials]) > 0.7
    assert len({(trial.arm, trial.item) for trial in trials}) == len(trials)
    assert result["good"].means["ok"] > 0.75  # the rows pooled would give about 0.65
    assert result["good"].means["ok where level = 'hard'"] == pytest.approx(0.6, abs=0.1)


@pytest.mark.parametrize("judge", [fa.check, fa.replay])
def test_for_each_with_a_baseline_and_a_goal_on_a_table(judge):
    require = "ok >= baseline(ok) - 10% for each year"
    result = judge(rows(), arm="arm", item="item", require=require, baseline="prod", find=1)
    assert (result.chosen, result.guarantee) == (["new"], "exact")
    assert [key for key in result["new"].means if "where" in key] == [
        f"ok - baseline(ok) where year = {year}" for year in (2020, 2021, 2022)
    ]
    assert "year = 2021" in str(result)
    assert judge is fa.replay or result["bad"].limiting.startswith(
        "ok >= baseline(ok) - 10% where year"
    )


def test_check_does_not_depend_on_the_order_of_rows():
    for item in ("item", None):
        settings = {"arm": "arm", "item": item, "require": NO_WORSE, "baseline": "prod"}
        one, other = (fa.check(table, **settings)["new"] for table in (rows(), rows()[::-1]))
        label = "ok - baseline(ok)"
        assert one.intervals[label] == pytest.approx(other.intervals[label], abs=1e-3)


def test_arms_whose_items_differ_are_unpaired_with_a_note():
    asked = {"require": NO_WORSE, "baseline": "prod", "scope": "population"}
    result = fa.replay(rows()[7:], arm="arm", item="item", **asked)
    assert (result["bad"].feasible, result["bad"].guarantee) == (False, "approximate")
    assert any("unpaired" in warning for warning in result.warnings)


def test_a_stored_study_keeps_its_slices_and_imports_are_not_paired_out_of_turn(tmp_path):
    require = [NO_WORSE, 'ok >= 0.3 where level = "hard"']
    study = fa.Study(list(SKILL), require, items=ITEMS, baseline="prod", storage=tmp_path / "s.db")
    study.import_results(
        [row for row in rows(["prod", "bad"]) if not row["ok"] and row["arm"] == "prod"]
    )
    assert study.result()["bad"].means["ok - baseline(ok)"] is None
    drive(reopened := fa.Study.open(tmp_path / "s.db"), measure, 32)
    assert (reopened.result().feasible, study.result().infeasible) == (["new"], ["bad"])


def test_under_scope_population_items_can_run_out_unsettled():
    def ended(scope):
        return fa.identify(lambda t: t.item < 17, ["a"], "x >= 0.8", items=20, scope=scope)

    assert (ended("items")["a"].guarantee, ended("items").to_dict()["scope"]) == ("exact", "items")
    assert "about these 20 items only" in str(ended("items"))
    assert (ended(None)["a"].settled, ended(None).stopped) == (False, "items")
    assert "other items like these 20 items" in str(ended(None))


def test_under_scope_population_an_added_arm_skips_the_items_seen(tmp_path):
    settings = {"items": 300, "scope": "population", "storage": tmp_path / "s.db"}
    seen = drive(study := fa.Study(["a"], "x >= 0.5", **settings), lambda trial: True)
    study.add_arms(["tuned"])
    later = drive(fa.Study(["a"], "x >= 0.5", **settings), lambda trial: trial.id % 2 > 0, 50)
    assert sorted(trial.item for trial in seen + later) == list(range(300))


def test_a_slice_too_small_ever_to_pass_is_named_before_anything_is_spent():
    items = {n: {"lang": "fi" if n < 8 else "en"} for n in range(300)}
    with pytest.warns(fa.FeasarmWarning, match=r"where lang = 'fi' \(8 items"):
        fa.Study(["a"], "x >= 0.8 for each lang", items=items, scope="population")


def test_repeats_are_one_observation_and_each_row_is_evaluated_first():
    table = [{"arm": "a", "item": 0, "ok": True, "x": x, "usd": 1} for x in (1, 1, 1, 9)]
    table += [{"arm": "a", "item": 1, "ok": False, "x": 1, "usd": 1}]
    result = fa.replay(
        table, arm="arm", item="item", require=["ok >= 0.5", "p80(x) <= 5"], cost="usd"
    )
    arm = result["a"]
    assert (arm.n, result.spent, arm.means["ok"], arm.means["p80(x)"]) == (2, 5, 0.5, 1)
    assert (arm.feasible, arm.guarantee) == (True, "exact")  # 12.5% lie above 5
    assert "unequal, from 1 to 4" in result.warnings[0]


def test_failed_repeats_are_missing_results():
    table = [{"arm": "a", "item": n // 5, "ok": True if n % 5 < 2 else None} for n in range(500)]
    arm = fa.check(table, arm="arm", item="item", require="ok >= 0.8")["a"]
    assert (arm.n, arm.settled, arm.doubtful) == (100, False, True)


def test_a_column_that_plainly_repeats_is_the_item():
    table = [{"arm": "a", "run": n // 10, "step": n % 10, "x": n * 37 % 11 / 7} for n in range(200)]
    result = fa.check(table, arm="arm", require="x <= 1")
    assert (result["a"].n, "each 'run', so that column" in result.warnings[0]) == (20, True)
    assert fa.check(table, arm="arm", require="x <= 1", independent=True)["a"].n == 200
    assert not fa.check(table[::10], arm="arm", require="x <= 1").warnings


def test_a_factor_on_a_negative_baseline_draws_a_warning():
    table = [{"arm": arm, "item": n, "x": n / 9 - 3} for arm in "ab" for n in range(4)]
    result = fa.check(table, arm="arm", item="item", require="x >= 0.9 * baseline(x)", baseline="a")
    assert "negative" in result.warnings[0]


def test_a_baseline_that_looks_better_than_the_choice_is_pointed_out():
    arms = {"prod": {"price": 1}, "new": {"price": 2}}
    result = fa.identify(measure, arms, NO_WORSE, 999, baseline="prod", minimize="params.price")
    assert result.chosen == ["new"]
    assert "baseline prod looks better" in result.warnings[0]


def test_no_word_is_reserved():
    table = [{"arm": "a", "baseline": 1.5, "where": 2.5, "for": 1.5, "each": 2.5}]
    assert fa.check(table, arm="arm", require=["baseline <= where", "for <= each"]).feasible == [
        "a"
    ]


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"baseline": None}, "Name that candidate"),
        ({"baseline": "prd"}, "Did you mean 'prod'"),
        ({"require": "p95(ok) <= baseline(p95(ok))"}, "Compare means with the baseline"),
        ({"require": "mean(ok) / mean(baseline(ok)) >= 1"}, "Compare means with the baseline"),
        ({"require": "baseline(ok) >= 0.5"}, "baseline alone"),
        ({"require": "ok >= 0.5 where level = 'hrad'"}, "Did you mean 'hard'"),
        ({"require": "ok >= 0.5 where level = hard"}, "text in quotes"),
        ({"require": "ok >= 0.5 for each levle"}, "Did you mean 'level'"),
        ({"require": "ok >= 0.5 for each level", "items": 9}, "items as a mapping"),
        (
            {"require": "ok >= 0.5 for each n", "items": {n: {"n": n} for n in range(999)}},
            "200 slices",
        ),
        ({"strategy": "md-apt"}, "cannot go with slices"),
        ({"scope": "all"}, "'items' or 'population'"),
        ({"scope": "items", "items": None}, "Give items too"),
    ],
)
def test_refusals(keywords, message):
    settings = {"require": NO_WORSE, "budget": 99, "baseline": "prod", "items": ITEMS}
    with pytest.raises(fa.InputError, match=message):
        fa.Study(list(SKILL), **settings | keywords)


def graded(**sizes):
    """Every arm gets the first 200 items right, and a third of the others."""
    return [
        {"arm": arm, "q": at, "ok": at < 200 or at % 3 == 0}
        for arm, size in sizes.items()
        for at in range(size)
    ]


@pytest.mark.parametrize("call", [fa.check, fa.replay])
def test_a_run_that_was_cut_short_is_doubtful_and_unpairs_no_other(call):
    ask = {"arm": "arm", "item": "q", "baseline": "prod", "require": "ok >= baseline(ok) - 5%"}
    result = call(graded(prod=400, same=400, short=200, nearly=399), **ask)
    assert [arm.name for arm in result if arm.doubtful] == ["short"]
    assert (result["same"].feasible, result["same"].guarantee) == (True, "exact")
    said = "short (200 items, 200 shared)" if call is fa.check else "short lacks 200 and nearly"
    assert said in " ".join(result.warnings)
    assert not call(graded(prod=400, short=200), **ask).passes("any")
    best = call(graded(full=400, short=200), arm="arm", item="q", require=[], maximize="ok")
    assert (best.chosen, best.decided) == (["full"], False)


@pytest.mark.parametrize("failing", [{0}, set(range(1, 14, 2))])
def test_a_rival_that_cannot_lead_yet_gets_its_pairs_with_the_baseline(failing):
    def measure(trial):
        met[trial.arm] += 1
        assert trial.arm != "cheap" or met["cheap"] - 1 not in failing
        return {"ok": True, "usd": 1 if trial.arm == "cheap" else 8}

    met = dict.fromkeys(["dear", "cheap", "prod"], 0)
    result = fa.identify(
        measure, list(met), "ok >= baseline(ok) - 20%", 1500, minimize="usd", baseline="prod",
        ranges={"usd": (0, 10)},
    )  # fmt: skip
    assert (result.chosen, result.decided) == (["cheap"], True)
