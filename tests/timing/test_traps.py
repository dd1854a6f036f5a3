"""A new command that only looks quick does not pass, and the answer says why."""

import os
import shutil
import signal
import subprocess
import sys
import time

import commands
import numpy as np
import psutil
import pytest
import timings

import feasarm as fa


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_pass_waits_for_60_runs_and_says_what_it_could_have_missed():
    result = timings.race(np.ones(1000), [1], 0.05, seed=0)
    assert (result.passes("all"), result["1"].n, result.guarantee) == (True, 60, "approximate")
    assert "less often than once in 20 could have been missed" in repr(result)


def test_one_slow_run_in_20_seldom_passes():
    def passes(seed):
        return timings.race(np.ones(999), [1], 0.05, seed, 0.05, by=10, most=200).passes("all")

    assert sum(map(passes, range(40))) <= 4


def test_a_time_that_depends_on_the_command_before_starts_again_with_untimed_runs():
    result = timings.race(np.ones(9999), [1.2], 0.05, seed=0, warm=0.6)
    assert (result.decided, result.passes("all")) == (True, False)
    assert "20.0% slower" in repr(result)
    assert "an untimed run" in repr(result)


def test_the_memory_of_workers_adds_up():
    result = commands.four_workers(0)
    assert (result.decided, result.passes("all")) == (True, False)


def test_output_goes_through_a_pipe():
    result = fa.compare("true", "test -p /dev/stdout", budget=4)
    assert result.spent == 4


@pytest.mark.parametrize(
    ("new", "said"),
    [
        ("slep 0.01 | cat", "status 127"),
        ("false; true", "status 1"),
        ("sleep 5 &", "still running"),
    ],
)
def test_a_part_that_fails_or_is_left_running_stops_it(new, said):
    with pytest.raises(fa.RunError, match=said):
        commands.in_a_shell(new, 0)


def test_a_reader_that_has_had_enough_is_no_failure():
    assert fa.compare("true", "yes | head -1", shell=True, budget=4).spent == 4


@pytest.mark.parametrize("new", ["echo a; sleep 1", "echo a|cat", "true&&true", "echo a>b"])
def test_an_operator_without_a_shell_is_refused(new):
    with pytest.raises(fa.InputError, match="shell=True"):
        fa.compare("true", new)


def test_an_operator_in_quotes_is_an_argument():
    assert fa.compare("true", "echo 'a; b'", budget=4).spent == 4


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
def test_what_the_warm_up_has_built_does_not_pass():
    result = commands.already_built(0)
    assert not result.passes("all")
    assert "give prepare=" in str(result)


@pytest.mark.parametrize("keywords", [{}, {"warmup": 1}, {"prepare": int}])
def test_a_cached_function_passes_only_if_the_warm_up_is_declared(keywords):
    calls = []

    def new():
        time.sleep(0.0001 if calls else 0.3)
        calls.append(1)

    result = fa.compare(lambda: time.sleep(0.003), new, budget=1000, **keywords)
    assert result.passes("all") == bool(keywords)


def test_a_new_function_under_the_floor_does_not_pass():
    result = fa.compare(lambda: time.sleep(0.001), int)
    assert not result.passes("all")
    assert "too little to measure" in str(result)


def test_several_metrics_must_all_hold():
    def new():
        bytes(10**6).lower()

    def old():
        time.sleep(0.005)

    result = fa.compare(old, new, metric=["wall", "memory"])
    assert (result.decided, result.passes("all")) == (True, False)


def test_a_command_does_not_outlive_a_killed_compare(tmp_path):
    script = "echo $$ > new; mv new pid; exec sleep 60"
    words = [sys.executable, "-m", "feasarm", "compare", script, "true", "--shell"]
    with subprocess.Popen(words) as process:
        while not (tmp_path / "pid").exists():
            assert process.poll() is None
            time.sleep(0.02)
        command = psutil.Process(int((tmp_path / "pid").read_text()))
        os.kill(process.pid, signal.SIGKILL)
    deadline = time.monotonic() + 20
    while command.is_running() and command.status() != psutil.STATUS_ZOMBIE:
        assert time.monotonic() < deadline
        time.sleep(0.02)
