"""The trials of a study, as its log tells them."""

from collections import Counter
from typing import Any

from feasarm.records import Trial
from feasarm.storage.log import Event
from feasarm.study.outcomes import Outcome
from feasarm.study.randomness import trial_seed
from feasarm.study.specification import Specification


class Ledger:
    """Lists are by trial id. A trial's slot is its place in its arm's order of asking.

    With finite items the slot decides the item, so an imported result may fill one far ahead.
    """

    def __init__(self, spec: Specification) -> None:
        self.spec = spec
        self.arms: list[int] = []
        self.slots: list[int] = []
        self.outcomes: list[Outcome | None] = []
        self.imported: dict[int, tuple[float, int]] = {}  # when, and from which row of its table
        self.replaced: dict[int, list[Outcome]] = {}  # what a correction or a retry took away
        self.order: list[int] = []  # an id for each first ask, and ~id for each outcome
        self.pending: dict[int, Event] = {}  # the ask of each trial that is out
        self.released: dict[int, None] = {}  # trials that wait to be handed out again
        self._void = Counter[int]()  # entries of `order` for failures that were retried
        self._next_slot: dict[int, int] = {}
        self._filled_ahead: set[tuple[int, int]] = set()

    def apply(self, event: Event) -> None:
        """Take in an event about a trial."""
        kind, trial, _, data = event
        assert trial is not None
        if trial == len(self.arms):
            self._add(data["arm"], data.get("item"))
            if kind == "ask":
                self.order.append(trial)
        if kind == "ask":
            self.pending[trial] = event
            self.released.pop(trial, None)
        elif kind == "release":
            del self.pending[trial]
            self.released[trial] = None
        elif kind in ("correct", "retry"):
            old = self.outcomes[trial]
            assert old is not None
            self.replaced.setdefault(trial, []).append(old)
            self.outcomes[trial] = data
            if kind == "retry":
                self.released[trial] = None
                self._void[~trial] += 1
        else:
            if kind == "import":
                self.imported[trial] = (event.time, data["row"])
                data = data["outcome"]
            elif self.pending.pop(trial, None) is None:
                del self.released[trial]
            self.outcomes[trial] = data
            self.order.append(~trial)

    def drop_retried(self) -> None:
        """Take their failures out of `order`, in one pass however many there are."""
        if self._void:
            void, self._void, kept = self._void, Counter(), []
            for entry in self.order:
                if void[entry]:
                    void[entry] -= 1
                else:
                    kept.append(entry)
            self.order = kept

    def _add(self, arm: int, item: int | None) -> None:
        free = self._next_slot.get(arm, 0)
        slot = free if item is None else self.spec.slot_of(arm, item)
        if slot == free:
            self._next_slot[arm] = self.slot_after(arm, slot)
        else:
            self._filled_ahead.add((arm, slot))
        self.arms.append(arm)
        self.slots.append(slot)
        self.outcomes.append(None)

    def slot_after(self, arm: int, slot: int | None) -> int:
        """The arm's next free slot after this one, or its first."""
        if slot is None:
            return self._next_slot.get(arm, 0)
        slot += 1
        while self._filled_ahead and (arm, slot) in self._filled_ahead:
            slot += 1
        return slot

    def is_taken(self, arm: int, slot: int) -> bool:
        return slot < self._next_slot.get(arm, 0) or (arm, slot) in self._filled_ahead

    def item(self, trial: int) -> Any:
        items = self.spec.items
        return items[self.spec.item_at(self.arms[trial], self.slots[trial])] if items else None

    def trial(self, trial: int) -> Trial:
        name = self.spec.names[self.arms[trial]]
        params, seed = self.spec.arms[name], trial_seed(self.spec.seed, trial)
        return Trial(trial, name, _own(params), _own(self.item(trial)), seed)


def _own(value: Any) -> Any:
    """A copy that a measurement may pop from or append to."""
    return value.copy() if type(value) in (dict, list) else value
