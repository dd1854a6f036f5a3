"""Equal allocation."""

from dataclasses import dataclass

from feasarm.checks import Floats
from feasarm.compiled import Record, Records
from feasarm.strategies.strategy import Strategy


@dataclass(frozen=True)
class Uniform(Strategy):
    """Round robin. It spends as much on an obvious arm as on a close one, settled or not."""

    name = "uniform"
    reads_gap = reads_faces = False
    serves_duels = True

    @staticmethod
    def priority(arm: Record, faces: Records, memory: Floats) -> float:
        return float(arm.pulls)
