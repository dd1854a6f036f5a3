"""Sort every arm."""

from dataclasses import dataclass

import numpy as np

from feasarm.checks import Integers
from feasarm.compiled import Record, Records
from feasarm.goals.goal import Field, Goal


@dataclass(frozen=True)
class EveryArm(Goal):
    """Decided when each arm is settled. The answer is all that are feasible."""

    name = "all"
    chooses = False

    @staticmethod
    def decide(candidates: Records, progress: Record) -> float:
        return 1.0 if progress.open == 0 else 0.0

    def chosen(self, field: Field, decided: bool) -> Integers:
        return np.flatnonzero(field.looks_feasible)
