"""`auto`, when any arms that will do are wanted."""

from dataclasses import dataclass
from typing import ClassVar

from feasarm.checks import Floats
from feasarm.compiled import Record, Records
from feasarm.strategies.optimism import (
    Optimism,
    log_price,
    optimistic_memory,
    when_settled,
    worst_effect,
)
from feasarm.strategies.strategy import Setting, Strategy


@dataclass(frozen=True)
class AutoEnough(Strategy):
    """The arm that, on an optimistic view, is cheapest to settle as feasible. There is no warm-up.

    When no arm is feasible, it comes round to settling them all, and takes a little more than the
    rule for that would.
    """

    warmup = 0
    reads_gap = False
    skips_settled = starts_lazily = True
    round_margin = 0.2
    _constants: ClassVar[Optimism] = Optimism(optimism=1.0, shrinking=3.0, exploration=2.0)

    def memory(self, setting: Setting) -> list[float]:
        return optimistic_memory(self._constants, setting)

    @staticmethod
    def priority(arm: Record, faces: Records, memory: Floats) -> float:
        if arm.settled or not arm.open:
            return when_settled(arm)
        return log_price(arm, worst_effect(arm, faces, memory, -1.0), 0.0, memory)
