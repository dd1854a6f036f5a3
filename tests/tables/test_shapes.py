"""Tables as other tools write them."""

# ruff: noqa: E501

import gzip
import json
import re
import shlex
import zipfile

import pandas as pd
import pytest
from helpers import ROOT

import feasarm as fa
from feasarm.limits import LIMITS

INPUTS = ROOT / "tests" / "inputs"
HEIGHTS = {"Amber": (4, 54.8), "Birch": (4, 42.4)}
H = "--arm variety --require 'height >= 50'"


def arguments(folder, command):
    pattern, *flags = shlex.split(command)
    return ["check", *sorted(folder.glob(pattern)), *flags]


def figures(result):
    return {arm.name: (arm.n, round(next(iter(arm.means.values())), 2)) for arm in result}


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("errors_as_zero.csv --arm provider --require 'latency <= 3'", {"eastcloud": (12, 4.33), "westcloud": (60, 2.03)}),
        ("bench_aggregates.json --arm run_name --require 'real_time <= 100'", {"BM_parse": (10, 109.46), "BM_write": (10, 60.735)}),
        (f"group_mean_sd_rows.csv {H}", {"Amber": (4, 54.925), "Birch": (4, 42.825)}),
        ("long_metrics.csv --arm name --require 'http_req_duration <= 200'", {"/cart": (40, 418.82), "/home": (40, 87.94)}),
        ("two_column_item.csv --arm learner --require 'acc >= 0.8' --item task --item fold", {"forest": (6, 0.8397), "linear": (6, 0.7058)}),
        ("arm_named_mean.csv --arm imputer --require 'f1 >= 0.8'", {"median": (1, 0.786), "knn": (1, 0.92), "mean": (1, 0.853)}),
        ("hyphen_only.csv --arm model --require 'f1-score >= 0.8'", {"a": (2, 0.85), "b": (2, 0.55)}),
        ("durations.csv --arm model --require 'Duration <= 2'", {"tree": (2, 1.025), "boost": (2, 57)}),
        ("durations.csv --arm model --require 'duration_td <= 2'", {"tree": (2, 1.025), "boost": (2, 57)}),
        ("case_matters.csv --arm genotype --require 'height >= 50' --exact-names", {"AA": (4, 55), "Aa": (4, 51.43), "aa": (4, 38.63)}),
        ("per_file/*.jsonl --arm file --require 'exact_match >= 0.8'", {"big": (60, 0.933), "tiny": (60, 0.533)}),
        ("wide_by_candidate.csv --wide height --require 'height >= 50' --item rep", HEIGHTS),
        (f"dot_missing.csv {H}", HEIGHTS | {"Birch": (5, 42.4)}),
        *((f"{name} {H}", HEIGHTS) for name in ["r_rownames_blank_last.tsv", "merged_arm.xlsx", "units_row.csv", "heights.csv.gz"]),
    ],
)  # fmt: skip
def test_shapes(command, expected, cli):
    arms = json.loads(cli(*arguments(INPUTS / "shapes", command), "--json").stdout)["arms"]
    found = {arm["name"]: (arm["n"], next(iter(arm["means"].values()))) for arm in arms}
    assert found == {name: pytest.approx(each, abs=0.0051) for name, each in expected.items()}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("shapes/hyphen_name.csv --arm model --require 'bleu-4 >= 24'", "`bleu-4`.*bleu - 4"),
        ("shapes/percent_scale.csv --arm model --require 'accuracy >= 80%'", "leave out the %"),
        ("shapes/long_metrics.csv --arm name --require 'metric_value <= 9'", "would mix"),
        ("shapes/long_metrics.csv --arm name --require 'duration <= 9'", "'http_req_duration'"),
        ("shapes/case_matters.csv --arm genotype --require 'height >= 50'", "--exact-names"),
        (f"shapes/no_header.csv {H}", "no header"),
        (f"shapes/whole_line_quoted.csv {H}", "whole line in quotes"),
        (f"shapes/units_row.csv {H} --only variety=Ambre", "no row with 'Ambre'.*'Amber'"),
        ("tools/promptfoo.json --arm model --require 'success >= 0.5'", "It has.*'provider.id'"),
        ("tools/hyperfine.json --arm command --require 'times <= 1' --require 'user <= 1'", "6 under 'times' and 1 under 'user'"),
    ],
)  # fmt: skip
def test_refusals(command, message, cli):
    assert re.search(message, cli(*arguments(INPUTS, command), status=2).stderr)


def check(tmp_path, name, text, require="x <= 1", **keywords):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return fa.check(tmp_path / name, require=require, **{"arm": "arm"} | keywords)


