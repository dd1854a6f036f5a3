"""Where no number of results can decide, a study stops, and the remedy that it names works."""

import ast
import re

import defaults
import numpy as np
import pandas as pd
import pytest

import feasarm as fa


def text_of(result):
    return " ".join(str(result).split())


def with_timeouts(**keywords):
    rng = np.random.default_rng(0)

    def measure(trial):
        if rng.random() < 0.02:
            raise TimeoutError("timed out")
        return {"usd": trial.params * rng.uniform(0.5, 1.5)}

    arms = {"cheap": 0.01, "dear": 0.1}
    return fa.identify(measure, arms, "failed <= 10%", 20_000, minimize="usd", **keywords)


def test_a_leader_with_timeouts_stops_and_the_named_range_decides():
    result = with_timeouts()
    assert (result.decided, result.spent < 1500) == (False, True)
    ranges = ast.literal_eval(re.search(r"ranges=(\{.*?\})", text_of(result))[1])
    result = with_timeouts(ranges=ranges)
    assert (result.decided, result.chosen) == (True, ["cheap"])


@pytest.mark.parametrize(
    ("require", "value", "baseline"),
    [("errors <= 0", 0, None), ("usd <= baseline(usd)", 0.25, "old")],
)
def test_values_that_sit_on_their_bound_stop_and_the_named_margin_decides(require, value, baseline):
    def run(require):
        arms = ["old", "new"] if baseline else ["new"]
        return fa.identify(lambda _: value, arms, require, 50_000, baseline=baseline)

    result = run(require)
    assert (result.decided, result.spent < 5000) == (False, True)
    assert run(f"{require} {re.search(r'± [0-9.]*[0-9]', text_of(result))[0]}").passes("all")


def test_items_that_run_out_name_the_scope_that_answers(tmp_path):
    path = tmp_path / "study.db"
    result = fa.identify(lambda t: t.item < 41, ["a"], "ok >= 80%", items=50, storage=path)
    assert (result.decided, "scope='items'" in text_of(result)) == (False, True)
    (study := fa.Study.open(path)).revise(scope="items")
    assert study.result().passes("all")


@pytest.mark.parametrize(
    ("require", "keywords"),
    [
        (["s <= 0.7"], {"ranges": {"s": (0, 1)}}),
        (["s <= 0.7", "failed <= 25%"], {}),
        (["median(s) <= 0.7"], {}),
    ],
)
def test_many_failures_pass_only_with_a_limit_a_bound_on_them_or_a_percentile(require, keywords):
    def run(require, **keywords):
        rng = np.random.default_rng(0)
        measure = lambda _: 1 / 0 if rng.random() < 0.15 else rng.uniform(0.2, 0.4)  # noqa: E731
        return fa.identify(lambda t: {"s": measure(t)}, ["a"], require, 2000, **keywords)

    assert not run("s <= 0.7").passes("all")
    assert run(require, **keywords).passes("all")


def test_a_repeated_column_is_named_and_either_keyword_lets_it_pass():
    chances = np.repeat(np.tile([1, 1, 1, 1, 0.1], 10), 20)
    rows = pd.DataFrame({"arm": "a", "url": [f"u{at // 20}" for at in range(1000)]})
    rows["ok"] = np.random.default_rng(0).random(1000) < chances
    asked = {"arm": "arm", "require": "ok >= 0.4"}
    result = fa.check(rows, **asked)
    assert (result.passes("all"), "item='url'" in text_of(result)) == (False, True)
    assert fa.check(rows, item="url", **asked).passes("all")
    assert fa.check(rows, independent=True, **asked).passes("all")


def test_few_processes_say_to_run_more_and_more_decide():
    result = defaults.forks(1, 115, seed=0)
    assert (result.decided, "5 or more processes" in text_of(result)) == (False, True)
    assert defaults.forks(10, 115, seed=0).passes("all")


def test_an_order_that_is_not_known_is_asked_for_and_then_shown():
    rates = {"13B": 0.97, "70B": 0.99, "7B": 0.6}
    with pytest.raises(fa.InputError, match="ok rises with size: A < B < C"):
        defaults.trend_in_a_table(rates, defaults.SIZES, 0)
    result = defaults.trend_in_a_table(rates, defaults.SPELT_OUT, 0)
    assert (result.decided, result.infeasible) == (True, ["7B"])
    assert "7B < 13B < 70B" in text_of(result)


@pytest.mark.parametrize(
    ("require", "assume"),
    [
        ("mean(right) / mean(said) >= 0.7", "mean(right) / mean(said) rises with cut"),
        ("median(x / baseline(x)) <= 1.35", "median(x / baseline(x)) rises with cut"),
    ],
)
def test_a_trend_may_name_a_ratio_or_a_percentile_of_pairs(require, assume):
    rng = np.random.default_rng(0)

    def measure(trial):
        cut, said = trial.params["cut"], bool(rng.random() < 0.8)
        return {
            "said": said,
            "right": said and bool(rng.random() < cut),
            "x": 1 + cut + rng.normal(0, 0.02),
        }

    baseline = "cut=0.0" if "baseline" in require else None
    arms = fa.grid(cut=[0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.9, 0.95, 0.99])
    result = fa.identify(measure, arms, require, 5000, assume=assume, baseline=baseline)
    assert len(result.feasible) == 3
    assert (result.decided, any(arm.implied_by for arm in result)) == (True, True)
