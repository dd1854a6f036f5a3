"""A report's figures, marks and advice agree with its verdicts."""

import re

import numpy as np
import pytest

import feasarm as fa

pytestmark = pytest.mark.filterwarnings("ignore::feasarm.FeasarmWarning")
QUESTIONS = [
    {"require": ["ok >= 50%", "p90(cost) <= 2.5"]},
    {"require": ["ok >= 50% for each kind", "cost <= 1.6"]},
    {"require": ["cost <= 1.1 * baseline(cost)"], "baseline": "m0"},
    {"require": ["ok >= baseline(ok) - 10%", "ok >= 40% where kind = 'k1'"], "baseline": "m0"},
]


def table(seed, arms=5, items=300):
    rng = np.random.default_rng(seed)
    skills, prices = rng.uniform(0.2, 0.9, arms), rng.uniform(0.5, 2, arms)
    sizes = rng.lognormal(0, 0.5, items)
    return [
        {
            "arm": f"m{arm}",
            "item": item,
            "kind": f"k{item % 3}",
            "ok": bool(rng.random() < skills[arm]),
            "cost": prices[arm] * sizes[item] * rng.uniform(0.8, 1.2),
        }
        for arm in range(arms)
        for item in range(items)
    ]


def replay(seed, budget, **question):
    return fa.replay(table(seed), arm="arm", item="item", budget=budget, seed=seed, **question)


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("seed", range(4))
def test_only_a_sure_failure_has_a_cross_and_a_sure_pass_has_no_flaw(question, seed, tmp_path):
    (result := replay(seed, 150 * (1 + seed), **question)).save(path := tmp_path / "report.md")
    text = path.read_text(encoding="utf-8")
    for arm in result:
        rows = " ".join(re.findall(rf"^\| {arm.name} \|.*", text, re.MULTILINE))
        assert ("✗" in rows) == (arm.settled and not arm.feasible)
        if arm.settled and arm.feasible:
            assert not re.search("over|short|past the limit", rows)
    assert not re.search(r"(1\d[1-9]|[2-9]\d\d|\d,\d{3})(\.\d)?% lower|to unknown", text)


def test_a_comparison_has_both_sides_on_the_same_items():
    study = fa.Study(["a", "b"], "x <= 1.1 * baseline(x)", 99, items=40, baseline="b")
    for at, item in enumerate(study.order("b")):
        study.record("b", {"x": 1.0 if at < 5 else 100.0}, item=item)
        if at < 5:
            study.record("a", {"x": 2.0}, item=item)
    result = study.result()
    assert (result["a"].paired["x"], "100% higher" in str(result)) == ((2, 1), True)


def test_a_figure_that_rests_on_some_results_has_its_own_count():
    result = replay(1, 200, **QUESTIONS[3])
    counts = [(count, arm.n) for arm in result for count in arm.counts.values()]
    assert any(count < n for count, n in counts)
    assert "(n=" in str(result)


def test_an_advised_tolerance_is_small_and_settles_the_candidate():
    rng = np.random.default_rng(0)
    rows = [{"arm": "near", "x": x} for x in rng.normal(9.99, 1, 400)]
    rows += [{"arm": "wide", "x": x} for x in rng.normal(10, 40, 400)]
    said = " ".join(str(fa.check(rows, arm="arm", require="x <= 10", independent=True)).split())
    size = float(re.search(r"near is a close call.* write ± ([\d.]+) after", said)[1])
    again = fa.check(rows, arm="arm", require=f"x <= 10 ± {size}", independent=True)
    assert (size <= 1, again["near"].settled, "close call" in str(again)) == (True, True, False)


def test_a_spell_of_failures_is_said_although_it_has_no_verdict():
    rows = [{"arm": "a", "failed": 10 <= at < 140, "x": 1.0} for at in range(150)]
    result = fa.check(rows, arm="arm", require=["failed <= 10%", "x <= 2"])
    assert "Most trials failed: 130 of 150 for a." in str(result)


def test_many_requirements_are_rows_and_the_broken_one_is_shown():
    rows = [{"arm": "a"} | {f"metric_{k}": k != 17 for k in range(20)}] * 100
    require = [f"metric_{k} >= 50%" for k in range(20)]
    text = str(fa.check(rows, arm="arm", require=require, independent=True))
    assert max(map(len, text.splitlines())) <= 120
    assert "metric_17" in text.splitlines()[0]


def test_a_function_that_feasarm_lacks_is_named():
    with pytest.raises(fa.RequirementError, match="auc") as caught:
        fa.Study(["a"], "auc(score, y) >= 0.9", 10)
    assert "1000.5" not in str(caught.value)
