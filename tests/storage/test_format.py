import json
import os
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import pytest
from helpers import MEANS, REQUIRE, drive

import feasarm as fa
from feasarm.storage.sqlite import FORMAT_VERSION

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.mark.parametrize(
    "version", [*range(1, FORMAT_VERSION + 1), "2-measured", "2-find", "2-reserve", "2-settled"]
)
def test_every_released_format_opens_whole(version, tmp_path):
    """A format's first fixture holds every kind of event. Never write one again: add another."""
    path = shutil.copy(FIXTURES / f"format-{version}.db", tmp_path)
    expected = json.loads((FIXTURES / f"format-{version}.json").read_text())
    with fa.Study.open(path) as study:
        assert study.export() == expected["trials"]
        result = study.result()
        assert (result.feasible, result.spent) == (expected["feasible"], expected["spent"])
        verdicts = [[a.name, a.feasible, a.guarantee, a.doubtful, a.n, a.failures] for a in result]
        assert (verdicts, result.chosen) == (expected["verdicts"], expected["chosen"])
        assert [trial.id for trial in study.pending] == expected["pending"]
        assert Path(path).read_bytes() == (FIXTURES / f"format-{version}.db").read_bytes()
        assert study.ask()[0].id == expected["released"]
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)
    assert fa.Study.open(path).result().spent == expected["spent"]


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


def overwrite(path, start, data):
    content = path.read_bytes()
    path.write_bytes(content[:start] + data + content[start + len(data) :])


HARMS = {
    "newer": (lambda path: execute(path, "PRAGMA user_version = 99"), "Upgrade feasarm"),
    "foreign": (lambda path: execute(path, "PRAGMA application_id = 0"), "not a feasarm study"),
    "text": (lambda path: path.write_text("arm,x\n" * 50), "not a feasarm study"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:9000]), "damaged"),
    "overwritten": (lambda path: overwrite(path, 8192, b"\xff" * 300), "damaged"),
    "row gone": (lambda path: execute(path, "DELETE FROM events WHERE id = 9"), "entry 9"),
    "one digit": (
        lambda path: path.write_bytes(path.read_bytes().replace(b'"score":true', b'"score":null')),
        "altered",
    ),
}


@pytest.mark.parametrize("harm", HARMS)
def test_a_file_that_cannot_be_trusted_is_refused_and_left_untouched(harm, tmp_path):
    path, (spoil, message) = tmp_path / "study.db", HARMS[harm]
    with fa.Study(list(MEANS), REQUIRE, 100, storage=path) as study:
        drive(study, batch=50)
    spoil(path)
    before = path.read_bytes()
    for attempt in (fa.Study.open, lambda path: fa.Study(list(MEANS), REQUIRE, 100, storage=path)):
        with pytest.raises(fa.StorageError, match=message):
            attempt(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_opening_a_missing_file_makes_none(tmp_path):
    with pytest.raises(fa.InputError, match="does not exist"):
        fa.Study.open(tmp_path / "study.db")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"budget": 60}, "budget is 50 there and 60 here"),
        ({"arms": ["a", "c"]}, "arms only there: b; arms only here: c"),
        ({"arms": {"a": {"t": 1}, "b": {}}}, "other parameters: a"),
        ({"require": "x <= 1"}, "x <= 0.*x <= 1"),
        ({"seed": 1}, "seed is 0 there"),
    ],
)
def test_resuming_with_another_specification_says_what_differs(change, message, tmp_path):
    settings = {"arms": ["a", "b"], "require": "x <= 0", "budget": 50, "storage": tmp_path / "s.db"}
    fa.Study(**settings).close()
    with pytest.raises(fa.InputError, match=message):
        fa.Study(**settings | change)


def test_parameters_that_json_cannot_hold_are_refused_before_a_file_is_made(tmp_path):
    with pytest.raises(fa.InputError, match="only JSON"):
        fa.Study({"a": {"model": object()}}, "x <= 0", 5, storage=tmp_path / "study.db")
    assert not list(tmp_path.iterdir())


def test_an_odd_path(tmp_path):
    path = tmp_path / "größe #1?mode=ro 50%.db"
    drive(fa.Study(list(MEANS), REQUIRE, 9, storage=path))
    assert fa.Study.open(path).result().spent == 9


def rewrite(path, number, change):
    with closing(sqlite3.connect(path)) as connection, connection:
        (text,) = connection.execute("SELECT event FROM events WHERE id = ?", [number]).fetchone()
        change(event := json.loads(text))
        row = [text := json.dumps(event), zlib.crc32(text.encode()), number]
        connection.execute("UPDATE events SET event = ?, checksum = ? WHERE id = ?", row)


@pytest.mark.parametrize(
    ("number", "change"),
    [(1, lambda event: event[3].update(novelty=1)), (3, lambda event: event.__setitem__(0, "new"))],
)
def test_an_unknown_keyword_or_event_is_refused_and_not_misread(number, change, tmp_path):
    drive(fa.Study(list(MEANS), REQUIRE, 9, storage=(path := tmp_path / "study.db")))
    rewrite(path, number, change)
    with pytest.raises(fa.StorageError, match="Upgrade feasarm"):
        fa.Study.open(path)


def test_a_keyword_that_a_file_lacks_has_its_default(tmp_path):
    drive(fa.Study(list(MEANS), REQUIRE, 9, storage=(path := tmp_path / "study.db")))
    rewrite(path, 1, lambda event: [event[3].pop(key) for key in ("strategy", "cost", "seed")])
    assert fa.Study(list(MEANS), REQUIRE, 9, storage=path).result().spent == 9


def test_a_study_that_was_killed_with_results_in_its_write_ahead_log(tmp_path):
    for each in FIXTURES.glob("killed-in-wal-mode.db*"):
        shutil.copy(each, tmp_path)
    study = fa.Study.open(path := tmp_path / "killed-in-wal-mode.db")
    assert [row.get("x") for row in study.export()] == [0, 1, 2, None]
    study.tell(3, 3)
    assert (fa.Study.open(path).result().spent, list(tmp_path.iterdir())) == (4, [path])
    assert path.read_bytes()[18] == 1  # the rollback journal


def test_a_read_only_study_gets_no_files_beside_it(tmp_path, monkeypatch):
    path = Path(shutil.copy(FIXTURES / "format-1.db", tmp_path))
    monkeypatch.setattr(os, "access", lambda *_: False)  # permissions do not bind root
    before = tmp_path.stat().st_mtime_ns
    assert fa.Study.open(path).export()
    assert tmp_path.stat().st_mtime_ns == before
