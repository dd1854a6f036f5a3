"""`auto`, when trends leave only the arms on an edge to be measured."""

import math
from dataclasses import dataclass

from feasarm.checks import Floats
from feasarm.compiled import Record, Records
from feasarm.strategies.strategy import Strategy


@dataclass(frozen=True)
class AutoEdge(Strategy):
    """The arm that has had the least, of those that engine/edge.py has not set aside.

    Each of them must be settled in the end, and equal shares find out soonest if one is misplaced.
    """

    warmup = 0
    reads_gap = False
    skips_settled = starts_lazily = True
    round_margin = math.inf

    @staticmethod
    def priority(arm: Record, faces: Records, memory: Floats) -> float:
        return (arm.pulls + 1) * arm.weight if arm.open else math.inf
