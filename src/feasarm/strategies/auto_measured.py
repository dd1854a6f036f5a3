"""`auto`, when the best arms by a measured mean are wanted."""

import math
from dataclasses import dataclass

from feasarm.checks import Floats
from feasarm.compiled import Record, Records
from feasarm.compiled.arithmetic import log, sqrt
from feasarm.strategies.auto import Auto, Constants, distance, share_unseen

_PATIENCE = Constants().patience


@dataclass(frozen=True)
class AutoMeasured(Auto):
    """Each arm twice, then the least z + 0.69 ln(n · cost).

    A leader's z is its distance from infeasible. A rival's is the larger of its distances from
    feasible and from better than a leader; if that is the latter, its trial serves the duel, and
    goes to the leader whenever the leader lacks the next item.
    """

    _serves_duels = True
    _round_margin = 0.5

    @staticmethod
    def priority(arm: Record, faces: Records, memory: Floats) -> float:
        if not arm.open:
            return math.inf
        unseen = share_unseen(arm)
        z, _, violated = distance(faces, memory, float(arm.pending), 1 / unseen)
        if arm.worse > -1:
            worse = arm.worse * sqrt(arm.pulls / max(arm.pulls - arm.pending, 1))
            arm.duels = not violated or worse > z
            z = max(worse, z if violated else 0.0)
        elif arm.settled:  # it waits to be made a leader
            z = 0.0
        return z + _PATIENCE * log(max(arm.pulls - 1, 1) * unseen * arm.cost)
