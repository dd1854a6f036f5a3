"""`compare --suite` and `diff`."""

import json
import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import suites
from helpers import ROOT

import feasarm as fa
from feasarm.tables.tools import TOOLS

# It prints as go test does. Each side's folder has its times, in ns.
GO = """
import json, random, re, sys
print("goos: linux\\npkg: example.org/a")
for name, ns in json.load(open("times.json")).items():
    levels = f"Benchmark{name}".split("/")
    if any(all(map(re.search, each.split("/"), levels)) for each in sys.argv[1].split("|")):
        ns *= random.Random(sys.argv[2] + name + str(ns)).uniform(0.99, 1.01)
        print(f"Benchmark{name}-8 \\t100\\t {ns} ns/op\\t {1e6 / ns} MB/s\\t 0 allocs/op")
print("PASS")
"""
BASE = {"Sort/8": 48_000, "Sort/80": 480_000, "Decode": 1_200_000}


@pytest.fixture
def compared(cli):
    def run(new, *flags, status=0):
        for folder, times in (("base", BASE), ("new", new)):
            Path(folder).mkdir(exist_ok=True)
            Path(folder, "times.json").write_text(json.dumps(times))
            Path(folder, "go.py").write_text(GO)
        command = f"{sys.executable} -S go.py {{filter}} {{seed}}"
        return cli(
            "compare",
            "--suite",
            command,
            "--cwd",
            "base",
            "--cwd",
            "new",
            "--seed",
            0,
            *flags,
            status=status,
        ).stdout

    return run


def test_a_slower_benchmark_comes_first_with_its_times_and_its_range(compared):
    outputs = [
        word for x in ("md", "html", "xml", "png", "csv", "json") for word in ("-o", f"r.{x}")
    ]
    header, _, first, *rest = compared(
        BASE | {"Decode": 1_500_000}, *outputs, status=3
    ).splitlines()
    assert header.split() == ["benchmark", "base", "new", "change", "verdict"]
    assert first.split()[:3] == ["Decode-8", "1.2", "ms"]
    assert (" to +2" in first, first.endswith("✗ slower")) == (True, True)
    assert "Decode-8 is more than 10% slower." in rest
    assert "| Decode-8 | 1.2 ms | 1.5 ms |" in Path("r.md").read_text()
    assert "The runs over time" in Path("r.html").read_text()
    names = [case.get("name") for case in ElementTree.parse("r.xml").iter("testcase")]
    assert names[2:] == ["Decode-8, pkg=example.org/a", "all"]


def test_an_unchanged_suite_takes_15_pairs_also_on_a_throughput_and_a_count_of_zero(compared):
    metrics = ["--metric", "time", "--metric", "MB/s", "--metric", "allocs/op"]
    found = json.loads(compared(BASE, "--json", *metrics))
    assert (found["spent"], [arm["n"] for arm in found["arms"]]) == (15, [15] * 3)
    assert "in MB/s" in compared(BASE | {"Decode": 1_500_000}, "--metric", "MB/s", status=3)


def test_a_benchmark_may_have_a_limit_of_its_own_which_a_stored_study_takes_on(compared):
    slower, stored = BASE | {"Sort/8": 57_600}, ["--study", "s.db", "--json"]
    first = json.loads(compared(slower, *stored, status=3))
    second = json.loads(compared(slower, *stored, "--within", "Sort/*=30%"))
    assert (second["spent"], second["measured"]) == (15, 15 - first["spent"])
    assert second["arms"][0]["means"]["time.ratio"] == pytest.approx(1.2, abs=0.02)
    compared(slower, "--within", "Srot=30%", status=2)


def test_a_dropped_benchmark_holds_the_gate_until_it_is_skipped_and_a_new_one_is_listed(compared):
    new = {"Sort/8": 48_000, "Sort/80": 480_000, "Fresh": 5}
    printed = compared(new, "--unsure", 0, status=4)
    assert "Decode-8 lacks results, as the new side did not run it" in printed
    assert "no verdict on Fresh-8" in compared(new, "--skip", "Decode")


