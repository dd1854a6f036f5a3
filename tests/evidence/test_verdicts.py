import itertools
import math

import numpy as np
import pytest
from helpers import check, drive
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

import feasarm as fa
from feasarm.evidence import betting, error_budget
from feasarm.evidence.intervals import MEAN, Sample, upper_ends
from feasarm.evidence.tally import EFFECT_VARIANCE

UNIT = {"x": (0, 1)}


@pytest.mark.parametrize("reserve", [error_budget.RESERVE, 0.5])
def test_the_shares_of_the_error_never_add_up_to_more_than_it(reserve):
    shares = error_budget.shares(0.95, [10, *[3] * 500], reserve)
    assert 0.0499 < shares.sum() <= 0.05
    assert shares[:10].tolist() == error_budget.shares(0.95, [10], reserve).tolist()


@pytest.mark.parametrize(("low", "high"), [(-0.5, 0.5), (-0.02, 0.98), (-math.inf, 3.0)])
@pytest.mark.parametrize("for_a_gate", [False, True])
def test_the_bets_share_a_wealth_of_one_and_none_can_lose_it_all(low, high, for_a_gate):
    fractions, shares = plan = np.zeros((2, betting.BETS))
    betting.plan_bets(low, high, plan, for_a_gate)
    assert shares.sum() == pytest.approx(1)
    assert 0 < fractions.min() <= fractions.max() < 1


def test_every_order_of_a_finite_set_keeps_to_the_level():
    """Exactly, over all places of 3 ones among 14 items, with the bound just under their mean."""
    wrong, orders = 0, list(itertools.combinations(range(14), 3))
    for ones in orders:
        study = fa.Study(["a"], "x <= 0.214", items=14, confidence=0.5, ranges=UNIT)
        drive(study, lambda trial, ones=ones: trial.id in ones)
        wrong += bool(study.result().feasible)
    assert 0 < wrong / len(orders) <= 0.5


def test_the_t_mixture_agrees_with_integrating_its_likelihood_ratio():
    values = np.random.default_rng(0).normal(size=40)
    values, level = np.append(values, -values), 0.01  # no skew, so no guard is at work
    sample = Sample(
        MEAN,
        values,
        values,
        np.array([0, 80]),
        np.zeros((2, 1)),
        np.ones(1, int),
        -math.inf,
        math.inf,
    )
    t = upper_ends(sample, np.array([level]), np.array([math.inf]))[0] / stats.sem(values)

    def weighted(effect):
        prior = stats.norm.pdf(effect, scale=EFFECT_VARIANCE**0.5)
        return prior * stats.nct.pdf(t, 79, effect * 80**0.5) / stats.t.pdf(t, 79)

    # The one-sided mixture is twice the positive half, and the test may only err toward caution.
    assert 1 / level <= 2 * integrate.quad(weighted, 0, 2)[0] <= 1.02 / level


def test_forty_equal_values_are_not_certainty():
    (ones,), (constant,) = check("x >= 0.95", a=[1] * 40), check("x <= 5", a=[2.5] * 40)
    assert (ones.settled, constant.settled) == (False, False)
    assert ones.intervals["x"][0] < 0.95
    assert constant.intervals["x"][1] > 2.5


@pytest.mark.parametrize(
    ("require", "values", "ranges", "guarantee"),
    [
        ("x <= 0.5", [False, False, False, True] * 30, None, "exact"),
        ("x <= 0.5", [0, 0, 0, 1] * 30, None, "approximate"),
        ("x <= 0.5", [0.1, 0.3] * 30, UNIT, "exact"),
        ("x <= 0.5", [0.1, 0.3] * 30, None, "approximate"),
        ("x <= 0.5", [0.1, 0.3] * 14, None, None),
        ("x <= 0.5", [3.1, 3.3] * 30, {"x": (0, None)}, "exact"),
        ("median(x) <= 0.5", [0.1, 0.3] * 30, None, "exact"),
    ],
)
def test_the_grade_of_a_verdict(require, values, ranges, guarantee):
    assert check(require, ranges, a=values)["a"].guarantee == guarantee


def test_a_value_that_is_not_0_or_1_withdraws_what_rested_on_that():
    study = fa.Study(["a", "b"], "x <= 0.5", 100, strategy="uniform")
    drive(study, lambda trial: trial.arm == "b" and trial.id % 4 == 1, most=30)
    assert study.result()["a"].guarantee == "exact"
    for trial in study.ask(2):
        study.tell(trial, 50 * (trial.arm == "b"))
    assert not study.result()["a"].settled


def test_evidence_waits_for_a_slow_result():
    study = fa.Study(["a"], "x <= 0.5", 100, ranges=UNIT)
    slow, *quick = study.ask(50)
    for trial in quick:
        study.tell(trial, 0)
    assert (study.result()["a"].feasible, study.result()["a"].settled) == (True, False)
    study.tell(slow, 1)
    assert study.result()["a"].settled


