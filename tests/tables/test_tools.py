"""Each tool's file is read as that tool means it. The first tests hold for every tool."""

import datetime
import gzip
import json
import shlex
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import INPUTS

import feasarm as fa
from feasarm.tables.tools import MODULES

TOOLS, AWKWARD = INPUTS / "tools", INPUTS / "tools" / "awkward"
# The gate's status where the margin is plain even with the allowance for one process.
SURE = {"dotnet_measurements.csv": 0, "criterion.csv": 0, "go_bench.txt": 3, "pyperf.json": 3}
SAMPLES = {
    path.name: sorted(path.rglob("*.json*")) if path.is_dir() else [path]
    for path in sorted(TOOLS.iterdir())
    if path.name not in ("README.md", "awkward", "troubled")
}
READABLE = [name for name in SAMPLES if "-refused" not in name]


def found(path, require, **keywords):
    result = fa.check(path, require=require, **keywords)
    return {arm.name: (arm.n, arm.failures) for arm in result}


def listed(cli, files):
    return json.loads(cli("check", *files, "--json").stdout)


def test_every_tool_has_a_sample():
    assert {name.partition(".")[0].partition("-")[0] for name in SAMPLES} == set(MODULES)


@pytest.mark.parametrize("name", READABLE)
def test_the_listing_names_the_tool_and_a_command_that_works(name, cli):
    listing = listed(cli, SAMPLES[name])
    answer = json.loads(cli(*shlex.split(listing["command"])[1:], "--json").stdout)
    assert listing["tool"] in cli("check", *SAMPLES[name]).stdout
    assert [arm["name"] for arm in answer["arms"]] == list(listing["candidates"])
    assert answer["feasible"] or answer["infeasible"]
    metric, unit = next(iter(listing["metrics"].items()))
    assert answer["units"].get(metric, "") == unit
    cli("check", *SAMPLES[name], "--gate", "all", status=2)


