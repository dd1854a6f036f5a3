import math
from pathlib import Path

import numpy as np
import pytest
from helpers import MEANS, REQUIRE, drive, records

import feasarm as fa


def test_guessed_means_give_the_budget_of_a_z_test():
    made = fa.plan(fa.Problem.gaussian([0.1], require="x1 <= 0"))
    assert made.budget.typical == pytest.approx((1.645 / 0.1) ** 2, rel=0.3)
    assert made.tolerant_settle_budget.typical < made.settle_budget.typical / 2


def test_a_close_call_is_worked_out_in_batches():
    made = fa.plan(fa.Problem.gaussian([0.005, 1], require="x1 <= 0"))
    assert made.uniform_budget.typical == pytest.approx(2 * (1.645 / 0.005) ** 2, rel=0.3)
    assert list(made.shares) == ["0"]


def test_it_says_when_no_budget_will_do():
    made = fa.plan(fa.Problem.gaussian([0, 1], require="x1 <= 0"))
    assert made.budget.typical == made.settle_budget.typical == math.inf
    assert "no budget will do" in str(made)
    assert made.to_dict()["budget"]["typical"] is None


def test_a_larger_pilot_gives_a_narrower_range_around_the_need():
    values = np.random.default_rng(0).normal(size=1000)
    small, large = (
        fa.plan(records(a=x - x.mean() + 0.15), arm="arm", require="x <= 0").settle_budget
        for x in (values[:20], values)
    )
    problem = fa.Problem.gaussian([0.15], values.std(), require="x1 <= 0")
    need = fa.simulate(problem, budget=20_000, confidence=0.95).mean_spent
    assert large.low < need < large.high
    assert large.high / large.low < small.high / small.low


def test_a_study_under_way_with_finite_items():
    study = fa.Study(list(MEANS), REQUIRE, items=50, strategy="uniform", scope="items")
    drive(study, most=60)
    made = fa.plan(study)
    assert (made.spent, next(iter(made.shares))) == (60, "close")
    assert made.settle_budget.high <= 200


@pytest.mark.parametrize("goal", [{"find": 1}, {"maximize": "x1 ± 0.1"}])
def test_a_goal_is_planned_for_less_than_sorting_every_arm(goal):
    problem = fa.Problem.gaussian([-1, -0.08, 0.08, 1], require="x1 >= 0")
    every, narrow = fa.plan(problem), fa.plan(problem, **goal)
    need = fa.simulate(problem, budget=10**5, runs=100, **goal).mean_spent
    assert need / 2 < narrow.settle_budget.typical < min(2 * need, every.settle_budget.typical / 5)
    assert "a decided choice" in str(narrow)


def test_a_pilot_needs_no_requirement_under_an_objective(cli):
    rows = [f"{arm},{n % 7 + 9 * arm}" for arm in range(3) for n in range(30)]
    flags = ["--arm", "arm", "--minimize", "cost"]
    Path("pilot.csv").write_text("\n".join(["arm,cost", *rows]))
    assert "a decided choice" in cli("plan", "pilot.csv", *flags).stdout
    assert "decided" in cli("simulate", "pilot.csv", *flags, "--budget", 900, "--runs", 9).stdout


def test_the_outlook_holds_what_a_budget_settles_though_an_arm_has_no_data():
    rng, means = np.random.default_rng(0), dict(enumerate(np.linspace(-1, 1, 12)))
    study = fa.Study(means, "x <= 0", 360, confidence=0.95, strategy="uniform")
    for trial in [t for arm in range(11) for t in study.ask(30, arm=arm)]:
        study.tell(trial, {"x": rng.normal(means[int(trial.arm)])})
    with pytest.warns(fa.FeasarmWarning, match="like other candidates: 11"):
        made = fa.plan(study)
    row = next(row for row in made.outlook if row.budget == 2000)
    result = fa.identify(lambda t: rng.normal(means[int(t.arm)]), means, "x <= 0", 2000)
    assert 0 < row.low <= 12 - len(result.unsettled) <= row.high
    assert made.outlook[0].budget > 330
    assert made.to_dict()["outlook"][0].keys() == {
        "budget",
        "low",
        "typical",
        "high",
        "decided",
        "right",
        "shortfall",
    }


@pytest.mark.filterwarnings("ignore:Most arms have under")
def test_the_outlook_of_a_study_keeps_what_it_has_settled():
    study = fa.Study(["lucky"], "ok >= 50%", 100)
    drive(study, lambda trial: {"ok": True})
    assert {(row.low, row.decided) for row in fa.plan(study).outlook} == {(1, 1)}


@pytest.mark.parametrize(("scope", "settled"), [("items", 2), ("population", 0)])
def test_running_out_of_items_settles_nothing_about_a_population(scope, settled):
    study = fa.Study(["a", "b"], "ok >= 50.5%", items=100, scope=scope)
    for arm in "ab":
        for at, item in enumerate(study.order(arm)[:80]):
            study.record(arm, {"ok": at % 2 == 0}, item=item)
    last = fa.plan(study).outlook[-1]
    assert (last.budget, last.typical) == (200, settled)


@pytest.mark.parametrize(
    "asked",
    [
        {"require": "ok >= baseline(ok) - 10%", "baseline": "a"},
        {"require": "ok >= 60% for each kind"},
    ],
)
def test_a_baseline_and_slices_are_planned_from_a_pilots_items(asked):
    luck, skills = np.random.default_rng(0).random(3000), {"a": 0.8, "b": 0.85, "c": 0.4}
    rows = [
        {"arm": arm, "item": n, "kind": n % 2, "ok": bool(luck[n] < skill)}
        for n in range(3000)
        for arm, skill in skills.items()
    ]
    need = fa.plan(rows[:450], arm="arm", item="item", **asked).settle_budget
    spent = np.median(
        [fa.replay(rows, arm="arm", item="item", seed=n, **asked).spent for n in range(5)]
    )
    assert need.typical / 2.5 < spent < 2.5 * need.typical


def test_the_pick_gets_better_with_the_budget():
    first, *_, last = fa.plan(fa.Problem.gaussian([0, 0.1, 0.3], require=[]), maximize="x1").outlook
    assert first.right < last.right
    assert first.shortfall > last.shortfall >= 0
