"""MD-UCBE (Katz-Samuels and Scott 2018, supplement D)."""

from dataclasses import dataclass

import numpy as np

from feasarm import checks
from feasarm.checks import Floats
from feasarm.compiled import Record, Records
from feasarm.compiled.arithmetic import sqrt
from feasarm.errors import InputError
from feasarm.strategies.strategy import Setting, Strategy


@dataclass(frozen=True)
class MDUCBE(Strategy):
    """Each arm once, then the least gap - sqrt(a / pulls).

    Give `a`, or the `hardness` H, for a = multiplier·(25/36)(T - K) / H. With neither, the
    simulator supplies the true H. Too small an `a` never revisits an arm that started badly.
    """

    a: float | None = None
    hardness: float | None = None
    multiplier: float = 1.0

    name = "md-ucbe"
    reads_faces = False
    uses_budget = True

    def __post_init__(self) -> None:
        if self.a is not None and self.hardness is not None:
            raise InputError("Give md-ucbe either a or hardness, not both.")
        if self.a is not None:
            object.__setattr__(self, "a", checks.real("a", self.a, 0))
        if self.hardness is not None:
            object.__setattr__(self, "hardness", checks.positive("hardness", self.hardness))
        object.__setattr__(self, "multiplier", checks.positive("multiplier", self.multiplier))

    def memory(self, setting: Setting) -> list[float]:
        if self.a is not None:
            return [self.multiplier * self.a]
        hardness = self.hardness
        if hardness is None and setting.gaps is not None:
            with np.errstate(divide="ignore"):
                hardness = float((setting.gaps**-2.0).sum())
        if hardness is None or setting.budget is None:
            raise InputError(
                "md-ucbe needs its parameter a, or the hardness H and a budget in measurements. "
                "Write strategy='md-ucbe:a=2' or 'md-ucbe:hardness=800', or use 'auto'."
            )
        return [self.multiplier * 25 / 36 * (setting.budget - setting.arms) / hardness]

    @staticmethod
    def priority(arm: Record, faces: Records, memory: Floats) -> float:
        return arm.gap - sqrt(memory[0] / arm.pulls)
