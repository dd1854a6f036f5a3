"""Failed, blank, retried, released and imported trials; and what only looks like a proof."""

import gates
import numpy as np
import pytest
import traps
from helpers import at_most, check, drive, records

import feasarm as fa

pytestmark = pytest.mark.filterwarnings("ignore::feasarm.FeasarmWarning")


@pytest.mark.parametrize("case", traps.NEVER_EXACT)
def test_a_wrong_verdict_is_seldom_exact(case):
    assert traps.rates(traps.NEVER_EXACT[case], 25)[0] <= 0.08


@pytest.mark.parametrize("case", traps.TAILS)
def test_a_tail_seldom_gives_a_wrong_verdict(case):
    """At a rate of 10%, 16 runs give over 5 wrong in 0.3%; with no guard, nearly all are."""
    assert traps.rates(traps.TAILS[case], 16)[2] <= 5 / 16


@pytest.mark.parametrize("require", ["ttft_s <= 0.9", "ttft_s >= 0.9"])
def test_the_outliers_of_llmperf(require, reference):
    assert traps.llmperf(reference, require, 100) <= at_most(0.05, 100)


def test_a_tail_in_one_arm_withdraws_the_pass_of_another():
    rng, study = np.random.default_rng(0), fa.Study(["a", "b"], "x <= 1", 400, strategy="uniform")
    drive(study, lambda trial: rng.normal(0.5 if trial.arm == "a" else 1, 0.05), most=90)
    assert study.result()["a"].settled
    drive(study, lambda trial: 0.5 if trial.arm == "a" else 50, most=2)
    assert not study.result()["a"].settled


@pytest.mark.parametrize(
    ("kind", "guarantee"), [(bool, "exact"), (np.bool_, "exact"), (int, "approximate")]
)
def test_only_booleans_are_known_to_be_0_or_1(kind, guarantee, tmp_path):
    study = fa.Study(["a"], "x >= 0.5", 200, storage=tmp_path / "study.db")
    drive(study, lambda trial: {"x": kind(trial.id % 9 > 0)})
    study.export(path := tmp_path / "export.csv")
    (other := fa.Study(["a"], "x >= 0.5", 200)).import_results(path)
    reopened = fa.Study.open(tmp_path / "study.db")
    checked = fa.check(path, arm="arm", require="x >= 0.5")
    for result in (study.result(), reopened.result(), checked, other.result()):
        assert result["a"].guarantee == guarantee
        assert any("ranges={'x': (0, 1)}" in each for each in result.warnings) == (kind is int)


def test_a_replayed_column_of_0_and_1_is_known_whole():
    table = records(a=[1, 1, 1, 0] * 100)
    assert fa.replay(table, arm="arm", require="x >= 0.5")["a"].guarantee == "exact"


@pytest.mark.parametrize(("sign", "feasible"), [(">=", True), (">", False), ("<", False)])
def test_a_tie_when_the_items_run_out(sign, feasible):
    study = fa.Study(["a"], f"x {sign} 0.8", items=10, scope="items")
    drive(study, lambda trial: trial.item < 8)
    assert (study.result()["a"].feasible, study.result()["a"].guarantee) == (feasible, "exact")


@pytest.mark.parametrize(("sign", "feasible"), [(">=", True), (">", False), ("<", False)])
def test_a_tie_in_a_percentile(sign, feasible):
    arm = check(f"median(x) {sign} 3", a=[2, 3, 3, 3, 4] * 20)["a"]
    assert (arm.feasible, arm.guarantee) == (feasible, "exact")


def test_items_that_run_out_settle_only_what_the_missing_ones_cannot_overturn():
    def ended(passing):
        study = fa.Study(["a"], "x >= 0.75", items=20, scope="items")
        for trial in study.ask(20):
            study.fail(trial) if trial.item > 17 else study.tell(trial, trial.item < passing)
        return study.result()

    assert (ended(15)["a"].guarantee, ended(15)["a"].doubtful) == ("exact", False)
    assert (ended(14)["a"].settled, ended(14)["a"].doubtful) == (False, True)
    assert ended(14).stopped == "items"
    assert any("Use study.retry()" in warning for warning in ended(14).warnings)
    assert (ended(12)["a"].feasible, ended(12)["a"].guarantee) == (False, "exact")


