"""placeholder"""

import math
from dataclasses import dataclass
import numpy as np
from feasarm.compiled import Record, Records
from feasarm.strategies.strategy import Setting, Strategy


@dataclass(frozen=True)
class Auto(Strategy):
    name = "auto"
    warmup = 2
    reads_gap = False

    def memory(self, setting):
        return np.zeros(setting.faces)

    @staticmethod
    def priority(arm, faces, memory):
        if arm.settled:
            return math.inf
        worst = -math.inf
        least = math.inf
        tot = 0.0
        for f in range(len(faces)):
            face = faces[f]
            var = (face.squares + 10 * memory[f]) / (face.count + 9) + 1e-300
            z = (abs(face.excess) + face.tolerance) * math.sqrt(face.count / var)
            if face.excess > 0:
                worst = max(worst, z)
            else:
                least = min(least, z)
        return (worst if worst >= 0 else least) + 0.6 * math.log(arm.pulls)

    @staticmethod
    def review(arms, faces, memory, stalled):
        for f in range(faces.shape[1]):
            s = 0.0
            n = 0.0
            for a in range(len(arms)):
                s += faces[a, f].squares
                n += max(faces[a, f].count - 1, 0)
            memory[f] = s / max(n, 1)
        return 0.0
