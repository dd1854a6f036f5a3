"""The loop that keeps workers busy with a study's trials."""

import queue
import time
from collections import Counter
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import suppress

from feasarm.errors import ConflictError, FeasarmError, RunError
from feasarm.records import Trial
from feasarm.report.progress import Update
from feasarm.running.attempts import Attempt, failure
from feasarm.running.runners import Start
from feasarm.study.shift import Shift
from feasarm.text import printable, quote

_POLL = 0.1  # seconds between looks at the progress, and at other processes' trials
_OUTAGE = 50  # failures in a row, on arms that had mostly worked
STOPPED = (
    f"Stopped after {_OUTAGE} failures in a row, which looks like an outage. Once it is over, "
    "use retry on the stored study, and resume."
)


class Run:
    """One process's share of a study.

    If its first trials all fail, the setup is at fault and not the arms. So until the study has
    one result, failures are held back, and a run that stops there leaves none on record. If trials
    begin to fail later, it stops before they have used up the budget and the items.
    """

    def __init__(self, shift: Shift, start: Start, workers: int, update: Update) -> None:
        self._shift, self._start, self._workers, self._update = shift, start, workers, update
        self._under_way: dict[Future[Attempt], Trial] = {}
        self._finished: queue.SimpleQueue[Future[Attempt]] = queue.SimpleQueue()
        self._held: list[tuple[Trial, Attempt]] = []
        self._first: dict[Trial, Attempt | None] = {}
        self._shown, self._streak = 0.0, Counter[str]()
        self._patience = max(5, min(shift.arms, 50))  # to get past a few broken arms at the top
        worked, failed = shift.outcomes()
        self._proven = bool(worked)
        self._balance = worked  # by arm: results less failures, before the streak
        self._balance.subtract(failed)

    @property
    def in_outage(self) -> bool:
        return sum(n for arm, n in self._streak.items() if self._balance[arm] > 0) >= _OUTAGE

    def go(self) -> None:
        """Measure until the study is done. However that ends, no finished result is lost."""
        try:
            self._shift.release_orphans()
            while self._step():
                pass
        except BaseException:
            for future in [future for future in self._under_way if future.done()]:
                with suppress(FeasarmError, KeyboardInterrupt):
                    self._take(future)
            raise
        finally:
            for future in self._under_way:
                future.cancel()
            with suppress(FeasarmError):  # on a full disk, the next run finds them orphaned
                self._shift.end()

    def _step(self) -> bool:
        if (free := self._workers - len(self._under_way)) and not self.in_outage:
            for trial in self._shift.ask(free):
                if len(self._first) < self._patience and self._should_work(trial):
                    self._first[trial] = None
                future = self._start(trial)
                self._under_way[future] = trial
                future.add_done_callback(self._finished.put)
        if time.monotonic() > self._shown + _POLL:
            self._shown = time.monotonic()
            self._update(*self._shift.progress())
        if not self._under_way:
            return not self.in_outage and self._wait_for_others()
        with suppress(queue.Empty):
            self._take(self._finished.get(timeout=_POLL))
            while not self._finished.empty():
                self._take(self._finished.get())
        return True

    def _should_work(self, trial: Trial) -> bool:
        """Whether its failure would point to the setup, and not to its arm or its item."""
        worked = self._balance[trial.arm] > 0 and not self._shift.is_retried(trial)
        return worked or not self._proven

    def _take(self, future: Future[Attempt]) -> None:
        trial = self._under_way[future]
        try:
            attempt = future.result()
        except BrokenExecutor as error:
            raise RunError(f"The executor broke: {error}") from error
        except (Exception, CancelledError) as error:
            attempt = failure(error, None)
        self._held.append((trial, attempt))
        del self._under_way[future]
        self._proven |= attempt.error is None
        self._count(trial.arm, attempt.error is None)
        if self._proven:
            self._record()
        if trial in self._first:
            self._first[trial] = attempt
            if len(self._first) == self._patience:
                self._stop_if_all_failed()

    def _count(self, arm: str, worked: bool) -> None:
        if worked:
            self._balance.subtract(self._streak)
            self._balance[arm] += 1
            self._streak.clear()
        else:
            self._streak[arm] += 1

    def _record(self) -> None:
        while self._held:
            trial, attempt = self._held[0]
            details = {key: getattr(attempt, key) for key in ("error", "seconds", "timed_out")}
            try:
                self._shift.report(trial, attempt.values, **details)
            except ConflictError:
                pass  # it was released, and another process was quicker
            except FeasarmError:
                del self._held[0]
                raise
            del self._held[0]

    def _stop_if_all_failed(self) -> None:
        attempts = list(self._first.values())
        if attempts and all(each and each.error for each in attempts) and (first := attempts[0]):
            arm = next(iter(self._first)).arm
            detail = "\n".join(map(printable, (first.trace or str(first.error)).splitlines()))
            raise RunError(
                f"The first {len(attempts)} trials all failed, so the run has stopped. "
                f"The first error, on {quote(arm)}:\n{detail}"
            )

    def _wait_for_others(self) -> bool:
        """With nothing to do here: whether more may yet turn up."""
        if self._held:
            self._stop_if_all_failed()
        if self._shift.done or self._shift.release_orphans():
            return not self._shift.done
        if self._shift.waits_only_for_people:
            return False
        time.sleep(_POLL)
        return True