def test_a_few_failures_do_not_mark_a_clear_arm():
    result = fa.identify(lambda t: 1 / (t.id % 40 != 9) > 0, ["a"], "x >= 0.8", 500)
    assert (result["a"].guarantee, result["a"].doubtful) == ("exact", False)


@pytest.mark.parametrize("value", [True, 1])
def test_a_measurement_that_mostly_raises_passes_no_gate(value, cli):
    def asserting(trial):
        assert trial.id == 0 or trial.seed % 5 < 2
        return {"passed": value}

    result = fa.identify(asserting, ["a"], "passed >= 80%", 600, storage="study.db")
    assert (result["a"].guarantee, result["a"].doubtful) == (None, True)
    assert (
        "For a, the verdict would change"
        in cli("status", "study.db", "--gate", "all", status=4).stderr
    )


def test_failures_that_a_requirement_allows_are_exempt():
    require = ["x >= 0.9", "failed <= 0.5"]
    result = fa.identify(lambda t: 1 / (t.id % 5 != 4) > 0, ["a"], require, 500)
    assert (result["a"].guarantee, result["a"].doubtful) == ("exact", False)


@pytest.mark.parametrize(("flags", "status"), [(["--outage"], 0), ([], 4)])
def test_a_retry_is_exempt_only_as_an_outage(cli, flags, status):
    study = fa.Study(["a"], "x >= 0.8", 60, storage="study.db")
    for trial in study.ask(50):
        study.fail(trial, "the network is down")
    cli("retry", "study.db", *flags)
    drive(study, lambda trial: True)
    assert (study.result()["a"].retried, study.result()["a"].doubtful) == (50, not flags)
    shown = cli("status", "study.db", "--gate", "all", status=status).output
    assert ("The first tries of 50 trials do not count" if flags else "with --outage") in shown


def test_released_trials_cost_what_it_takes_to_win_with_them_at_their_worst():
    def ended(released, budget=500, **keywords):
        study = fa.Study(["a"], "x >= 0.8", budget)
        study.ask(released)
        study.release(**keywords)
        drive(study, lambda trial: True)
        return study.result()["a"]

    as_failures = fa.identify(lambda trial: trial.id > 1, ["a"], "x >= 0.8", 500)["a"]
    assert (ended(2).guarantee, ended(2).released, ended(2).n) == ("exact", 2, as_failures.n)
    assert ended(2, outage=True).n == ended(0).n < as_failures.n
    short = ended(2, budget=as_failures.n - 1)
    assert (short.feasible, short.settled, short.doubtful) == (True, False, True)


def test_no_retry_lowers_the_rate_of_failures_and_its_bound_excuses_them():
    study, tried = fa.Study(["a"], ["x >= 0.95", "failed <= 0.3"], 500), set()
    while trials := study.ask(10):
        for trial in trials:
            is_first = trial.id % 10 == 0 and trial.id not in tried
            study.fail(trial) if is_first else study.tell(trial, {"x": True})
            tried.add(trial.id)
        study.retry()
    arm = study.result()["a"]
    assert (arm.guarantee, arm.feasible, arm.failures) == ("exact", True, 0)
    assert arm.means["failed"] == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize(
    ("require", "ranges", "error", "passes"),
    [
        ("x <= 2", None, "crash", True),
        ("x <= 2", None, "httpx.ReadTimeout", False),
        ("x <= 2", {"x": (0, 5)}, "httpx.ReadTimeout", True),
        ("x <= 2", {"x": (0, 500)}, "httpx.ReadTimeout", False),
        ("x >= 0.5", None, "httpx.ReadTimeout", True),
        ("p90(x) <= 2", None, "httpx.ReadTimeout", True),
        ("p99(x) <= 2", None, "httpx.ReadTimeout", False),
        ("p1(x) >= 0.5", None, "httpx.ReadTimeout", True),
    ],
)
def test_a_timeout_is_never_excused_from_an_upper_bound(require, ranges, error, passes):
    study = fa.Study(["a"], [require, "failed <= 0.1"], 2000, ranges=ranges)
    result = gates.play(
        study, lambda t: error if t.id % 33 == 5 else {"x": 0.9 + t.seed % 99 / 500}
    )
    assert (result.passes("all"), result["a"].doubtful) == (passes, not passes)
    assert any("timed out" in each for each in result.warnings) == (not passes)
    table = fa.check(study.export(), arm="arm", require=[require, "failed <= 0.1"], ranges=ranges)
    assert table["a"].doubtful == (not passes)


