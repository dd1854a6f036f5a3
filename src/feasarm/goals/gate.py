"""Do all arms meet the requirements?"""

from dataclasses import dataclass

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.compiled import Record, Records
from feasarm.goals.every_arm import EveryArm
from feasarm.goals.goal import REJECTED, all_settled


@dataclass(frozen=True)
class Gate(EveryArm):
    """It passes when every arm is cleared, and fails at the first that is settled as infeasible.

    A wrong pass needs one particular bad arm to be cleared, however many arms there are. So
    clearing takes far fewer results than a verdict does.
    """

    name = "gate"
    clears = True

    @staticmethod
    def decide(candidates: Records, progress: Record) -> float:
        return 1.0 if progress.rejected or (progress.accepted and all_settled(progress)) else 0.0

    def rests_on(self, statuses: Integers, chosen: Integers) -> Flags:
        is_rejected: Flags = statuses == REJECTED
        return is_rejected if is_rejected.any() else super().rests_on(statuses, chosen)

    def must_settle(self, feasible: Flags, merits: Floats, costs: Floats) -> Floats:
        """Until the quickest failure is sure, the other arms are measured too."""
        first = np.where(feasible | (costs == 0), np.inf, costs).min(axis=1, keepdims=True)
        return np.asarray(np.minimum(first, costs) / np.where(costs > 0, costs, 1.0))
