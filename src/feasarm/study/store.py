"""A study's log and all that is rebuilt from it, kept in step though other processes write too."""

import dataclasses
import json
import os
import threading
import time
import weakref
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from feasarm.errors import FormatError, InputError, newer_format
from feasarm.regions.region import Region, description_of
from feasarm.requirements.criteria import Criteria
from feasarm.storage.log import Event, Log, MemoryLog
from feasarm.storage.sqlite import SqliteLog
from feasarm.study.dispatch import Dispatch
from feasarm.study.driver import Driver
from feasarm.study.ledger import Ledger
from feasarm.study.specification import Specification, from_json
from feasarm.text import quote


class Store:
    """The log is the truth: if anything interrupts a change, memory is rebuilt from it.

    `own` is the caller's specification, whose objects stand in for their JSON where they match.
    """

    ledger: Ledger

    def __init__(self, log: Log, own: Specification | None, strategy: Any, region: Any) -> None:
        self.log, self._own, self._strategy = log, own, strategy
        self._region = region if isinstance(region, Region) else None
        self._lock, self._is_shared = threading.RLock(), isinstance(log, SqliteLog)
        self._sound = False
        self._forget()
        with _REGISTRY:
            _STORES.add(self)

    def _forget(self) -> None:
        self.count = 0
        self.specifications: list[Any] = []  # each specification as logged
        self.revised_after_results = False
        self.measured: dict[str, Any] = {}  # the `revision`, and what was `seen`: see revisions.py
        self.kept: list[str] = []  # the changes to those over which results were kept
        self._dispatch: Dispatch | None = None

    @property
    def dispatch(self) -> Dispatch:
        if self._dispatch is None:
            self._dispatch = Dispatch(self.ledger)
        return self._dispatch

    @property
    def driver(self) -> Driver:
        return self.dispatch.driver

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Hold off other threads, and catch up with the log."""
        with self:
            self._catch_up()
            self._entered_at = -1  # After an error of any kind, the engine may be part way.
            yield

    def writing(self) -> AbstractContextManager[None]:
        """As `reading`, with other processes shut out too. Check first, and `record` last."""
        return self._writing() if self._is_shared else self

    def __enter__(self) -> None:
        """Hold off other threads, and rebuild memory if a change to it was interrupted."""
        self._lock.acquire()
        try:
            if not self._sound:
                self._forget()
                self._catch_up()
        except BaseException:
            self._lock.release()
            raise
        self._sound, self._entered_at = False, self.count

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        # A refusal spares the rebuild if it came in time.
        is_refusal = isinstance(error, InputError) and self._entered_at == self.count
        self._sound = error is None or is_refusal
        self._lock.release()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self, self.log.writing():  # The first may read the whole log, so others do not wait.
            self._catch_up()
            self._entered_at = self.count
            yield

    def prepare(self, trials: int) -> None:
        """Before `writing`: compile the engine now, if it is due, and not while others wait."""
        if not self._is_shared:
            return
        with self._lock:
            if self._sound:
                self._sound = False
                self.driver.follow().prepare(trials)
                self._sound = True

    def events(self) -> Iterable[Event]:
        """The whole log, without holding up the threads that write to it."""
        if isinstance(self.log, SqliteLog):
            return SqliteLog(self.log.place, create=False).read(0)
        with self._lock:
            return self.log.read(0)

    def close(self) -> None:
        with self._lock:
            self.log.close()

    def record(self, entries: Sequence[tuple[str, int | None, Any]]) -> None:
        """Append events, given as (kind, trial, data), and take them in."""
        now, events = time.time(), []
        for kind, trial, data in entries:
            events.append(Event(kind, trial, now, data))
        self.log.append(events)
        for event in events:
            self._apply(event)

    def record_specification(self, spec: Specification) -> None:
        logged = spec if isinstance(self.log, MemoryLog) else spec.to_json()
        self._adopt(spec)
        self.record([("spec", None, logged)])

    def _adopt(self, spec: Specification) -> None:
        """Let the caller's objects stand in for a logged specification that they equal."""
        self._own, self._strategy = spec, spec.strategy
        self._region = (
            require if isinstance(require := spec.question.require, Region) else self._region
        )

    def _catch_up(self) -> None:
        for event in self.log.read(self.count):
            self._apply(event)

    def _apply(self, event: Event) -> None:
        self.count += 1
        if event.trial is not None:
            self.ledger.apply(event)
            return
        if event.kind == "command":  # This is all that formats 1 and 2 knew of a measurement.
            self.measured = {"seen": {"the command": json.dumps(event.data)}}
            return
        if event.kind == "measuring":
            self.measured = {key: event.data[key] for key in ("revision", "seen")}
            self.kept += event.data["kept"]
            return
        if event.kind != "spec":
            raise newer_format(f"an event of the kind {quote(event.kind)}")
        spec = self._restore(event.data)
        if self.specifications:
            before, after = self.ledger.spec.criteria, spec.criteria
            changed = (before.conditions, before.ranges) != (after.conditions, after.ranges)
            changed |= (before.tolerance, before.trends) != (after.tolerance, after.trends)
            changed |= before.curved and _region(before) != _region(after)
            changed |= spec.question.scope != self.ledger.spec.question.scope
            changed |= not spec.question.has_goal_of(self.ledger.spec.question)
            self.revised_after_results |= changed and any(self.ledger.outcomes)
            if changed or _treats_otherwise(self.ledger, spec):
                self.ledger.revised_at = len(self.ledger.arms)
            self.ledger.spec, self.ledger.changed_at = spec, len(self.ledger.order)
        else:
            self.ledger = Ledger(spec)
        self.specifications.append(event.data)
        self._dispatch = None

    def _restore(self, data: Any) -> Specification:
        if isinstance(data, Specification):  # a log in memory holds the object itself
            return data
        spec = from_json(data, self._strategy, self._region)
        if self._own is None:
            return spec
        # JSON turns tuples into lists and keys into text, and a measurement expects the originals.
        arms = {name: self._own.arms.get(name, params) for name, params in spec.arms.items()}
        return dataclasses.replace(spec, arms=arms, items=self._own.items)


def open_store(path: Path, strategy: Any = None, region: Any = None) -> Store:
    """A stored study, read to its end."""
    with (store := Store(SqliteLog(path, create=False), None, strategy, region)).reading():
        if not store.specifications:
            raise FormatError(f"{path} holds no study yet. Create it again.")
    return store


def _treats_otherwise(ledger: Ledger, spec: Specification) -> bool:
    """Whether an arm that has had trials is now skipped, or has another limit."""
    before, tried = ledger.spec, {spec.names[arm] for arm, n in ledger.counts.items() if n}
    rescaled = (name for name in tried if before.scales.get(name) != spec.scales.get(name))
    return any(rescaled) or bool(tried & {*spec.left_out} - {*before.left_out})


def _region(criteria: Criteria) -> Any:
    return criteria.region and description_of(criteria.region)


# A fork waits until no other thread is inside a store, or the child's copy would stay locked.
_STORES: weakref.WeakSet[Store] = weakref.WeakSet()
_REGISTRY = threading.Lock()
_held: list[Any] = []


def _before_fork() -> None:
    _REGISTRY.acquire()
    _held.append(_REGISTRY)
    for store in list(_STORES):
        store._lock.acquire()
        _held.append(store._lock)


def _after_fork() -> None:
    while _held:
        _held.pop().release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork
    )
