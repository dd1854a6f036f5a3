"""Measuring with a command."""

import json
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

import feasarm as fa
from feasarm.running.templates import split_words


@pytest.fixture
def run(cli):
    def go(script, *flags, status=0, words="{arm} {trial}", **keys):
        Path("m.py").write_text(f"import json, os, subprocess, sys, time\n{script}")
        command = f"'{sys.executable}' -S m.py {words}"
        keys = {"arms": ["a"], "require": ["x <= 2"], "budget": 4, "command": command} | keys
        Path("spec.toml").write_text("".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items()))
        done = cli("run", "spec.toml", "--json", *flags, status=status)
        return json.loads(done.stdout) if status == 0 else done.stderr

    return go


def test_each_value_stays_one_argument_and_no_shell_runs(run):
    names = ["two words", "$(touch ran)", "a; touch ran", "{seed}", "it's"]
    script = f"print(json.dumps({{'x': {names!r}.index(sys.argv[1]) + len(sys.argv) - 3}}))"
    answer = run(script, "-j", 2, arms=names, budget=5)
    assert [arm["means"]["x"] for arm in answer["arms"]] == [0, 1, 2, 3, 4]
    assert not Path("ran").exists()


def test_the_last_object_counts_however_much_came_before(run):
    script = """print('{"x": 9}', "noise " * 1_000_000); print(json.dumps({"x": 1}, indent=2))"""
    assert run(script, budget=1)["arms"][0]["means"] == {"x": 1}


def test_failures_are_outcomes_with_the_end_of_their_stderr(run):
    script = """
if sys.argv[2] == "1": sys.exit("padding " * 10_000 + "out of memory")
print("no result" if sys.argv[2] == "2" else '{"x": 1}')"""
    answer = run(script)
    assert (answer["arms"][0]["n"], answer["arms"][0]["failures"]) == (2, 2)
    crash, silence = (each["error"] for each in answer["errors"])
    assert crash.endswith("out of memory") and len(crash) < 2000
    assert "must print a JSON object last" in silence


def test_a_timeout_ends_what_the_command_started(run):
    script = """
if sys.argv[2] == "1":
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
    with open("pid", "w") as file: file.write(str(child.pid))
    time.sleep(100)
print('{"x": 1}')"""
    assert run(script, timeout=2)["errors"] == [{"error": "timed out after 2 s", "count": 1}]
    pid = int(Path("pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_a_broken_command_stops_the_run_and_a_mended_one_resumes_it(run):
    assert "NameError" in run("oops", "--study", "s.db", status=1, budget=8)
    mended = """open("calls", "a").write("."); print('{"x": 1}')"""
    for _ in range(2):
        assert run(mended, "--study", "s.db", budget=8)["arms"][0]["n"] == 8
    assert Path("calls").read_text() == "." * 8


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("{sed}", "Did you mean 'seed'"),
        ("| tail", "without a shell"),
        ("{item}", "has no items"),
        ("{seed:05d}", "cannot format"),
    ],
)
def test_a_bad_command_is_refused_before_it_runs(run, words, message):
    assert message in run("", words=words, status=2)


def test_a_misspelt_metric_is_bad_input(run):
    assert "Did you mean 'xx'" in run("""print('{"xx": 1}')""", status=2)


ONE = """print('{"x": 1}')"""
PASSING = {"budget": 99, "require": ["p50(x) <= 2"]}


@pytest.mark.parametrize(
    ("script", "words", "changed"),
    [(ONE + "  # edited", "{arm}", "the file 'm.py'"), (ONE, "--fast", "the command")],
)
def test_a_changed_measurement_is_refused_unless_results_are_kept(run, script, words, changed):
    run(ONE, "--study", "s.db", words="{arm}")
    refusal = run(script, "--study", "s.db", words=words, status=2)
    assert f"{changed} has changed" in refusal
    assert "new file" in refusal and "--keep-results" in refusal
    kept = run(script, "--study", "s.db", "--keep-results", words=words)
    assert kept["keep_results"] == [f"{changed} has changed"]
    assert run(script, "--study", "s.db", words=words)["keep_results"] == kept["keep_results"]


