"""MD-APT (Katz-Samuels and Scott 2018, supplement F)."""

from dataclasses import dataclass

from feasarm.checks import Floats
from feasarm.compiled import Record, Records
from feasarm.compiled.arithmetic import sqrt
from feasarm.strategies.strategy import Strategy


@dataclass(frozen=True)
class MDAPT(Strategy):
    """Each arm once, then the least gap·sqrt(pulls).

    Gaps are in raw units, so it fails when metrics differ in scale. An arm whose sample mean
    lingers on the boundary can take most of the budget.
    """

    name = "md-apt"
    reads_faces = False

    @staticmethod
    def priority(arm: Record, faces: Records, memory: Floats) -> float:
        return arm.gap * sqrt(arm.pulls)
