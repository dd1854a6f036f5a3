"""What is particular to one goal, and how often a choice is wrong."""

import dataclasses
import json
from collections import Counter

import goals
import numpy as np
import pytest
from helpers import assert_valid, at_most

import feasarm as fa
from feasarm.evidence import error_budget

pytestmark = pytest.mark.filterwarnings("ignore::feasarm.FeasarmWarning")
CONFIDENCE = 0.8  # a low one makes a breach show in few runs


# For each case: its runs, and the most of them that may be wrong.
CHECKED = {
    "The best two a hair more than t apart": (200, 0.15),
    "… with normal values": (1000, 0.08),
    "The best arm a hair infeasible": (200, 0.15),
    "… by a known price": (200, 0.15),
    "100 equal arms, a hair infeasible, find 1": (100, 0.2),
    "100 equal arms but for one a hair more than t better": (400, 0.03),
    "The best 3 of 6, the others a hair more than t worse": (400, 0.05),
    "Batches of 64 whose small values come back first": (40, 0.2),
}


@pytest.mark.parametrize("case", CHECKED)
def test_a_wrong_choice_is_seldom_decided(case):
    runs, most = CHECKED[case]
    assert_valid(lambda: goals.CHOICES[case](runs, CONFIDENCE), most)


@pytest.mark.parametrize("case", [each for each in goals.CHOICES if each not in CHECKED])
def test_tuning_and_failures_do_not_sway_a_choice(case):
    """These guard the order of items and the treatment of doubt, which no level bears on."""
    assert goals.CHOICES[case](12, CONFIDENCE) <= 1 / 12


def test_the_same_check_fails_if_duels_are_too_lax(monkeypatch):
    def lax(*arguments):
        honest = error_budget.levels(*arguments)
        return dataclasses.replace(honest, leading=8 * honest.leading)

    monkeypatch.setattr("feasarm.engine.design.levels", lax)
    assert goals.CHOICES["The best two a hair more than t apart"](200, CONFIDENCE) > at_most(
        0.2, 200
    )


def test_finding_one_leaves_most_of_many_arms_untried():
    result = fa.identify(lambda t: t.seed % 10 > 0, range(10_000), "x >= 0.5", 500, find=1)
    assert (result.decided, result.spent < 200) == (True, True)
    assert result["9999"].reason == "not needed"


def test_a_known_price_never_touches_a_dearer_arm_and_ties_go_by_order():
    prices = {"dear": 9, "first": 2, "second": 2, "bad": 1}
    arms = {name: {"price": price} for name, price in prices.items()}
    result = fa.identify(lambda t: t.arm != "bad", arms, "x >= 0.5", 999, minimize="params.price")
    assert (result.chosen, result["dear"].n, result["second"].n) == (["first"], 0, 0)
    assert [arm.reason for arm in result] == [
        "costs more than first", None, "ties with first, which comes first", "fails x >= 0.5",
    ]  # fmt: skip
    free = fa.identify(lambda trial: 1 / 0, arms, [], 9, minimize="params.price")
    assert (free.chosen, free.decided, free.spent) == (["bad"], True, 0)


@pytest.mark.parametrize(("objective", "decided"), [("", False), (" ± 1", True)])
def test_a_cheap_arm_on_its_bound_leaves_a_settled_one_to_fall_back_on(objective, decided):
    arms, turns = {"edge": {"price": 1}, "safe": {"price": 2}}, iter(range(999))
    result = fa.identify(
        lambda t: t.arm == "safe" or next(turns) % 2 > 0, arms, "x >= 0.5", 600,
        minimize=f"params.price{objective}",
    )  # fmt: skip
    assert (result["safe"].settled, result.decided) == (True, decided)


