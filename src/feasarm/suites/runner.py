"""Running a suite, round after round, until its gate is decided."""

import secrets
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from feasarm.calling import option
from feasarm.errors import FeasarmError, InputError, RunError
from feasarm.findings.result import Result, amended
from feasarm.limits import LIMITS
from feasarm.messages import suites as say
from feasarm.messages.warnings import NOTHING_MEASURED
from feasarm.randomness import trial_seed
from feasarm.records import INTERRUPTED, Stop, Trial
from feasarm.report.progress import Update
from feasarm.running.attempts import MeasurementError, in_thread
from feasarm.running.budgets import Budget
from feasarm.study.lease import Lease
from feasarm.study.study import Study
from feasarm.suites.patterns import Params, matching
from feasarm.text import listing, quote

_IN_A_ROW = 3  # An arm that is missing in so many rounds is not waited for.
_WHOLE_AT_FIRST = 3  # rounds, even if some arms are skipped
_FORECASTING = 0.01  # the share of the clock that the progress line's forecast may take


@dataclass
class Round:
    """By name: what was found, its values or why it has none, and why it has no verdict."""

    arms: dict[str, Params] = field(default_factory=dict)
    results: dict[str, dict[str, Any] | str] = field(default_factory=dict)
    unjudged: dict[str, str] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    stopped_by: list[str] = field(default_factory=list)  # failures, if the tool stops at one

    def result_of(self, name: str) -> dict[str, Any] | str:
        return self.results.get(name) or say.absent(self.unjudged.get(name))


class _Started(NamedTuple):
    trials: list[Trial]
    known: frozenset[str]  # the arms of the study when the round began
    is_whole: bool


class Suite(Protocol):
    """What is run in a round, and what is asked of it."""

    runs_parts: bool  # whether it can run only the arms that are asked for

    def measure(self, asked: Mapping[str, Params] | None, seed: int) -> Round:
        """With None, of all arms. A broken run raises `MeasurementError`."""

    def question(self, first: Round) -> dict[str, Any]:
        """The keywords of a new study."""

    def bring_up_to_date(self, study: Study) -> None:
        """Give the study today's limits, for all of its arms."""

    def seen(self, storage: Path | None) -> Mapping[str, str | None]: ...

    def close(self) -> None: ...


class Settings(NamedTuple):
    budget: Budget
    skip: Sequence[str]
    confidence: float
    seed: int | None
    storage: Path | None
    revision: str | None
    keep_results: bool
    workers: int = 1


