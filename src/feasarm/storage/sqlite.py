"""The log in one SQLite file, safe for several processes and against being killed.

It uses SQLite's rollback journal, and a new connection for each read or write. So between calls
there is one whole file, and nothing open that a fork, a copy or another thread could spoil.
"""

import json
import os
import sqlite3
import time
import urllib.parse
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import Any

from feasarm.errors import FormatError, StorageError
from feasarm.storage.locking import locked
from feasarm.storage.log import Event

FORMAT_VERSION = 4
_APPLICATION_ID = 0x46454153  # "FEAS"
_PATIENCE = 60.0  # seconds; 5 is too few for eight writers
_LONGEST_READ = 0.01  # seconds, after which a reader lets writers in
_SETTINGS: dict[str, Any] = {"timeout": _PATIENCE, "isolation_level": None, "uri": True}
_SCHEMA = (
    "CREATE TABLE events (id INTEGER PRIMARY KEY, event TEXT NOT NULL, checksum INTEGER NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


class SqliteLog:
    """A row an event. SQLite does not notice a changed digit, so each has a checksum.

    One thread may use it at a time.
    """

    def __init__(self, path: Path, create: bool) -> None:
        self.path, self.place = path, path.resolve()
        self._uri = file_uri(self.place)
        self._writer: sqlite3.Connection | None = None
        self._last = (0, 0)  # the id and the checksum of the last event read or written
        self._closed, self._version = False, FORMAT_VERSION
        if path.is_dir() or not (path.parent.is_dir() if create else path.exists()):
            what = (
                "is a folder" if path.is_dir() else "has no folder" if create else "does not exist"
            )
            raise FormatError(f"The study file {path} {what}. Check the path.")
        if create and not path.exists():
            with self._translating():
                os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o666))
        with self._connected(writing=False) as connection:
            identity = _identity(connection)
        if create and identity == (0, 0, 0):
            with self.writing() as connection:
                if _identity(connection) == (0, 0, 0):  # another process may have been first
                    for statement in _SCHEMA:
                        connection.execute(statement)
                identity = _identity(connection)
        application, self._version, _ = identity
        if application != _APPLICATION_ID:
            raise FormatError(f"{path} is not a feasarm study. Name another file.")
        if self._version > FORMAT_VERSION:
            raise FormatError(
                f"{path} has format {self._version}, and this feasarm reads up to "
                f"{FORMAT_VERSION}. Upgrade feasarm to open it."
            )

    def read(self, start: int) -> Iterator[Event]:
        at_end = False
        while not at_end:
            rows, at_end = self._some_rows(max(start, 1))
            if start:  # it came with the last event that was read, which must still stand
                found = rows.pop(0)[::2] if rows else (0, 0)
                if found[0] != start or (self._last[0] == start and found != self._last):
                    raise self._replaced()
            for expected, (number, text, checksum) in enumerate(rows, start + 1):
                if number != expected or zlib.crc32(text or b"") != checksum:
                    raise self.damaged(f"entry {expected:,} is missing or altered")
            if rows:
                start, self._last = start + len(rows), rows[-1][::2]
                yield from map(Event._make, json.loads(b"[%b]" % b",".join(r[1] for r in rows)))

    def _some_rows(self, first: int) -> tuple[list[Any], bool]:
        """From this id on, and whether they reach the end of the log."""
        query = "SELECT id, CAST(event AS BLOB), checksum FROM events WHERE id >= ? ORDER BY id"
        with self._connected(False) as connection, closing(connection.cursor()) as cursor:
            deadline, rows = time.monotonic() + _LONGEST_READ, list[Any]()
            cursor.execute(query, (first,))
            while more := cursor.fetchmany(100):
                rows += more
                if len(more) == 100 and time.monotonic() > deadline:
                    return rows, False
            return rows, True

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        with self._connected(writing=True) as connection:
            # EXTRA also syncs the folder, or a power cut could bring the journal back.
            connection.execute("PRAGMA synchronous = EXTRA")
            if self._version < FORMAT_VERSION:  # Format 1 was first written in write-ahead mode.
                connection.execute("PRAGMA journal_mode = DELETE").fetchall()
            # After a plain BEGIN, a write fails at once if another writer came first.
            connection.execute("BEGIN IMMEDIATE")
            self._writer = connection
            try:
                yield connection
                connection.execute("COMMIT")
            except BaseException:
                self._last = (0, 0)
                raise
            finally:
                self._writer = None

    def append(self, events: Sequence[Event]) -> None:
        assert self._writer is not None
        if rows := [(text, zlib.crc32(text.encode())) for text in map(_encode, events)]:
            self._writer.executemany("INSERT INTO events (event, checksum) VALUES (?, ?)", rows)
            self._last = (self._last[0] + len(rows), rows[-1][1])
            if self._version < FORMAT_VERSION:  # Older events are valid ones of the new format.
                self._writer.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def close(self) -> None:
        self._closed = True

    def damaged(self, detail: object) -> FormatError:
        return FormatError(f"{self.path} is damaged ({detail}). Restore it from a copy.")

    def _replaced(self) -> StorageError:
        self._closed = True
        return StorageError(f"{self.path} was replaced while it was in use. Open it again.")

    @contextmanager
    def _connected(self, writing: bool) -> Iterator[sqlite3.Connection]:
        if self._closed:
            raise StorageError(f"The study in {self.path} is closed. Open it again.")
        if self._writer is not None:
            yield self._writer
            return
        with self._translating(), locked(self.place, writing, _PATIENCE):
            uri = self._uri + ("?mode=rw" if writing or not self._is_frozen() else "?immutable=1")
            with closing(sqlite3.connect(uri, **_SETTINGS)) as made:
                yield made

    def _is_frozen(self) -> bool:
        """Whether it is a read-only file in write-ahead mode, which would need files beside it."""
        if os.access(self.place, os.W_OK) and os.access(self.place.parent, os.W_OK):
            return False
        with self.place.open("rb") as file:
            return file.read(19)[18:] == b"\2" and not Path(f"{self.place}-wal").exists()

    @contextmanager
    def _translating(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            name = getattr(error, "sqlite_errorname", "")
            if name == "SQLITE_NOTADB":
                raise FormatError(
                    f"{self.path} is not a feasarm study. Name another file."
                ) from None
            if name.startswith("SQLITE_CORRUPT") or name == "SQLITE_ERROR":
                raise self.damaged(error) from None
            if isinstance(error, FileNotFoundError):
                raise StorageError(f"{self.path} was moved or deleted. Put it back.") from None
            cause = getattr(error, "strerror", None) or str(error).rstrip(".") or "it is locked"
            remedy = "Check that its disk is not full and can be written, and try again."
            if "BUSY" in name or isinstance(error, TimeoutError):
                remedy = "Another program holds its lock; close that and try again."
            raise StorageError(
                f"Cannot use {self.path}: {cause}. All that was acknowledged is kept. {remedy}"
            ) from None


def file_uri(path: PurePath) -> str:
    """`as_uri` would make a UNC path's server the URI's authority, which SQLite refuses."""
    text = os.fsencode(path.as_posix())
    return "file://" + urllib.parse.quote(text if text[:1] == b"/" else b"/" + text, safe="/:")


def _identity(connection: sqlite3.Connection) -> tuple[int, int, int]:
    return connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchall()[0]
