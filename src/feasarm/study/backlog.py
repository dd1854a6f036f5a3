"""Released trials, in the order in which they are handed out again."""

import heapq

from feasarm.engine.engine import Engine
from feasarm.study.ledger import Ledger


class Backlog:
    """Lowest id first. A trial whose arm needs no more is set aside until that changes."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._heap, self._aside = ledger, list[int](), list[int]()
        self._releases = self._reopened = 0

    def reconsider(self) -> None:
        """The engine has gone back, so any arm may be wanted again."""
        self._reopened = -1

    def first(self, count: int, engine: Engine) -> list[int]:
        """Up to `count` of the wanted ones. They stay until they are asked for."""
        ledger, heap = self._ledger, self._heap
        returning, self._releases = ledger.releases[self._releases :], len(ledger.releases)
        if self._reopened != engine.reopened:
            returning, self._aside, self._reopened = returning + self._aside, [], engine.reopened
        for trial in returning:
            heapq.heappush(heap, trial)
        found: dict[int, None] = {}
        while heap and len(found) < count:
            if (trial := heapq.heappop(heap)) not in ledger.released:
                continue
            if engine.wants(ledger.arms[trial]):
                found[trial] = None
            else:
                self._aside.append(trial)
        for trial in found:
            heapq.heappush(heap, trial)
        return list(found)
