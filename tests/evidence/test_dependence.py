"""Results that follow each other, and results that come in lists."""

from datetime import datetime, timedelta

import gates
import numpy as np
import pytest
from helpers import at_most, check, drive, records

import feasarm as fa
from feasarm.evidence.dependence import block_sizes

pytestmark = pytest.mark.filterwarnings("ignore::feasarm.FeasarmWarning")
RNG = np.random.default_rng(0)
STEADY = RNG.normal(1, 0.2, 600)
SPELLS = RNG.normal(1, 0.2, 400).repeat(16) + RNG.normal(0, 0.05, 6400)


@pytest.mark.parametrize("size", [12, 60, 1000])
@pytest.mark.parametrize("rate", [0.01, 0.05, 0.5, None])
def test_independent_values_seldom_raise_the_alarm(size, rate):
    values = np.random.default_rng(size).random(500 * size)
    found = block_sizes(
        np.arange(500).repeat(size), 1.0 * (values < rate) if rate else values, 500, 1
    )
    assert np.mean(found > 1) <= at_most(0.01, 500)


def test_a_weak_likeness_that_lasts_long_gets_long_blocks():
    """Neighbours are correlated by only 0.2, but 64 in a row share that part."""
    rng = np.random.default_rng(1)
    values = rng.normal(0, 0.5, 100).repeat(64) + rng.normal(size=6400)
    assert block_sizes(np.zeros(6400, int), values, 1, 1)[0] >= 32


@pytest.mark.parametrize("judge", [fa.check, fa.replay])
def test_blocks_widen_the_interval_and_make_a_verdict_approximate(judge):
    asked = {"arm": "arm", "require": "x <= 1.1", "ranges": {"x": (0, 2)}, "scope": "population"}
    arm = judge(records(a=SPELLS), **asked)["a"]
    alone = judge(records(a=SPELLS), **asked, independent=True)
    assert (arm.guarantee, arm.block >= 16, arm.feasible) == ("approximate", True, True)
    assert (alone["a"].guarantee, alone["a"].block) == ("exact", 1)
    assert "because of independent=True" in str(alone)
    assert judge is fa.replay or np.ptp(arm.intervals["x"]) > 2.5 * np.ptp(
        alone["a"].intervals["x"]
    )


def test_a_sorted_table_stays_unsettled_and_says_why():
    result = check("x <= 2", a=np.sort(STEADY), b=STEADY)
    assert (result.unsettled, result["b"].block) == (["a"], 1)
    assert "sorted by the metric" in result.warnings[0]


@pytest.mark.parametrize(
    ("column", "clock"),
    [
        ("timestamp", lambda at: 1.7e9 + at**2),
        ("time", lambda at: (datetime(2026, 1, 1) + timedelta(seconds=at)).isoformat()),
        ("t", lambda at: at / 2),
    ],
)
def test_a_time_column_gives_the_order(column, clock):
    def judged(values, order):
        rows = [{"arm": "a", "x": values[at], column: clock(at)} for at in order.tolist()]
        return fa.check(rows, arm="arm", require="x <= 2")["a"]

    assert judged(STEADY, STEADY.argsort()).block == 1
    assert judged(SPELLS, RNG.permutation(len(SPELLS))).block >= 16


def test_a_duration_named_time_is_no_clock():
    rows = [{"arm": "a", "x": x, "time": 3 * x} for x in STEADY]
    assert fa.check(rows, arm="arm", require="x <= 2")["a"].block == 1


def test_a_live_study_withdraws_what_rested_on_single_results(tmp_path):
    study = fa.Study(["a"], "x <= 1.15", len(SPELLS), storage=tmp_path / "s.db")
    drive(study, lambda trial: SPELLS[trial.id], batch=50)
    arm = study.result()["a"]
    assert (arm.settled, arm.block >= 16, arm.n >= 20 * arm.block) == (True, True, True)
    assert fa.Study.open(tmp_path / "s.db").result()["a"] == arm
    alone = fa.identify(lambda t: SPELLS[t.id], ["a"], "x <= 1.15", 6400, independent=True)
    assert alone.spent < arm.n / 3


