"""`auto`, when the question is whether all arms will do."""

import math
from dataclasses import dataclass

from feasarm.checks import Floats
from feasarm.compiled import Record, Records
from feasarm.compiled.arithmetic import log
from feasarm.strategies.strategy import Strategy

_HEAD_START = 20.0  # times the others' results. It is limited, as the arm may sit on its bound.


@dataclass(frozen=True)
class AutoGate(Strategy):
    """Every arm must be measured for a pass, so they take turns. One that looks bad goes first."""

    reads_gap = False
    skips_settled = True
    round_margin = math.inf

    @staticmethod
    def priority(arm: Record, faces: Records, memory: Floats) -> float:
        if not arm.open:
            return math.inf
        looks_bad = False
        for face in faces:
            looks_bad |= face.violated
        # Many trials of it at once would be wasted if it has only been unlucky.
        is_urgent = looks_bad and 2 * arm.pending <= arm.pulls
        return log((arm.pulls + 1) * arm.cost / (_HEAD_START if is_urgent else 1.0))
