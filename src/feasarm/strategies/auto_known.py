"""`auto`, when the best arms by a known number are wanted."""

import math
from dataclasses import dataclass

from feasarm.checks import Floats
from feasarm.compiled import Record, Records
from feasarm.strategies.strategy import Setting, Strategy

_PATIENCE = 1 / 3  # of the budget


@dataclass(frozen=True)
class AutoKnown(Strategy):
    """Settle the arms from the best on, and so never touch those past the answer.

    An arm on its bound would take everything. So one that has had a third of the budget waits
    until the arms behind it have given an answer to fall back on.
    """

    warmup = 0
    reads_gap = False
    skips_settled = starts_lazily = True

    def memory(self, setting: Setting) -> list[float]:
        return [_PATIENCE * setting.limit, setting.arms]

    @staticmethod
    def priority(arm: Record, faces: Records, memory: Floats) -> float:
        if not arm.open:
            return math.inf
        patience, arms = memory[0], memory[1]
        return arm.rank + (arms if arm.pulls * arm.cost > patience else 0.0)
