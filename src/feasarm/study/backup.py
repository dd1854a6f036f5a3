"""A whole copy of a study, taken while others write to it."""

import itertools
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from feasarm.errors import FormatError, InputError, StorageError
from feasarm.storage.log import Event
from feasarm.storage.sqlite import SqliteLog
from feasarm.study.specification import Specification
from feasarm.study.store import Store


def backup(store: Store, path: Path) -> None:
    """The log only grows, so it may be read a part at a time, up to its end at some moment."""
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: name a file in a folder that exists.")
    events: Iterator[Event] = map(_as_logged, store.events())
    if path.exists():
        events = _unless_lost(path, events, store)
    draft = path.with_name(f".feasarm-{uuid.uuid4().hex}.part")
    try:
        with (copy := SqliteLog(draft, create=True)).writing():
            while some := list(itertools.islice(events, 20_000)):
                copy.append(some)
        draft.replace(path)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)


def _as_logged(event: Event) -> Event:
    is_object = isinstance(event.data, Specification)
    return event._replace(data=event.data.to_json()) if is_object else event


def _unless_lost(path: Path, events: Iterable[Event], store: Store) -> Iterator[Event]:
    """The events, if the file is empty or an earlier backup, so that replacing it loses nothing."""
    refusal = InputError(f"{path} is not an earlier backup of this study. Name a new file.")
    if isinstance(store.log, SqliteLog) and path.samefile(store.log.place):
        raise InputError(f"{path} is the study itself. Name a new file.")
    try:
        earlier = SqliteLog(path, create=False).read(0) if path.stat().st_size else ()
    except FormatError:
        raise refusal from None
    for event, old in itertools.zip_longest(events, earlier):
        if old not in (None, event):
            raise refusal
        yield event
