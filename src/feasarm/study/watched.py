"""A stored study as an onlooker sees it. Each look reads only the events that are new."""

import itertools
import time
from pathlib import Path
from typing import NamedTuple

from feasarm.errors import StorageError
from feasarm.records import Findings, Trial
from feasarm.study.study import Study

_MOST_TRIALS, _MOST_FAILURES = 8, 5


class Sight(NamedTuple):
    findings: Findings
    trials: list[tuple[Trial, float]]  # the oldest that are pending, with their seconds so far
    pending: int
    failures: list[tuple[Trial, str]]  # the latest first


class Watched:
    def __init__(self, path: Path) -> None:
        self._path, self._study, self._openings = path, Study.open(path), 0
        self._file = self._identity()

    def version(self) -> str:
        """It changes whenever there is something new to see."""
        try:
            (inode, size), (old_inode, old_size) = self._identity(), self._file
            if inode != old_inode or size < old_size:  # another study has taken its place
                self._study, self._openings = Study.open(self._path), self._openings + 1
            self._file = inode, size
            with (store := self._study._store).reading():
                return f"{self._openings}-{store.count}"
        except BaseException:
            self._file = (-1, 0)
            raise

    def look(self) -> Sight:
        findings = self._study.result()._findings
        with (store := self._study._store).reading():
            ledger, now = store.ledger, time.time()
            oldest = itertools.islice(ledger.pending.items(), _MOST_TRIALS)
            failures = store.feed.failures()[: -_MOST_FAILURES - 1 : -1]
            return Sight(
                findings=findings,
                trials=[(ledger.trial(at), max(now - ask.time, 0)) for at, ask in oldest],
                pending=len(ledger.pending),
                failures=[(ledger.trial(at), error) for at, error in failures],
            )

    def _identity(self) -> tuple[int, int]:
        try:
            found = self._path.expanduser().stat()
        except OSError:
            raise StorageError(f"{self._path} has gone away.") from None
        return found.st_ino, found.st_size
