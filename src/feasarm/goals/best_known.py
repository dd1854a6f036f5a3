"""Find the best arms that will do, by a number that is known without measuring, such as a price."""

from dataclasses import dataclass

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.compiled import Record, Records
from feasarm.goals.goal import ACCEPTED, OPEN, STALLED, Goal, all_settled


@dataclass(frozen=True)
class BestKnown(Goal):
    """Decided when `wanted` arms are accepted, and no open one is better than the last of them."""

    values: tuple[float, ...] = ()  # for each arm; less is better

    name = "best known"
    tries_every_arm = False

    @staticmethod
    def decide(candidates: Records, progress: Record) -> float:
        if progress.accepted < progress.wanted and not candidates[candidates[-1].ranked].unneeded:
            return 1.0 if all_settled(progress) else 0.0
        found, last, waiting = 0, np.inf, False
        for place in candidates:
            arm = candidates[place.ranked]
            arm.unneeded, found = found >= progress.wanted, found + int(arm.status == ACCEPTED)
            if found == progress.wanted and not arm.unneeded:
                last = arm.merit
        for arm in candidates:
            arm.unneeded |= progress.tolerance > 0 and arm.merit >= last - progress.tolerance
            waiting |= arm.status in (OPEN, STALLED) and not arm.unneeded
        progress.needs_changed = True
        return 1.0 if all_settled(progress) or (last < np.inf and not waiting) else 0.0

    def merits(self) -> Floats:
        return np.array(self.values)

    def rests_on(self, statuses: Integers, chosen: Integers) -> Flags:
        if len(chosen) < self.wanted:
            return super().rests_on(statuses, chosen)
        merits, arms, last = self.merits(), np.arange(len(self.values)), chosen[-1]
        tied = (merits == merits[last]) & (arms < last) & (self.tolerance == 0)
        better = (merits < merits[last] - self.tolerance) | tied
        return super().rests_on(statuses, chosen) & (better | np.isin(arms, chosen))

    def must_settle(self, feasible: Flags, merits: Floats, costs: Floats) -> Floats:
        last = self._last_place(ranked := np.where(feasible, merits, np.inf))
        return np.where((ranked <= last) | (merits < last - self.tolerance), 1.0, 0.0)
