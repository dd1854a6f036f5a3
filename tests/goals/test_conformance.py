"""What every goal must do."""

import re

import numpy as np
import pytest
from helpers import drive

import feasarm as fa
from feasarm.goals.question import Question
from feasarm.simulation.problem import world_of
from feasarm.simulation.simulate import new_game
from feasarm.strategies.auto import Auto

pytestmark = pytest.mark.filterwarnings("ignore::feasarm.FeasarmWarning")

RATES = {"weak": 0.2, "dear": 0.97, "fair": 0.8, "cheap": 0.88, "poor": 0.3}
PRICES = {"weak": 1, "dear": 9, "fair": 5, "cheap": 3, "poor": 2, "new": 2.5}
ARMS = {name: {"price": PRICES[name]} for name in RATES}
FEASIBLE = {"dear", "fair", "cheap"}
GOALS = {
    "find 1": ({"find": 1}, None),
    "find 2": ({"find": 2}, None),
    "known": ({"minimize": "params.price"}, ["cheap"]),
    "known 2": ({"maximize": "params.price", "find": 2}, ["dear", "fair"]),
    "measured": ({"minimize": "usd"}, ["cheap"]),
    "measured 2": ({"maximize": "ok ± 1%", "find": 2}, ["dear", "cheap"]),
}


def measure(trial):
    rng = np.random.default_rng(trial.seed)
    rate = RATES.get(trial.arm, 0.999)
    return {"ok": rng.random() < rate, "usd": PRICES[trial.arm] * rng.uniform(0.8, 1.2)}


@pytest.fixture(params=GOALS)
def goal(request):
    return GOALS[request.param]


def assert_answered(result, goal):
    keywords, best = goal
    assert (result.decided, result.stopped, result.passes("all")) == (True, "decided", True)
    assert len(result.chosen) == keywords.get("find", 1)
    assert set(result.chosen) <= FEASIBLE
    assert result.chosen == (best or [name for name in ARMS if name in result.chosen])
    assert all(result[name].settled and result[name].feasible for name in result.chosen)
    assert all((arm.reason is None) == (arm.name in result.chosen) for arm in result)
    assert result.guarantee in ("exact", "approximate")


@pytest.mark.parametrize(
    ("keywords", "batch"),
    [({}, 1), ({}, 16), ({"items": 900}, 5), ({"cost": "usd"}, 4), ({"strategy": "uniform"}, 8)],
)
def test_it_decides_rightly(goal, keywords, batch):
    study = fa.Study(ARMS, "ok >= 0.6", 40_000, **goal[0], **keywords)
    trials = drive(study, measure, batch)
    assert study.done
    assert_answered(study.result(), goal)
    assert len({(trial.arm, trial.item or trial.id - 1e9) for trial in trials}) == len(trials)


def test_when_no_arm_is_feasible_that_is_the_decided_answer(goal):
    result = fa.identify(measure, ARMS, "usd <= 0.1", 3000, **goal[0])
    assert (result.decided, result.chosen, result.unsettled) == (True, [], [])
    assert not result.passes("any")
    assert re.search(r"No candidate meets .*\nThat is decided", str(result))


def test_with_too_few_feasible_arms_those_are_the_answer(goal):
    result = fa.identify(measure, ARMS, ["ok >= 0.6", "usd <= 4"], 3000, **goal[0] | {"find": 3})
    assert (result.chosen, result.decided) == (["cheap"], True)
    assert (result.passes("any"), result.passes("all")) == (True, False)


def test_a_small_budget_gives_a_guess_that_passes_no_gate(goal):
    result = fa.identify(measure, ARMS, "ok >= 0.6", 10, **goal[0])
    assert (result.decided, result.stopped, result.guarantee) == (False, "budget", None)
    assert (result.passes("any"), result.spent) == (False, 10)
    assert "\nNot decided yet." in str(result)


def test_a_doubtful_arm_is_never_chosen(goal):
    def flaky(trial):
        assert trial.arm != "new" or trial.seed % 5 < 3
        return measure(trial)

    arms = {"new": {"price": 2.5 if "minimize" in goal[0] else 99}} | ARMS
    assert "new" not in fa.identify(flaky, arms, "ok >= 0.7", 3000, **goal[0]).chosen


def test_a_resumed_study_makes_the_same_choices_however_often_it_is_looked_at(goal, tmp_path):
    settings = {"arms": ARMS, "require": "ok >= 0.6", "budget": 150, "items": 90, **goal[0]}
    resumed = []
    while trials := drive(fa.Study(**settings, storage=tmp_path / "s.db"), measure, 6, most=7):
        resumed += trials
    study, watched = fa.Study(**settings), []
    while trials := drive(study, measure, 6, most=1):
        watched += trials
        study.result()
    assert resumed == watched == drive(fa.Study(**settings), measure, 6)
    assert fa.Study.open(tmp_path / "s.db").result().to_dict() == study.result().to_dict()


@pytest.mark.parametrize("items", [None, 1500])
def test_an_added_arm_may_take_over(goal, items):
    keywords, best = goal
    drive(study := fa.Study(ARMS, "ok >= 0.6", 9000, items=items, **keywords), measure, 8)
    before = study.result().chosen
    study.add_arms({"new": {"price": 2.5}})
    drive(study, measure, 8)
    result = study.result()
    assert result.decided
    unchanged = best is None or keywords.get("maximize") == "params.price"
    assert result.chosen == before if unchanged else "new" in result.chosen


def test_a_goal_can_be_set_and_removed(goal):
    drive(study := fa.Study(ARMS, "ok >= 0.6", 9000), measure, 8, most=3)
    study.revise(**goal[0])
    drive(study, measure, 8)
    assert_answered(study.result(), goal)
    assert "goal were changed" in study.result().warnings[0]
    study.revise(find="all")
    drive(study, measure, 8)
    assert (study.result().unsettled, set(study.result().chosen)) == ([], FEASIBLE)


def table():
    trials = (
        fa.Trial(0, arm, {}, n, 5 * n + at) for at, arm in enumerate(ARMS) for n in range(900)
    )
    return [{"arm": t.arm, "item": t.item, "price": PRICES[t.arm], **measure(t)} for t in trials]


@pytest.mark.parametrize("item", ["item", None])
@pytest.mark.parametrize("judge", [fa.check, fa.replay])
def test_on_a_table(goal, judge, item):
    result = judge(table(), arm="arm", item=item, require="ok >= 0.6", **goal[0])
    assert_answered(result, goal)
    assert [each["agrees"] for each in result.to_dict()["comparisons"]] == [True] * (
        judge is fa.replay
    )


def test_the_simulator_chooses_as_a_study_does(goal):
    keywords = goal[0]
    problem = fa.Problem.from_table(table(), arm="arm", require="ok >= 0.6")
    sim = fa.simulate(problem, budget=9000, runs=40, **keywords)
    assert (sim.settled_rate, sim.settled_error_rate, sim.error_rate) == (1, 0, 0)

    asked = world_of(problem).asking(Question.of((), keywords))
    metrics = asked.criteria.metrics
    trace = np.full((400, 1 + len(metrics)), -1.0)
    new_game(asked, Auto(), 400, 0.95).play((0,), 1, np.zeros(1, np.int64), trace)

    def traced(trial):
        values = dict(zip(metrics, trace[trial.id, 1:], strict=True))
        return values | {"ok": values["ok"] == 1}

    trials = drive(fa.Study(ARMS, "ok >= 0.6", 400, **keywords), traced)
    assert [list(ARMS).index(t.arm) for t in trials] == [arm for arm in trace[:, 0] if arm >= 0]
