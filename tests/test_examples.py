"""The examples, run as their instructions say."""

import json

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
