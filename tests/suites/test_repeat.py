"""`repeat`, on a made-up runner and on pytest itself."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import feasarm as fa

FAKE = f"{sys.executable} -S {Path(__file__).with_name('fake_suite.py')} {{out}} {{seed}}"
STEADY, REQUIRE = {f"t{at}": 1 for at in range(60)}, "passed >= 80%"


@pytest.fixture
def suite(cli):
    def run(*flags, rates=STEADY, trouble="", names="", status=0):
        Path("rates.json").write_text(json.dumps(rates))
        Path("trouble.txt").write_text(trouble)
        return cli("repeat", FAKE + names, "--require", REQUIRE, "--seed", 1, *flags, status=status)

    return run


def runs():
    return list(map(int, Path("log").read_text().split()))


def test_steady_tests_pass_in_18_runs_and_are_one_line(suite):
    printed = suite("-o", "r.xml", "-o", "r.md", "-o", "r.html").stdout
    assert (runs(), "60 look steady" in printed, "t7" in printed) == ([60] * 18, True, False)
    assert len(list(ElementTree.parse("r.xml").iter("testcase"))) == 61
    assert "Each of the 60 tests meets" in Path("r.md").read_text()


def test_a_broken_test_is_named_with_its_message(suite):
    printed = suite(rates=STEADY | {"t9": 0}, status=3).stdout
    assert len(runs()) <= 8
    assert printed.splitlines()[2].startswith("t9 ")
    assert ("wrong" in printed, "t9 fails passed >= 80%" in printed) == (True, True)


def test_names_run_only_the_open_tests_and_the_report_says_so(suite):
    printed = suite(rates=STEADY | {"t3": 0.9, "t4": 0.9}, names=" {names}").stdout
    assert (runs()[:18], max(runs()[18:]) <= 2) == ([60] * 18, True)
    assert "behaves alike whichever others run" in printed


@pytest.mark.parametrize(
    ("trouble", "said"),
    [
        ("silent", "wrote nothing"),
        ("crash", "exited with status 1"),
        ("hang", "timed out"),
        ("status", "status 7, which its results do not explain"),
    ],
)
def test_a_broken_run_never_passes_and_is_named(suite, trouble, said):
    assert said in suite("--timeout", 1, trouble=trouble, status=1).stderr
    assert said in suite("--timeout", 1, "--unsure", 0, trouble=f"{trouble} 4", status=4).stdout


def test_a_test_cannot_be_cleared_by_vanishing_and_one_that_appears_is_judged(suite):
    assert "t1 lacks results" in suite(trouble="drop 5", status=4).stdout
    Path("log").unlink()
    assert "late fails" in suite(trouble="add 5", status=3).stdout


def test_a_skipped_test_has_no_verdict_and_skip_takes_a_star(suite):
    printed = suite("--skip", "b*", rates={"bad": 0, "a": 1, "never": None}).stdout
    assert "no verdict on never" in printed
    assert "nothing to judge" in suite("--skip", "*", status=1).stderr


def test_a_study_resumes_and_a_finished_one_passes_only_under_its_revision(suite):
    suite("--study", "s.db", "--budget", 5, status=4)
    found = json.loads(suite("--study", "s.db", "--json", "-j", 4).stdout)
    # While an early round is slow, the other workers go on, so there may be more than 18.
    assert (found["spent"] >= 18, found["spent"] - found["measured"]) == (True, 5)
    suite("--study", "s.db", status=4)


def test_a_test_that_is_skipped_later_has_the_others_cleared_afresh(suite):
    rates = {"a": 1, "bad": 0}
    suite("--study", "s.db", rates=rates, status=3)
    before = len(runs())
    suite("--study", "s.db", "--skip", "bad", rates=rates)
    assert len(runs()) - before >= 15


def test_a_killed_run_resumes_with_nothing_lost(suite):
    Path("rates.json").write_text(json.dumps(STEADY))
    Path("trouble.txt").write_text("kill 6")
    words = [
        sys.executable,
        "-m",
        "feasarm",
        "repeat",
        FAKE,
        "--require",
        REQUIRE,
        "--study",
        "s.db",
    ]
    assert subprocess.run(words, timeout=50).returncode == -9
    found = json.loads(suite("--study", "s.db", "--json").stdout)
    assert (found["spent"], found["measured"]) == (18, 13)


def test_a_plain_table_on_standard_output_and_a_limit_with_a_unit():
    command = ["printf", r"test,passed,time\na,1,20ms\nb,1,3s\n"]
    result = fa.repeat(command, [REQUIRE, "median(time) <= 2s"], arm="test")
    assert (result.infeasible, result["a"].means["time"]) == (["b"], pytest.approx(0.02))


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("x {output}", "Did you mean 'out'"),
        ("sh -c 'x {names}'", "run names as code"),
        ("x -k{names}", "by itself"),
        ("./absent", "cannot be started"),
    ],
)
def test_a_command_that_cannot_work_is_refused(command, said):
    with pytest.raises(fa.InputError, match=said):
        fa.repeat(command, REQUIRE)


def test_pytest_is_given_the_ids_of_its_open_tests(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "test_a.py").write_text(
        "import pathlib, pytest\n"
        "def test_steady(): pass\n"
        "@pytest.mark.xfail\ndef test_known(): assert 0\n"
        "class TestOdd:\n"
        "    @pytest.mark.parametrize('x', ['a b.[1]'])\n"
        "    def test_once(self, x):\n"
        "        assert pathlib.Path('seen').exists() or pathlib.Path('seen').touch()\n"
    )
    plain = "env PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"
    command = f"{plain} {sys.executable} -m pytest --junitxml {{out}} {{names}}"
    result = fa.repeat(command, "passed >= 30%", cwd=tmp_path)
    assert result.passes("all")
    steady, once = result["in.test_a.test_steady"], result["in.test_a.TestOdd.test_once[a b.[1]]"]
    assert (len(result), steady.n < once.n, once.failures) == (2, True, 0)


def test_a_long_message_takes_the_room_that_the_screen_has(cli):
    message = "expected the cart to hold three items " * 4
    Path("r.xml").write_text(
        f'<testsuite><testcase name="a"><failure message="{message}"/></testcase></testsuite>'
    )
    row = cli("repeat", "cat r.xml", "--require", REQUIRE, status=3).stdout.splitlines()[2]
    assert (len(row), "expected the cart to hold" in row) == (100, True)


def test_a_broken_run_shows_the_end_of_both_streams_without_colour_codes():
    script = r"import sys; print('\x1b[31mno compiler\x1b[0m'); sys.exit('no reports')"
    with pytest.raises(fa.RunError, match=r"ended: no compiler no reports$"):
        fa.repeat([sys.executable, "-c", script, "{out}"], REQUIRE)


def test_a_study_does_not_resume_on_edited_code(suite):
    Path("shop").mkdir()
    Path("shop", "cart.py").write_text("size = 1")
    suite("--study", "s.db", "--budget", 5, status=4)
    Path("shop", "run.log").write_text("This is no source code.")
    suite("--study", "s.db", "--budget", 6, status=4)
    Path("shop", "cart.py").write_text("size = 2")
    assert "the source code has changed" in suite("--study", "s.db", status=2).stderr
    suite("--study", "s.db", "--keep-results")
    assert len(runs()) == 18


def test_a_skipped_failure_may_come_last_unless_the_suite_stops_at_failures(suite):
    rates = {"good": 1, "bad": 0}
    printed = suite("--skip", "bad", "-o", "r.xml", rates=rates).stdout
    assert "no verdict on bad, as you asked to skip it" in printed
    assert ElementTree.parse("r.xml").find("*/testcase[@name='bad']/skipped") is not None
    refusal = suite("--skip", "bad", rates=rates, names=" good bad --bail", status=1).stderr
    assert "would hide the tests after it" in refusal


@pytest.mark.parametrize("require", ["passed >= 100%", "passed >= 80"])
def test_a_pass_rate_that_nothing_could_show_is_refused(require):
    with pytest.raises(fa.InputError, match="a share below 100%"):
        fa.repeat("true", require)


def test_jest_is_asked_to_report_the_files_that_do_not_load():
    script = "import os, sys; sys.exit(os.environ['JEST_JUNIT_REPORT_TEST_SUITE_ERRORS'])"
    with pytest.raises(fa.RunError, match=r"ended: true$"):
        fa.repeat([sys.executable, "-c", script], REQUIRE)


def test_a_script_that_ends_at_a_failure_is_told_so():
    with pytest.raises(fa.RunError, match="ends at its first command that fails"):
        fa.repeat("false; cp r.xml {out}", REQUIRE, shell=True)
