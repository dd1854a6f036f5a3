"""What a log is, and the one that lives in memory."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple, Protocol


class Event(NamedTuple):
    """One entry. docs/study-file.md gives the kinds and their `data`, which is JSON."""

    kind: str
    trial: int | None
    time: float
    data: Any


class Log(Protocol):
    def read(self, start: int) -> Iterable[Event]:
        """The events after the first `start`."""

    def writing(self) -> AbstractContextManager[object]:
        """Shut out other writers. What is appended inside is kept whole, or not at all."""

    def append(self, events: Sequence[Event]) -> None: ...

    def close(self) -> None: ...


class MemoryLog:
    def __init__(self) -> None:
        self._events: list[Event] = []

    def read(self, start: int) -> list[Event]:
        return self._events[start:]

    def writing(self) -> AbstractContextManager[object]:
        return nullcontext()

    def append(self, events: Sequence[Event]) -> None:
        self._events += events

    def close(self) -> None:
        pass
