"""A stored study as an onlooker sees it. A look costs what is new, and not the whole log.

Only new events are read. Estimates do take a pass over all results, so in a large study that waits
until a verdict changes or the results have grown by a fiftieth.
"""

import dataclasses
import itertools
import time
from collections import Counter
from pathlib import Path
from typing import Literal, NamedTuple

from feasarm.errors import StorageError
from feasarm.records import Activity, Findings
from feasarm.study import trials
from feasarm.study.assessing import current_findings
from feasarm.study.owners import is_orphan, owner_of
from feasarm.study.store import open_store

_IDLE = 5  # seconds with nothing under way, after which measuring has stopped
_MOST_TRIALS, _MOST_FAILURES = 8, 5
_LARGE, _GROWTH = 20_000, 1.02  # events; a pass over fewer takes less time than drawing the page


class Sight(NamedTuple):
    findings: Findings
    activity: Activity


class Watched:
    def __init__(self, path: Path) -> None:
        self._path, self._store, self._openings = path, open_store(path.expanduser()), 0
        self._file = self._identity()
        self._assessed: tuple[Findings, object, int] | None = None  # with its state and its events

    def version(self) -> str:
        """It changes whenever there is something new to see."""
        try:
            (inode, size), (old_inode, old_size) = self._identity(), self._file
            if inode != old_inode or size < old_size:  # another study has taken its place
                self._store = open_store(self._path.expanduser())
                self._openings += 1
            self._file = inode, size
            with (store := self._store).reading():
                return f"{self._openings}-{store.count}"
        except BaseException:
            self._file = (-1, 0)
            raise

    def look(self) -> Sight:
        findings, lags = self._findings()
        with (store := self._store).reading():
            ledger, now = store.ledger, time.time()
            oldest = itertools.islice(ledger.pending.items(), _MOST_TRIALS)
            failures = store.driver.failures()[: -_MOST_FAILURES - 1 : -1]
            activity = Activity(
                trials=[(ledger.trial(at), max(now - ask.time, 0)) for at, ask in oldest],
                pending=len(ledger.pending),
                failures=[(ledger.trial(at), error) for at, error in failures],
                lags=lags,
                last_result=ledger.last_result,
                state=self._state(findings, now),
            )
        return Sight(findings, activity)

    def state(self) -> str:
        """It can change with nothing new in the study, since a program may die."""
        with self._store.reading():
            return self._state(self._assessed[0], time.time()) if self._assessed else ""

    def _state(
        self, findings: Findings, now: float
    ) -> Literal["ended", "measuring", "idle", "abandoned"]:
        ledger = self._store.ledger
        if findings.stopped:
            return "ended"
        if asks := {owner_of(ask): ask for ask in ledger.pending.values()}.values():
            return "abandoned" if all(map(is_orphan, asks)) else "measuring"
        return "measuring" if now - (ledger.last_result or 0) < _IDLE else "idle"

    def _findings(self) -> tuple[Findings, bool]:
        with (store := self._store).reading():
            ledger, engine, count = store.ledger, store.driver.follow(), store.count
            state = (engine, len(ledger.rewritten), engine.verdicts(), trials.has_ended(store))
            pending = Counter(ledger.spec.names[ledger.arms[trial]] for trial in ledger.pending)
            spent = engine.progress()[0]
        if self._assessed:
            findings, before, then = self._assessed
            if state == before and count > _LARGE and count < _GROWTH * then:
                *arms, baseline = (
                    each and dataclasses.replace(each, pending=pending[each.name])
                    for each in (*findings.verdicts, findings.baseline)
                )
                verdicts = tuple(filter(None, arms))
                fresh = dataclasses.replace(
                    findings, spent=spent, verdicts=verdicts, baseline=baseline
                )
                return fresh, spent != findings.spent
        self._assessed = current_findings(store), state, count
        return self._assessed[0], False

    def _identity(self) -> tuple[int, int]:
        try:
            found = self._path.expanduser().stat()
        except OSError:
            raise StorageError(f"{self._path} has gone away.") from None
        return found.st_ino, found.st_size
