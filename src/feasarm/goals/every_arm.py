"""Sort every arm."""

from dataclasses import dataclass

from feasarm.compiled import Record, Records
from feasarm.goals.goal import Goal, all_settled


@dataclass(frozen=True)
class EveryArm(Goal):
    """It is decided when each arm is settled. The answer is all that are feasible."""

    find: int = 0
    name = "all"

    @staticmethod
    def decide(candidates: Records, progress: Record) -> float:
        return 1.0 if all_settled(progress) else 0.0
