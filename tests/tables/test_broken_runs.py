"""A run that went wrong never reads as a healthy one."""

import json
import re
import shlex

import pytest
from click.testing import CliRunner
from helpers import INPUTS

import feasarm as fa
from feasarm.cli import main

CASES = [
    pytest.param(INPUTS / folder, case, id=case["files"][0])
    for folder in ("runs", "junit")
    for case in json.loads((INPUTS / folder / "answers.json").read_text())
]


@pytest.mark.parametrize(("folder", "case"), CASES)
def test_each_case_has_its_right_answer(folder, case):
    files = [str(folder / each) for each in case["files"]]
    flags = [*shlex.split(case["flags"]), "--require", case["require"], "--gate", "all", "--json"]
    done = CliRunner().invoke(main, ["check", *files, *flags], catch_exceptions=False)
    assert case.get("says", "") in done.output
    if case["arms"] is None:
        assert done.exit_code in (2, 3, 4)
        return
    arms = json.loads(done.stdout)["arms"]
    assert len(arms) == len(case["arms"])
    for right in case["arms"]:
        fitting = [
            arm
            for arm in arms
            if all(part in arm["name"] for part in right["name_has"])
            and all(arm[key] == right[key] for key in ("n", "failures") if key in right)
        ]
        means = [arm["means"][case["require"].split()[0].strip("`")] for arm in fitting]
        assert fitting
        assert "mean" not in right or pytest.approx(right["mean"], rel=1e-3) in means


TROUBLED = INPUTS / "tools" / "troubled"
LENIENT = {
    "junit": "passed >= 1%",
    "go-tests": "passed >= 1%",
    "inspect": "scores.includes.value >= 0",
}


def require_of(path):
    return next((x for start, x in LENIENT.items() if path.name.startswith(start)), "time <= 10s")


def is_whole(files, require, **keywords):
    """Whether every candidate passes on exactly these results, with no doubt of chance."""
    try:
        return fa.check(files, require=require, scope="items", **keywords).passes("all")
    except fa.InputError:
        return False


@pytest.mark.parametrize("path", sorted(TROUBLED.iterdir()), ids=lambda path: path.name)
def test_a_real_run_passes_only_if_it_was_healthy(path):
    assert is_whole(path, require_of(path)) == ("healthy" in path.name)


def edited(change):
    def apply(text):
        change(document := json.loads(text))
        return json.dumps(document)

    return apply


def setting(*keys, to):
    def change(document):
        for key in keys[:-1]:
            document = document[key]
        document[keys[-1]] = to

    return edited(change)


def once(pattern, new):
    return lambda text: re.sub(pattern, new, text, count=1, flags=re.M)


