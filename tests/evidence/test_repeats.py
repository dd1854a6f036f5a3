"""Blanks among the repeats that make one observation."""

import numpy as np
import pandas as pd
from helpers import drive

import feasarm as fa


def test_a_blank_repeat_counts_as_the_worst_single_value_and_not_the_worst_mean():
    values = np.random.default_rng(0).exponential(1, (100, 40))
    values[:, ::5] = np.nan
    rows = {"arm": ["a"] * 4000, "q": np.arange(4000) // 40, "x": values.ravel()}
    assert fa.check(rows, arm="arm", item="q", require="x <= 1.3")["a"].doubtful
    drive(study := fa.Study(["a"], "x <= 1.3", 100), lambda trial: {"x": values[trial.id]})
    assert study.result()["a"].doubtful


def test_a_blank_in_one_list_leaves_the_other_metrics_whole():
    study = fa.Study(["a"], ["ok >= 0.9", "median(x) <= 2"], 400)
    drive(study, lambda _: {"ok": True, "x": [1, 1, 1, 1, None]})
    assert study.result().passes("all")


def test_a_metric_that_is_blank_outside_its_slice_leaves_the_repeats_whole():
    rows = pd.DataFrame({"arm": "a", "item": range(400), "kind": ["code", "chat"] * 200})
    rows = rows.assign(ok=True, compiles=[1.0, np.nan] * 200)
    require = ["ok >= 0.8", "compiles >= 0.8 where kind = 'code'"]
    assert fa.check(pd.concat([rows, rows]), arm="arm", item="item", require=require).passes("all")


def test_a_list_of_zeros_and_ones_is_a_share():
    study = fa.Study(["old", "new"], "ok >= baseline(ok) - 5%", 20, baseline="old")
    drive(study, lambda _: {"ok": [1, 1, 0, 1]})
    assert study.result()["new"].means["ok"] == 0.75
