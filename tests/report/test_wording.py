"""What a report says, where a reader could be misled."""

import re

import numpy as np
from helpers import records

import feasarm as fa
from feasarm.report import naming


def page(result, tmp_path):
    result.save(path := tmp_path / "report.html")
    return path.read_text(encoding="utf-8")


def test_a_mark_and_a_cell_show_one_requirement(tmp_path):
    rows = [{"arm": "dear", "ok": True, "cost": 3 + n % 2} for n in range(200)]
    shown = page(fa.check(rows, arm="arm", require=["ok >= 80%", "cost <= 2"]), tmp_path)
    assert re.findall(r'class="row (\w+)" data-name="dear"><span>dear', shown) == [
        "FEASIBLE",
        "INFEASIBLE",
    ]
    assert ("✗ 1.5 over" in shown, ">80%</span>" in shown) == (True, True)
    assert "<title>0 meet, 1 fail, 0 not sure · ok &gt;= 80%" in shown


def test_an_interval_stays_above_zero_if_every_value_did():
    values = np.random.default_rng(0).lognormal(0, 2, 8)
    lows = [
        fa.check(records(a=values - shift), arm="arm", require="x <= 5")["a"].intervals["x"][0]
        for shift in (0, values.min() + 0.01)
    ]
    assert lows[0] == 0 > lows[1]


def test_what_is_still_needed_is_in_the_budgets_unit():
    study = fa.Study(["a"], "ok >= 0.5", 100, cost="usd")
    for trial in study.ask(20):
        study.tell(trial, {"ok": trial.id % 5 < 3, "usd": 5})
    result = study.result()
    assert 2 * result["a"].needed < result.needed.typical < 12 * result["a"].needed
    assert f"about {result.needed.typical:,.0f} more usd" in str(result)


def test_an_undecided_leader_is_explained():
    rng = np.random.default_rng(0)
    table = records(
        **{n: rng.normal(m, 0.002, 60) for n, m in [("a", 0.02), ("b", 0.08), ("c", 0.07)]}
    )
    result = fa.check(
        table, arm="arm", require="x <= baseline(x) + 0.1", baseline="c", minimize="x"
    )
    assert re.search(r"a is ahead.*about \d+ results.*It has 60", " ".join(result.warnings))


def test_figures_are_in_percent_where_their_bound_was():
    table = records(prod=[n % 10 < 8 for n in range(200)], new=[n % 10 < 5 for n in range(200)])
    text = str(fa.check(table, arm="arm", require="x >= baseline(x) - 2%", baseline="prod"))
    assert re.search(r"new .* 50% +-30 points \(", text)
    assert re.search(r"prod .* 80%", text)
    assert "The baseline is 'prod'." in text


def test_an_interval_that_is_clear_too_early_is_explained():
    def text(count):
        values = np.random.default_rng(0).normal(0, 1, count)
        return str(fa.check(records(a=values), arm="arm", require="x <= 5"))

    assert "can look clear and still be not sure" in text(20)
    assert "can look clear" not in text(200)
    assert "This assumes that 'x' has no rare huge values." in text(200)


def test_the_answer_says_when_the_baseline_looks_better():
    def answer(price):
        return str(
            fa.check(
                records(prod=[True] * 40, new=[True] * 40), arm="arm", require="x >= 50%",
                baseline="prod", minimize="params.price",
                params={"prod": {"price": 2}, "new": {"price": price}},
            )
        )  # fmt: skip

    assert "But the baseline, prod, looks better still." in answer(3)
    assert "looks better" not in answer(1)


def test_a_running_study_counts_no_guess_as_feasible_and_sets_its_need_against_the_budget(tmp_path):
    study = fa.Study(["a"], "ok >= 0.5", 30)
    for trial in study.ask(20):
        study.tell(trial, {"ok": trial.id % 5 < 3})
    shown = page(study.result(), tmp_path)
    assert "<title>0 meet, 0 fail, 1 not sure" in shown
    assert "The budget has only 10 measurements left." in shown


def test_a_name_in_the_plane_hides_no_other_point():
    points = np.array([[0.5, 0.5], [0.55, 0.53], [0.45, 0.53], [0.55, 0.47]])
    name, inches = [(0, "middle")], np.array([4, 3.4])
    assert list(naming.places(points, name, 0, inches)) == [(0, "middle", -1, -1)]
    ringed = np.vstack([points, [0.45, 0.47]])
    assert [len(list(naming.places(ringed, name, n, inches))) for n in (0, 1)] == [0, 1]
