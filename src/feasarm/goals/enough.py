"""Find so many arms that will do."""

from dataclasses import dataclass

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.compiled import Record, Records
from feasarm.goals.every_arm import EveryArm
from feasarm.goals.goal import Goal, Standing, all_settled

_SEARCH = 1.8  # times what the easiest arms take, since the search for them costs too


@dataclass(frozen=True)
class Enough(Goal):
    """Decided when `wanted` arms are accepted. Until then, those nearest to it fill the answer."""

    name = "enough"
    tries_every_arm = False
    guesses_by_nearness = True
    misfit = 0.85  # A search may be lucky, or stay with hard arms.

    @staticmethod
    def decide(candidates: Records, progress: Record) -> float:
        return 1.0 if progress.accepted >= progress.wanted or all_settled(progress) else 0.0

    def rests_on(self, statuses: Integers, chosen: Integers) -> Flags:
        if len(chosen) < self.wanted:
            return super().rests_on(statuses, chosen)
        return np.isin(np.arange(len(statuses)), chosen)

    def in_order(self, chosen: Integers) -> Integers:
        return np.sort(chosen)

    def must_settle(self, feasible: Flags, merits: Floats, costs: Floats) -> Floats:
        last = self._last_place(ranked := np.where(feasible, costs, np.inf))
        return np.where(last < np.inf, np.where(ranked <= last, _SEARCH, 0.0), 1.0)


@dataclass(frozen=True)
class AnyArm(Enough):
    """The gate "any". One arm that will do says nothing of the gate "all"."""

    def passes(self, gate: str, standing: Standing) -> bool | None:
        if gate == "all":
            return EveryArm().passes(gate, standing)
        return super().passes(gate, standing)