class Runner:
    study: Study
    _lease: Lease

    def __init__(self, suite: Suite, settings: Settings, show: Update | None) -> None:
        self._suite, self._settings, self._show = suite, settings, show
        self.unjudged: dict[str, str] = {}
        self._passed_over = Counter[str]()  # the rounds in which the tool skipped an unknown arm
        self.seconds = self._longest = self._latest = self._forecast_due = 0.0
        self._arms, self._skipped, self._missing = dict[str, Params](), set[str](), Counter[str]()
        self._rounds, self._forecast, self._start = 0, "", time.monotonic()

    def run(self) -> Result:
        """The study stays open, for the caller to read and close."""
        storage, notes = self._settings.storage, list[str]()
        with ExitStack() as stack:
            stack.callback(self._suite.close)
            self._resume(storage) if storage and storage.exists() else self._begin()
            stack.callback(self._end)
            try:
                stopped = self._go_on()
            except KeyboardInterrupt:
                stopped = "interrupted"
                notes.append(INTERRUPTED)
        self.seconds, lease = time.monotonic() - self._start, self._lease
        if (result := self.study.result()).decided and stopped != "interrupted":
            stopped = "decided"
        is_stale = lease.is_unvouched and not lease.measured and result.decided
        if unmatched := [x for x in self._settings.skip if not matching(x, self._arms)]:
            notes.append(f"{option('skip')} matches nothing: {listing(map(quote, unmatched))}.")
        self.unjudged |= dict.fromkeys(sorted(self._skipped), say.LEFT_OUT)
        if is_stale:
            notes.append(NOTHING_MEASURED)
        if spells := [arm.name for arm in result if arm.block > 1]:
            notes.append(say.IN_SPELLS.format(names=listing(spells, 4)))
        budget = None if self._settings.budget.seconds else self._settings.budget.count
        return amended(
            result, warnings=tuple(notes), stale=is_stale, stopped=stopped, budget=budget,
            measured=lease.measured,
        )  # fmt: skip

    def _begin(self) -> None:
        seed = secrets.randbits(31) if self._settings.seed is None else self._settings.seed
        try:
            first = self._measure(None, trial_seed(seed, 0))
        except MeasurementError as error:
            raise RunError(f"In the first round, {error}") from None
        if not (judged := self._without_skipped(first.arms)):
            found = listing(first.unjudged or first.arms, 4)
            raise RunError(f"The first round found nothing to judge{found and f', only {found}'}.")
        if hiding := [name for name in first.stopped_by if name not in judged]:
            raise RunError(
                f"The suite stops at a failure, so the skipped {quote(hiding[0])} would hide the "
                "tests after it. Let it run on, or leave that test out in the tool itself, as "
                "with pytest's --deselect."
            )
        keywords = self._suite.question(first) | {"arms": first.arms, "seed": seed}
        self._open(keywords | {"strategy": "auto" if self._suite.runs_parts else "uniform"})
        self._tell(_Started(self._lease.ask(1), frozenset(self._arms), True), first)

    def _resume(self, storage: Path) -> None:
        with Study.open(storage) as stored:
            settings = stored.settings
        is_suite = all(isinstance(x, dict) and "selector" in x for x in settings["arms"].values())
        if not (is_suite and settings["together"]):
            raise InputError(f"{storage} holds a study that is not of a suite. Name a new file.")
        self._open(settings)
        self._lease.release_orphans()
        self._rounds = len({each.round for each in self.study.outcomes()})

    def _open(self, keywords: dict[str, Any]) -> None:
        own = self._settings
        fixed: dict[str, Any] = {
            "gate": "all",
            "together": True,
            "budget": LIMITS["measurements in a budget"],
        }
        self.study = Study(
            **keywords | fixed | dict[str, Any](confidence=own.confidence),
            storage=own.storage, revision=own.revision, keep_results=own.keep_results,
        )  # fmt: skip
        self._lease = self.study.lease(self._suite.seen(own.storage))
        self._take_stock()

    def _take_stock(self) -> None:
        self._arms = self.study.settings["arms"]
        self._skipped = self._arms.keys() - self._without_skipped(self._arms)
        self._suite.bring_up_to_date(self.study)
        self.study.skip(self._skipped)

    def _without_skipped(self, arms: Mapping[str, Params]) -> set[str]:
        return set(arms).difference(*(matching(each, arms) for each in self._settings.skip))

    def _end(self) -> None:
        with suppress(FeasarmError):  # On a full disk, the next run finds them orphaned.
            self._lease.end()

    def _go_on(self) -> Stop:
        under_way: dict[Future[Round], _Started] = {}
        while True:
            while len(under_way) < self._settings.workers and self._may_start(len(under_way)):
                if not (trials := self._lease.ask(1)):
                    break
                # While all are open the whole suite runs, so that a new arm is found.
                is_whole = len(trials) == len(self._arms) or self._rounds < _WHOLE_AT_FIRST
                started = _Started(trials, frozenset(self._arms), is_whole)
                under_way[self._launch(started)] = started
            if not under_way:
                if self.study.done or self._is_hopeless():
                    return "doubtful"  # unless it is decided
                return "budget"
            self._update()
            for future in wait(under_way, return_when=FIRST_COMPLETED).done:
                started = under_way.pop(future)
                try:
                    self._tell(started, future.result())
                except MeasurementError as error:
                    broken = Round(results={x.arm: str(error) for x in started.trials})
                    self._tell(started._replace(known=frozenset()), broken)

    def _launch(self, started: _Started) -> Future[Round]:
        trials = started.trials
        asked = None if started.is_whole else {trial.arm: trial.params for trial in trials}
        if self._settings.workers > 1:
            return in_thread(self._measure, asked, trials[0].seed)
        future = Future[Round]()  # A user's function runs in the caller's thread.
        try:
            future.set_result(self._measure(asked, trials[0].seed))
        except MeasurementError as error:
            future.set_exception(error)
        return future

    def _measure(self, asked: Mapping[str, Params] | None, seed: int) -> Round:
        start = time.monotonic()
        try:
            return self._suite.measure(asked, seed)
        finally:
            self._latest = time.monotonic() - start
            self._longest = max(self._longest, self._latest)

    def _tell(self, started: _Started, found: Round) -> None:
        """Arms that are new come first, so that no kill can leave a pass without them."""
        if new := {name: x for name, x in found.arms.items() if name not in self._arms}:
            self.study.add_arms(new)
            self._take_stock()
            for name in new.keys() - self._skipped:
                for _ in range(self._passed_over[name]):
                    self.study.record(name, error=say.absent(self.unjudged[name]))
        self._passed_over.update(found.unjudged.keys())
        reports: list[tuple[Trial, Any, dict[str, str]]] = []
        for trial in started.trials:
            result = found.result_of(trial.arm)
            if isinstance(result, str):
                reports.append((trial, {}, {"error": result}))
                self._missing[trial.arm] += 1
            else:
                reports.append((trial, result, {}))
                self._missing.pop(trial.arm, None)
        self._lease.report_round(reports)
        self._record_unasked(started, found)
        self._rounds, self.unjudged = self._rounds + 1, self.unjudged | found.unjudged
        self.unjudged = {name: x for name, x in self.unjudged.items() if name not in self._arms}

    def _record_unasked(self, started: _Started, found: Round) -> None:
        """An arm that is cleared or new may have run too, and may have failed or been absent.

        Rounds that overlap end in an order that can depend on their results, so they give
        nothing to an arm that the study did not yet have when they began.
        """
        names = set(found.results) if self._settings.workers == 1 else set()
        is_whole = started.is_whole or not self._suite.runs_parts
        names |= started.known if is_whole else started.known & found.results.keys()
        for name in sorted(names - self._skipped - {trial.arm for trial in started.trials}):
            result = found.result_of(name)
            if isinstance(result, str):
                self.study.record(name, error=result)
            else:
                self.study.record(name, result)

    def _has_room(self, under_way: int) -> bool:
        ending = time.monotonic() - self._start + self._longest
        return self._settings.budget.allows(self._rounds + under_way + 1, ending)

    def _is_hopeless(self) -> bool:
        """Whether only arms that give no results are still open."""
        lost = {name for name, count in self._missing.items() if count >= _IN_A_ROW}
        return bool(lost) and not any(self.study.wants(x) for x in self._arms if x not in lost)

    def _may_start(self, under_way: int) -> bool:
        return self._has_room(under_way) and not self._is_hopeless()

    def _update(self) -> None:
        if self._show is None:
            return
        if (now := time.monotonic()) >= self._forecast_due:
            result = self.study.result()
            count = sum(not (arm.cleared or arm.settled) for arm in result)
            rounds = result.needed.typical if result.needed else 0
            self._forecast = say.still_open(
                count, len(result), rounds * self._latest / self._settings.workers
            )
            self._forecast_due = now + (time.monotonic() - now) / _FORECASTING
        self._show(0, f"Round {self._rounds + 1:,}. {self._forecast}")


def paths_of(given: Any) -> list[Path]:
    return [Path(each) for each in (given if isinstance(given, list | tuple) else [given]) if each]


def texts_of(given: Any) -> list[str]:
    return [] if given is None else list(map(str, [given] if isinstance(given, str) else given))
