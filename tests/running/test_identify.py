import asyncio
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import psutil
import pytest
from helpers import MEANS, REQUIRE, drive, measure

import feasarm as fa

pytestmark = pytest.mark.filterwarnings("ignore::feasarm.FeasarmWarning")


async def measure_async(trial):
    await asyncio.sleep(0)
    return measure(trial)


def test_one_worker_makes_the_choices_of_ask_and_tell():
    drive(study := fa.Study(list(MEANS), REQUIRE, 2000))
    assert list(fa.identify(measure, list(MEANS), REQUIRE, 2000)) == list(study.result())


@pytest.mark.parametrize("function", [measure, measure_async, lambda trial: measure_async(trial)])
@pytest.mark.parametrize("workers", [1, 5])
def test_plain_and_async_functions(function, workers):
    result = fa.identify(function, list(MEANS), REQUIRE, 3000, workers=workers, progress=True)
    assert (result.feasible, result.unsettled) == (["good", "close"], [])


def test_inside_a_running_loop():
    async def notebook():
        return fa.identify(measure_async, list(MEANS), REQUIRE, 40, workers=4)

    assert asyncio.run(notebook()).spent == 40


@pytest.mark.parametrize(
    "make", [lambda: ThreadPoolExecutor(3), lambda: ProcessPoolExecutor(2, get_context("spawn"))]
)
def test_any_executor(make):
    with make() as executor:
        assert fa.identify(measure, list(MEANS), REQUIRE, 60, executor=executor).spent == 60


def test_a_slow_trial_does_not_hold_up_the_other_workers():
    last_done = threading.Event()

    def waiting(trial):
        if trial.id == 39:
            last_done.set()
        return {"x": trial.id > 0 or last_done.wait(30)}

    result = fa.identify(waiting, ["a", "b"], "x >= 0.99", 40, workers=2)
    assert [arm.means["x"] for arm in result] == [1, 1]


@pytest.mark.parametrize("is_async", [False, True])
def test_timeouts_and_exceptions_are_outcomes(is_async):
    def plain(trial):
        if trial.id == 2:
            threading.Event().wait(60)
        return {"x": 1 / (trial.id - 4)}

    async def waiting(trial):
        return await asyncio.sleep(60) if trial.id == 2 else plain(trial)

    result = fa.identify(waiting if is_async else plain, ["a"], "x <= 9", 10, timeout=0.5)
    assert (result["a"].n, result["a"].failures) == (8, 2)
    errors = [each["error"] for each in result.to_dict()["errors"]]
    assert errors == ["timed out after 0.5 s", "ZeroDivisionError: division by zero"]


def test_if_the_first_trials_all_fail_it_stops_and_leaves_the_budget_whole(tmp_path):
    settings = {"arms": list(MEANS), "require": REQUIRE, "budget": 30, "storage": tmp_path / "s.db"}
    with pytest.raises(fa.RunError, match=r"(?s)first 5 trials all failed.*KeyError: 'API_KEY'"):
        fa.identify(lambda trial: {}["API_KEY"], **settings)
    assert sum(arm.n for arm in fa.identify(measure, **settings)) == 30


def test_one_broken_arm_at_the_top_does_not_stop_the_run():
    result = fa.identify(measure, ["broken", *MEANS], REQUIRE, 200)
    assert result["broken"].feasible is None
    assert 0 < result["broken"].failures <= 40


def test_a_bad_result_stops_the_run_and_keeps_what_came_before():
    with pytest.raises(fa.InputError, match="trial 7") as caught:
        fa.identify(lambda trial: "oops" if trial.id == 7 else 1, ["a"], "x <= 0", 50)
    assert caught.value.result.spent == 7


@pytest.mark.parametrize("workers", [1, 3])
def test_ctrl_c_returns_the_result_so_far_and_the_study_resumes(workers, tmp_path):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # background jobs start ignoring it

    def interrupted(trial):
        if trial.id == 20:
            os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.2 * (trial.id >= 20))
        return measure(trial)

    settings = {"arms": list(MEANS), "require": REQUIRE, "budget": 60, "storage": tmp_path / "s.db"}
    result = fa.identify(interrupted, **settings, workers=workers)
    assert 20 - workers < result.spent < 30
    assert ("Interrupted" in result.warnings[0], result.stopped) == (True, "interrupted")
    assert fa.identify(measure, **settings, keep_results=True).spent == 60


def test_seconds_are_measured_unless_the_result_has_its_own():
    def timed(trial):
        time.sleep(0.01)
        return {"seconds": 1e-6} if trial.arm == "own" else {}

    result = fa.identify(timed, ["own", "timed"], "seconds <= 0.005", 4)
    assert (result.feasible, result.infeasible) == (["own"], ["timed"])


def test_a_budget_in_seconds():
    result = fa.identify(lambda t: time.sleep(0.01) or 1.5, ["a"], "x <= 2", 0.1, cost="seconds")
    assert result.spent >= 0.1
    assert result["a"].n <= 10


def test_warnings_reach_the_caller():
    with pytest.warns(fa.FeasarmWarning, match="identical values"):
        fa.identify(lambda trial: 1.25, ["a"], "x <= 2", 10)


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("bound", [0.2, 5])
def test_a_timeout_never_meets_a_percentile_of_seconds(is_async, bound):
    def plain(trial):
        return time.sleep(trial.id == 1) or {}

    async def waiting(trial):
        return await asyncio.sleep(trial.id == 1, {})

    require, ranges = f"p95(seconds) <= {bound}", {"seconds": (0, bound)}
    result = fa.identify(
        waiting if is_async else plain, ["a"], require, 4, timeout=0.2, ranges=ranges
    )
    assert result.infeasible == ["a"]


