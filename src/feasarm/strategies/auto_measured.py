"""`auto`, when the best arms by a measured mean are wanted."""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Record, Records
from feasarm.compiled.arithmetic import log, sqrt, square
from feasarm.strategies.auto import Auto, Constants, distance, review_pools, share_unseen
from feasarm.strategies.strategy import Setting

_PATIENCE = Constants().patience
_CROWDING = 64.0  # the penalty of an arm that has had the whole budget
_FIRST_GREED, _LAST_GREED, _LIMIT, _GREED = range(-4, 0)  # These are the last places in memory.


@dataclass(frozen=True)
class AutoMeasured(Auto):
    """Each arm twice, then the least z + 0.69 ln(n · cost).

    A leader's z is its distance from infeasible. A rival's is the larger of its distances from
    feasible and from better than a leader; if that is the latter, its trial serves the duel, and
    goes to the leader whenever the leader lacks the next item. The distance from a leader counts
    for more as the budget runs out, since a long shot could then no longer catch up. An arm's share
    of the budget counts against it, so that a near tie cannot starve one that began unluckily.
    """

    uses_budget = serves_duels = True
    round_margin = 0.5
    _greed: ClassVar[tuple[float, float]] = (1.4, 3.5)  # with none of the budget spent, and all

    def memory(self, setting: Setting) -> Floats:
        return np.append(super().memory(setting), [*self._greed, setting.limit, self._greed[0]])

    @staticmethod
    def priority(arm: Record, faces: Records, memory: Floats) -> float:
        if not arm.open:
            return math.inf
        unseen = share_unseen(arm)
        z, _, violated = distance(faces, memory, float(arm.pending), 1 / unseen)
        if arm.worse > -1:
            behind = arm.behind * sqrt(arm.pulls / max(arm.pulls - arm.pending, 1))
            arm.duels = not violated or arm.worse > z
            z = max(memory[_GREED] * behind, z if violated else 0.0)
        elif arm.settled:  # It waits to be made a leader.
            z = 0.0
        z += _CROWDING * square(arm.pulls * arm.cost / memory[_LIMIT])
        return z + _PATIENCE * log(max(arm.pulls - 1, 1) * unseen * arm.cost)

    @staticmethod
    def review(arms: Records, faces: Records, memory: Floats, stalled: int) -> float:
        review_pools(faces, memory)
        spent = 0.0
        for arm in arms:
            spent += arm.pulls * arm.cost
        rise = (memory[_LAST_GREED] - memory[_FIRST_GREED]) * min(spent / memory[_LIMIT], 1.0)
        memory[_GREED] = memory[_FIRST_GREED] + rise
        return 0.0
