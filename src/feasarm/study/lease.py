"""One run's hold on a study. Its trials are marked with their process."""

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
from feasarm.study import revisions, trials
from feasarm.study.revisions import Seen
from feasarm.study.study import Study, specification_of

_NUMBERS = itertools.count()
_UNDER_WAY: set[str] = set()  # the owners of this process's leases


class Lease:
    def __init__(self, study: Study, seen: Seen) -> None:
        """It is refused if what is `seen` of the measurement differs from what was."""
        self._store, self._owner = study._store, f"{_process(os.getpid())}:{next(_NUMBERS)}"
        self.measured = 0
        spec, self._seen = specification_of(study), dict(seen)
        self.is_stale = take_up(study, seen) and self.done
        with self._store.reading():
            self._written = {
                name: None for name, x in self._store.measured["seen"].items() if not x
            }
        self._starts_small = not (spec.items or spec.question.independent)
        self.arms, self.is_timed = len(spec.arms), "seconds" in spec.criteria.metrics

    def ask(self, count: int) -> list[Trial]:
        _UNDER_WAY.add(self._owner)
        return trials.ask(self._store, count, self._owner)

    def ask_alike(self, most: int) -> list[Trial]:
        """The next trial, and more of its arm. No call takes more than an arm's equal share.

        With no items, a call adds at most an eighth to its arm's results, as a power of two. It
        takes many calls to see whether the results of one are alike.
        """
        if not (first := self.ask(1)):
            return []
        with self._store.reading():
            arm = self._store.ledger.arms[first[0].id]
            if self._starts_small:
                most = min(most, 1 << max((self._store.ledger.counts[arm] - 1).bit_length() - 4, 0))
            more = int(min(most, self._store.driver.follow().fair_count(arm))) - 1
        return first + (
            trials.ask(self._store, more, self._owner, first[0].arm) if more > 0 else []
        )

    def report(self, trial: Trial, values: Any, **details: Any) -> None:
        trials.report(self._store, trial, values, **details)
        self.measured += 1

    def update(self, seen: Seen) -> None:
        """Log which files the measurement has turned out to write."""
        if seen != self._seen:
            with (store := self._store).writing():
                self._seen = dict(seen)
                revisions.note(store, store.measured["revision"], self._seen | self._written, [])

    def blame_outage(self, failed: Collection[int]) -> None:
        """These failures in a row have stopped the run. They will not count once retried."""
        with (store := self._store).writing():
            store.record(
                [("outage", trial, None) for trial in failed if trial in store.ledger.failed]
            )

    def retry_outage(self) -> None:
        with self._store.reading():
            failed = self._store.ledger.in_outage & self._store.ledger.failed
        if failed:
            trials.retry(self._store, failed, trials.EXEMPT)

    def give_back(self, cancelled: list[Trial]) -> None:
        """Release trials that somebody cancelled, perhaps for being slow."""
        trials.release(self._store, cancelled, lambda _: True, trials.COUNTS)

    def end(self) -> None:
        """Give back the trials that it has not finished. If it cannot, they are orphans."""
        _UNDER_WAY.discard(self._owner)
        trials.release(self._store, None, lambda ask: _owner(ask) == self._owner, trials.EXEMPT)

    def release_orphans(self) -> bool:
        """Take back the trials of leases that have ended or died; True if there were any."""
        with self._store.reading():
            owners = self._owners()
        if not (gone := {owner for owner in owners if owner and not _is_alive(owner)}):
            return False
        return bool(
            trials.release(self._store, None, lambda ask: _owner(ask) in gone, trials.EXEMPT)
        )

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
            return self._store.driver.follow().progress()

    def _owners(self) -> Collection[str | None]:
        return set(map(_owner, self._store.ledger.pending.values()))


def take_up(study: Study, seen: Seen) -> bool:
    """Go on with a study, unless its measurement has changed.

    Returns whether it has results which no declared revision vouches for.
    """
    with (store := study._store).writing():
        revisions.resume(store, study._declared, seen)
        return study._declared.revision is None and any(store.ledger.outcomes)


def is_orphan(ask: Event) -> bool:
    """Whether the run that took this trial has ended or died."""
    return (owner := _owner(ask)) is not None and not _is_alive(owner)


def _owner(ask: Event) -> str | None:
    return ask.data.get("owner")


def _is_alive(owner: str) -> bool:
    process, pid = owner.rpartition(":")[0], int(owner.partition(":")[0])
    return owner in _UNDER_WAY if pid == os.getpid() else _process(pid) == process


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
