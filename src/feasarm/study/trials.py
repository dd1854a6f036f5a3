"""The life of a trial: asked, perhaps released, reported, perhaps corrected or retried."""

import numbers
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from feasarm import checks
from feasarm.errors import ConflictError, InputError
from feasarm.limits import within_limit
from feasarm.records import Trial
from feasarm.requirements.rows import Outcome, filled
from feasarm.storage.log import Event
from feasarm.strategies.lookup import Absent
from feasarm.study.ledger import Ledger
from feasarm.study.store import Store
from feasarm.text import quote

# Why a trial is released or retried, as the log has it. An exempt one's first try does not count.
Reason = dict[str, bool]
COUNTS: Reason = {"exempt": False}
EXEMPT: Reason = {"exempt": True}  # Its process has ended, or a run has stopped for an outage.
OUTAGE: Reason = {"exempt": True, "outage": True}  # The user says that the arm was not the cause.


def ask(store: Store, count: int, owner: str | None, only: object = None) -> list[Trial]:
    """Hand out released trials, then new ones, of any arm or `only` of one; or so many whole
    rounds.

    `owner` names a process that will measure them.
    """
    store.prepare(count)
    with store.writing():
        spec, dispatch = store.ledger.spec, store.dispatch
        dispatch.driver.refuse_other_scales()
        if spec.question.together:
            return _ask_rounds(store, count, owner, only)
        if only is not None:
            again, new = dispatch.of_arm(spec.arm_index(only), count)
        elif isinstance(spec.strategy, Absent):
            raise spec.strategy.error()
        else:
            again = dispatch.again(count)
            new = dispatch.choose(count - len(again))
        return _hand_out(store, again, new, owner)


def _ask_rounds(store: Store, count: int, owner: str | None, only: object) -> list[Trial]:
    if only is not None:
        raise InputError("With together, a round has every open candidate, so ask takes no arm.")
    found: list[Trial] = []
    for _ in range(count):
        if not (trials := _hand_out(store, *store.dispatch.whole_round(), owner)):
            break
        within_limit("trials in one ask", len(found := found + trials))
    return found


def _hand_out(
    store: Store, again: list[int], new: list[tuple[int, int]], owner: str | None
) -> list[Trial]:
    ledger, entries = store.ledger, []
    asks = [(trial, (ledger.arms[trial], ledger.items[trial])) for trial in again]
    asks += enumerate(new, len(ledger.arms))
    shared: dict[str, Any] = {"owner": owner} if owner else {}
    if ledger.spec.question.together:
        shared["round"] = ledger.rounds[again[0]] if again else len(ledger.openers)
    names_items = ledger.spec.names_items
    for trial, (arm, item) in asks:
        data = {"arm": arm, "item": item, **shared} if names_items else {"arm": arm, **shared}
        entries.append(("ask", trial, data))
    store.record(entries)
    return [ledger.trial(trial) for trial, _ in asks]


def ask_round(store: Store) -> list[Trial]:
    """The next trial and the rest of its round, in their order."""
    first = ask(store, 1, owner=None)
    with store.reading():
        rest = store.driver.follow().left_in_round() if first and first[0].round is None else 0
    return first + ask(store, rest, owner=None)


def ask_alike(store: Store, most: int, owner: str) -> list[Trial]:
    """The next trial, and more of its arm. No call takes more than an arm's equal share.

    With no items, a call adds at most an eighth to its arm's results, as a power of two. It takes
    many calls to see whether the results of one are alike.
    """
    if not (first := ask(store, 1, owner)):
        return []
    with store.reading():
        ledger, arm = store.ledger, store.ledger.arms[first[0].id]
        if not (ledger.spec.items or ledger.spec.question.independent):
            most = min(most, 1 << max((ledger.counts[arm] - 1).bit_length() - 4, 0))
        more = int(min(most, store.driver.follow().fair_count(arm))) - 1
    return first + (ask(store, more, owner, first[0].arm) if more > 0 else [])


def is_done(store: Store) -> bool:
    with store.reading():
        return has_ended(store)


def has_ended(store: Store) -> bool:
    """The same, for a caller that is reading."""
    while True:
        is_waiting = store.ledger.pending or store.dispatch.again(1)
        engine = store.driver.follow()
        if not (engine.decided if is_waiting else not engine.can_choose()):
            return False
        if not store.dispatch.neighbours.look():
            return True


def report(store: Store, given: Any, values: Any, **details: Any) -> None:
    """Record a trial's outcome, unless it is known already. `details` are its other keys."""
    with store.writing():
        ledger = store.ledger
        trial = find(ledger, given)
        outcome = ledger.spec.rules.outcome(values, describe(ledger, trial), **details)
        enter(store, trial, outcome)