def test_an_exhausted_arm_is_settled_exactly_even_on_its_bound():
    study = fa.Study({"on": 0.8, "under": 0.7}, "x >= 0.8", items=10, scope="items")
    drive(study, lambda trial: 0.1 + trial.params if trial.item % 2 else trial.params - 0.1)
    on, under = study.result()
    assert (on.feasible, on.guarantee, under.feasible, under.guarantee) == (
        True, "exact", False, "exact",
    )  # fmt: skip
    assert on.intervals["x"] == pytest.approx((0.8, 0.8))


def test_a_band_lets_an_arm_on_its_bound_settle():
    assert not check("x <= 0.5", a=[0, 1] * 400)["a"].settled
    assert check("x <= 0.5 ± 0.1", a=[0, 1] * 400)["a"].settled


@pytest.mark.parametrize(
    ("require", "feasible", "shown"),
    [
        ("p95(x) <= 19", True, 19),  # one value in 20 lies strictly above
        ("p95(x) <= 18.9", False, 19),
        ("p5(x) >= 2", True, 2),
        ("median(x) >= 11", True, 11),
        ("median(x) >= 11.1", False, 11),
        ("median(x) <= 10", True, 10),
    ],
)
def test_percentiles_and_their_ties(require, feasible, shown):
    arm = check(require, a=range(1, 21))["a"]
    assert (arm.feasible, arm.means[require.split()[0]]) == (feasible, shown)


def test_a_ratio_is_of_means_and_not_a_mean_of_ratios():
    rows = [{"arm": "a", "cost": 0.1 + 0.2 * (n % 2), "solved": n % 2} for n in range(400)]
    rows += [{"arm": "never", "cost": 0.1 + 0.001 * n, "solved": 0} for n in range(400)]
    a, never = fa.check(rows, arm="arm", require="mean(cost) / mean(solved) <= 0.5")
    label = "mean(cost) / mean(solved)"
    assert (a.feasible, a.settled, a.means[label]) == (True, True, pytest.approx(0.4))
    assert a.intervals[label][0] < 0.4 < a.intervals[label][1] <= 0.5
    assert (never.feasible, never.means[label]) == (False, None)


@settings(max_examples=150)
@given(
    st.integers(0, 2**32),
    st.sampled_from(["x", "median(x)", "p90(x)", "mean(x) / mean(y)"]),
    st.sampled_from(["<=", ">="]),
    st.sampled_from([None, {"x": (0, 1), "y": (0, 2)}]),
    st.sampled_from([None, 60]),
)
def test_intervals_never_contradict_a_verdict(seed, quantity, side, ranges, items):
    def measure(trial):
        rng = np.random.default_rng(trial.seed)
        return {"x": rng.beta(trial.params, 2), "y": rng.uniform(0, 2)}

    arms = dict(zip("abc", np.random.default_rng(seed).uniform(0.2, 6, 3), strict=True))
    study = fa.Study(arms, f"{quantity} {side} 0.5", 200, ranges=ranges, items=items, seed=seed)
    drive(study, measure, batch=7)
    for arm in study.result():
        low, high = arm.intervals[quantity]
        assert low <= high
        if arm.settled:
            assert high <= 0.5 if arm.feasible == (side == "<=") else low >= 0.5
        else:
            assert low <= arm.means[quantity] <= high


