"""The trials of a study, as its log tells them."""

from collections import defaultdict
from typing import Any

from feasarm.errors import newer_format
from feasarm.randomness import trial_seed
from feasarm.records import Trial
from feasarm.requirements.rows import Outcome
from feasarm.storage.log import Event
from feasarm.study.specification import Specification
from feasarm.text import quote

_KINDS = frozenset(["ask", "result", "import", "record", "release", "correct", "retry", "outage"])


class Ledger:
    """Lists are by trial id. An item is an index; with no test set, see engine/orders.py."""

    def __init__(self, spec: Specification) -> None:
        self.spec = spec
        self.arms: list[int] = []
        self.items: list[int] = []
        self.outcomes: list[Outcome | None] = []
        self.imported: dict[int, tuple[float, int]] = {}  # when, and from which row of its table
        self.recorded: set[int] = set()  # trials that came with their outcome, unasked
        self.replaced: dict[int, list[Outcome]] = {}  # what a correction or a retry took away
        self.order: list[int | None] = []  # an id for each first ask, and ~id for each outcome
        self.changed_at = 0  # the length of `order` when the specification last changed
        self.revised_at = 0  # the number of trials when the question itself last changed
        self.rounds: list[int] = []  # with `together`, each trial's round
        self.openers: list[int] = []  # and each round's first trial
        self.round_of_item: dict[int, int] = {}  # the first that had it
        self.rewritten: list[int] = []  # the places in `order` that were corrected or voided
        self.pending: dict[int, Event] = {}  # the ask of each trial that is out
        self.released: set[int] = set()  # trials that wait to be handed out again
        self.releases: list[int] = []  # every trial that ever did, in order
        self.failed: set[int] = set()  # trials whose outcome is an error
        self.ever_released: set[int] = set()
        self.ever_retried: set[int] = set()
        self.lost: set[int] = set()  # trials that were released, other than for an outage
        self.retried: dict[int, list[Outcome]] = {}  # failures that were retried, likewise
        self.outages: set[int] = set()  # trials that the user has put down to an outage
        self.in_outage: set[int] = set()  # failures in a row that stopped a run
        self.counts = defaultdict[int, int](int)  # trials, by arm
        self.ends = defaultdict[int, int](int)  # by arm, its highest item plus 1
        self.last_result: float | None = None  # when it came
        self._seeded = (-1, 0)  # the latest seed, which a round asks for many times
        self._arrivals: list[int] = []  # each outcome's place in `order`
        self._places: dict[tuple[int, int], int] = {}  # trials by arm and item, as far as needed

    def apply(self, event: Event) -> None:
        """Take in an event about a trial."""
        kind, trial, _, data = event
        if kind not in _KINDS or trial is None:
            raise newer_format(f"an event of the kind {quote(kind)}")
        if trial == len(self.arms):
            self._add(data["arm"], data.get("item"))
            if self.spec.question.together:
                self.rounds.append(data.get("round", -1))
                if self.rounds[-1] == len(self.openers):
                    self.openers.append(trial)
                    self.round_of_item.setdefault(self.items[trial], self.rounds[-1])
            if kind in ("ask", "record"):
                self.order.append(trial)
        if kind == "ask":
            self.pending[trial] = event
            self.released.discard(trial)
        elif kind == "release":
            # Format 1 has no reason, but only a run's own trials were released without a person.
            owner = self.pending.pop(trial).data.get("owner")
            if not (data["exempt"] if data else owner):
                self.lost.add(trial)
            self._release(trial, data)
            self.ever_released.add(trial)
        elif kind == "outage":
            self.in_outage.add(trial)
        elif kind in ("correct", "retry"):
            old = self.outcomes[trial]
            assert old is not None
            self.replaced.setdefault(trial, []).append(old)
            self.rewritten.append(self._arrivals[trial])
            self._set_outcome(trial, data if kind == "correct" else None)
            if kind == "retry":
                if not ((data and data["exempt"]) or trial in self.in_outage):
                    self.retried.setdefault(trial, []).append(old)
                self.in_outage.discard(trial)
                self.order[self._arrivals[trial]] = None
                self._release(trial, data)
                self.ever_retried.add(trial)
        else:
            if kind == "import":
                self.imported[trial] = (event.time, data["row"])
            elif kind == "record":
                self.recorded.add(trial)
            elif self.pending.pop(trial, None) is None:
                self.released.remove(trial)
            self._set_outcome(trial, data if kind == "result" else data["outcome"])
            self._arrivals[trial] = len(self.order)
            self.order.append(~trial)
            self.last_result = event.time

    def _set_outcome(self, trial: int, outcome: Outcome | None) -> None:
        self.outcomes[trial] = outcome
        if outcome and "error" in outcome:
            self.failed.add(trial)
        else:
            self.failed.discard(trial)

    def _release(self, trial: int, reason: Any) -> None:
        self.released.add(trial)
        self.releases.append(trial)
        if reason and reason.get("outage"):
            self.outages.add(trial)

    def _add(self, arm: int, item: int | None) -> None:
        self.arms.append(arm)
        self.items.append(self.ends[arm] if item is None else item)
        self.ends[arm] = max(self.ends[arm], self.items[-1] + 1)
        self.outcomes.append(None)
        self._arrivals.append(-1)
        self.counts[arm] += 1

    def find(self, arm: int, item: int) -> int | None:
        """The trial of this arm on this item."""
        for trial in range(len(self._places), len(self.arms)):
            self._places[self.arms[trial], self.items[trial]] = trial
        return self._places.get((arm, item))

    def trial(self, trial: int) -> Trial:
        spec = self.spec
        name = spec.names[self.arms[trial]]
        item = _own(spec.items[self.items[trial]]) if spec.items else None
        its_round = self.rounds[trial] if self.rounds else None
        return Trial(trial, name, _own(spec.arms[name]), item, self.seed(trial), its_round)

    def seed(self, trial: int) -> int:
        """In rounds, all arms have the same one for an item, so that a pair shares it."""
        is_alone = self.spec.question.baseline is None and not self.rounds
        number = trial if is_alone else self.items[trial]
        if self._seeded[0] != number:
            self._seeded = number, trial_seed(self.spec.seed, number)
        return self._seeded[1]


def _own(value: Any) -> Any:
    """A copy that a measurement may pop from or append to."""
    return value.copy() if type(value) in (dict, list) else value