@pytest.mark.parametrize("name", READABLE)
def test_a_file_that_windows_saved_reads_the_same_and_half_a_file_never_crashes(name, cli):
    def copies(change):
        for path in SAMPLES[name]:
            data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
            (copy := Path(path.parent.name, path.name.removesuffix(".gz"))).parent.mkdir(
                exist_ok=True
            )
            copy.write_bytes(change(data))
            yield copy

    saved = listed(cli, copies(lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")))
    clean = listed(cli, SAMPLES[name])
    assert [saved[key] for key in ("candidates", "metrics")] == [
        clean["candidates"],
        clean["metrics"],
    ]
    with pytest.raises(fa.InputError):  # With no requirement, that is the listing or a refusal.
        fa.check(list(copies(lambda data: data[: len(data) // 2])))


@pytest.mark.parametrize("name", [name for name in SAMPLES if "-refused" in name])
def test_a_file_without_single_measurements_is_refused_with_the_way_to_get_them(name):
    with pytest.raises(fa.TableError, match=r"table output|single measurements"):
        fa.check(SAMPLES[name], require="x <= 1")


@pytest.mark.parametrize("with_flags", [True, False])
@pytest.mark.parametrize(
    "case", json.loads((AWKWARD / "answers.json").read_text()), ids=lambda case: case["files"][0]
)
def test_awkward_files(case, with_flags, cli):
    is_plain, is_refused = "folder_name" in case["files"][0], "lm_eval" in case["files"][0]
    flags = shlex.split(case["flags"]) * (with_flags or is_plain)
    command = ["check", *(AWKWARD / each for each in case["files"]), *flags, "--json"]
    status = 2 if is_refused else SURE.get(case["files"][0], 4)
    printed = cli(*command, "--require", case["require"], "--gate", "all", status=status)
    arms = json.loads(printed.stdout)["arms"] if case["arms"] else []
    assert len(arms) == len(case["arms"] or ())
    for right in case["arms"] or ():
        (arm,) = (arm for arm in arms if all(part in arm["name"] for part in right["name_has"]))
        assert next(iter(arm["means"].values())) == (
            right["mean"] and pytest.approx(right["mean"], rel=1e-3)
        )
        assert all(arm[key] == right[key] for key in ("n", "failures") if key in right)


@pytest.mark.parametrize(
    ("name", "require", "expected"),
    [
        ("hyperfine.json", "times <= 1", {"good": (6, 0), "bad": (6, 0)}),
        ("promptfoo.json", "success >= 0.5", {"good": (6, 0), "bad": (5, 1)}),
        ("optuna.csv", "value <= 1", {"kind=good": (6, 0), "kind=bad": (5, 1)}),
        ("mlflow.csv", "metrics.rmse <= 1", {"model=good": (6, 0), "model=bad": (5, 1)}),
        ("netlogo.csv", "infected <= 20", {"policy=good": (6, 0), "policy=bad": (6, 0)}),
    ],
)
def test_what_a_candidate_a_case_and_a_failure_are(name, require, expected):
    assert found(TOOLS / name, require) == expected


def test_k6_writes_the_same_in_both_formats_and_a_timeout_fails_unless_it_is_counted():
    table, lines = TOOLS / "k6-real.csv", TOOLS / "k6-real.json.gz"
    for require in ("http_req_duration <= 50", "http_req_failed <= 0.5", "checks >= 0.5"):
        assert found(table, require) == found(lines, require)
    assert sorted(found(table, "http_req_duration <= 50").values()) == [(0, 1), (5, 0), (5, 0)]
    assert sorted(found(table, "http_req_failed <= 0.5").values()) == [(1, 0), (5, 0), (5, 0)]
    assert found(table, "http_req_failed <= 0.5", arm="file", pool=["name", "method"]) == {
        "k6-real": (11, 0)
    }


def test_k6_timeouts_are_still_seen_once_pandas_has_written_status_0_as_a_float(tmp_path):
    table, frame = TOOLS / "k6-real.csv", pd.read_csv(TOOLS / "k6-real.csv")
    frame.to_csv(saved := tmp_path / "saved.csv", index=False)
    for require in ("http_req_duration <= 50", ["http_req_duration <= 50", "http_req_failed <= 1"]):
        assert found(saved, require) == found(frame, require) == found(table, require)


def test_a_k6_row_that_names_no_metric_is_no_candidate(cli, tmp_path):
    header, *rows = (TOOLS / "k6.csv").read_text().splitlines()
    (tmp_path / "k6.csv").write_text("\n".join([header, ",s,ms" + "," * 16, *rows]))
    listed = cli("check", "k6.csv").output
    assert "It has 2 candidates" in listed
    assert "Its metrics are http_req_duration (ms) and http_req_failed." in listed


@pytest.mark.parametrize("case", [str.upper, str.lower])
@pytest.mark.parametrize(
    ("name", "require"),
    [
        ("k6-real.csv", "http_req_duration <= 50"),
        ("optuna.csv", "value <= 1"),
        ("mlflow.csv", "metrics.rmse <= 1"),
    ],
)
def test_a_header_in_another_case_gives_the_same_candidates(name, require, case, tmp_path):
    header, rest = (TOOLS / name).read_text().split("\n", 1)
    (saved := tmp_path / "saved.csv").write_text(f"{case(header)}\n{rest}")
    clean, changed = found(TOOLS / name, require), found(saved, require)
    assert len(clean) > 1
    assert {arm.lower(): x for arm, x in changed.items()} == {
        arm.lower(): x for arm, x in clean.items()
    }


def test_go_is_read_with_any_line_ends(tmp_path):
    path = TOOLS / "go.txt"
    (saved := tmp_path / "saved.txt").write_bytes(path.read_bytes().replace(b"\n", b"\r"))
    assert found(saved, "`ns/op` <= 1") == found(path, "`ns/op` <= 1")


def test_an_exit_code_written_as_text_is_still_a_number():
    results = [{"command": "a", "times": ["1.0", "1.1", "1.2"], "exit_codes": ["0", "1", "0"]}]
    assert found([{"results": results}], "times <= 2") == {"a": (2, 1)}


def test_the_listing_of_an_empty_file_says_that_it_is_empty(cli):
    Path("empty.json").touch()
    assert "empty.json is empty" in cli("check", "empty.json", status=2).stderr


def test_pool_merges_on_purpose_and_settings_are_parameters():
    path, require = AWKWARD / "jmh_params.json", "primaryMetric.rawData <= 60"
    assert found(path, require, pool="size") == {"org.example.Sort.run, mode=avgt": (16, 0)}
    assert [
        arm.params["size"] for arm in fa.check(path, require=require, maximize="params.size")
    ] == [16, 4000]
    with pytest.raises(fa.TableError, match="Did you mean 'size'"):
        fa.check(path, require=require, pool="sise")


def jmh(forks, unit="us/op"):
    return [{"benchmark": "run", "primaryMetric": {"scoreUnit": unit, "rawData": forks}}]


@pytest.mark.parametrize(("forks", "count"), [(4, 12), (5, 5)])
def test_forks_are_the_items_once_there_are_enough(forks, count, tmp_path):
    (path := tmp_path / "r.json").write_text(json.dumps(jmh([[1.0, 1.1, 1.2]] * forks)))
    assert found(path, "primaryMetric.rawData <= 2") == {"run": (count, 0)}


def test_two_files_of_one_benchmark_are_two_candidates_in_one_unit(tmp_path):
    (tmp_path / "old.json").write_text(json.dumps(jmh([[1000.0, 3000.0]])))
    (tmp_path / "new.json").write_text(json.dumps(jmh([[2.0, 4.0]], "ms/op")))
    with pytest.raises(fa.TableError, match="is in ms/op and us/op, so a limit on it needs a unit"):
        fa.check(sorted(tmp_path.iterdir()), require="primaryMetric.rawData <= 1")
    result = fa.check(sorted(tmp_path.iterdir()), require="primaryMetric.rawData <= 1s")
    means = {arm.name: arm.means["primaryMetric.rawData"] for arm in result}
    assert means == pytest.approx({"run, file=new": 0.003, "run, file=old": 0.002})


def test_a_percentile_of_benchmarkdotnet_comes_from_its_measurements():
    def stage(mode, name, values):
        kind = {"IterationMode": mode, "IterationStage": name, "Operations": 10}
        return [kind | {"Nanoseconds": 10 * value} for value in values]

    result = {"Method": "a", "Statistics": {"OriginalValues": [100] * 8}}
    with pytest.raises(fa.TableError, match="leave out outliers"):
        fa.check({"Benchmarks": [result]}, require="p90(Statistics.OriginalValues) <= 200")
    result["Measurements"] = stage("Overhead", "Actual", [2]) + stage(
        "Workload", "Result", [100] * 8
    )
    result["Measurements"] += stage("Workload", "Actual", [102] * 8 + [902] * 2)
    arm = fa.check({"Benchmarks": [result]}, require="p90(Statistics.OriginalValues) <= 200")["a"]
    assert arm.means["p90(Statistics.OriginalValues)"] == 900


def test_a_plain_table_that_shares_a_tools_column_stays_plain():
    rows = pd.DataFrame({"arm": "a", "state": "Ohio", "number": np.arange(6), "real_time": 1.5})
    rows["params_kind"], rows["label"] = list("xyxyxy"), "total"
    assert found(rows, "real_time <= 2", arm="arm") == {"a": (6, 0)}


def test_minutes_and_seconds(tmp_path):
    def mean(table):
        return fa.check(table, arm="arm", require="x <= 100")["a"].means["x"]

    def book(style):
        (sheet := (made := openpyxl.Workbook()).active).append(["arm", "x"])
        sheet.append(["a", datetime.time(0, 1, 30)])
        sheet["B2"].number_format = style
        made.save(path := tmp_path / "times.xlsx")
        return path

    assert (mean(book("mm:ss")), mean([{"arm": "a", "x": "01:30.5"}])) == (90, 90.5)
    for unclear in (book("h:mm"), [{"arm": "a", "x": "01:30"}]):
        with pytest.raises(fa.TableError, match="or hours and minutes"):
            mean(unclear)
