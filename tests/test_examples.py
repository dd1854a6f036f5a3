"""The examples, run as their instructions say."""

import json
import re

from helpers import ROOT

EXAMPLES = ROOT / "examples"


def test_compression(shell):
    answer = json.loads(shell(f"feasarm run '{EXAMPLES}/compression/spec.toml' -j 2 --json"))
    ratios = {arm["name"]: arm["means"]["ratio"] for arm in answer["arms"]}
    assert (len(ratios), answer["errors"]) == (9, [])
    assert 2 < ratios["codec=zlib, level=1"] < ratios["codec=bz2, level=9"]


def test_digits(shell, tmp_path):
    shell(f"python '{EXAMPLES}/digits.py' digits.json")
    answer = json.loads((tmp_path / "digits.json").read_text())
    assert {"naive Bayes", "shallow tree", "deep tree"} <= set(answer["infeasible"])
    assert (answer["unsettled"], answer["errors"]) == ([], [])


def test_dose(shell, tmp_path):
    shell(f"sh '{EXAMPLES}/dose/study.sh'")
    answer = json.loads((tmp_path / "dose.json").read_text())
    assert answer["feasible"] == ["150 mg"]
    assert answer["errors"][0]["error"] == "withdrew"


def test_capacity(shell, tmp_path):
    """How fast the server is depends on the machine, but it can never take 1,200 a second."""
    shell(f"python '{EXAMPLES}/capacity/load_test.py' --budget 60 load.json")
    answer = json.loads((tmp_path / "load.json").read_text())
    assert "rate=1200" in answer["infeasible"]
    assert (answer["errors"], answer["contradicted"]) == ([], [])


def test_flaky_commit(shell):
    said = shell(f"python '{EXAMPLES}/flaky_commit/find.py'")
    assert re.search(r"Holds up to commit=\w+ change-20; fails from commit=\w+ change-21\.", said)