@pytest.mark.parametrize("by_hand", [True, False])
def test_an_outage_stops_the_run_before_it_uses_up_the_items(tmp_path, by_hand):
    settings = {"arms": list(MEANS), "require": REQUIRE, "items": 400, "storage": tmp_path / "s.db"}
    settings["scope"] = "items"
    result = fa.identify(lambda trial: measure(trial) if trial.id < 20 else 1 / 0, **settings)
    assert (result.spent, result.unsettled) == (70, list(MEANS))
    assert "looks like an outage" in result.warnings[0]
    assert ("same study file" in str(result), "afresh" in str(result)) == (True, False)
    assert not by_hand or len(fa.Study.open(settings["storage"]).retry()) == 50
    result = fa.identify(measure, **settings, keep_results=True)
    assert (result.decided, result.spent < 400) == (True, True)
    assert (result.feasible, sum(arm.failures for arm in result)) == (["good", "close"], 0)


def test_an_arm_that_never_worked_is_no_outage():
    result = fa.identify(measure, ["weak", "broken"], REQUIRE, 1000)
    assert result["broken"].failures == 500
    assert "Most trials of broken failed" in result.warnings[1]


def test_a_semaphore_serves_several_runs():
    gate = asyncio.Semaphore(1)

    async def limited(trial):
        async with gate:
            return await asyncio.sleep(0.002, measure(trial))

    for _ in range(2):
        result = fa.identify(limited, list(MEANS), REQUIRE, 12, workers=4)
        assert sum(arm.n for arm in result) == 12


@pytest.mark.parametrize("bound", [0.05, 5])
def test_an_arm_that_always_hangs_does_not_meet_a_mean_of_seconds(bound):
    async def hanging(trial):
        return await asyncio.sleep(60 * (trial.arm == "hangs"), {})

    result = fa.identify(hanging, ["quick", "hangs"], f"seconds <= {bound}", items=3, timeout=0.05)
    assert result.infeasible == ["hangs"]
    assert f"a timeout counts as {bound}. " in result.warnings[0]
    assert "Raise the timeout" in result.warnings[0]


def test_studies_at_the_same_time_do_not_share_a_loop():
    async def loop_id(trial):
        return {"x": id(asyncio.get_running_loop())}

    async def nested(trial):
        inner = fa.identify(loop_id, ["a"], "x >= 0", 1)
        return {"apart": inner["a"].means["x"] != id(asyncio.get_running_loop())}

    assert fa.identify(nested, ["a"], "apart >= 0.5", 2)["a"].means["apart"] == 1


def test_retried_trials_that_fail_again_do_not_stop_the_run(tmp_path):
    settings = {"arms": ["broken", "close"], "require": REQUIRE, "storage": tmp_path / "s.db"}
    failures = fa.identify(measure, **settings, budget=40)["broken"].failures
    assert len(fa.Study.open(settings["storage"]).retry()) == failures >= 5
    assert fa.identify(measure, **settings, budget=40).spent == 40
    fa.Study.open(settings["storage"]).extend(40)
    with pytest.raises(fa.RunError, match="first 5 trials all failed"):
        fa.identify(lambda trial: 1 / 0, **settings, budget=40, keep_results=True)


def test_an_arm_with_nothing_but_0_over_0_gets_no_more_than_its_share():
    def rare(trial):
        tried = trial.arm != "idle"
        return {"hit": tried and trial.seed % 2, "tried": tried}

    result = fa.identify(rare, ["idle", "even"], "mean(hit) / mean(tried) >= 0.5", 400)
    assert (result["idle"].feasible, result["idle"].n <= 200) == (None, True)


def test_a_lambda_around_a_coroutine_keeps_one_loop_and_is_stopped_by_its_timeout():
    loops, stopped = set(), []

    async def waiting(trial):
        loops.add(asyncio.get_running_loop())
        try:
            return await asyncio.sleep(60 * (trial.id == 2), 1.5)
        except asyncio.CancelledError:
            stopped.append(trial.id)
            raise

    result = fa.identify(lambda trial: waiting(trial), ["a"], "x <= 2", 6, timeout=0.5, workers=2)
    assert (result["a"].failures, len(loops), stopped) == (1, 1, [2])


@pytest.mark.parametrize("wrapped", [False, True])
def test_sys_exit_in_a_task_is_a_failure(wrapped):
    async def inner(trial):
        return sys.exit(3) if trial.id == 1 else 1.5

    async def outer(trial):
        return await asyncio.create_task(inner(trial))

    result = fa.identify((lambda trial: outer(trial)) if wrapped else outer, ["a"], "x <= 2", 4)
    assert (result["a"].n, result.to_dict()["errors"][0]["error"]) == (3, "SystemExit: 3")


def test_a_step_of_the_clock_does_not_make_a_live_run_look_dead(tmp_path, monkeypatch):
    study = fa.Study(["a"], "x <= 0", 5, storage=(path := tmp_path / "study.db"))
    script = "import sys, feasarm as fa; fa.identify(lambda t: print(flush=True) or input(), "
    script += "['a'], 'x <= 0', 5, storage=sys.argv[1])"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, path], **pipes) as other:
        other.stdout.readline()
        if sys.platform == "linux":
            monkeypatch.setattr(psutil.Process, "create_time", lambda _: time.time() + 3600)
        taken_while_alive = study.lease({}).release_orphans()
        other.kill()
    assert (taken_while_alive, study.lease({}).release_orphans()) == (False, True)
    drive(study, lambda trial: 1.5)
    assert study.result()["a"].released == 1
