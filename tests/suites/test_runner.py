"""What a round gives to arms that were not asked for, and runs that only look new."""

import itertools
import shutil
import sys
from pathlib import Path

import pytest
from helpers import ROOT

import feasarm as fa
from feasarm.running.budgets import Budget
from feasarm.suites.runner import Round, Runner, Settings

pytestmark = pytest.mark.filterwarnings("ignore::feasarm.FeasarmWarning")


class Scripted:
    runs_parts = False

    def __init__(self, results):
        self.results, self.count = results, itertools.count(1)

    def measure(self, _asked, _seed):
        found = self.results(next(self.count))
        return Round({x: {"head": x, "settings": {}, "selector": x} for x in found}, found)

    def question(self, _first):
        return {"require": "passed >= 80%"}

    def seen(self, _storage):
        return {}

    bring_up_to_date = close = lambda *_: None


def run(results, rounds, workers=1):
    settings = Settings(Budget(rounds), [], 0.95, 0, None, None, False, workers)
    return Runner(Scripted(results), settings, None).run()


def late(count):
    return {"a": {"passed": True}} | ({"late": {"passed": count > 2}} if count > 1 else {})


def test_a_new_arm_keeps_its_first_result():
    arm = run(late, 5)["late"]
    assert (arm.n, arm.means["passed"]) == (4, 0.75)


def test_rounds_that_began_before_an_arm_was_known_give_it_nothing():
    assert run(late, 9, workers=8)["late"].n == 0


@pytest.mark.parametrize("later", [{"a": "it broke"}, {}])
def test_a_cleared_arm_that_then_fails_or_vanishes_holds_the_gate(later):
    def results(count):
        return {"b": {"passed": count not in (3, 9)}} | (
            later if count > 19 else {"a": {"passed": True}}
        )

    result = run(results, 100)
    assert (result["a"].failures > 2, result.passes("all")) == (True, False)


def test_a_skipped_failure_may_not_hide_the_tests_after_it(tmp_path):
    tests = "def test_a(): pass\ndef test_known(): assert 0\ndef test_z(): assert 0\n"
    (tmp_path / "test_x.py").write_text(tests)
    command = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest -x --junitxml {{out}}"
    with pytest.raises(fa.RunError, match="--deselect"):
        fa.repeat(command, "passed >= 70%", cwd=tmp_path, skip="test_known")


def test_times_that_never_change_come_from_a_cache(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cases = '<testcase name="a" time="0.137"/><testcase name="b" time="1.29"/>'
    Path("c.xml").write_text(f"<testsuite>{cases}</testsuite>")
    Path("g.txt").write_text("pkg: p\nBenchmarkA-2 100 1234 ns/op\nPASS\n")
    for result in (
        fa.repeat("cp c.xml {out}", "passed >= 80%"),
        fa.compare("cat g.txt", "cat g.txt", suite=True, budget=40),
    ):
        assert (result.passes("all"), "from a cache" in str(result)) == (False, True)
    with pytest.raises(fa.InputError, match="-count=1"):
        fa.repeat("gotestsum --junitfile {out}", "passed >= 80%")


def test_a_pattern_keeps_its_benchmark_when_a_new_one_changes_the_short_names():
    count = itertools.count()

    def side(_names):
        return {"x::f[1]": 1, "y::g": 1} | ({"z::f[1]": 1} if next(count) > 3 else {})

    assert fa.compare(side, side, suite=True, budget=50, within=["f[1]=20%"]).passes("all")


@pytest.mark.parametrize(("metric", "passes"), [("cycles", False), ("allocations", True)])
def test_one_value_a_side_is_exact_only_for_a_known_count(metric, passes, tmp_path):
    for name, value in (("old.csv", 100), ("new.csv", 104)):
        (tmp_path / name).write_text(f"name,{metric}\na,{value}\n")
    result = fa.diff(tmp_path / "old.csv", tmp_path / "new.csv", arm="name", metric=metric)
    assert result.passes("all") == passes


def test_a_test_that_the_tool_skipped_at_first_is_missing_in_those_rounds():
    class SkipsAtFirst(Scripted):
        def measure(self, asked, seed):
            found = super().measure(asked, seed)
            found.unjudged = {} if "late" in found.arms else {"late": "it was skipped"}
            return found

    settings = Settings(Budget(5), [], 0.95, 0, None, None, False)
    result = Runner(SkipsAtFirst(late), settings, None).run()
    assert (result["late"].failures, result.spent) == (1, 5)


def test_a_second_format_in_the_folder_may_not_hide_other_results(tmp_path):
    (tmp_path / "a.txt").write_text("pkg: p\nBenchmarkA-2 100 1234 ns/op\nPASS\n")
    (tmp_path / "b.xml").write_text('<testsuite><testcase name="b" time="1"/></testsuite>')
    with pytest.raises(fa.TableError, match=r"b\.xml has other results"):
        fa.diff(tmp_path, tmp_path)


def test_a_tool_may_write_the_same_results_in_two_formats(tmp_path):
    samples = ROOT / "tests" / "inputs" / "tools" / "awkward"
    shutil.copy(samples / "dotnet_params.json", tmp_path)
    alone = fa.diff(tmp_path, tmp_path).to_dict()
    shutil.copy(samples / "dotnet_measurements.csv", tmp_path)
    assert fa.diff(tmp_path, tmp_path).to_dict() == alone