@pytest.mark.parametrize("values", [[0, 0, 1, 1, 0], [0.1, 0.9, 0.2, 0.3, 0.55]])
def test_the_forecast_is_about_what_settling_takes(values):
    total = 40 + check("x <= 0.5", a=values * 8)["a"].needed
    assert not check("x <= 0.5", a=values * (total // 8))["a"].settled
    assert check("x <= 0.5", a=values * (total // 3))["a"].settled


def test_the_limiting_requirement_is_judged_in_standard_errors():
    rng = np.random.default_rng(0)
    rows = [
        {"arm": "a", "big": rng.normal(90, 100), "small": rng.normal(2, 0.1)} for _ in range(99)
    ]
    assert (
        fa.check(rows, arm="arm", require=["big <= 0", "small <= 1"])["a"].limiting == "small <= 1"
    )
    assert (
        fa.check(rows, arm="arm", require=["big <= 200", "small <= 3"])["a"].limiting
        == "big <= 200"
    )


def test_values_near_zero_with_a_hint_of_a_tail_settle_nothing_early():
    """As in a judge's scores, whose mean rests on the rare win."""
    scores = np.exp(np.linspace(-14, -5, 40) ** 3 / 200 - 4)
    scores = np.random.default_rng(0).permutation(scores).tolist()
    assert not check("x >= 0.06", a=scores)["a"].settled
    assert check("x >= 0.06", a=scores * 3)["a"].settled
    assert check("x <= -0.06", a=scores * 2)["a"].settled  # the tail is on the safe side


@pytest.mark.parametrize("require", ["x >= 1", "x >= 0.5", "x <= 0.5"])
def test_zeros_alone_do_not_soon_show_that_a_metric_is_0_or_1(require):
    """As with revenue, where one visitor in 100 spends 200."""
    assert check(require, a=[0] * 300, b=[0] * 300).unsettled == ["a", "b"]
    assert check(require, a=[0] * 900)["a"].guarantee == "approximate"
    assert check(require, a=[False] * 50)["a"].guarantee == "exact"


def test_failed_is_known_to_be_0_or_1():
    result = fa.check([{"arm": "a", "failed": 0}] * 30, arm="arm", require="failed <= 0.2")
    assert (result["a"].guarantee, result.warnings) == ("exact", [])


def test_half_a_range_says_that_a_metric_is_not_0_or_1():
    arm = check("x <= 0.5", {"x": (0, None)}, a=[0, 0, 0, 1] * 50)["a"]
    assert arm.guarantee == "approximate"


def test_a_result_that_must_wait_its_turn_still_shows_that_a_metric_is_not_0_or_1():
    study = fa.Study(["a"], "x <= 0.5", 100)
    *first, _slow, quick = study.ask(27)
    for trial in first:
        study.tell(trial, trial.id == 0)
    assert study.result()["a"].guarantee == "exact"
    study.tell(quick, 3)
    assert (study.result()["a"].feasible, study.result()["a"].settled) == (True, False)


def arm_of(require, others=(), **columns):
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    rows = [{"arm": "a", **row} for row in rows] + [{"arm": "b", **row} for row in others]
    return fa.check(rows, arm="arm", require=require)["a"]


def test_a_term_that_has_not_varied_is_not_hidden_by_the_spread_of_another():
    ratio, rates = "mean(errors) / mean(requests)", [9, 10, 11, 12]
    quiet = arm_of(f"{ratio} <= 0.01", errors=[0] * 60, requests=rates * 15)
    assert (quiet.settled, quiet.intervals[ratio][1]) == (False, math.inf)
    assert arm_of(f"{ratio} <= 0.01", errors=[0] * 1000, requests=rates * 250).settled

    # Another arm shows that `solved` is 0/1. At 5% solved, these costs would meet the bound.
    require, others = "mean(cost) / mean(solved) <= 0.5", [{"cost": 0.02, "solved": 1}]
    assert not arm_of(require, others, cost=[0.02, 0.025] * 20, solved=[0] * 40).settled
    assert arm_of(require, others, cost=[0.2, 0.25] * 40, solved=[0] * 80).settled

    always = arm_of(require, cost=[0.479, 0.481] * 20, solved=[1] * 40)
    assert not always.settled
    assert always.intervals["mean(cost) / mean(solved)"][1] > 0.48 / 0.95


def test_0_over_0_is_no_data():
    require = "mean(right) / mean(said) >= 0.8"
    study = fa.Study(["silent", "rare"], require, items=40, scope="items")
    said = lambda trial: trial.arm == "rare" and trial.item < 5  # noqa: E731
    drive(study, lambda trial: {"right": said(trial), "said": said(trial)})
    silent, rare = study.result()
    assert (silent.feasible, silent.settled, rare.feasible) == (None, False, True)
    assert "no usable data for silent" in study.result().warnings[0]


@pytest.mark.parametrize(
    ("require", "columns"),
    [
        ("mean(k) / mean(n) >= 7%", {"k": [7, 7], "n": [100, 100]}),
        ("mean(k) / mean(n) >= 7%", {"k": [7e8 - 1, 7e8 + 1], "n": [1e10, 1e10]}),
        ("a + b <= c", {"a": [0.1, 0.1], "b": [0.2, 0.2], "c": [0.3, 0.3]}),
    ],
)
def test_a_sum_on_its_bound_meets_it_despite_rounding(require, columns):
    arm = arm_of(require, **{name: values * 400 for name, values in columns.items()})
    assert (arm.feasible, arm.settled) == (True, False)


def test_a_curved_verdict_keeps_the_intervals_that_settled_it():
    study = fa.Study(["a", "b"], fa.Ball([0], 1), 400, strategy="uniform", metrics=["x"])
    wobble = lambda trial: (-1) ** (trial.id // 2)  # noqa: E731
    drive(study, lambda t: wobble(t) * (0.1 if t.id < 200 else 0.55) + (t.arm == "b"))
    low, high = study.result()["a"].intervals["x"]
    assert study.result()["a"].settled
    assert -1 <= low < 0 < high <= 1


def test_a_bound_in_other_units_draws_a_warning():
    assert "add a % sign" in check("x >= 80", a=[1, 1, 0, 1, 1]).warnings[0]