def test_each_arms_own_file_is_watched_and_the_commands_output_is_not(run):
    Path("a.toml").write_text("speed = 1")
    Path("old.log").write_text("from before")
    script = f"for name in sys.argv[2:]: open(name, 'a').write('.')\n{ONE}"
    words = "--config={arm}.toml old.log new.log"
    for _ in range(2):
        assert run(script, "--study", "s.db", words=words)["keep_results"] == []
    Path("a.toml").write_text("speed = 2")
    assert "the file 'a.toml' has changed." in run(script, "--study", "s.db", words=words, status=2)


def test_a_file_that_is_edited_during_the_run_passes_no_gate(run):
    script = f"if sys.argv[2] == '3': open('m.py', 'a').write(' ')\n{ONE}"
    assert "'m.py' changed during the run" in run(script, "--gate", "all", status=4, **PASSING)


def test_a_finished_study_passes_only_under_its_revision(run, cli):
    gate = ["--study", "s.db", "--gate", "all"]
    assert run(ONE, *gate, "--revision", "abc", **PASSING)["measured"] > 0
    assert run(ONE, *gate, revision="abc", **PASSING)["measured"] == 0
    assert "Nothing was measured" in run(ONE, *gate, "-o", "junit.xml", status=4, **PASSING)
    assert 'failures="1"' in Path("junit.xml").read_text()
    assert "was 'abc' and is 'def'" in run(ONE, *gate, "--revision", "def", status=2, **PASSING)
    assert "The revision is abc." in cli("status", "s.db", "--gate", "all").stdout


@pytest.mark.parametrize("shell", [["sh", "-c"], ["env", "bash", "-ec"]])
def test_a_name_is_never_run_as_shell_code(run, shell):
    arms, printing = ["a", "b; touch ran"], """echo '{{"x": 1}}'"""
    refusal = run("", arms=arms, command=[*shell, f"{printing}; true {{arm}}"], status=2)
    assert "as an argument of its own" in refusal
    assert (
        run("", arms=arms, command=[*shell, f'{printing}; true "$1"', "sh", "{arm}"])["spent"] == 4
    )
    assert run("", arms=["a-1.0"], command=[*shell, f"{printing}; true {{arm}}"])["spent"] == 4
    assert not Path("ran").exists()


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
def test_a_command_that_times_out_may_clean_up(run):
    script = f"""import signal
signal.signal(signal.SIGTERM, lambda *_: (time.sleep(0.2), open("cleaned", "w"), sys.exit()))
time.sleep(100 * (sys.argv[2] == "1"))
{ONE}"""
    assert run(script, timeout=1)["errors"][0]["error"] == "timed out after 1 s"
    assert Path("cleaned").exists()


def test_a_detached_helper_does_not_cost_the_result(run):
    script = """subprocess.Popen(["sleep", "8"], start_new_session=True); print('{"x": 1}')"""
    assert run(script, budget=1)["arms"][0]["n"] == 1


def test_braces_and_quotes_in_the_results_text(run):
    script = r"""print("{ log", json.dumps({"x": 1, "text": '{"\\' * 300 + "}"}))"""
    assert run(script, budget=1)["arms"][0]["n"] == 1


def test_a_windows_command_keeps_its_backslashes():
    words = split_words(r'C:\bin\sim.exe "D:\my data\a.csv" #1', is_windows=True)
    assert words == [r"C:\bin\sim.exe", r"D:\my data\a.csv", "#1"]


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize(
    ("name", "whole_job"), [("SIGHUP", False), ("SIGQUIT", False), ("SIGTERM", True)]
)
def test_a_signal_ends_the_commands_and_releases_their_trials(name, whole_job, tmp_path):
    command = ["sh", "-c", """[ {trial} = 0 ] && echo '{{"x": 1}}' || exec sleep 100"""]
    keys = {"arms": ["a"], "require": "x <= 2", "budget": 9, "command": command, "workers": 2}
    spec, number = tmp_path / "spec.toml", getattr(signal, name)
    spec.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items()))
    arguments = [sys.executable, "-m", "feasarm", "run", spec, "--study", tmp_path / "s.db"]
    process = psutil.Popen(arguments, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    commands = []
    while len(commands) < 2:
        time.sleep(0.05)
        with suppress(psutil.Error):
            commands = [each for each in process.children() if each.name() == "sleep"]
    for each in [*commands * whole_job, process]:
        each.send_signal(number)
        time.sleep(0.2)
    assert process.wait(60) == 130
    assert not any(each.is_running() for each in commands)
    rows = fa.Study.open(tmp_path / "s.db").export()
    assert [row["status"] for row in rows] == ["done", "released", "released"]
