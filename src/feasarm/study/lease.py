"""One run's hold on a study. Its trials are marked with their process."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from feasarm.records import Trial
from feasarm.study import revisions, trials
from feasarm.study.owners import UNDER_WAY, is_alive, new_owner, owner_of
from feasarm.study.revisions import Declared, Seen
from feasarm.study.store import Store


class Lease:
    """It comes from `Study.lease`."""

    def __init__(self, store: Store, declared: Declared, seen: Seen) -> None:
        self._store, self._owner, self._seen, self.measured = store, new_owner(), dict(seen), 0
        with store.writing():
            revisions.resume(store, declared, seen)
            # The study has results from before, and no revision says that they are still valid.
            self.is_unvouched = declared.revision is None and any(store.ledger.outcomes)
            self._written = {name: None for name, x in store.measured["seen"].items() if not x}
            spec = store.ledger.spec
        self.is_stale = self.is_unvouched and self.done
        self.arms, self.is_timed = len(spec.arms), "seconds" in spec.criteria.metrics

    def ask(self, count: int) -> list[Trial]:
        UNDER_WAY.add(self._owner)
        return trials.ask(self._store, count, self._owner)

    def ask_alike(self, most: int) -> list[Trial]:
        UNDER_WAY.add(self._owner)
        return trials.ask_alike(self._store, most, self._owner)

    def report(self, trial: Trial, values: Any, **details: Any) -> None:
        self.report_round([(trial, values, details)])

    def report_round(self, reports: Sequence[tuple[Trial, Any, Mapping[str, Any]]]) -> None:
        """Each trial with its values and details. They are stored all together, or not at all."""
        trials.report_all(self._store, reports)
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
        UNDER_WAY.discard(self._owner)
        trials.release(self._store, None, lambda ask: owner_of(ask) == self._owner, trials.EXEMPT)

    def release_orphans(self) -> bool:
        """Take back the trials of leases that have ended or died; True if there were any."""
        with self._store.reading():
            owners = self._owners()
        if not (gone := {owner for owner in owners if owner and not is_alive(owner)}):
            return False
        return bool(
            trials.release(self._store, None, lambda ask: owner_of(ask) in gone, trials.EXEMPT)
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
        return set(map(owner_of, self._store.ledger.pending.values()))