def test_a_loop_of_ones_own_is_told_to_go_on():
    study, values = fa.Study(["a"], "x <= 1.5", 6400), iter(SPELLS)
    while study.wants("a"):
        study.record("a", next(values))
    assert (study.result()["a"].settled, study.result()["a"].block > 1) == (True, True)


def test_an_import_does_not_hide_it():
    (study := fa.Study(["a"], "x <= 1.15", 9)).import_results(records(a=SPELLS[:300]))
    assert (study.result()["a"].settled, study.result()["a"].block > 1) == (False, True)


def test_drift_that_a_pair_shares_raises_no_alarm():
    def measure(trial):
        drift = level.setdefault(trial.seed, trial.id / 9)
        return {"x": drift + rng.normal(0, 0.01) - 0.1 * (trial.arm == "new")}

    study, rng = (
        fa.Study(["old", "new"], "x <= baseline(x)", 400, baseline="old"),
        np.random.default_rng(1),
    )
    level = {}
    result = gates.play(study, measure)
    assert (result.passes("all"), result["new"].block) == (True, 1)


def test_duels_and_curved_regions_wait_for_blocks_too():
    table = records(a=SPELLS[:300], b=SPELLS[300:600] + 0.3)
    assert fa.check(table, arm="arm", require=[], minimize="x", independent=True).decided
    assert not fa.check(table, arm="arm", require=[], minimize="x").decided
    asked = {"arm": "arm", "require": fa.Ball([1], 0.9), "metrics": ["x"]}
    assert fa.check(table, **asked, independent=True).decided
    assert fa.check(table, **asked).unsettled == ["a", "b"]


def test_a_list_is_one_observation_as_a_tables_repeats_are(tmp_path):
    rng, require = np.random.default_rng(0), ["p90(wait) <= 3", "ok >= 0.7", "usd <= 2"]
    runs = [(rng.lognormal(rng.normal(0, 0.2), 0.5, 20), rng.random(20) < 0.95) for _ in range(60)]
    study = fa.Study(
        ["a"], require, 60, strategy="uniform", storage=tmp_path / "s.db", confidence=0.9
    )
    for wait, ok in runs:
        study.record("a", {"wait": wait, "ok": ok.tolist(), "usd": 1 + wait[0] / 99})
    rows = [
        {"arm": "a", "item": at, "wait": x, "ok": bool(y), "usd": 1 + wait[0] / 99}
        for at, (wait, ok) in enumerate(runs)
        for x, y in zip(wait, ok, strict=True)
    ]
    live = fa.Study.open(tmp_path / "s.db").result()["a"]
    table = fa.check(rows, arm="arm", item="item", require=require, confidence=0.9)["a"]
    assert (live.n, live.feasible, live.settled) == (table.n, True, True)
    assert live.means == pytest.approx({key: table.means[key] for key in live.means})


def test_a_list_of_booleans_is_exact_and_its_blanks_are_missing():
    def arm(values):
        return fa.identify(lambda _: {"ok": values}, ["a"], "ok >= 0.6", 200)["a"]

    assert arm([True, True, True, False]).guarantee == "exact"
    assert arm([True, None, None, True]).doubtful


def test_bursts_in_the_tail_of_a_percentile_make_blocks():
    values = np.random.default_rng(0).lognormal(0, 0.3, 5000)
    values[1000:1020] = 10
    verdict = fa.check({"arm": ["a"] * 5000, "x": values}, arm="arm", require="p99(x) <= 5")["a"]
    assert verdict.block > 1
    assert not verdict.settled


@pytest.mark.parametrize(("later", "passes"), [(0, True), (100, False)])
def test_blocks_pair_the_whole_of_a_longer_arm_and_not_its_start(later, passes):
    noise = np.convolve(np.random.default_rng(0).normal(0, 1, 8007), np.ones(8) / 3, "valid")
    times = np.repeat([100, 95, 95 + later], [2000, 2000, 4000]) + noise
    rows = {"arm": ["old"] * 2000 + ["new"] * 6000, "ms": times}
    result = fa.check(rows, arm="arm", baseline="old", require="ms <= 1.05 * baseline(ms)")
    assert result["new"].block > 1
    assert result["new"].means["ms"] == pytest.approx(times[2000:].mean())
    assert result.passes("all") == passes
