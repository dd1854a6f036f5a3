"""What a stored study was measuring, so that it is not resumed on something else."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from feasarm import checks
from feasarm.calling import option
from feasarm.errors import InputError
from feasarm.study import trials
from feasarm.study.store import Store
from feasarm.text import listing, quote

# What can be seen of a measurement: each part's name, and a digest of it. A file that the
# measurement itself writes has None.
Seen = Mapping[str, str | None]


class Declared(NamedTuple):
    revision: str | None
    keep_results: bool

    @classmethod
    def of(cls, revision: object, keep_results: object) -> "Declared":
        is_text = isinstance(revision, str) and revision.strip()
        if not (revision is None or is_text or type(revision) is int):
            raise InputError(
                f"revision must be text that names what is measured, such as a commit, not "
                f"{quote(revision)}."
            )
        text = None if revision is None else str(revision).strip()
        return cls(text, checks.flag("keep_results", keep_results))


def resume(store: Store, declared: Declared, seen: Seen | None = None) -> None:
    """While writing: refuse to go on if the measurement has changed, or else log what it is now.

    Whatever the study has not been told of before, it takes as it finds it.
    """
    before = store.measured
    revision, known = before.get("revision", declared.revision), before.get("seen", {})
    changes = [
        f"{name} has changed"
        for name, digest in known.items()
        if seen is not None and digest is not None and seen.get(name) != digest
    ]
    # With no revision given, a study that has ended may still be read, though it passes no gate.
    if declared.revision != revision and (declared.revision or not trials.has_ended(store)):
        changes.insert(0, f"the revision was {_named(revision)} and is {_named(declared.revision)}")
        revision = declared.revision
    if not any(store.ledger.outcomes):
        changes, known = [], known if seen is None else {}
    if changes and not declared.keep_results:
        raise InputError(
            f"The stored results may be of something else: {listing(changes, 4)}. To measure "
            "afresh, name a new file. If the change cannot affect the results, go on with "
            f"{option('keep_results', True)}."
        )
    written = {name: None for name, digest in known.items() if digest is None}
    note(store, revision, known if seen is None else {**seen, **written}, changes)


def note(store: Store, revision: str | None, seen: Seen, kept: list[str]) -> None:
    """While writing: log what is being measured, unless the log says so already."""
    now: dict[str, Any] = {"revision": revision, "seen": dict(seen)}
    if kept or now != store.measured:
        store.record([("measuring", None, now | {"kept": kept})])


def _named(revision: str | None) -> str:
    return "not given" if revision is None else quote(revision)
