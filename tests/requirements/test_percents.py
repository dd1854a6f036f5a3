"""A margin with % is refused on a metric that is not a share."""

import numpy as np
import pytest
from helpers import drive, records

import feasarm as fa

AMOUNTS = np.random.default_rng(0).uniform(0.2, 0.6, 40).tolist()
CASES = [
    (
        {"require": "x <= baseline(x) + 10%", "baseline": "a"},
        r"1\.1 \* baseline\(x\).*write 0\.1\.",
    ),
    ({"require": "x >= baseline(x) - 2%", "baseline": "a"}, r"0\.98 \* baseline\(x\).*write 0\.02"),
    ({"require": [], "minimize": "x ± 5%"}, r"± 0\.05.*± 10 "),
]


def by_check(values, **asked):
    return fa.check(records(a=values, b=values), arm="arm", **asked)


def by_study(values, **asked):
    drive(study := fa.Study(["a", "b"], budget=20, **asked), lambda trial: values[trial.id])
    return study.result()


@pytest.mark.parametrize("judge", [by_check, by_study])
@pytest.mark.parametrize(("asked", "spellings"), CASES)
def test_it_is_refused_with_both_spellings_unless_the_metric_is_a_share(judge, asked, spellings):
    with pytest.raises(fa.RequirementError, match=spellings):
        judge(AMOUNTS, **asked)
    with pytest.raises(fa.RequirementError, match=spellings):
        judge([0, 1] * 20, **asked, ranges={"x": (0, 5)})
    assert judge([True, False] * 20, **asked).spent
    assert judge([0, 1] * 20, **asked).spent
    assert judge(AMOUNTS, **asked, ranges={"x": (0, 1)}).spent


def test_a_metric_whose_own_bound_is_in_percent_is_a_share():
    require = ["x >= 10% ± 2%", "x >= baseline(x) - 2%"]
    assert by_check(AMOUNTS, require=require, baseline="a").spent


def test_a_refusal_keeps_the_results_for_a_revised_requirement():
    study = fa.Study(["a"], "x <= 200", 20, minimize="x ± 5%")
    study.tell(study.ask()[0], 180)
    with pytest.raises(fa.RequirementError, match=r"± 10 .*use revise"):
        study.ask()
    study.revise(minimize="x ± 10")
    assert study.result()["a"].n == 1


def test_a_parameter_is_no_share():
    with pytest.raises(fa.InputError, match="parameter's own unit"):
        fa.Study({"a": {"price": 3}}, [], 9, minimize="params.price ± 5%")


@pytest.mark.parametrize("margin", ["2 * 5%", "10% + 0.001"])
def test_a_percent_anywhere_in_the_margin_is_refused(margin):
    rows = [{"arm": name, "usd": usd} for name, usd in (("old", 0.01), ("new", 0.04))]
    asked = {"arm": "arm", "baseline": "old"}
    with pytest.raises(fa.RequirementError, match="hundredths"):
        fa.check(rows, **asked, require=f"usd <= baseline(usd) + {margin}")
    assert fa.check(rows, **asked, require="usd <= 110% * baseline(usd) + 0.001").infeasible
