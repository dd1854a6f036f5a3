"""Find so many arms that will do."""

from dataclasses import dataclass

import numpy as np

from feasarm.checks import Flags, Integers
from feasarm.compiled import Record, Records
from feasarm.goals.goal import Goal, all_settled


@dataclass(frozen=True)
class Enough(Goal):
    """Decided when `find` arms are accepted. Until then, those nearest to it fill the answer."""

    name = "enough"
    tries_every_arm = False

    @staticmethod
    def decide(candidates: Records, progress: Record) -> float:
        return 1.0 if progress.accepted >= progress.find or all_settled(progress) else 0.0

    def rests_on(self, statuses: Integers, chosen: Integers) -> Flags:
        if len(chosen) < self.find:
            return super().rests_on(statuses, chosen)
        return np.isin(np.arange(len(statuses)), chosen)
