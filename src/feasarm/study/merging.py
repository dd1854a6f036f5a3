"""A sheet's rows into a study, which may have seen some of them before."""

from collections.abc import Sequence
from typing import NamedTuple

from feasarm.errors import InputError
from feasarm.requirements.rows import Outcome, filled
from feasarm.study import trials
from feasarm.study.store import Store


class FilledRow(NamedTuple):
    place: str
    trial: int
    values: dict[str, float]
    error: str | None


def merge_rows(store: Store, rows: Sequence[FilledRow]) -> tuple[list[Outcome], list[str]]:
    """Record all rows or none. Returns the new outcomes, and the places of outdated rows.

    A sheet may come back many times, so a row may fill in its earlier blanks, or still hold what a
    correction or a retry has taken away.
    """
    with store.writing():
        ledger, rules = store.ledger, store.ledger.spec.rules
        new, outdated = dict[int, Outcome](), list[str]()
        for place, trial, values, error in rows:
            known = new.get(trial) or ledger.outcomes[trial]
            try:
                given = rules.outcome(values, trials.describe(ledger, trial), error=error)
                merged = _merged(trial, known, given, ledger.replaced.get(trial, []))
            except InputError as refusal:
                raise type(refusal)(f"{place}: {refusal}") from None
            if merged and merged != known:
                new[trial] = merged
            if not merged or not _is_part(given, merged):
                outdated.append(place)
        store.record([trials.entry(ledger, trial, each) for trial, each in new.items()])
        return list(new.values()), outdated


def _merged(
    trial: int, known: Outcome | None, given: Outcome, replaced: Sequence[Outcome]
) -> Outcome | None:
    """What the trial's outcome is once this row is in."""
    if known is None or ("error" in known) != ("error" in given):
        if any(_is_part(given, old) and old.get("error") == given.get("error") for old in replaced):
            return known
        if known is None:
            return given
        raise trials.conflict(trial, known)
    merged, have = known.copy(), filled(known)
    for name, value in filled(given).items():
        if have.get(name) == value or any(old["values"].get(name) == value for old in replaced):
            continue
        if name in have:
            raise trials.conflict(trial, known)
        merged["values"] = merged["values"] | {name: value}
    return merged


def _is_part(part: Outcome, whole: Outcome) -> bool:
    """Whether `whole` says all that `part` does."""
    same = filled(part).items() <= whole["values"].items()
    return same and ("error" in part) == ("error" in whole)
