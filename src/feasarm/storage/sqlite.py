"""The log in one SQLite file, safe for several processes and against being killed."""

import json
import sqlite3
import time
import weakref
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from feasarm.errors import FormatError, StorageError
from feasarm.storage.log import Event

FORMAT_VERSION = 1
_APPLICATION_ID = 0x46454153  # "FEAS"
_PATIENCE = 60.0  # seconds; 5 is too few for eight writers
_SCHEMA = (
    "CREATE TABLE events (id INTEGER PRIMARY KEY, event TEXT NOT NULL, checksum INTEGER NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    "PRAGMA user_version = 1",
)
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


class SqliteLog:
    """A row an event. SQLite does not notice a changed digit, so each has a checksum."""

    def __init__(self, path: Path, create: bool) -> None:
        self.path = path
        if path.is_dir() or not (path.parent.is_dir() if create else path.exists()):
            what = (
                "is a folder" if path.is_dir() else "has no folder" if create else "does not exist"
            )
            raise FormatError(f"The study file {path} {what}. Check the path.")
        with self._translating():
            self._connection = sqlite3.connect(
                f"{path.resolve().as_uri()}?mode={'rwc' if create else 'rw'}",
                uri=True,
                timeout=_PATIENCE,
                isolation_level=None,
                check_same_thread=False,
            )
        self._closer = weakref.finalize(self, self._connection.close)
        try:
            with self._translating():
                self._open(create)
        except BaseException:
            self.close()
            raise

    def _open(self, create: bool) -> None:
        run = self._connection.execute
        run("PRAGMA synchronous = FULL")
        if create and self._identity() == (0, 0, 0):
            self._use_write_ahead_log()
            with self.writing():
                if self._identity() == (0, 0, 0):  # another process may have been first
                    for statement in _SCHEMA:
                        run(statement)
        application, version, _ = self._identity()
        if application != _APPLICATION_ID:
            raise FormatError(f"{self.path} is not a feasarm study. Name another file.")
        if version > FORMAT_VERSION:
            raise FormatError(
                f"{self.path} has format {version}, and this feasarm reads up to "
                f"{FORMAT_VERSION}. Upgrade feasarm to open it."
            )
        if (finding := run("PRAGMA quick_check(1)").fetchall()[0][0]) != "ok":
            raise self.damaged(finding.splitlines()[-1])

    def _identity(self) -> tuple[int, int, int]:
        return self._connection.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchall()[0]

    def _use_write_ahead_log(self) -> None:
        """Then readers never block a writer. SQLite does not wait for the lock that this needs."""
        deadline = time.monotonic() + _PATIENCE
        while True:
            try:
                self._connection.execute("PRAGMA journal_mode = WAL").fetchall()
                return
            except sqlite3.OperationalError as error:
                if "BUSY" not in error.sqlite_errorname or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def read(self, start: int) -> Iterator[Event]:
        query = (
            "SELECT id, CAST(event AS BLOB), checksum FROM events "
            "WHERE id > ? ORDER BY id LIMIT 20000"
        )
        while True:
            with self._translating():
                rows = self._connection.execute(query, (start,)).fetchall()
            if not rows:
                return
            for expected, (number, text, checksum) in enumerate(rows, start + 1):
                if number != expected or zlib.crc32(text or b"") != checksum:
                    raise self.damaged(f"entry {expected:,} is missing or altered")
            yield from map(Event._make, json.loads(b"[%b]" % b",".join([row[1] for row in rows])))
            start += len(rows)

    @contextmanager
    def writing(self) -> Iterator[None]:
        with self._translating():
            try:
                # After a plain BEGIN, a write fails at once if another writer came first.
                self._connection.execute("BEGIN IMMEDIATE")
                yield
                self._connection.execute("COMMIT")
            finally:
                self._connection.rollback()

    def append(self, events: Sequence[Event]) -> None:
        rows = ((text, zlib.crc32(text.encode())) for text in map(_encode, events))
        self._connection.executemany("INSERT INTO events (event, checksum) VALUES (?, ?)", rows)

    def require_format(self, version: int) -> None:
        if version > self._identity()[1]:
            self._connection.execute(f"PRAGMA user_version = {version:d}")

    def close(self) -> None:
        self._closer()

    def damaged(self, detail: object) -> FormatError:
        return FormatError(f"{self.path} is damaged ({detail}). Restore it from a copy.")

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name = getattr(error, "sqlite_errorname", "")
            if name == "SQLITE_NOTADB":
                raise FormatError(
                    f"{self.path} is not a feasarm study. Name another file."
                ) from None
            if name.startswith("SQLITE_CORRUPT") or name == "SQLITE_ERROR":
                raise self.damaged(error) from None
            remedy = "Open it again."
            if "BUSY" in name:
                remedy = "Another program holds its lock; close that and try again."
            elif name:
                remedy = "Check that its disk is not full and can be written, and try again."
            raise StorageError(
                f"Cannot use {self.path}: {str(error).rstrip('.')}. "
                f"All that was acknowledged is kept. {remedy}"
            ) from None