@pytest.mark.parametrize("orient", ["split", "records", "index", "columns", "table"])
def test_each_orient_of_pandas(orient, tmp_path):
    frame = pd.DataFrame({"arm": ["a", "a", "b"], "x": [1.0, 2.0, 4.0]})
    result = check(tmp_path, "t.json", frame.to_json(orient=orient))
    assert figures(result) == {"a": (2, 1.5), "b": (1, 4)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("arm,x,unit\na,1,ms\na,3,ms", {"a": (2, 2)}),
        ("arm,x,unit\na,500,ms\na,1.5,s", {"a": (2, 1)}),
        ("arm,x,unit\na,1,plot 1\na,3,plot 2", {"a": (2, 2)}),
        ('arm,x\na,1m30s\na,PT30S\na,"1,500.0 ms"\na,0', {"a": (4, 30.38)}),
        ("arm,x,error\na,1,0.3\na,2,ok\na,3,no\na,6,0.1 ns\na,0,timeout", {"a": (4, 3)}),
        ("arm,x,error,failed\na,1,slow,0\na,3,,0", {"a": (2, 2)}),
        ("arm,x\na,1\na,3\nMean,2\nSD,1\nb,4\nb,6\nMean,5\nSD,1", {"a": (2, 2), "b": (2, 5)}),
        ("arm,x\na,1\na,3\nmean,4\nmean,6", {"a": (2, 2), "mean": (2, 5)}),
        ("arm,x\na,1\na,3\nmedian,4", {"a": (2, 2), "median": (1, 4)}),
        ("arm,pooling,x\na,mean,1\na,mean,3\nb,,4\nb,,6", {"a": (2, 2), "b": (2, 5)}),
        ("arm, rep, x\na, 1, 1\na, 2, 3\na, Mean, 2\na, SD, 1", {"a": (2, 2)}),
        ("id,arm,x\n1,a,1,\n2,a,3,", {"a": (2, 2)}),
        ('arm,x\na,"[1, 2, 6]"', {"a": (3, 3)}),
        ("arm,x_rep1,x_rep2\na,1,3", {"a": (2, 2)}),
        ("arm,metric,value,unit\na,x,1,s\na,y,9,kB\na,x,3000,ms", {"a": (2, 2)}),
    ],
)
def test_close_calls(text, expected, tmp_path):
    assert figures(check(tmp_path, "t.csv", text)) == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "arm,x\na,850ms\na,2", "'2' has no unit"),
        ("t.csv", "arm,x,x_unit\na,1,kg\na,2,lb", "kg and lb"),
        ("t.csv", "arm,x_1,x_5\na,1,3", "no column 'x'"),
        ("t.csv", "Timestamp,arm,x,Total Request Count\n1,a,1,1", "events.request"),
        ("t.json", '{"dev": [{"arm": 1, "x": 1}], "test": [{"arm": 1, "x": 1}]}', "'test.x'"),
        ("t.json", '{"a": [' * 150 + "{}" + "]}" * 150, "nested too deeply"),
        ("t.csv.gz", "arm,x", "cannot be unpacked"),
        ("t.csv.gz.gz", gzip.compress(b"packed", mtime=0), "packed twice"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_could_be_misread_is_refused(name, text, message, tmp_path):
    with pytest.raises(fa.TableError, match=message):
        check(tmp_path, name, text)


def test_one_of_two_lists_is_named_by_its_path(tmp_path):
    text = '{"dev": [{"arm": "a", "x": 1}], "test": [{"arm": "a", "x": 2}]}'
    assert figures(check(tmp_path, "t.json", text, "test.x <= 1")) == {"a": (1, 2)}


def test_the_unpacked_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setitem(LIMITS, "bytes in an unpacked file", 1000)
    text = b"arm,x\n" + b"a,1\n" * 1000
    with zipfile.ZipFile(tmp_path / "z", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", text)
    for name, data in [("t.gz", gzip.compress(text)), ("t.zip", (tmp_path / "z").read_bytes())]:
        with pytest.raises(fa.TableError, match="limit is 1,000 bytes"):
            check(tmp_path, name, data)


def test_a_summary_says_where_the_single_measurements_are():
    result = fa.check(INPUTS / "tools/hyperfine.json", arm="command", require="mean <= 1")
    assert "'times', with --export-json" in " ".join(result.warnings)


def test_a_percent_bound_is_refused_only_for_another_scale(tmp_path):
    for require, ranges in [("x >= 250%", None), ("x >= 80%", {"x": (0, 9)}), ("x >= 0.8", None)]:
        assert check(tmp_path, "t.csv", "arm,x\na,3", require, ranges=ranges).feasible == ["a"]
    study = fa.Study(["a"], "x >= 80%", 500)
    for trial in study.ask(100):
        study.tell(trial, {"x": 60 + trial.id % 5})
    for call in (study.ask, study.result):
        with pytest.raises(fa.RequirementError, match="leave out the %"):
            call()
    study.revise("x >= 80")
    assert (study.result().infeasible, study.result().spent) == (["a"], 100)


def test_a_wide_tables_units_notes_and_means_are_no_arms(tmp_path):
    text = "a,b,Mean,note\ncm,cm,cm,\n1,4,2.5,wet\n3,,3,\n"
    assert figures(check(tmp_path, "t.csv", text, wide="x")) == {"a": (2, 2), "b": (1, 4)}
