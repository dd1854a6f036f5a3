"""For a caller with a loop of its own: results that nobody asked for, and what is still wanted."""

from typing import Any

from feasarm.errors import InputError
from feasarm.requirements.rows import Outcome
from feasarm.study import trials
from feasarm.study.specification import Specification
from feasarm.study.store import Store
from feasarm.tables.writing import cell
from feasarm.text import number, quote, suggest


def record(
    store: Store, name: object, values: Any, item: Any, error: str | None, overdraw: bool = False
) -> None:
    """With `overdraw`, the budget does not refuse a result that was begun while there was room."""
    store.prepare(1)
    with store.writing():
        ledger, spec = store.ledger, store.ledger.spec
        data: dict[str, Any] = {"arm": (arm := spec.arm_index(name))}
        where = f"The result of {quote(spec.names[arm])}"
        if spec.items or item is not None:
            data["item"] = _item_index(spec, item)
            spec.refuse_skipped(arm, data["item"])
            where += f" on the item {quote(item)}"
        outcome = spec.rules.outcome(values, where, error=error)
        if spec.items and (trial := ledger.find(arm, data["item"])) is not None:
            trials.enter(store, trial, outcome)
        elif overdraw or store.driver.room() > 0:
            store.record([("record", len(ledger.arms), data | {"outcome": outcome})])
        else:
            raise InputError(
                f"{where} was not recorded: the budget of {number(spec.budget or 0)} is used up"
                + ", with the trials that are pending" * bool(ledger.pending)
                + ". Use extend, and record it again."
            )


def retry(store: Store, name: object, item: Any) -> None:
    with store.reading():
        spec = store.ledger.spec
        trial = store.ledger.find(spec.arm_index(name), _item_index(spec, item))
    trials.retry(store, [trial], trials.COUNTS)


def order(store: Store, name: object) -> list[Any]:
    with store.reading():
        spec = store.ledger.spec
    arm = spec.arm_index(name)
    if not spec.items:
        raise InputError("The study has no items, so no order: record results as they started.")
    return [spec.items[item] for item in spec.design.orders.of_arm(arm).tolist()]


def wants(store: Store, name: object, begun: int = 0) -> bool:
    """`begun` results, of any arms, are still to be recorded and paid for."""
    with store.reading():
        ledger, arm = store.ledger, store.ledger.spec.arm_index(name)
        if not store.driver.follow().needs(arm):
            store.driver.look_at_neighbours(arm)
        engine = store.driver.follow()
        if not (engine.needs(arm) and store.driver.room() > begun):
            return False
        return engine.may_have_more(arm) or any(ledger.arms[t] == arm for t in ledger.released)


def outcomes(store: Store, name: object) -> dict[int, Outcome]:
    """An arm's, by the index of their item."""
    with store.reading():
        ledger = store.ledger
        arm, known = ledger.spec.arm_index(name), enumerate(ledger.outcomes)
        return {ledger.items[t]: each for t, each in known if each and ledger.arms[t] == arm}


def _item_index(spec: Specification, item: Any) -> int:
    if not spec.items:
        raise InputError("The study has no items. Leave out item, or give the study its items.")
    if (index := spec.item_indexes.get(text := str(cell(item)))) is not None:
        return index
    if item is None:
        raise InputError("The study has items, so say which one this is: record(..., item=...).")
    hint = suggest(text, list(spec.item_indexes)[:5000])
    raise InputError(f"The study has no item {quote(item)}. {hint}")
