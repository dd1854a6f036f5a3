"""`compare`, on real commands and functions and on made-up times."""

import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import psutil
import pytest
import timings

import feasarm as fa
from feasarm.timing import settings

STEADY = np.ones(10_000)


def logging(log, name):
    return lambda: log.append(name)


def test_an_observation_is_a_round_in_random_order_and_then_its_reverse():
    log = []
    result = fa.compare(*(logging(log, name) for name in "abc"), budget=54, seed=1, warmup=2)
    rounds = np.reshape(log[6:], (-1, 6)).tolist()
    assert log[:6] == list("abcabc")
    assert all(sorted(each[:3]) == list("abc") and each == each[::-1] for each in rounds)
    assert {each[0] for each in rounds} == set("abc")
    assert (result.spent, result.stopped, result.decided) == (54, "budget", False)
    assert [arm.n for arm in result] == [18, 18]


@pytest.mark.parametrize(
    ("factor", "within", "said"),
    [
        (1.041, 0.02, "1 is 4.1% slower than 0 (4.1% to 4.1%). That is more than the 2% allowed."),
        (0.96, 0.02, "1 is 4.0% faster than 0 (4.0% to 4.0%). That is within the 2% allowed."),
        (0.8, -0.1, "That meets the 10% faster that is required."),
        (0.95, -0.1, "That misses the 10% faster that is required."),
    ],
)
def test_even_the_plainest_failure_takes_40_runs_and_a_pass_120(factor, within, said):
    first, second, *_ = repr(timings.race(STEADY, [factor], within, seed=0)).splitlines()[5:]
    assert first.endswith(said)
    assert second.startswith("40 runs in " if factor > 1 + within else "120 runs in ")


def test_a_change_that_ruins_one_run_in_five_fails_on_its_total():
    found = timings.race(timings.wandering(np.random.default_rng(0)), [1], 0.05, 0, spoilt=0.2)
    assert (found["1"].settled, found["1"].feasible) == (True, False)
    assert "some runs are much worse, and in total it is" in repr(found)


def test_noise_that_hides_the_answer_is_put_in_figures():
    times = np.random.default_rng(0).lognormal(0, 1, 10_000)
    text = repr(timings.race(times, [1.01], 0.01, seed=0))
    assert "It is not sure yet" in text
    assert 10 < float(re.search(r"the true change could be (.*?)%", text)[1]) < 30
    assert "metric='cpu'" in text


def test_the_command_line_gates_and_reports(cli):
    outputs = ["-o", "r.md", "-o", "r.html", "-o", "r.xml", "-o", "r.png", "-o", "r.csv"]
    done = cli("compare", "true", "sleep 0.03", "-n", "<old>", "-n", "$new$", *outputs, status=3)
    assert "slower than <old>" in done.stdout
    assert "| &lt;old&gt; | baseline |" in Path("r.md").read_text()
    assert "The runs over time" in (page := Path("r.html").read_text())
    assert "<old>" not in page
    assert ElementTree.parse("r.xml").getroot().get("failures") == "2"
    found = json.loads(cli("compare", "sleep 0.03", "true", "--within=-10%", "--json").stdout)
    assert found["timing"]["ratios"]["true"]["high"] <= 0.9
    assert set(found["timing"]["runs"][0]) == {"name", "at", "wall", "cpu", "memory"}
    assert "60 runs of each" in cli("compare", "true", "true", "--budget", 9, status=4).stdout


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["./absent"], 2, "'./absent' cannot be started"),
        (["sh -c 'echo broken >&2; exit 7'"], 1, "status 7, so the comparison has stopped"),
        (["sh -c 'echo broken >&2; exit 7'"], 1, "ended:\nbroken"),
        (["true", "--prepare", "false"], 1, "The --prepare step of 'true' exited with status 1"),
        (["sleep 30", "--timeout", "0.1"], 1, "still running after 0.1 s"),
        (["echo a | cat"], 2, "Add --shell"),
        (["true", "--within", "5"], 2, "Write '5%'"),
        (["true", "--within", "nan"], 2, "within must be a share"),
        (["true", "--budget", "soon"], 2, "as a time"),
        (["true", "--budget", "3"], 2, "at least 40"),
    ],
)
def test_what_stops_a_comparison_is_named(cli, arguments, status, said):
    assert said in cli("compare", "true", *arguments, status=status).stderr


def test_prepare_runs_before_every_run_and_is_not_timed(cli):
    commands = ["echo a >> log; echo noise", "echo b >> log", "-p", "sleep 0.2; echo p >> log"]
    done = cli("compare", *commands, "--shell", "--budget", 4, "--warmup", 0, "--json", status=4)
    assert Path("log").read_text().split()[::2] == ["p"] * 4
    assert max(run["wall"] for run in json.loads(done.stdout)["timing"]["runs"]) < 0.2


def test_peak_memory_and_cpu_time_include_children_and_not_this_process():
    python = f"{sys.executable} -S -c 'b\"x\" * %d'; true"
    ballast = b"x" * 200_000_000
    result = fa.compare(
        python % 2e7, python % 4e7, metric="memory", shell=True, name=["old", "new"]
    )
    assert result["new"].means["memory"] - result["old"].means["memory"] == pytest.approx(2e7, 0.1)
    assert result["old"].means["memory"] < len(ballast) / 4
    assert result["old"].means["cpu"] > 0.003
    assert (result.decided, result.passes("all")) == (True, False)


def test_what_is_too_small_to_measure_does_not_pass():
    for result in (
        fa.compare("true", "true", metric="memory"),
        fa.compare(int, int, within="900%"),
    ):
        assert not result.passes("all")
        assert "so nothing can pass on it" in str(result)


def test_functions_are_compared_by_the_memory_that_they_allocate():
    result = fa.compare(lambda: bytes(10**6), lambda: bytes(2 * 10**6), metric="memory")
    assert "function (2) uses 100% more peak memory than function" in str(result)


def test_a_function_that_fails_or_does_no_work_stops_it():
    async def later():
        pass

    with pytest.raises(fa.RunError, match="ZeroDivisionError"):
        fa.compare(int, lambda: 1 / 0)
    with pytest.raises(fa.InputError, match="async"):
        fa.compare(int, later)


def test_ctrl_c_gives_the_answer_so_far_and_leaves_no_command_running(tmp_path):
    script = (
        'echo >> log; [ "$(wc -l < log)" -lt 6 ] || { echo $$ > new; mv new pid; exec sleep 60; }'
    )
    command = [sys.executable, "-m", "feasarm", "compare", "true", script, "--shell"]

    def heed():  # A suite that runs in the background inherits an ignored Ctrl-C.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, preexec_fn=heed
    ) as process:
        while not (tmp_path / "pid").exists():
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert "It is not sure yet" in process.communicate()[0]
    assert process.returncode == 130
    assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))


def test_budgets_are_runs_or_time_and_by_default_the_larger():
    assert settings.budget_of("2m", 2) == settings.Budget(seconds=120)
    assert settings.budget_of("500", 2) == settings.Budget(500)
    usual = settings.budget_of(None, 3)
    assert [usual.allows(*each) for each in [(120, 999), (121, 119), (121, 120)]] == [1, 1, 0]


@pytest.mark.parametrize(("growth", "said"), [(1, "kept its speed"), (1.004, "changed its speed")])
def test_the_page_says_whether_the_machine_drifted(growth, said, tmp_path):
    timings.race(growth ** np.arange(10_000), [1.0], 0.05, seed=0).save(path := tmp_path / "r.html")
    assert said in path.read_text(encoding="utf-8")
