"""The parts of benchmarks/ that reach into private code, at a small size and untimed."""

import re

import numpy as np
import paired
import run
import studies
import tuning
import validity

import feasarm as fa
from feasarm.strategies.auto import Auto, Constants


def test_every_table_has_one_place_in_the_docs():
    pages = "".join(path.read_text(encoding="utf-8") for path in run.PAGES)
    assert sorted(re.findall(r"<!-- measured: (\S+) -->", pages)) == sorted(run.BENCHMARKS)


def test_the_ablation_changes_constants_that_exist():
    assert {key for each in tuning.WITHOUT.values() for key in each} <= set(Constants._fields)


def test_a_stored_study_holds_every_result(tmp_path):
    with fa.Study.open(studies.stored(tmp_path, 4, 40)) as study:
        assert (len(study.export()), study.pending, study.result().spent) == (40, [], 40)


def test_paired_games_err_as_often_as_the_simulator(monkeypatch):
    rows = [{"arm": arm, "x": x + arm} for arm in (-0.2, 0.2) for x in np.linspace(-2, 2, 101)]
    problem = fa.Problem.from_table(rows, arm="arm", require="x <= 0")
    expected = fa.simulate(problem, budget=8, runs=40_000).error_rate
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")  # Compiling would take longer than these games.
    assert abs(paired.error_rates(problem, Auto(), np.array([8.0]), 1500, 0)[0] - expected) < 0.04


def test_wrong_verdicts_without_replacement_are_counted():
    outlier = validity.by_a_hair(np.append(np.linspace(0, 1, 500), 1e4))
    even = validity.by_a_hair(np.linspace(0, 1, 500))
    assert validity.without_replacement(outlier, 0, 100) > 50
    assert validity.without_replacement(even, 0, 100) <= 10
