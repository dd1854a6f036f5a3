"""As many settled arms as the budget allows."""

from dataclasses import dataclass
from typing import ClassVar

from feasarm.checks import Floats
from feasarm.compiled import Record, Records
from feasarm.errors import InputError
from feasarm.strategies.optimism import (
    Optimism,
    log_price,
    optimistic_memory,
    when_settled,
    worst_effect,
)
from feasarm.strategies.strategy import Setting, Strategy


@dataclass(frozen=True)
class Settle(Strategy):
    """The arm that, on an optimistic view, is cheapest to settle either way.

    It leaves the close calls for last, so on a tight budget its guesses about them are poor, and
    some arms may have no data.
    """

    name = "settle"
    warmup = 0
    reads_gap = False
    skips_settled = starts_lazily = reads_fewest = True
    round_margin = 0.2
    _constants: ClassVar[Optimism] = Optimism(optimism=1.0, shrinking=3.0, exploration=0.5)

    def memory(self, setting: Setting) -> list[float]:
        if setting.confidence is None:
            raise InputError("The strategy settle needs a confidence, as in confidence=0.95.")
        return optimistic_memory(self._constants, setting)

    @staticmethod
    def priority(arm: Record, faces: Records, memory: Floats) -> float:
        if arm.settled or not arm.open:
            return when_settled(arm)
        passing = worst_effect(arm, faces, memory, -1.0)
        failing = worst_effect(arm, faces, memory, 1.0)
        return log_price(arm, max(passing, failing), arm.fewest, memory)
