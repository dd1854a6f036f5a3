"""check, replay and demo, and what all commands share."""

import json
import subprocess
import sys

import pytest
from helpers import INPUTS

CHECK = ["--arm", "supplier", "--require", "passed >= 0.8", "--require", "cost <= 2"]


@pytest.mark.parametrize("command", ["check", "replay"])
def test_json_is_all_that_standard_output_holds(cli, command):
    done = cli(command, INPUTS / "blanks.csv", *CHECK, "--json")
    answer = json.loads(done.stdout, parse_constant=pytest.fail)
    assert (answer["feasible"], answer["infeasible"]) == (["Alder", "Douglas"], ["Birch", "Cedar"])
    assert {"name", "feasible", "settled", "n", "means"} <= answer["arms"][0].keys()
    assert "3 blanks" in done.stderr


def test_the_table_tells_settled_from_leaning_without_colour(cli):
    assert "? not sure, looks good" in cli("check", INPUTS / "clean.csv", *CHECK).stdout
    shown = cli("replay", INPUTS / "clean.csv", *CHECK).stdout
    assert ("✓ meets" in shown, "not sure" in shown) == (True, False)
    assert "this answer turns out to be right" in shown


def test_the_demo_as_json(cli):
    answer = json.loads(cli("demo", "--json").stdout)
    assert (answer["decided"], answer["comparisons"][0]["agrees"]) == (True, True)
    assert (len(answer["arms"]), len(answer["chosen"])) == (77, 1)


@pytest.mark.parametrize(
    ("name", "passed"), [("clean.csv", "passed"), ("nested.jsonl", "scores.passed")]
)
def test_standard_input(cli, name, passed):
    flags = ["--arm", "supplier", "--require", f"{passed} >= 0.8", "--json"]
    done = cli("check", "-", *flags, input=(INPUTS / name).read_bytes())
    assert json.loads(done.stdout)["infeasible"] == ["Birch"]


@pytest.mark.parametrize(
    ("command", "require", "gate", "status"),
    [
        ("replay", "cost <= 2", "any", 0),
        ("replay", "cost <= 2", "all", 3),
        ("replay", "cost <= 9", "all", 0),
        ("replay", "cost <= 0", "any", 3),
        ("check", "cost <= 2", "any", 4),
        ("check", "cost <= 2", "all", 4),
    ],
)
def test_gates(cli, command, require, gate, status):
    flags = ["--arm", "supplier", "--require", require, "--gate", gate]
    assert ("gate" in cli(command, INPUTS / "clean.csv", *flags, status=status).stderr) == (
        status > 0
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", INPUTS / "bad-cell.csv"], "line 7, column 'cost': 'about 1.3'"),
        (["check", "absent.csv"], "Cannot read absent.csv"),
        (["check", INPUTS / "clean.csv", "--require", "cost == 1"], "band"),
        (["check", INPUTS / "clean.csv", "--require", "cost >= 3"], "nothing can meet"),
        (["check", INPUTS / "clean.csv", "--range", "cost=0:1"], "line 2, column 'cost'"),
        (["check", INPUTS / "clean.csv", "--range", "cost"], "METRIC=LOW:HIGH"),
        (["check", INPUTS / "clean.csv", "-o", "report.doc"], "the extensions are"),
        (["check", INPUTS / "clean.csv", "-o", INPUTS / "clean.csv"], "is an input"),
        (["replay", INPUTS / "clean.csv", "--budget", 3], "too small to try each"),
    ],
)
def test_bad_input(cli, arguments, message):
    done = cli(*arguments, *CHECK, status=2)
    assert (done.stdout, message in done.stderr) == ("", True)


def test_a_missing_extra_names_the_command_that_installs_it(cli, tmp_path, monkeypatch):
    (tmp_path / "t.parquet").touch()
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert 'pip install "feasarm[parquet]"' in cli("check", "t.parquet", *CHECK, status=2).stderr


def test_help_imports_nothing_slow():
    command = [sys.executable, "-X", "importtime", "-m", "feasarm", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert imported.isdisjoint(["numpy", "numba", "matplotlib", "rich"])
