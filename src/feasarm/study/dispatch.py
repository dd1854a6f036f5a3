"""Which trials a study hands out next: released ones first, and then new ones."""

import heapq
import math

from feasarm.study.driver import Driver
from feasarm.study.ledger import Ledger
from feasarm.study.neighbour_watch import NeighbourWatch
from feasarm.study.one_arm import OneArm


class Dispatch:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self.driver, self._one_arm = ledger, Driver(ledger), OneArm(ledger)
        self.neighbours = NeighbourWatch(ledger, self.driver)
        self._heap, self._aside = list[int](), list[int]()
        self._releases, self._reopened = 0, (0, 0)

    def room(self) -> float:
        """How many trials the budget would pay for, new or released.

        The engine counts released ones as under way, and so has set money aside for them.
        """
        engine, released = self.driver.follow(), len(self._ledger.released)
        return engine.room() + (min(released, 1) if engine.design.counts_rounds else released)

    def choose(self, count: int) -> list[tuple[int, int]]:
        """Up to `count` new trials, as arm and item. The caller must next log their asks."""
        self.neighbours.look_if_due()
        if (chosen := self.driver.choose(count)) or not count:
            return chosen
        return self.driver.choose(count) if self._goes_on_after_all() else []

    def whole_round(self) -> tuple[list[int], list[tuple[int, int]]]:
        """The released trials of one round or, if none is wanted, the trials of a new one."""
        ledger = self._ledger
        if again := self.again(1):
            wanted = ledger.rounds[again[0]]
            return sorted(each for each in ledger.released if ledger.rounds[each] == wanted), []
        self.neighbours.look_if_due()
        if new := self.driver.follow().next_round():
            return [], new
        return [], self.driver.follow().next_round() if self._goes_on_after_all() else []

    def _goes_on_after_all(self) -> bool:
        """Before the study ends, whether a last look finds that its results follow each other."""
        is_ending = not self._ledger.pending or self.driver.follow().decided
        return is_ending and self.neighbours.look()

    def of_arm(self, arm: int, count: int) -> tuple[list[int], list[tuple[int, int]]]:
        """What `again` and `choose` give, but of this arm alone."""
        if not self.driver.follow().wants(arm):
            self.neighbours.look(arm)
        count = math.ceil(min(count, self.room()))
        again, items = self._one_arm.pick(arm, count, self.driver.follow())
        return again, [(arm, item) for item in items]

    def again(self, count: int) -> list[int]:
        """Up to `count` released trials, lowest id first. They stay until they are asked for.

        One whose arm needs no more is set aside until that may have changed.
        """
        ledger, heap = self._ledger, self._heap
        if not ledger.released:
            return []
        count, engine = math.ceil(min(count, self.room())), self.driver.follow()
        returning, self._releases = ledger.releases[self._releases :], len(ledger.releases)
        if self._reopened != (reopened := (self.driver.returns, engine.reopened)):
            returning, self._aside, self._reopened = returning + self._aside, [], reopened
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
