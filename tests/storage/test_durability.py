import os
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import MEANS, REQUIRE, drive, measure

import feasarm as fa

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and resource limits")


def run_workers(path, budget, mode, count):
    """Each acknowledged result must stand once, and the study must end on its budget."""
    script = Path(__file__).with_name("worker.py")
    command = [sys.executable, script, path, str(budget), mode, str(count)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    acknowledged = done.stdout.split()
    assert len(set(acknowledged)) == len(acknowledged)
    with fa.Study.open(path) as study:
        rows = study.export()
        assert [row["x"] for row in rows] == [row["seed"] for row in rows]
        assert (study.done, study.result().spent, len(rows)) == (True, budget, budget)
    return len(acknowledged)


@posix
def test_fifty_kills_lose_and_double_nothing(tmp_path):
    # A lost result would be measured and acknowledged again. A kill may swallow one message.
    assert run_workers(tmp_path / "study.db", 2000, "killed", 50) >= 2000 - 50


@posix
def test_eight_processes_started_together_on_a_new_file(tmp_path):
    assert run_workers(tmp_path / "study.db", 800, "together", 8) == 800


def test_a_reader_never_blocks_a_writer(tmp_path):
    study = fa.Study(list(MEANS), REQUIRE, 20, storage=tmp_path / "study.db")
    reader = sqlite3.connect(tmp_path / "study.db")
    reader.execute("BEGIN")
    assert reader.execute("SELECT count(*) FROM events").fetchall() == [(1,)]
    assert len(drive(study)) == 20
    reader.close()


def test_a_full_disk_gives_a_clear_error_and_the_study_goes_on_afterwards(tmp_path):
    path = tmp_path / "study.db"
    study = fa.Study(list(MEANS), REQUIRE, 300, confidence=None, storage=path)
    trials, connection = study.ask(300), study._store.log._connection
    connection.execute("PRAGMA max_page_count = 1")  # no growth: SQLite reports a full disk
    told = 0
    with pytest.raises(fa.StorageError, match="disk is full"):
        for trial in trials:
            study.tell(trial, measure(trial))
            told += 1
    assert study.result().spent == fa.Study.open(path).result().spent == told
    connection.execute("PRAGMA max_page_count = 100000")
    for trial in trials:
        study.tell(trial, measure(trial))
    assert fa.Study.open(path).result().spent == 300


@posix
def test_writes_that_the_system_refuses(tmp_path):
    script = """
import resource, sys, feasarm as fa
study = fa.Study(["a"], "x <= 0", 9999, confidence=None, storage=sys.argv[1])
study.tell(study.ask()[0], 1)
resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
try:
    while True:
        study.tell(trial := study.ask()[0], 1)
        print(trial.id + 1)
except fa.StorageError as error:
    sys.exit(str(error))
"""
    path = tmp_path / "study.db"
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert "disk is not full" in done.stderr
    assert fa.Study.open(path).result().spent == int(done.stdout.split()[-1])