@pytest.mark.parametrize(("bound", "passes"), [("", False), (" for each kind", True)])
def test_failures_in_a_slice_take_a_bound_on_that_slice(bound, passes):
    items = {at: {"kind": at % 2} for at in range(400)}
    require = ["x >= 0.9 for each kind", "x >= 0.9", f"failed <= 0.4{bound}"]
    study = fa.Study(["a"], require, items=items)
    result = gates.play(study, lambda trial: "crash" if trial.item % 8 == 1 else {"x": True})
    assert result.passes("all") == passes


def test_a_pair_keeps_its_known_half():
    """Were a blank's whole pair at its worst, the mean difference would be 0.2."""
    rows = [{"arm": "old", "item": at, "x": at >= 20} for at in range(100)]
    rows += [{"arm": "new", "item": at, "x": True if at >= 20 else None} for at in range(100)]
    asked = {"require": "x >= baseline(x) - 0.01", "baseline": "old", "scope": "items"}
    assert fa.check(rows, arm="arm", item="item", **asked)["new"].guarantee == "exact"


def test_with_no_limit_a_missing_value_is_the_worst_seen_in_any_arm():
    rng = np.random.default_rng(0)
    values = [None if at % 20 == 0 else x for at, x in enumerate(rng.normal(1, 0.1, 400))]
    assert check("x <= 2", a=values, b=rng.normal(3, 0.1, 400))["a"].guarantee == "approximate"
    assert check("x <= 2", a=values, b=rng.normal(30, 0.1, 400))["a"].doubtful


def test_a_curved_region_follows_the_same_rule():
    def arm(period):
        study = fa.Study(["a"], fa.Ball([0], 1), 1500, metrics=["x"], ranges={"x": (-9, 9)})
        return gates.play(study, lambda t: "crash" if t.id % period == 1 else [t.seed % 9 / 90])[
            "a"
        ]

    assert (arm(200).settled, arm(5).settled, arm(5).doubtful) == (True, False, True)


def test_numbers_that_look_binary_wait_for_a_one_in_fifty_kind():
    def spent(kind, **keywords):
        return fa.identify(lambda t: kind(t.id % 20 == 3), ["a"], "x <= 0.3", 999, **keywords).spent

    assert (1 - 1 / 50) ** spent(int) <= 0.025
    assert spent(bool) == spent(int, ranges={"x": (0, 1)}) < 60


@pytest.mark.parametrize("case", gates.WRONG)
def test_a_gate_seldom_passes_wrongly(case):
    assert gates.rate(gates.WRONG[case], 6) <= 1 / 6


@pytest.mark.parametrize("case", gates.HONEST)
def test_honest_use_passes(case):
    assert gates.rate(gates.HONEST[case], 6) >= 5 / 6


@pytest.mark.parametrize("judge", [fa.check, fa.replay])
def test_a_tables_failed_column_counts_though_it_is_not_required(judge):
    rows = [
        {"arm": "a", "failed": n % 8 > 0, "x": (n % 8 == 0) * (1 + n / 999)} for n in range(800)
    ]
    result = judge([*rows, {"arm": "b", "x": 50}], arm="arm", require="x <= 2")
    assert result["a"].failures > 5 * result["a"].n
    assert (result["a"].means["x"] > 1, result["a"].doubtful) == (True, True)


