"""A study driven by ask and tell."""

import copy
import os
import time
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn, Self, Unpack

from feasarm import checks
from feasarm.engine.engine import Engine
from feasarm.errors import FeasarmWarning, InputError
from feasarm.evidence.error_budget import RESERVE
from feasarm.findings.history import History
from feasarm.findings.result import Result
from feasarm.findings.small_slices import on_small_slices
from feasarm.goals.question import KEYWORDS, Question, StudyKeywords, spelling_out
from feasarm.limits import within_limit
from feasarm.records import Reported, Trial
from feasarm.regions.region import Region
from feasarm.requirements.compiling import Require
from feasarm.storage.log import MemoryLog
from feasarm.storage.sqlite import SqliteLog
from feasarm.strategies.strategy import Strategy
from feasarm.study import changes, exporting, importing, recording, trials
from feasarm.study.assessing import current_findings
from feasarm.study.backup import backup
from feasarm.study.lease import Lease
from feasarm.study.revisions import Declared, resume
from feasarm.study.specification import Specification, checked_arms, specify
from feasarm.study.store import Store, open_store
from feasarm.text import quote

Arms = Iterable[str] | Mapping[str, Any]
PathLike = str | os.PathLike[str]


class Study:
    """Hands out trials, takes their results in any order, and says what is known so far.

    >>> study = Study(["a", "b"], ["score >= 0.5"], budget=200)
    >>> while not study.done:
    ...     for trial in study.ask(8):
    ...         study.tell(trial, {"score": trial.arm == "a"})
    >>> study.result().feasible
    ['a']

    Args:
        arms: names, or a mapping of name to parameters.
        require: requirements such as "accuracy >= 0.8", or a region. An objective needs none.
        budget: measurements in total, across resumes and with failures. Optional with `items`.
        cost: a metric that the budget is counted in instead, such as dollars or "seconds".
        confidence: the chance that every settled verdict is right; None settles nothing.
        strategy: "auto", "settle", "uniform", "md-apt", "md-sar", "md-ucbe:a=2", or a
            `Strategy`.
        tolerance: the paper's epsilon, a Euclidean distance. With mixed units write ± instead.
        ranges: known (low, high) of one measurement, by metric. They make verdicts exact.
        items: a finite test set that all arms share; or a mapping of item to the attributes that
            slices select by.
        metrics: the order of a region's columns, and of results given as vectors.
        seed: decides the items' order and each trial's seed.
        storage: a file to keep the study in. If it exists, the study resumes.
        find: stop once so many arms are settled feasible; with an objective, the best so many.
        minimize, maximize: an objective, such as "cost", "accuracy ± 2%" or "params.price".
        gate: "all" asks only whether every arm meets the requirements, which takes far fewer
            results than a verdict on each. "any" is `find=1`.
        together: one measurement scores many arms. It is then a round, with a trial of every arm
            that could still matter, and the budget counts rounds.
        baseline: the arm that `baseline(metric)` stands for. It is no candidate itself.
        scope: "population", the default, if the items are a sample of the tasks that matter.
            "items" declares that an item always gives the same result, or that only this one pass
            over them matters.
        independent: declares that every result stands alone, so none is checked for following the
            one before it.
        assume: one trend or several, as in "latency rises with rate". Only the arms on the edge
            between passing and failing are then measured, and the others follow from them.
        revision: any text that names what is being measured, such as a commit. A stored study
            is not resumed under another.
        keep_results: go on although what is being measured has changed.
        reserve: the part of the chance of error that is kept for arms which are added later.
            With 0, none can be.
        fewest, fewest_to_pass: nothing is settled, or nothing passes, on fewer results of an arm.
        cross_check: some of the requirements, for which two standard errors are enough to pass.
            They can hold back a pass, and are no part of the guarantee.
        per_result: each result is the mean of so many measurements. The budget, and the counts
            in the answer, are in those.
        units: by metric, for reports. One in "s" may have limits such as "time <= 250ms".

    Threads may share a study, and processes its file. A call that raises has changed nothing.
    """

    @spelling_out(StudyKeywords)
    def __init__(
        self,
        arms: Arms,
        require: Require = (),
        budget: float | None = None,
        *,
        cost: str | None = None,
        strategy: str | Strategy = "auto",
        items: Iterable[Any] | int | None = None,
        seed: int = 0,
        storage: PathLike | None = None,
        revision: str | None = None,
        keep_results: bool = False,
        reserve: float = RESERVE,
        **asked: Unpack[StudyKeywords],
    ) -> None:
        spec = specify(
            arms, budget=budget, cost=cost, strategy=strategy, items=items, seed=seed,
            reserve=reserve, **Question.of(require, asked, StudyKeywords).keywords(),
        )  # fmt: skip
        self._declared = Declared.of(revision, keep_results)
        for note in on_small_slices(spec.design):
            warnings.warn(note, FeasarmWarning, stacklevel=2)
        logged = None if storage is None else spec.to_json()
        if storage is None:
            self._store = Store(MemoryLog(), None, None, None)
        else:
            Engine(spec.design)  # what the strategy refuses must leave no file behind
            log = SqliteLog(_path(storage), create=True)
            self._store = Store(log, spec, spec.strategy, spec.question.require)
        with self._store.writing():
            if storage and logged and self._store.specifications:
                logged["scope"] = asked.get("scope") and logged["scope"]
                changes.refuse_different(self._store.specifications, logged, _path(storage))
            else:
                self._store.record_specification(spec)
            if storage is None:
                self._store.driver.follow()  # The strategy may refuse the study.
            resume(self._store, self._declared)

    @classmethod
    def open(
        cls, storage: PathLike, *, strategy: Strategy | None = None, region: Region | None = None
    ) -> Self:
        """Open a stored study. Code is never stored: pass your own strategy or ConvexSet."""
        study = cls.__new__(cls)
        study._declared = Declared(None, False)
        study._store = open_store(_path(storage), strategy, region)
        return study

    def ask(self, count: int = 1, *, arm: str | None = None) -> list[Trial]:
        """Up to `count` trials to measure; fewer or none when no more can be handed out now.

        With `arm`, they are all of that arm. With `together`, it is `count` rounds in one list.
        """
        count = checks.whole("The number of trials", count)
        within_limit("trials in one ask", count)
        return trials.ask(self._store, count, owner=None, only=arm)

    def ask_round(self) -> list[Trial]:
        """The next trial and, with a baseline, the others of its round, in their order."""
        return trials.ask_round(self._store)

    def lease(self, fingerprint: Mapping[str, str | None]) -> Lease:
        """For a program that measures and may be killed: an `ask` whose trials are then taken back.

        `fingerprint` maps each part of the measurement, such as "the script", to a digest of it.
        The lease is refused if the stored results were measured with another.
        """
        return Lease(self._store, self._declared, fingerprint)

    def tell(self, trial: Trial | int | Sequence[Trial | int], values: Any) -> None:
        """Record a result: a dict of metric to number, where None or NaN is a blank.

        A list of numbers, such as the latencies of one load test, is one observation.

        For a list of trials, such as a round, give a list of results, in which an exception marks
        a failure. All of them are recorded, or none.

        Once this returns, the result is on disk. The same result again is harmless, and a
        different one raises `ConflictError`.
        """
        if not isinstance(trial, list | tuple):
            trials.report(self._store, trial, values)
            return
        if not isinstance(values, list | tuple) or len(values) != len(trial):
            raise InputError(f"Give a list of {len(trial):,} results, one for each trial.")
        reports: list[tuple[Any, Any, dict[str, Any]]] = [
            (each, {}, {"error": str(x) or "failed"}) if isinstance(x, Exception) else (each, x, {})
            for each, x in zip(trial, values, strict=True)
        ]
        trials.report_all(self._store, reports)

    def fail(self, trial: Trial | int, why: object = "failed", values: Any = None) -> None:
        """Record a trial that gave no result. It is charged: `values` may give its true cost."""
        trials.report(self._store, trial, values or {}, error=str(why) or "failed")

    def record(
        self,
        arm: str,
        values: Any = None,
        *,
        item: Any = None,
        error: object = None,
        begun: bool = False,
    ) -> int:
        """Add a result that nobody asked for or, with `error`, a failure. It is charged as a trial.

        With items, results may come in any order, but are weighed in `order(arm)` and wait at a
        gap. The same result again is harmless, and a different one raises `ConflictError`. With no
        items they are weighed as they come, so record them in the order in which they started.
        A result that was `begun` while the budget had room is taken even if it has none now.
        Returns the id of its trial.
        """
        if values is None and error is None:
            raise InputError("Nothing to record. Give values, or an error that says what failed.")
        why = None if error is None else str(error) or "failed"
        return recording.record(
            self._store, arm, {} if values is None else values, item, why, begun
        )

    def order(self, arm: str) -> list[Any]:
        """The items, in the random order in which this arm should meet them."""
        return recording.order(self._store, arm)

    def wants(self, arm: str, *, begun: int = 0) -> bool:
        """Whether one more result of this arm can still matter. It may turn true again.

        `begun` results, of any arms, are still to be recorded and paid for.
        """
        return recording.wants(self._store, arm, begun)

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords that define the study, such as "arms" and "budget", with every change."""
        keywords = specification_of(self).keywords()
        keys = ("arms", "require", *KEYWORDS, *StudyKeywords.__annotations__)
        return {key: copy.copy(keywords[key]) for key in keys}

    @property
    def metrics(self) -> list[str]:
        """Those that the requirements and the objective use."""
        return list(specification_of(self).criteria.metrics)

    @property
    def done(self) -> bool:
        """Whether the question is decided, or nothing is pending and nothing more can be asked."""
        return trials.is_done(self._store)

    @property
    def pending(self) -> list[Trial]:
        """The trials that are handed out and have no result yet."""
        with self._store.reading():
            return [self._store.ledger.trial(each) for each in sorted(self._store.ledger.pending)]

    def outcomes(self) -> list[Reported]:
        """For each finished trial, in their order: its `arm`, `round`, `values` and `error`."""
        with self._store.reading():
            ledger, names = self._store.ledger, self._store.ledger.spec.names
            rounds: Sequence[int | None] = ledger.rounds or [None] * len(ledger.arms)
            return [
                Reported(names[arm], its_round, dict(outcome["values"]), outcome.get("error"))
                for arm, its_round, outcome in zip(
                    ledger.arms, rounds, ledger.outcomes, strict=True
                )
                if outcome
            ]

    def result(self) -> Result:
        """The best answer so far. Looking costs the guarantee nothing."""
        return Result(current_findings(self._store))

    def release(
        self,
        which: Iterable[Trial | int] | None = None,
        *,
        older_than: float = 0.0,
        outage: bool = False,
    ) -> list[Trial]:
        """Take back pending trials (by default all) asked at least `older_than` seconds ago.

        `ask` hands each out again with the same id, item and seed, at no further charge. A pass
        must hold with it at its worst, since slow trials may be the bad ones, unless `outage`
        declares that the cause had nothing to do with the arms.
        """
        age = checks.real("older_than", older_than, 0)
        latest = time.time() - age if age else float("inf")
        reason = trials.OUTAGE if checks.flag("outage", outage) else trials.COUNTS
        return trials.release(self._store, which, lambda asked: asked.time <= latest, reason)

    def retry(
        self, which: Iterable[Trial | int] | None = None, *, outage: bool = False
    ) -> list[Trial]:
        """Hand out failed trials (by default all) again, at no further charge.

        The first try still counts in `failed`, and a pass must hold with the trial at its worst,
        unless `outage` declares that the cause had nothing to do with the arms.
        """
        reason = trials.OUTAGE if checks.flag("outage", outage) else trials.COUNTS
        return trials.retry(self._store, which, reason)

    def extend(self, amount: float) -> None:
        """Raise the budget by this amount."""
        changes.extend(self._store, checks.positive("The amount", amount))

    def add_arms(self, arms: Arms, *, tuned: bool = True) -> None:
        """Add candidates. They draw on a reserve of the error, so earlier verdicts stand.

        `tuned=False` declares that they were fixed before any result, so they may meet the same
        items in the same order as the others.
        """
        changes.add_arms(self._store, checked_arms(arms), not checks.flag("tuned", tuned))

    def withhold(self, reasons: Mapping[str, str]) -> None:
        """Keep these arms from passing, each for a reason that reports give. They may still fail.

        It replaces the earlier reasons, so `withhold({})` lets every arm pass again.
        """
        changes.withhold(self._store, reasons)

    def skip(self, arms: Iterable[str]) -> None:
        """Leave these arms out of the gate, in place of any that were left out before.

        That may have been chosen by looking, so the others must be cleared on new results.
        """
        changes.skip(self._store, [arms] if isinstance(arms, str) else arms)

    def rescale(self, factors: Mapping[str, Mapping[str, float]]) -> None:
        """Give some arms limits of their own, as in {"a": {"cost": 0.5}} for twice the common one.

        Their results are multiplied by these factors, which replace any earlier ones.
        """
        changes.rescale(self._store, factors)

    def revise(
        self,
        require: Require | None = None,
        *,
        tolerance: float | None = None,
        ranges: Mapping[str, tuple[float, float]] | None = None,
        find: int | str | None = None,
        minimize: str | None = None,
        maximize: str | None = None,
        assume: str | Sequence[str] | None = None,
        scope: str | None = None,
        gate: str | None = None,
    ) -> None:
        """Replace the requirements, tolerance, goal or scope, or update ranges, and judge again.

        Any of `find`, `minimize`, `maximize` and `gate` replaces the whole goal; `find="all"`
        removes it. `assume` replaces the trends, and `assume=[]` removes them.
        The guarantee holds only if the change was not chosen by looking at these results.
        """
        goal = {"find": find, "minimize": minimize, "maximize": maximize, "gate": gate}
        given = {"require": require, "tolerance": tolerance, "ranges": ranges, "assume": assume}
        changes.revise(self._store, given | {"scope": scope}, goal)

    def correct(
        self,
        trial: Trial | int,
        values: Mapping[str, Any] | None = None,
        *,
        error: str | None = None,
    ) -> None:
        """Replace mistyped values of a finished trial, or with `error` mark it as failed.

        The log keeps the old values too.
        """
        if values is None and not error:
            raise InputError("Nothing to correct. Give new values, or why the trial failed.")
        trials.correct(self._store, trial, {} if values is None else values, error or None)

    def import_results(
        self,
        table: Any,
        *,
        arm: str | Sequence[str] = "arm",
        item: str | Sequence[str] = "item",
        allow_repeats: bool = False,
        **reading: Any,
    ) -> int:
        """Add earlier results from a table, free of charge, and return their number.

        Rows that look like results which the study has are refused, unless `allow_repeats`.
        """
        return importing.import_results(self._store, table, arm, item, allow_repeats, reading)

    def export(self, path: PathLike | None = None) -> list[dict[str, Any]]:
        """One row for each trial. With a path (.csv, .tsv, .jsonl, .xlsx), write them there too."""
        return exporting.export(self._store, path)

    def backup(self, path: PathLike) -> None:
        """Write a whole copy, even while others write. Only an earlier backup is ever replaced."""
        backup(self._store, _path(path))

    def close(self) -> None:
        """End this object's use of the study's file. Nothing is lost without this."""
        self._store.close()

    def __reduce__(self) -> NoReturn:
        raise InputError(
            "A Study cannot be pickled or copied. To share one, give it storage='study.db', and "
            "call Study.open('study.db') in each process. Trials and results can be pickled."
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def specification_of(study: Study) -> Specification:
    with study._store.reading():
        return study._store.ledger.spec


def history_of(study: Study) -> History:
    with study._store.reading():
        return study._store.driver.history()


def _path(storage: object) -> Path:
    if not isinstance(storage, str | os.PathLike) or not os.fspath(storage):
        raise InputError(f"storage must be the path of a file, not {quote(storage)}.")
    if os.fspath(storage) == ":memory:" or "://" in os.fspath(storage):
        raise InputError(
            f"storage is a plain path such as 'study.db', not {quote(storage)}. "
            "Leave it out to keep the study in memory."
        )
    return Path(storage).expanduser()