@pytest.mark.parametrize(("items", "stopped"), [(None, "budget"), (60, "decided")])
def test_a_tie_ends_at_the_budget_or_the_last_item_and_suggests_a_tolerance(items, stopped):
    def tied(trial):
        return (trial.seed if items is None else trial.item + (trial.arm == "b")) % 2 > 0

    result = fa.identify(
        tied, ["a", "b"], [], 300, items=items, maximize="x", scope=items and "items"
    )
    assert result.stopped == stopped
    assert ("a and b tie on all items" if items else "maximize='x ± 0.") in str(result)
    assert items is None or (result.chosen, result.guarantee) == (["a"], "exact")


def test_shared_items_are_compared_in_pairs():
    rows = [
        {"arm": arm, "item": item, "x": item % 100 < rate}
        for arm, rate in (("a", 50), ("b", 55))
        for item in range(3000)
    ]
    paired, apart = (
        fa.replay(rows, arm="arm", item=key, require=[], maximize="x") for key in ("item", None)
    )
    assert (paired.chosen, paired["a"].reason) == (["b"], "lower x than b")
    assert paired.spent < apart.spent / 3
    assert any("unpaired" in warning for warning in apart.warnings)


def test_arms_with_different_numbers_of_rows_are_decided_by_their_whole_means():
    rows = [{"arm": "few", "x": n < 5} for n in range(10)]
    rows += [{"arm": "many", "x": n < 51} for n in range(100)]
    result = fa.replay(rows, arm="arm", require=[], maximize="x")
    assert (result.chosen, result.guarantee, result.spent) == (["many"], "exact", 110)


@pytest.mark.parametrize(("gappy", "guarantee"), [("a", None), ("b", "approximate")])
def test_a_leader_must_win_with_its_missing_results_at_their_worst(gappy, guarantee):
    def measure(trial):
        is_blank = trial.arm == gappy and trial.seed // 10 % 2
        return {"x": None if is_blank else trial.seed % 10 < trial.params}

    result = fa.identify(measure, {"a": 7, "b": 5}, [], 2000, maximize="x")
    assert (result.chosen, result.guarantee) == (["a"], guarantee)


def test_a_tail_in_the_objective_is_not_missed():
    rng = np.random.default_rng(0)
    rows = [{"arm": "spiky", "x": x} for x in np.append(rng.normal(0.5, 0.05, 950), [12.5] * 50)]
    rows += [{"arm": f"steady {n % 4}", "x": x} for n, x in enumerate(rng.normal(0.9, 0.05, 4000))]
    problem = fa.Problem.from_table(rows, arm="arm", require=[])
    assert (
        fa.simulate(problem, budget=3000, runs=200, minimize="x ± 0.1").settled_error_rate <= 0.05
    )


@pytest.mark.parametrize("normal", [False, True])
def test_a_sum_of_faces_settles_an_arm_that_breaks_several_a_little(normal):
    def spent(means):
        make = fa.Problem.gaussian if normal else fa.Problem.bernoulli
        problem = make([means], require=["x1 <= 0.5", "x2 <= 0.5", "x3 <= 0.5"])
        return fa.simulate(problem, budget=10**5, runs=300, confidence=0.999).mean_spent

    gap = 0.56 + 0.06 * normal
    assert spent([gap] * 3) < 0.55 * spent([gap, 0.2, 0.2])


@pytest.mark.parametrize("finite", [False, True])
def test_a_sum_of_faces_seldom_fails_an_arm_that_just_meets_them_all(finite):
    columns = np.random.default_rng(0).permuted(np.tile(np.arange(400) < 200, (3, 1)), axis=1)
    rows = [
        {"arm": "a", "item": n, "a": a, "b": b, "c": c} for n, (a, b, c) in enumerate(columns.T)
    ]
    require = [f"{name} <= 0.5001" for name in "abc"]
    problem = fa.Problem.from_table(
        rows, arm="arm", item="item" if finite else None, require=require
    )
    settings = {"budget": 1500, "runs": 1000, "confidence": CONFIDENCE}
    assert_valid(lambda: fa.simulate(problem, **settings).settled_error_rate, 1 - CONFIDENCE)