def test_imported_items_are_a_known_part_and_only_the_rest_is_sampled():
    def imported(rate, scope="items"):
        study = fa.Study(["a"], "x >= 0.75", items=1000, scope=scope)
        study.import_results([{"arm": "a", "item": n, "x": n < 500 * rate} for n in range(500)])
        return study

    assert imported(0.1).result()["a"].guarantee == "exact"
    # The best half was imported: the arm is at 0.7, which the rest must show.
    for scope in ("items", None):
        drive(study := imported(1.0, scope), lambda trial: trial.item % 5 < 2)
        assert not study.result()["a"].feasible
    drive(study := imported(0.9), lambda trial: trial.item % 10 > 0)
    assert (study.result()["a"].guarantee, study.result().spent < 60) == ("exact", True)


def test_small_fresh_imports_of_0_and_1_are_not_refused():
    rng = np.random.default_rng(0)
    for _ in range(100):
        study = fa.Study(["a"], "x <= 0.5", 10)
        for _ in range(3):
            assert study.import_results(records(a=(rng.random(12) < 0.9).tolist())) == 12


def test_the_same_table_twice_is_not_counted_twice(tmp_path):
    table = records(a=np.linspace(0, 1, 9).tolist())
    for twice in ([table, table], [table, list(table)]):
        with pytest.raises(fa.TableError, match="count twice"):
            fa.check(twice, arm="arm", require="x <= 1")
    passes = [records(a=[True] * 5), records(a=[True] * 5)]
    assert "they count twice" in fa.check(passes, arm="arm", require="x >= 0.5").warnings[0]


@pytest.mark.parametrize(("value", "bound"), [(2.5, 2.55), (0, 0.1), (0.1, 5), (100, 99.7)])
def test_what_is_needed_after_a_constant_run(value, bound):
    require = f"x {'<=' if bound > value else '>='} {bound}"
    total = 40 + check(require, a=[value] * 40)["a"].needed
    assert check(require, a=[value] * total)["a"].settled
    assert not check(require, a=[value] * int(0.85 * total))["a"].settled


def test_a_finished_study_says_that_it_measured_nothing(tmp_path):
    first, again = (
        fa.identify(lambda t: True, ["a"], "x >= 0.5", 99, storage=tmp_path / "s.db") for _ in "12"
    )
    assert (first.measured, first.stopped, first.warnings) == (first.spent, "decided", [])
    assert (again.measured, again.stopped) == (0, "decided")
    assert "Nothing was measured" in again.warnings[0]
    assert (first.passes("all"), again.passes("all")) == (True, False)
    assert fa.identify(lambda t: t.id % 2 > 0, ["a"], "x >= 0.5", 20).stopped == "budget"
    assert fa.Study(["a"], "x >= 0.5", 20).result().stopped is None


def test_a_retry_does_not_take_back_the_time_of_a_timeout():
    study = fa.Study(["a"], ["seconds <= 0.02", "failed <= 0.3"], 400)
    while asked := study.ask():
        if asked[0].id % 8 == 0:
            study.lease({}).report(asked[0], {}, error="slow", seconds=0.3, timed_out=True)
            study.retry()
            study.ask()
        study.tell(asked[0], {"seconds": 0.001})
    assert study.result()["a"].feasible is False


@pytest.mark.parametrize(
    ("error", "passes"), [("in get(url, timeout=timeout): refused", True), ("ReadTimeout", False)]
)
def test_a_setting_that_is_named_timeout_is_no_timeout(error, passes):
    study, rng = fa.Study(["a"], ["failed <= 0.1", "x <= 2"], 600), np.random.default_rng(0)
    for at in range(600):
        study.record("a", {"x": rng.normal(1, 0.1)}, error=error if at % 50 == 3 else None)
    assert study.result().passes("all") == passes
