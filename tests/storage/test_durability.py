import os
import pickle
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest
from helpers import MEANS, REQUIRE, drive, measure

import feasarm as fa
from feasarm.storage.sqlite import file_uri

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and resource limits")


def run_workers(path, budget, mode, count):
    """Each acknowledged result must stand once, with its own value."""
    script = Path(__file__).with_name("worker.py")
    command = [sys.executable, script, path, str(budget), mode, str(count)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    acknowledged = done.stdout.split()
    assert len(set(acknowledged)) == len(acknowledged) > 0
    rows = fa.Study.open(path).export()
    assert all(rows[int(trial)]["x"] == rows[int(trial)]["seed"] for trial in acknowledged)
    return len(acknowledged)


@posix
def test_two_hundred_kills_among_eight_writers_lose_nothing(tmp_path):
    assert run_workers(tmp_path / "study.db", 10**6, "killed", 200) >= 20


@posix
def test_eight_processes_started_together_on_a_new_file(tmp_path):
    assert run_workers(tmp_path / "study.db", 800, "together", 8) == 800


def test_a_full_disk_gives_a_clear_error_and_the_study_goes_on_afterwards(tmp_path, disk):
    path = tmp_path / "study.db"
    study = fa.Study(list(MEANS), REQUIRE, 300, confidence=None, storage=path)
    trials, told, disk.full = study.ask(300), 0, True
    with pytest.raises(fa.StorageError, match="disk is full"):
        for trial in trials:
            study.tell(trial, measure(trial))
            told += 1
    assert study.result().spent == fa.Study.open(path).result().spent == told
    disk.full = False
    for trial in trials:
        study.tell(trial, measure(trial))
    assert fa.Study.open(path).result().spent == 300


def test_a_run_that_a_full_disk_stopped_resumes_in_the_same_process(tmp_path, disk):
    def filling(trial):
        disk.read_only = trial.id == 5 and not disk.filled
        disk.filled |= disk.read_only
        return measure(trial)

    settings = {"arms": list(MEANS), "require": REQUIRE, "budget": 20, "storage": tmp_path / "s.db"}
    with pytest.raises(fa.StorageError):
        fa.identify(filling, **settings)
    disk.read_only = False
    assert len(fa.Study.open(settings["storage"]).pending) == 1
    assert fa.identify(filling, **settings).spent == 20


@pytest.fixture
def disk(monkeypatch):
    state, connect = SimpleNamespace(full=False, read_only=False, filled=False), sqlite3.connect

    def limited(*arguments, **keywords):
        connection = connect(*arguments, **keywords)
        connection.execute(f"PRAGMA max_page_count = {1 if state.full else 100_000}")
        connection.execute(f"PRAGMA query_only = {state.read_only}")
        return connection

    monkeypatch.setattr(sqlite3, "connect", limited)
    return state


OPENING = """
import os, shutil, subprocess, sys, feasarm as fa
study = fa.Study(["a"], "x <= 0", 999, confidence=None, storage=(path := sys.argv[1]))
def tell(count):
    for _ in range(count):
        study.tell(study.ask()[0], 1)
"""


def told_by(script, path):
    command = [sys.executable, "-c", OPENING + script, path]
    assert subprocess.run(command, capture_output=True, timeout=120).stderr == b""
    return fa.Study.open(path).result().spent


def test_copying_the_file_loses_nothing(tmp_path):
    script = """
tell(10)
shutil.copy(path, path + ".copy")
subprocess.run([sys.executable, "-m", "feasarm", "status", path], capture_output=True, check=True)
tell(40)
os._exit(0)
"""
    assert told_by(script, tmp_path / "study.db") == 50
    assert fa.Study.open(tmp_path / "study.db.copy").result().spent == 10
    assert len(list(tmp_path.iterdir())) == 2


@posix
def test_a_daemon_may_tell_after_its_parent_has_gone(tmp_path):
    script = """
tell(1)
gone, alive = os.pipe()
if os.fork():
    study.close()
    os._exit(0)
os.close(alive)
os.read(gone, 1)
tell(99)
os._exit(0)
"""
    assert told_by(script, tmp_path / "study.db") == 100


def test_closing_while_another_thread_tells(tmp_path):
    study = fa.Study(["a"], "x <= 0", 9999, confidence=None, storage=tmp_path / "study.db")
    told, begun = [], threading.Event()

    def telling():
        for trial in study.ask(9999):
            told.append(study.tell(trial, 1))
            begun.set()

    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(telling)
        begun.wait(60)
        study.close()
        assert "is closed" in str(work.exception())
    assert fa.Study.open(tmp_path / "study.db").result().spent == len(told)


def test_a_file_that_is_replaced_or_removed_takes_no_more(tmp_path):
    study = fa.Study(list(MEANS), REQUIRE, 99, storage=(path := tmp_path / "study.db"))
    study.backup(copy := tmp_path / "copy.db")
    (trial,) = study.ask()
    path.unlink()
    with pytest.raises(fa.StorageError, match="moved or deleted"):
        study.tell(trial, measure(trial))
    other = fa.Study.open(copy.rename(path))
    other.backup(copy)
    other.ask()
    copy.replace(path)
    with pytest.raises(fa.StorageError, match="was replaced"):
        other.ask()


@pytest.mark.parametrize("storage", [None, "study.db"])
def test_a_backup_is_whole_and_replaces_only_an_earlier_one(storage, cli, tmp_path):
    study = fa.Study(list(MEANS), REQUIRE, 99, storage=storage)
    for _ in range(2):
        drive(study, most=9)
        study.backup("copy.db")
        assert fa.Study.open("copy.db").export() == study.export()
    cli("backup", "copy.db", "other.db")
    fa.Study.open("other.db").ask()
    Path("notes.txt").write_text("mine")
    for taken in ("other.db", "notes.txt", "copy.db"):
        assert "Name a new file" in cli("backup", "copy.db", taken, status=2).stderr
    assert not list(tmp_path.glob(".*"))


def test_a_study_cannot_be_pickled_and_says_how_to_share_it():
    with pytest.raises(fa.InputError, match=r"Study\.open"):
        pickle.dumps(fa.Study(["a"], "x <= 0", 1))


@pytest.mark.parametrize(
    ("path", "uri"),
    [(r"\\host\share\a b.db", "file:////host/share/a%20b.db"), (r"C:\a#.db", "file:///C:/a%23.db")],
)
def test_windows_paths_are_given_to_sqlite_without_an_authority(path, uri):
    assert file_uri(PureWindowsPath(path)) == uri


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