def test_settle_settles_more_arms_than_equal_allocation():
    rates = np.linspace(0.05, 0.95, 20)

    def settled(strategy):
        result = fa.identify(
            lambda t: t.seed / 2**31 < rates[int(t.arm)],
            range(20),
            "x >= 0.5",
            500,
            strategy=strategy,
        )
        return 20 - len(result.unsettled)

    assert settled("settle") >= settled("uniform") + 3


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"find": 0}, "at least 1"),
        ({"find": 3}, "more than the 2 candidates"),
        ({"find": "any"}, "find must be a number"),
        ({"find": "all", "minimize": "x"}, "takes no objective"),
        ({"minimize": "x", "maximize": "y"}, "not both"),
        ({"minimize": "x <= 3"}, r"(?s)Cannot read minimize.*no bound.*\n +\^\^"),
        ({"maximize": "p95(x)"}, "Require the percentile"),
        ({"minimize": "x + params.price"}, "parameters alone"),
        ({"minimize": "params.prize"}, "Did you mean 'price'"),
        ({"minimize": "params.name"}, "must be a number"),
        ({"minimize": ["x"]}, "must be text"),
        ({"minimize": "x", "strategy": "md-apt"}, "md-apt looks at the requirements alone"),
        ({"find": 1, "confidence": None}, "need a confidence"),
        ({"find": 1, "require": []}, "Nothing is asked"),
    ],
)
def test_a_bad_goal(keywords, message):
    arms = {name: {"price": 1, "name": name} for name in "ab"}
    with pytest.raises(fa.InputError, match=message):
        fa.Study(**{"arms": arms, "require": "x <= 0", "budget": 9} | keywords)


def test_the_command_line_gives_the_answer_and_gates_on_it(cli, tmp_path):
    rows = "".join(f"good,{n % 9 > 0},3\nbad,{n % 9 == 0},1\ndear,true,7\n" for n in range(90))
    (tmp_path / "t.csv").write_text(f"arm,ok,price\n{rows}")
    flags = ["t.csv", "--arm", "arm", "--require", "ok >= 0.5", "--minimize", "params.price"]
    done = cli("replay", *flags, "--gate", "all", "-o", "r.md", "-o", "r.html", "-o", "r.png")
    assert "\n\nChosen: good has the lowest price" in done.stdout
    assert (tmp_path / "r.md").read_text().startswith("**Chosen: good")
    answer = json.loads(
        cli("check", *flags, "--find", 3, "--json", "--gate", "all", status=3).stdout
    )
    assert list(answer.items())[:6] == [
        ("chosen", ["good", "dear"]),
        ("decided", True),
        ("best_sure", ["good", "dear"]),
        ("shortlist", ["good", "dear"]),
        ("needed", None),
        ("guarantee", "exact"),
    ]
    cli("replay", *flags, "--budget", 5, "--gate", "any", status=4)


@pytest.mark.parametrize("objective", ["params.price", "usd"])
def test_an_arm_that_bad_luck_makes_doubtful_is_not_passed_over(objective):
    """`cheap` meets the bound even with its failures counted as wrong, but not early on."""

    def measure(trial):
        met[trial.arm] += 1
        assert trial.arm == "dear" or met["cheap"] not in range(2, 40, 2)
        return {"ok": trial.arm == "dear" or met["cheap"] % 15 > 0, "usd": arms[trial.arm]["price"]}

    met, arms = Counter(), {"cheap": {"price": 1}, "dear": {"price": 9}}
    limits = {"usd": (0, 10)}
    result = fa.identify(measure, arms, "ok >= 80%", 2000, minimize=objective, ranges=limits)
    assert (result.chosen, result.decided) == (["cheap"], True)


def test_a_goal_stops_once_its_only_arm_is_doubtful_beyond_chance():
    def measure(trial):
        assert trial.id % 3 < 2
        return {"ok": True}

    result = fa.identify(measure, ["a"], "ok >= 90%", 2000, find=1)
    assert (result.decided, result.stopped, result.spent < 200) == (False, "doubtful", True)
    assert "have results missing" in str(result)
    assert "calls to a failed, which could change this answer.\n" in str(result)
