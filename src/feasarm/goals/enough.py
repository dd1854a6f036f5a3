"""Find so many arms that will do."""

from dataclasses import dataclass

import numpy as np

from feasarm.checks import Flags, Integers
from feasarm.compiled import Record, Records
from feasarm.goals.goal import ACCEPTED, Field, Goal, best_first, falls_short


@dataclass(frozen=True)
class Enough(Goal):
    """Decided when `find` arms are accepted. Until then, those nearest to it fill the answer."""

    name = "enough"
    tries_every_arm = False

    @staticmethod
    def decide(candidates: Records, progress: Record) -> float:
        return 1.0 if progress.accepted >= progress.find or falls_short(progress) else 0.0

    def chosen(self, field: Field, decided: bool) -> Integers:
        firmness = np.where(field.standings == ACCEPTED, -field.grades, field.needed)
        return np.sort(best_first(firmness, field.eligible, self.find))

    def rests_on(self, field: Field, chosen: Integers) -> Flags:
        if len(chosen) < self.find:
            return super().rests_on(field, chosen)
        return np.isin(np.arange(len(field.standings)), chosen)
