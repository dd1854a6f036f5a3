"""The static oracle (Katz-Samuels and Scott 2018, Proposition 1)."""

from dataclasses import dataclass

from feasarm.checks import Floats
from feasarm.compiled import Record, Records
from feasarm.errors import InputError
from feasarm.strategies.strategy import Setting, Strategy


@dataclass(frozen=True)
class Oracle(Strategy):
    """Pulls in proportion to the true gap⁻², and at least one an arm. For the simulator only."""

    name = "oracle"
    reads_gap = reads_faces = False

    def memory(self, setting: Setting) -> Floats:
        if setting.gaps is None:
            raise InputError("oracle needs the true means, so it runs only in the simulator.")
        return setting.gaps**2 + 1e-280  # arms with no gap at all share the budget equally

    @staticmethod
    def priority(arm: Record, faces: Records, memory: Floats) -> float:
        return (arm.pulls + 0.5) * memory[arm.index]
