"""For a caller with a loop of its own: results that nobody asked for, and what is still wanted."""

from typing import Any

from feasarm.errors import InputError
from feasarm.study import trials
from feasarm.study.ledger import Ledger
from feasarm.study.specification import Specification
from feasarm.study.store import Store
from feasarm.tables.writing import cell
from feasarm.text import number, quote, suggest


def record(
    store: Store, name: object, values: Any, item: Any, error: str | None, begun: bool
) -> int:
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
            return trial
        is_paid = spec.question.together and _join_round(ledger, data)
        if not (begun or is_paid or store.dispatch.room() > 0):
            pending = ", with the trials that are pending" if ledger.pending else ""
            raise InputError(
                f"{where} was not recorded: the budget of {number(spec.budget or 0)} is used up"
                f"{pending}. Use extend, and record it again."
            )
        store.record([("record", len(ledger.arms), data | {"outcome": outcome})])
        return len(ledger.arms) - 1


def _join_round(ledger: Ledger, data: dict[str, Any]) -> bool:
    """Put a result in the round of its item, and say whether there was one already.

    With no items, the n-th result of each arm is of one round.
    """
    item = data.setdefault("item", ledger.ends[data["arm"]])
    data["round"] = ledger.round_of_item.get(item, len(ledger.openers))
    return item in ledger.round_of_item


def order(store: Store, name: object) -> list[Any]:
    with store.reading():
        spec = store.ledger.spec
    arm = spec.arm_index(name)
    if not spec.items:
        raise InputError("The study has no items, so no order: record results as they started.")
    return [spec.items[item] for item in spec.design.orders.of_arm(arm).tolist()]


def wants(store: Store, name: object, begun: int) -> bool:
    with store.reading():
        ledger, arm = store.ledger, store.ledger.spec.arm_index(name)
        if not store.driver.follow().needs(arm):
            store.dispatch.neighbours.look(arm)
        engine = store.driver.follow()
        lags = engine.design.counts_rounds and ledger.counts[arm] < len(ledger.openers)
        if not (engine.needs(arm) and (lags or store.dispatch.room() > begun)):
            return False
        return engine.may_have_more(arm) or any(ledger.arms[t] == arm for t in ledger.released)


def _item_index(spec: Specification, item: Any) -> int:
    if not spec.items:
        raise InputError("The study has no items. Leave out item, or give the study its items.")
    if (index := spec.item_indexes.get(text := str(cell(item)))) is not None:
        return index
    if item is None:
        raise InputError("The study has items, so say which one this is: record(..., item=...).")
    hint = suggest(text, list(spec.item_indexes)[:5000])
    raise InputError(f"The study has no item {quote(item)}. {hint}")