def test_when_the_budget_ends_each_open_benchmark_shows_what_it_could_be_held_to(compared):
    assert "could be held to" in compared(BASE | {"Decode": 1_320_000}, "--budget", 16, status=4)


def test_functions_get_the_open_names_and_sides_take_turns():
    log = []

    def side(word):
        def run(names):
            log.append((word, names))
            is_slow = word == "new" and (len(log) - 1) // 2 in (1, 6, 12)
            return {x: 1 + 0.5 * (is_slow and x == "noisy") for x in names or ["quiet", "noisy"]}

        return run

    result = fa.compare(side("old"), side("new"), suite=True, seed=0)
    assert (result.passes("all"), result["quiet"].n, result["noisy"].n) == (True, 15, result.spent)
    assert (log[0][1], log[-1][1], {word for word, _ in log[::2]}) == (
        None,
        ["noisy"],
        {"old", "new"},
    )


def test_simulated_regressions_do_not_pass():
    for seed in range(3):
        assert suites.failed(suites.play(seed, 0.05, factor=1.25)) == ["b0"]


@pytest.mark.parametrize(
    ("tool", "selectors", "pattern"),
    [
        (
            "go test -bench",
            ["BenchmarkA/n=8_(x)", "BenchmarkB"],
            r"^BenchmarkA$/^n=8_\(x\)$|^BenchmarkB$",
        ),
        ("Google Benchmark", ["BM_a<int>/8", "BM_b.c"], r"^(BM_a<int>/8|BM_b\.c)$"),
    ],
)
def test_a_filter_is_anchored_as_its_tool_wants(tool, selectors, pattern):
    assert next(each for each in TOOLS if each.name == tool).filter(selectors) == pattern


def saved(name, times, runs=1):
    rng = np.random.default_rng(len(name))
    lines = [
        f"Benchmark{x}-8 \t9\t {ns * rng.normal(1, 0.01)} ns/op\t 3 allocs/op\n"
        for x, ns in times.items()
        for _ in range(10)
    ]
    text = "".join(lines)
    Path(name).write_text(
        "".join(f"goos: linux\n{''.join(rng.permutation(lines)[:25])}PASS\n" for _ in range(runs))
        if runs > 1
        else text
    )
    return name


def test_diff_allows_for_the_machine_and_names_the_command_that_would_settle_it(cli):
    old = saved("old.txt", BASE)
    printed = cli(
        "diff", old, saved("newer.txt", {"Sort/8": 60_000, "Sort/80": 300_000, "Decode": 3e6})
    ).stdout
    rows = [line.split() for line in printed.splitlines()[2:4]]
    assert [(row[0], row[-1]) for row in rows] == [("Decode-8", "slower"), ("Sort/8-8", "sure")]
    assert (
        "geometric mean of the changes is +2" in printed,
        "compare --suite 'go test" in printed,
    ) == (True, True)
    cli("diff", old, "newer.txt", "--gate", "all", status=3)
    cli("diff", old, saved("same_.txt", BASE), "--gate", "all", status=4)
    cli("diff", old, "same_.txt", "--gate", "all", "--within", "20%")
    cli("diff", old, "same_.txt", "--gate", "all", "--metric", "allocs/op", "--within", "0%")
    assert "feasarm diff old.txt same_.txt" in cli("compare", old, "same_.txt", status=2).stderr


def test_diff_fails_sooner_with_five_processes_and_never_passes_a_run_that_was_cut_short(cli):
    old, slower = saved("old.txt", BASE, 6), saved("newer.txt", BASE | {"Decode": 1.8e6}, 6)
    assert fa.diff(old, slower)["Decode-8"].settled
    assert not fa.diff(saved("a.txt", BASE), saved("bb.txt", BASE | {"Decode": 1.8e6})).decided
    Path("cut.txt").write_text(Path(old).read_text().removesuffix("PASS\n"))
    assert (
        fa.diff(old, old, within=0.3).passes("all"),
        fa.diff(old, "cut.txt", within=0.3).passes("all"),
    ) == (True, False)


