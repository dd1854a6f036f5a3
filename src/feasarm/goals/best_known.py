"""Find the best arms that will do, by a number that is known without measuring, such as a price."""

from dataclasses import dataclass

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.compiled import Record, Records
from feasarm.goals.goal import ACCEPTED, OPEN, Field, Goal, best_first, falls_short


@dataclass(frozen=True)
class BestKnown(Goal):
    """Decided when `find` arms are accepted, and no open one is better than the last of them."""

    values: tuple[float, ...] = ()  # for each arm; less is better

    name = "best known"
    tries_every_arm = False

    @staticmethod
    def decide(candidates: Records, progress: Record) -> float:
        if progress.accepted < progress.find and not candidates[candidates[-1].ranked].spare:
            return 1.0 if falls_short(progress) else 0.0
        found, last, waiting = 0, np.inf, False
        for place in candidates:
            arm = candidates[place.ranked]
            arm.spare, found = found >= progress.find, found + int(arm.standing == ACCEPTED)
            if found == progress.find and not arm.spare:
                last = arm.merit
        for arm in candidates:
            arm.spare |= progress.tolerance > 0 and arm.merit >= last - progress.tolerance
            waiting |= arm.standing == OPEN and not arm.spare
        progress.respared = True
        return 1.0 if falls_short(progress) or (last < np.inf and not waiting) else 0.0

    def merits(self) -> Floats:
        return np.array(self.values)

    def chosen(self, field: Field, decided: bool) -> Integers:
        among = field.standings == ACCEPTED if decided else field.eligible
        return best_first(field.merits, among, self.find)

    def rests_on(self, field: Field, chosen: Integers) -> Flags:
        if len(chosen) < self.find:
            return super().rests_on(field, chosen)
        arms, last = np.arange(len(self.values)), chosen[-1]
        tied = (field.merits == field.merits[last]) & (arms < last) & (self.tolerance == 0)
        better = (field.merits < field.merits[last] - self.tolerance) | tied
        return super().rests_on(field, chosen) & (better | np.isin(arms, chosen))