# For each sample: a requirement that it meets, and how one of its cases would show a failure. The
# tools that write nothing for a failed case are held against their own counts and averages.
FAILURES = {
    "asv.json": (
        "samples <= 1e9",
        edited(lambda d: next(iter(d["results"].values())).__setitem__(0, [None] * 9)),
    ),
    "benchmarkdotnet.json": ("time <= 9s", setting("Benchmarks", 0, "Statistics", to=None)),
    "criterion.csv": ("time <= 9s", once(r",[0-9.]+,ns,", ",,ns,")),
    "troubled/go-healthy.txt": ("time <= 9s", once("^PASS", "--- FAIL: BenchmarkOther\nFAIL")),
    "google_benchmark.json": ("time <= 9s", setting("benchmarks", 0, "error_occurred", to=True)),
    "hyperfine.json": ("time <= 9s", setting("results", 0, "exit_codes", 0, to=1)),
    "jmeter.jtl": ("time <= 9s", once(",true", ",false")),
    "jmh.json": ("time <= 9s", setting(0, "forks", to=99)),
    "junit.xml": ("passed >= 1%", once(r"(<testcase [^>]*)/>", r"\1><error/></testcase>")),
    "troubled/k6-healthy.csv": ("time <= 9s", lambda text: text.replace(",true,", ",false,", 3)),
    "netlogo.csv": ("infected <= 1e9", once(r'"[0-9.]+"\s*\Z', '""\n')),
    "pyperf.json": ("time <= 9s", setting("benchmarks", 0, "runs", to=[])),
    "pytest_benchmark.json": ("time <= 9s", setting("benchmarks", 0, "stats", "rounds", to=999)),
    "scikit_learn.csv": ("test_score >= 0", once(r"(\n.*?\}\"?),[0-9.]+,", r"\1,,")),
    "../runs/vllm_two_metrics.json": ("ttfts <= 9s", setting("num_prompts", to=41)),
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_failed_case_does_not_pass(name, tmp_path):
    (require, spoil), path = FAILURES[name], INPUTS / "tools" / name
    (spoilt := tmp_path / path.name).write_text(spoil(path.read_text()))
    assert is_whole(path, require)
    assert not is_whole(spoilt, require)


@pytest.mark.parametrize(
    ("name", "require"),
    [
        ("promptfoo.json", "score >= 0"),
        ("optuna.csv", "value <= 1e9"),
        ("mlflow.csv", "metrics.rmse <= 1e9"),
    ],
)
def test_a_sample_that_has_a_failed_case_does_not_pass(name, require):
    result = fa.check(INPUTS / "tools" / name, require=require)
    assert (sum(arm.failures for arm in result), result.passes("all")) == (1, False)


WHOLE = {name: require for name, (require, _) in FAILURES.items()} | {
    "promptfoo.json": "failed <= 0.5",
    "optuna.csv": "failed <= 0.5",
    "mlflow.csv": "failed <= 0.5",
    "inspect_ai/good.json": "failed <= 0.5",
    **{
        str(next((INPUTS / "tools" / name).rglob("*.json*")).relative_to(INPUTS / "tools")): require
        for name, require in [("helm", "exact_match >= 0"), ("lm_eval", "exact_match >= 0")]
    },
}


@pytest.mark.parametrize("name", WHOLE)
def test_a_run_that_was_cut_short_does_not_pass(name, tmp_path):
    text = (path := INPUTS / "tools" / name).read_text().rstrip()
    lines = text.split("\n")
    end = len("\n".join(lines[: len(lines) * 3 // 4])) + len(lines[len(lines) * 3 // 4]) // 3
    (cut := tmp_path / path.name).write_text(text[:end])
    assert is_whole(path, WHOLE[name])
    assert not is_whole(cut, WHOLE[name])


def test_a_name_is_the_same_in_a_part_of_a_run_and_reports_shorten_it(tmp_path):
    def run(*packages):
        lines = [f"pkg: {x}\n" + "BenchmarkX-2 \t10\t 5 ns/op\n" * 3 for x in packages]
        (path := tmp_path / "go.txt").write_text("".join(lines))
        return fa.check(path, require="time <= 1us")

    both, one = run("a", "b"), run("a")
    assert (both.feasible, one.feasible) == (["X-2, pkg=a", "X-2, pkg=b"], ["X-2, pkg=a"])
    assert ("pkg=a" in str(both), "pkg=a" in str(one)) == (True, False)
    assert one["X-2"] == one["X-2, pkg=a"]
    assert one.to_dict()["chosen"] == ["X-2, pkg=a"]


def test_a_limit_with_a_unit_holds_in_any_unit_of_the_file():
    result = fa.check(INPUTS / "runs" / "google_units.json", require="time <= 100 ns")
    assert (result.feasible, result.to_dict()["units"]) == (["BM_Pack"], {"time": "s"})
    with pytest.raises(fa.TableError, match="does not say that 'x' is a time"):
        fa.check([{"arm": "a", "x": 1}], arm="arm", require="x <= 2s")
    with pytest.raises(fa.InputError, match="cannot tell the unit of 'x'"):
        fa.Study(["a"], "x <= 2s", 9)
    assert fa.identify(lambda _: {}, ["a"], "median(seconds) <= 1min", 99).passes("all")


def test_the_time_of_a_throughput_is_that_of_one_operation():
    metric = {"scoreUnit": "ops/ms", "rawData": [[4.0, 4.0]]}
    result = fa.check([[{"benchmark": "run", "primaryMetric": metric}]], require="time <= 1ms")
    assert result["run"].means["time"] == pytest.approx(0.00025)


def test_an_entity_is_refused(tmp_path):
    (path := tmp_path / "a.xml").write_text('<!DOCTYPE x [<!ENTITY a "b">]><testsuite/>')
    with pytest.raises(fa.TableError, match="declares an XML entity"):
        fa.check(path, require="passed >= 50%")


def test_a_test_that_some_runs_lack_is_missing_and_a_file_for_each_class_is_not(tmp_path):
    def check(*runs):
        for at, names in enumerate(runs * 30):
            cases = "".join(f'<testcase classname="c" name="{x}"/>' for x in names)
            (tmp_path / f"{at}.xml").write_text(f"<testsuite>{cases}</testsuite>")
        return fa.check(sorted(tmp_path.iterdir()), require="passed >= 70%")

    assert (check("ab", "cd").passes("all"), check("ab", "cd").warnings) == (True, [])
    assert check("ab", "a").unsettled == ["c.b"]
