"""Printed output fits a screen, ends with the answer, and names options as its reader does."""

import re
import textwrap

import numpy as np
import pandas as pd
import pytest
from helpers import INPUTS, records

import feasarm as fa
from feasarm.text import number


def height(text):
    return sum(len(textwrap.wrap(line, 100)) or 1 for line in text.splitlines())


@pytest.fixture(scope="module")
def grid(tmp_path_factory):
    rng, (a, b, item) = np.random.default_rng(0), np.indices((19, 16, 60)).reshape(3, -1)
    cost = rng.normal(a / 19 + b / 16, 0.1)
    rows = pd.DataFrame({"a": a, "b": b, "item": item, "kind": item % 15, "cost": cost})
    rows.assign(
        gappy=np.where(rng.random(len(a)) < 0.1, np.nan, rng.lognormal(0, 2, len(a)))
    ).to_csv(path := tmp_path_factory.mktemp("grid") / "grid.csv", index=False)
    return [path, "--arm", "a", "--arm", "b", "--item", "item"]


@pytest.mark.parametrize(
    "asked",
    [
        ["--require", "cost <= 0.8"],
        ["--require", "cost <= 0.8", "--require", "gappy <= 9", "--minimize", "gappy"],
        ["--require", "cost <= 0.8 for each kind", "--require", "gappy <= 9", "--scope", "items"],
        ["--require", "cost <= 0.8", "--assume", "cost rises with a"],
    ],
)
def test_no_default_output_passes_45_lines(cli, grid, asked):
    done = cli("check", *grid, *asked)
    assert height(done.stdout + done.stderr) <= 45
    assert "--all shows them" in done.stdout


def test_all_shows_every_candidate_and_the_rest_adds_up(cli, grid):
    short, full = (
        cli("check", *grid, "--require", "cost <= 0.8", *x).stdout for x in ([], ["--all"])
    )
    rows = [len(re.findall(r"^a=\d+, b=\d+  ", text, re.MULTILINE)) for text in (short, full)]
    rest = next(line for line in short.splitlines() if "--all shows" in line)
    assert rows[0] + sum(map(int, re.findall(r"(\d+) more", rest))) == rows[1] == 304
    assert "more fail cost <= 0.8" in rest


def test_the_demo_fits_30_lines_and_shows_what_was_saved(cli):
    done = cli("demo")
    lines = (done.stderr + done.stdout).splitlines()
    assert (len(lines) <= 30, max(map(len, lines)) <= 100) == (True, True)
    assert re.search(r"Chosen: s=26.*turns out to be right.*saved \d\d%", done.stdout, re.DOTALL)


def test_an_option_is_named_as_its_reader_writes_it(cli, tmp_path):
    rows = records(a=np.random.default_rng(0).normal(2, 0.3, 200))
    pd.DataFrame(rows).to_csv(path := tmp_path / "t.csv", index=False)
    assert (
        "as in --range x=0:10." in cli("check", path, "--arm", "arm", "--require", "x <= 5").stdout
    )
    assert "as in ranges={'x': (0, 10)}." in str(fa.check(rows, arm="arm", require="x <= 5"))
    with fa.Study(["a"], "x <= 5", 300, storage=tmp_path / "s.db") as study:
        for row in rows:
            study.record("a", {"x": row["x"]})
    assert "feasarm revise STUDY --range x=0:10" in cli("status", tmp_path / "s.db").stdout


def test_failures_are_counted_and_no_doubtful_candidate_is_said_to_meet():
    study = fa.Study(["a", "b"], "ok >= 90%", 160, strategy="uniform")
    for trial in study.ask(160):
        is_down = trial.arm == "a" and trial.id % 10 < 2
        study.fail(trial, "HTTP 503") if is_down else study.tell(trial, {"ok": trial.arm == "a"})
    text = str(study.result())
    assert "16 of 80 calls to a failed, which could change this answer." in text
    assert "The commonest error: HTTP 503" in text
    assert "It is not sure yet whether any of the 2 candidates meets" in text
    assert "✓" not in text


def test_one_pass_says_how_much_a_rerun_could_differ():
    rows = [{"arm": "a", "item": n, "ok": n % 2 == 0} for n in range(200)]
    text = str(fa.check(rows, arm="arm", item="item", require="ok >= 49%", scope="items"))
    assert "this one pass over these 200 items" in text
    assert "a rerun could change ok by up to 9.8 points" in text  # 1.96 · √(2 · 0.25 / 200)
    assert "rerun" not in str(fa.check(rows, arm="arm", item="item", require="ok >= 20%"))


def test_a_comparison_of_times_reads_in_percent():
    old = np.random.default_rng(0).uniform(0.1, 0.2, 300)
    table, require = records(old=old, new=0.96 * old), "x <= 1.02 * baseline(x)"
    timed = pd.DataFrame(table).rename(columns={"x": "seconds"})
    asked = {"arm": "arm", "baseline": "old"}
    assert "4% lower" in str(fa.check(table, require=require, **asked))
    assert "4% faster" in str(fa.check(timed, require=require.replace("x", "seconds"), **asked))


@pytest.mark.parametrize(
    ("objective", "reason"),
    [
        ("cost", "costs more than a"),
        ("cost ± 1", "not cheaper than a by more than 1"),
        ("size", "higher size than a"),
    ],
)
def test_a_reason_says_in_what_a_candidate_is_worse(objective, reason):
    rng = np.random.default_rng(0)
    rows = [
        {"arm": a, "cost": rng.normal(m), "size": rng.normal(m)}
        for a, m in [("a", 1), ("b", 9)] * 300
    ]
    assert fa.check(rows, arm="arm", require=[], minimize=objective)["b"].reason == reason


def test_numbers_have_no_needless_zeros_or_exponents():
    assert [number(5500, 10), number(394, 2), number(99.7, 2)] == ["5,500", "394", "100"]


def test_a_known_tools_unit_heads_its_column(cli):
    path = INPUTS / "tools" / "hyperfine.json"
    assert "times (s)" in cli("check", path, "--require", "times <= 1").stdout
