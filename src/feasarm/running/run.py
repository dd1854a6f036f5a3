"""The loop that keeps workers busy with a study's trials."""

import asyncio
import math
import queue
import time
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import suppress

from feasarm.errors import ConflictError, FeasarmError, RunError
from feasarm.limits import LIMITS
from feasarm.records import Trial
from feasarm.report.progress import Update
from feasarm.running.attempts import Attempt, failure
from feasarm.running.calls import OneTrial
from feasarm.running.runners import Start
from feasarm.study.lease import Lease
from feasarm.text import printable, quote

_POLL = 0.1  # seconds between looks at the progress, and at other processes' trials
_RECOUNT = 0.5  # seconds between looks at the executor's size
_OUTAGE = 50  # failed calls in a row, on arms that had mostly worked


class Run:
    """One process's share of a study.

    If its first trials all fail, the setup is at fault and not the arms. So until the study has
    one result, failures are held back, and a run that stops there leaves none on record. If trials
    begin to fail later, it stops before they have used up the budget and the items.
    """

    def __init__(
        self,
        lease: Lease,
        start: Start,
        calls: OneTrial,
        capacity: Callable[[], int],
        update: Update,
    ) -> None:
        self._calls = calls
        self._lease, self._start, self._capacity, self._update = lease, start, capacity, update
        self._workers, self._counted, self._cancelled = 1, -math.inf, 0
        self._under_way: dict[Future[Attempt], list[Trial]] = {}
        self._finished: queue.SimpleQueue[Future[Attempt]] = queue.SimpleQueue()
        self._held = deque[list[tuple[Trial, Attempt]]]()  # Each list is stored at one go.
        self._first: dict[Trial, Attempt | None] = {}
        self._shown, self._streak = 0.0, Counter[str]()
        self._in_a_row: list[Trial] = []  # the trials of those failed calls
        # This many get past a few broken arms at the top.
        self._patience = 5 if calls.is_round else max(5, min(lease.arms, 50))
        worked, failed = lease.outcomes()
        self._proven = bool(worked)
        self._balance = worked  # by arm: results less failures, before the streak
        self._balance.subtract(failed)

    @property
    def in_outage(self) -> bool:
        return sum(n for arm, n in self._streak.items() if self._balance[arm] > 0) >= _OUTAGE

    def go(self) -> None:
        """Measure until the study is done. However that ends, no finished result is lost."""
        try:
            self._lease.release_orphans()
            self._lease.retry_outage()
            while self._step():
                pass
            if self.in_outage:
                self._lease.blame_outage([t.id for t in self._in_a_row if self._balance[t.arm] > 0])
        except BaseException:
            # A trial that has only just failed may have been ended by what ends the run.
            for future in list(filter(_has_worked, self._under_way)):
                with suppress(FeasarmError, KeyboardInterrupt):
                    self._take(future)
            raise
        finally:
            for future in self._under_way:
                future.cancel()
            with suppress(FeasarmError):  # on a full disk, the next run finds them orphaned
                self._lease.end()

    def _step(self) -> bool:
        if time.monotonic() > self._counted + _RECOUNT:
            self._workers = min(self._capacity(), LIMITS["workers"])
            self._counted = time.monotonic()
        if (free := self._workers - len(self._under_way)) > 0 and not self.in_outage:
            for trials in self._calls.ask(self._lease, free):
                if len(self._first) < self._patience and self._should_work(trials[0]):
                    self._first[trials[0]] = None
                future = self._start(self._calls.argument(trials))
                self._under_way[future] = trials
                future.add_done_callback(self._finished.put)
        if time.monotonic() > self._shown + _POLL:
            self._shown = time.monotonic()
            self._update(*self._lease.progress())
        if not self._under_way:
            return not self.in_outage and self._wait_for_others()
        with suppress(queue.Empty):
            self._take(self._finished.get(timeout=_POLL))
            while not self._finished.empty():
                self._take(self._finished.get())
        return True

    def _should_work(self, trial: Trial) -> bool:
        """Whether its failure would point to the setup, and not to its arm or its item."""
        worked = self._balance[trial.arm] > 0 and not self._lease.is_retried(trial)
        return worked or not self._proven

    def _take(self, future: Future[Attempt]) -> None:
        trials = self._under_way[future]
        try:
            attempt = future.result()
        except BrokenExecutor as error:
            raise RunError(f"The executor broke: {error}") from error
        except (CancelledError, asyncio.CancelledError):
            self._give_back(future)
            return
        except Exception as error:
            attempt = failure(error, None)
        self._cancelled = 0
        attempts = self._calls.split(self._lease, trials, attempt)
        pairs = list(zip(trials, attempts, strict=True))
        self._held += [pairs] if self._calls.is_round else ([each] for each in pairs)
        del self._under_way[future]
        best = min(attempts, key=lambda each: each.error is not None)
        self._proven |= best.error is None
        self._count(trials, best.error is None)
        if self._proven:
            self._record()
        if trials[0] in self._first:
            self._first[trials[0]] = best
            if len(self._first) == self._patience:
                self._stop_if_all_failed()

    def _give_back(self, future: Future[Attempt]) -> None:
        """A cancellation is no fault of the arm."""
        self._lease.give_back(self._under_way.pop(future))
        self._cancelled += 1
        if self._cancelled >= _OUTAGE + 2 * self._workers:
            raise RunError(f"The executor cancelled {self._cancelled:,} trials in a row.")

    def _count(self, trials: list[Trial], worked: bool) -> None:
        arm = trials[0].arm
        if worked:
            self._balance.subtract(self._streak)
            self._balance.update({each.arm for each in trials})
            self._streak.clear()
            self._in_a_row.clear()
        else:
            self._streak[arm] += 1
            self._in_a_row += trials

    def _record(self) -> None:
        """A result that is refused stops the run, but only once the others are in."""
        refusals = []
        while self._held:
            reports = [
                (
                    trial,
                    x.values,
                    {"error": x.error, "seconds": x.seconds, "timed_out": x.timed_out},
                )
                for trial, x in self._held[0]
            ]
            try:
                self._lease.report_round(reports)
            except ConflictError:
                pass  # it was released, and another process was quicker
            except FeasarmError as error:
                refusals.append(error)
            del self._held[0]
        if refusals:
            raise refusals[0]

    def _stop_if_all_failed(self) -> None:
        attempts = list(self._first.values())
        if attempts and all(each and each.error for each in attempts) and (first := attempts[0]):
            arm = next(iter(self._first)).arm
            detail = "\n".join(map(printable, (first.trace or str(first.error)).splitlines()))
            raise RunError(
                f"The first {len(attempts)} {'rounds' if self._calls.is_round else 'trials'} all "
                f"failed, so the run has stopped. The first error, on {quote(arm)}:\n{detail}"
            )

    def _wait_for_others(self) -> bool:
        """With nothing to do here: whether more may yet turn up."""
        if self._held:
            self._stop_if_all_failed()
        if self._lease.done or self._lease.release_orphans():
            return not self._lease.done
        if self._lease.waits_only_for_people:
            return False
        time.sleep(_POLL)
        return True


def _has_worked(future: Future[Attempt]) -> bool:
    ended = future.done() and not future.cancelled() and future.exception() is None
    return ended and future.result().error is None
