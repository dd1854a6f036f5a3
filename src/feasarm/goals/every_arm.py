"""Sort every arm."""

from dataclasses import dataclass

import numpy as np

from feasarm.compiled import Record, Records
from feasarm.goals.goal import Goal, Standing, all_settled
from feasarm.limits import LIMITS


@dataclass(frozen=True)
class EveryArm(Goal):
    """It is decided when each arm is settled. The answer is all that are feasible."""

    wanted: int = LIMITS["arms"]

    name = "all"
    chooses = False

    @staticmethod
    def decide(candidates: Records, progress: Record) -> float:
        return 1.0 if all_settled(progress) else 0.0

    def passes(self, gate: str, standing: Standing) -> bool | None:
        enough, ruined = (np.all, np.any) if gate == "all" else (np.any, np.all)
        if len(standing.meets) and enough(standing.meets):
            return True
        return False if ruined(standing.fails) else None