def report_all(store: Store, reports: Iterable[tuple[Any, Any, Mapping[str, Any]]]) -> None:
    """`report` for each trial, values and details: all of them, or none."""
    with store.writing():
        ledger, outcomes = store.ledger, dict[int, Outcome]()
        for given, values, details in reports:
            if (trial := find(ledger, given)) in outcomes:
                raise InputError(f"Trial {trial} is given twice.")
            outcomes[trial] = ledger.spec.rules.outcome(values, describe(ledger, trial), **details)
        new = [("result", x, each) for x, each in outcomes.items() if _is_new(ledger, x, each)]
        store.record(new)


def enter(store: Store, trial: int, outcome: Outcome) -> None:
    """While writing: give a trial its outcome."""
    if _is_new(store.ledger, trial, outcome):
        store.record([("result", trial, outcome)])


def _is_new(ledger: Ledger, trial: int, outcome: Outcome) -> bool:
    """The same outcome again is harmless, and another is refused."""
    if (known := ledger.outcomes[trial]) is None:
        return True
    if filled(known) != filled(outcome) or ("error" in known) != ("error" in outcome):
        raise conflict(trial, known)
    return False


def correct(store: Store, given: Any, values: Any, error: str | None) -> None:
    with store.writing():
        ledger = store.ledger
        trial = find(ledger, given)
        if ledger.outcomes[trial] is None and trial not in ledger.replaced:
            raise InputError(f"Trial {trial} has no result to correct. Use tell.")
        old = ledger.outcomes[trial] or Outcome(values={}, error="retried")
        where, rules = describe(ledger, trial), ledger.spec.rules
        if isinstance(values, Mapping):
            known = [*old["values"], *ledger.spec.criteria.metrics]
            if "error" not in old:
                checks.keywords(values, known, f"{where} has no metric")
            values = {**old["values"], **values}
        outcome = rules.outcome(values, where, seconds=old.get("seconds"), error=error)
        store.record([entry(ledger, trial, outcome)])


def release(
    store: Store, given: Any, wanted: Callable[[Event], bool], reason: Reason
) -> list[Trial]:
    """Take back those of the given pending trials (None for all) whose ask is `wanted`."""
    with store.writing():
        ledger = store.ledger
        named = _named(ledger, ledger.pending if given is None else given)
        chosen = [t for t in named if t in ledger.pending and wanted(ledger.pending[t])]
        store.record([("release", trial, reason) for trial in chosen])
        return [ledger.trial(trial) for trial in chosen]


def retry(store: Store, given: Any, reason: Reason) -> list[Trial]:
    """Hand the failures among the given trials (None for all) out again, as if released."""
    with store.writing():
        ledger = store.ledger
        named = sorted(ledger.failed) if given is None else _named(ledger, given)
        chosen = [t for t in named if t in ledger.failed and t not in ledger.imported]
        store.record([("retry", trial, reason) for trial in chosen])
        return [ledger.trial(trial) for trial in chosen]


def _named(ledger: Ledger, given: Any) -> list[int]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return sorted({find(ledger, each) for each in given}) if several else [find(ledger, given)]


def find(ledger: Ledger, given: Any) -> int:
    """The id of a trial that this study handed out."""
    trial = given.id if isinstance(given, Trial) else given
    is_id = type(trial) is int or (
        isinstance(trial, numbers.Integral) and not isinstance(trial, bool)
    )
    if not is_id:
        raise InputError(f"{quote(trial)} is not a trial. Give one from ask, or its id as an int.")
    if not 0 <= trial < len(ledger.arms):
        known = f"Its ids run from 0 to {len(ledger.arms) - 1}." if ledger.arms else "Ask first."
        raise InputError(f"The study has no trial {quote(trial)}. {known}")
    if isinstance(given, Trial) and (
        given.arm != ledger.spec.names[ledger.arms[trial]] or given.seed != ledger.seed(trial)
    ):
        raise InputError(f"Trial {trial} of {quote(given.arm)} was handed out by another study.")
    return int(trial)


def describe(ledger: Ledger, trial: int) -> str:
    return f"The result of trial {trial} (candidate {ledger.spec.names[ledger.arms[trial]]!r:.100})"


def entry(ledger: Ledger, trial: int, outcome: Outcome) -> tuple[str, int, Outcome]:
    """The event that gives a trial this outcome, in place of any that it has."""
    return "correct" if ledger.outcomes[trial] else "result", trial, outcome


def conflict(trial: int, known: Outcome) -> ConflictError:
    return ConflictError(
        f"Trial {trial} already has a different result: "
        f"{quote(known.get('error') or known['values'])}. To replace it, use correct."
    )
