"""check and replay."""

import random

import numpy as np
import pytest
from helpers import check, records

import feasarm as fa

SWEBENCH = ["resolved >= 0.37", "cost_usd <= 0.4", "api_calls <= 30"]


@pytest.mark.parametrize("ranges", [None, {"x": (0, 1)}])
def test_the_order_of_independent_rows_changes_nothing(ranges):
    values = np.random.default_rng(0).beta(0.3, 0.3, 3000).tolist()
    orders = [
        values,
        sorted(values),
        sorted(values, reverse=True),
        random.Random(0).sample(values, 3000),
    ]
    asked = {"arm": "arm", "require": "x <= 0.5", "ranges": ranges, "independent": True}
    first, *others = (fa.check(records(a=order), **asked)["a"] for order in orders)
    assert check("x <= 0.5", ranges, a=orders[-1])["a"] == first
    assert others == [first] * 3
    assert not first.settled


def test_replay_uses_each_row_at_most_once_and_stands_beside_the_full_table():
    table = records(tied=[1, 2, 3, 6], far=np.linspace(8, 9, 500).tolist(), near=[3.1, 3, 3])
    result = fa.replay(table, arm="arm", require="x <= 3")
    assert (result.feasible, result.unsettled) == (["tied"], [])
    assert (result["tied"].n, result["tied"].means["x"]) == (4, 3)
    assert result["far"].n < 90
    assert result.to_dict()["comparisons"] == [
        {
            "label": "the full table",
            "feasible": ["tied"],
            "spent": 507,
            "decided": True,
            "agrees": True,
        }
    ]


def test_replay_with_a_budget_in_a_cost():
    table = [{"arm": arm, "x": (-1) ** n, "usd": 0.25} for arm in "ab" for n in range(100)]
    result = fa.replay(table, arm="arm", require="x <= 0", cost="usd", budget=5)
    assert (result.spent, sum(arm.n for arm in result)) == (5, 20)


def test_an_arm_with_no_usable_data_is_never_feasible():
    table = records(blank=[None] * 9, good=[1] * 9)
    for judge in (fa.check, fa.replay):
        result = judge(table, arm="arm", require="x <= 2")
        assert (result.feasible, result["blank"].feasible) == (["good"], None)


def test_swebench_at_an_eighth_of_its_rows(reference):
    settings = {"arm": "model", "item": "task", "require": SWEBENCH}
    path = reference / "data" / "swebench.csv"
    full = fa.check(path, **settings).feasible
    found = [fa.replay(path, **settings, budget=1500, seed=seed).feasible for seed in range(20)]
    assert len(full) == 6
    assert found.count(full) >= 19


def test_swebench_by_a_percentile(reference):
    require = ["p90(cost_usd) <= 0.5", "resolved >= 0.5"]
    result = fa.check(reference / "data" / "swebench.csv", arm="model", require=require)
    assert sorted(result.feasible) == ["deepseek-v3.2-reasoner", "glm-4.6", "gpt-5-mini"]


def test_llmperf_failures(reference):
    def judge(*require):
        return fa.check(reference / "data" / "llmperf.csv", arm="endpoint", require=require)

    leptons = ["lepton_13b", "lepton_70b", "lepton_7b"]
    assert set(leptons) <= set(judge("failed <= 0.1").infeasible)
    assert [judge("latency_s <= 5")[name].failures for name in leptons] == [130] * 3
