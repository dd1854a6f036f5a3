"""A study as one run of measurements works on it. Its trials are marked with their process."""

import itertools
import os
import sys
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Any

import psutil

from feasarm.records import Trial
from feasarm.storage.log import Event
from feasarm.study import trials
from feasarm.study.study import Study, specification_of

_NUMBERS = itertools.count()
_UNDER_WAY: set[str] = set()  # the owners of this process's shifts


class Shift:
    def __init__(self, study: Study) -> None:
        self._store, self._owner = study._store, f"{_process(os.getpid())}:{next(_NUMBERS)}"
        self.measured = 0
        spec = specification_of(study)
        self.arms, self.is_timed = len(spec.arms), "seconds" in spec.criteria.metrics

    def ask(self, count: int) -> list[Trial]:
        _UNDER_WAY.add(self._owner)
        return trials.ask(self._store, count, self._owner)

    def ask_alike(self, most: int) -> list[Trial]:
        """The next trial, and more of its arm. No call takes more than an arm's equal share."""
        if not (first := self.ask(1)):
            return []
        with self._store.reading():
            arm = self._store.ledger.arms[first[0].id]
            more = int(min(most, self._store.feed.follow().fair_count(arm))) - 1
        return first + (
            trials.ask(self._store, more, self._owner, first[0].arm) if more > 0 else []
        )

    def report(self, trial: Trial, values: Any, **details: Any) -> None:
        trials.report(self._store, trial, values, **details)
        self.measured += 1

    def give_back(self, cancelled: list[Trial]) -> None:
        """Release trials that somebody cancelled, perhaps for being slow."""
        trials.release(self._store, cancelled, lambda _: True, exempt=False)

    def end(self) -> None:
        """Give back the trials that it has not finished. If it cannot, they are orphans."""
        _UNDER_WAY.discard(self._owner)
        trials.release(self._store, None, lambda ask: _owner(ask) == self._owner, exempt=True)

    def release_orphans(self) -> bool:
        """Take back the trials of shifts that have ended or died; True if there were any."""
        with self._store.reading():
            owners = self._owners()
        if not (gone := {owner for owner in owners if owner and not _is_alive(owner)}):
            return False
        return bool(trials.release(self._store, None, lambda ask: _owner(ask) in gone, exempt=True))

    @property
    def done(self) -> bool:
        return trials.is_done(self._store)

    @property
    def waits_only_for_people(self) -> bool:
        """Whether all pending trials were asked for by hand."""
        with self._store.reading():
            return self._owners() == {None}

    def is_retried(self, trial: Trial) -> bool:
        return trial.id in self._store.ledger.replaced

    def outcomes(self) -> tuple[Counter[str], Counter[str]]:
        """By arm, the trials that have worked and those that have failed."""
        worked, failed = Counter[str](), Counter[str]()
        with self._store.reading():
            ledger = self._store.ledger
            for arm, outcome in zip(ledger.arms, ledger.outcomes, strict=True):
                if outcome is not None:
                    (failed if "error" in outcome else worked)[ledger.spec.names[arm]] += 1
        return worked, failed

    def progress(self) -> tuple[float, str]:
        with self._store.reading():
            return self._store.feed.follow().progress()

    def _owners(self) -> Collection[str | None]:
        return set(map(_owner, self._store.ledger.pending.values()))


def note_command(study: Study, words: list[str]) -> list[str] | None:
    """Log the command that will measure. Returns the last one, if it differs and gave results."""
    with (store := study._store).writing():
        if (last := store.command) == words:
            return None
        store.record([("command", None, words)])
        return last if any(store.ledger.outcomes) else None


def _owner(ask: Event) -> str | None:
    return ask.data.get("owner")


def _is_alive(owner: str) -> bool:
    pid, start, *number = owner.split(":")
    if int(pid) == os.getpid():
        return owner in _UNDER_WAY
    # feasarm 0.1 gave no number, and a start by the clock, which cannot be relied on.
    process = _process(int(pid))
    return process is not None and (not number or process == f"{pid}:{start}")


def _process(pid: int) -> str | None:
    """Names a living process. Its start tells it from a later one with the same pid."""
    try:
        if (process := psutil.Process(pid)).status() == psutil.STATUS_ZOMBIE:
            return None
        if sys.platform != "linux":
            return f"{pid}:{process.create_time():.2f}"
        # There psutil adds the time of booting, which moves whenever the clock is set.
        ticks = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[19]
        return f"{pid}:{int(ticks)}"
    except (psutil.Error, OSError, IndexError):
        return None
