"""A study as one run of measurements works on it. Its trials are marked with their process."""

import os
from collections import Counter
from typing import Any

import psutil

from feasarm.records import Trial
from feasarm.storage.log import Event
from feasarm.study import trials
from feasarm.study.study import Study, specification_of


class Shift:
    def __init__(self, study: Study) -> None:
        self._store, self._owner = study._store, _owner(os.getpid())
        self.measured = 0
        self.arms = len(specification_of(study).arms)

    def ask(self, count: int) -> list[Trial]:
        return trials.ask(self._store, count, self._owner)

    def report(self, trial: Trial, values: Any, **details: Any) -> None:
        trials.report(self._store, trial, values, **details)
        self.measured += 1

    def end(self) -> None:
        """Give back the trials that it has not finished."""
        trials.release(
            self._store, None, lambda ask: ask.data.get("owner") == self._owner, exempt=True
        )

    def release_orphans(self) -> bool:
        """Take back the trials of processes that have died, and say whether there were any."""

        def is_orphan(ask: Event) -> bool:
            owner = ask.data.get("owner")
            return owner is not None and _owner(int(owner.partition(":")[0])) != owner

        return bool(trials.release(self._store, None, is_orphan, exempt=True))

    @property
    def done(self) -> bool:
        return trials.is_done(self._store)

    @property
    def waits_only_for_people(self) -> bool:
        """Whether all pending trials were asked for by hand."""
        with self._store.reading():
            return {ask.data.get("owner") for ask in self._store.ledger.pending.values()} == {None}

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


def note_command(study: Study, words: list[str]) -> list[str] | None:
    """Log the command that will measure. Returns the last one, if it differs and gave results."""
    with (store := study._store).writing():
        if (last := store.command) == words:
            return None
        store.record([("command", None, words)])
        return last if any(store.ledger.outcomes) else None


def _owner(pid: int) -> str | None:
    """Names a living process. Its start time tells it from a later one with the same pid."""
    try:
        process = psutil.Process(pid)
        alive = process.status() != psutil.STATUS_ZOMBIE
        return f"{pid}:{process.create_time():.2f}" if alive else None
    except psutil.Error:
        return None