def test_plain_compare_has_folders_input_setup_and_cleanup(cli):
    for folder in "ab":
        Path(folder).mkdir()
    Path("fed").write_text("x\n")
    steps = ["--setup", "echo first >> log", "--cleanup", "echo last >> log", "--input", "fed"]
    done = cli(
        "compare",
        "cat >> log",
        "--shell",
        "--cwd",
        "a",
        "--cwd",
        "b",
        *steps,
        "--budget",
        4,
        status=4,
    )
    assert [Path(x, "log").read_text().split() for x in "ab"] == [["first", *"xxx", "last"]] * 2
    assert "least to most" in done.stdout


def test_the_manuals_recipe_for_pytest_benchmark_catches_a_planted_regression(cli, monkeypatch):
    """The base's code is also on the path, as an installed copy would be."""
    for folder, seconds in (("base", 0.001), ("new", 0.02)):
        Path(folder, "src").mkdir(parents=True)
        Path(folder, "src", "shop.py").write_text(
            f"import time\ndef work(): time.sleep({seconds})\n"
        )
        Path(folder, "test_a.py").write_text(
            "import shop\ndef test_work(benchmark): benchmark.pedantic(shop.work, rounds=3)\n"
        )
    monkeypatch.setenv("PYTHONPATH", str(Path("base", "src").resolve()))
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setenv("PYTEST_PLUGINS", "pytest_benchmark.plugin")
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)  # It turns pytest-benchmark off.
    recipe = re.search("'(PYTHONPATH=.*)'", (ROOT / "docs" / "timing.md").read_text("utf-8"))[1]
    command = recipe.replace("pytest", f"{sys.executable} -m pytest")
    done = cli("compare", "--suite", command, "--cwd", "base", "--cwd", "new", status=3)
    assert "test_work is more than 10% slower" in done.stdout


def constant(**seconds):
    return lambda names: seconds


def test_a_new_benchmark_that_fails_holds_the_gate_until_it_is_skipped(tmp_path):
    lines = "pkg: p\n" + "BenchmarkA-2 100 1234 ns/op\n" * 5
    (old := tmp_path / "old.txt").write_text(lines + "PASS\n")
    (new := tmp_path / "new.txt").write_text(
        lines + "--- FAIL: BenchmarkNew-2\n  a.go:3: no\nFAIL\n"
    )
    held = fa.diff(old, new, within="50%")
    assert (held.passes("all"), "it failed on the new side" in str(held)) == (False, True)
    assert fa.diff(old, new, within="50%", skip="New*").passes("all")


def test_times_that_print_alike_can_still_fail(tmp_path):
    for name, ns in (("old.txt", 1000), ("new.txt", 3000)):
        (tmp_path / name).write_text(f"BenchmarkA-2 100 {ns} ns/op\n" * 5)
    assert "A-2 is more than 10% slower" in str(fa.diff(tmp_path / "old.txt", tmp_path / "new.txt"))


def test_a_time_of_0_is_no_result():
    result = fa.compare(constant(a=1.0), constant(a=0), suite=True)
    assert (result.passes("all"), "measured nothing" in str(result)) == (False, True)


@pytest.mark.parametrize("order", [1, -1])
def test_the_most_specific_limit_holds_in_any_order(order):
    within = ["ab=5%", "a*=50%", "ab*=40%"][::order]
    result = fa.compare(constant(ab=1.0), constant(ab=1.3), suite=True, within=within)
    assert "ab is more than 5% slower" in str(result)


def test_a_required_gain_is_said_as_one():
    def said(new):
        return str(fa.compare(constant(a=1.0), constant(a=new), suite=True, within="-10%"))

    assert "a is not 10% faster." in said(0.99)
    assert "is at least 10% faster than the base." in said(0.5)


def test_too_few_rounds_are_named_as_the_cause():
    result = fa.compare(constant(a=1.0), constant(a=1.0), suite=True, budget=14)
    assert "A pass takes at least 15 rounds" in str(result)
