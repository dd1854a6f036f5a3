"""One model's pass over an eval's samples: which to run, and when an item's result is whole."""

import asyncio
import math
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from feasarm.adapters.inspect_scores import Reducer, Scored, reduced
from feasarm.adapters.inspect_study import GrowingStudy

_MARGIN = 1.5  # the items that are begun, over those whose first epoch settled the model
_ERRORED = "the sample ended with an error, and no score"


@dataclass
class _Item:
    scheduled: set[int] = field(default_factory=set)
    scored: dict[int, Scored] = field(default_factory=dict)
    retried: bool = False


class Pass:
    """Inspect runs the first epoch of every sample before any second, so no item is whole until
    late. With epochs, a `scout` that sees only the first ones therefore says how many to begin.
    It has no part in the verdicts.
    """

    def __init__(
        self,
        model: str,
        epochs: int,
        reducer: Reducer | None,
        main: GrowingStudy,
        scout: GrowingStudy | None,
    ) -> None:
        self.model, self.measured, self.begun = model, 0, dict[Any, _Item]()
        self._epochs, self._main, self._scout = epochs, main, scout
        self._reducer = reducer
        self._running: dict[tuple[Any, int], asyncio.Task[Any] | None] = {}
        own = (row for row in main.study.export() if row["arm"] == model)
        stored = [row for row in own if row["status"] not in ("pending", "released")]
        self._stored = {row["item"] for row in stored}
        self._count, self._most = len(stored), math.inf
        if scout:
            for row in stored:
                values = {key.removeprefix("value."): x for key, x in row.items() if key != "error"}
                scout.study.record(model, values, item=row["item"], error=row["error"], begun=True)

    def why_not(self, item: Any, epoch: int, begun: int) -> str | None:
        """The reason to skip a sample, or None, and then it is under way. `begun` counts items."""
        self._notice_errors(has_ended=False)
        if item in self._stored:
            return "the study has this result already"
        if item not in self.begun:
            if epoch > 1 or not self._may_begin(begun):
                return "not needed"
            self.begun[item], self._count = _Item(), self._count + 1
        elif epoch not in self.begun[item].scheduled and not self._main.wants(self.model, -begun):
            self._most = 0
            return "not needed"
        self.begun[item].retried |= epoch in self.begun[item].scheduled
        self.begun[item].scheduled.add(epoch)
        self._running[item, epoch] = None
        with suppress(RuntimeError):  # under trio, errors show only at the end
            self._running[item, epoch] = asyncio.current_task()
        return None

    def _may_begin(self, begun: int) -> bool:
        """A skipped item leaves a gap, so once this is false it stays so."""
        if not self._main.wants(self.model, begun):
            self._most = 0
        elif self._scout and self._most == math.inf and not self._scout.wants(self.model, 0):
            self._most = _MARGIN * (self._count - len(self._running))
        return self._count < self._most

    def complete(self, item: Any, epoch: int, scored: Scored) -> None:
        self._running.pop((item, epoch), None)
        if item in self._stored:
            return
        own = self.begun.setdefault(item, _Item())  # a retried task brings its earlier samples
        own.scored[epoch] = scored
        if self._scout and epoch == 1:
            self._scout.record(self.model, item, scored)
        if len(own.scored) == self._epochs:
            self._main.record(
                self.model, item, reduced(list(own.scored.values()), self._reducer), own.retried
            )
            self._close(item)

    def end(self) -> None:
        self._notice_errors(has_ended=True)
        self._main.flush()
        self.begun.clear()

    def _notice_errors(self, has_ended: bool) -> None:
        """Inspect does not report a sample that raised, but its task has ended."""
        for (item, epoch), task in list(self._running.items()):
            if not (has_ended or (task and task.done())):
                continue
            del self._running[item, epoch]
            if item in self.begun and not (task and task.cancelled()):
                self.fail(item, epoch, _ERRORED)

    def fail(self, item: Any, epoch: int, why: str) -> None:
        self._running.pop((item, epoch), None)
        if item not in self._stored:
            self._main.fail(self.model, item, why)
            if self._scout and 1 not in self.begun.setdefault(item, _Item()).scored:
                self._scout.fail(self.model, item, why)
            self._close(item)

    def _close(self, item: Any) -> None:
        self.begun.pop(item, None)
        self._stored.add(item)
        self.measured += 1
