"""MD-SAR (Katz-Samuels and Scott 2018, supplement E)."""

import math
from dataclasses import dataclass

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, compilable
from feasarm.errors import InputError
from feasarm.strategies.strategy import Setting, Strategy


@dataclass(frozen=True)
class MDSAR(Strategy):
    """In phase k, bring each active arm to n_k pulls, then retire the one with the largest gap.

    n_k = ceil((T - K) / (logbar(K)·(K + 1 - k))), for k = 1..K-1. A phase ends only when all of
    its results are in. Gaps are in raw units, and a retired arm never returns.
    """

    name = "md-sar"
    reads_faces = False
    uses_budget = True

    def memory(self, setting: Setting) -> Floats:
        """The current phase, every n_k, and room to rank the arms."""
        if setting.budget is None:
            raise InputError("md-sar plans its phases in measurements. With cost=, use 'auto'.")
        if setting.arms == 1:  # the paper has no phase for a lone arm, which gets everything
            return np.array([1.0, setting.budget, 0.0])
        active = np.arange(setting.arms, 1, -1)
        shares = (setting.budget - setting.arms) / ((0.5 + (1 / active).sum()) * active)
        quotas = np.maximum(np.ceil(shares * (1 - 1e-13)), 1)  # rounding must not lift a whole n_k
        return np.concatenate([[1.0], quotas, np.zeros(setting.arms)])

    @staticmethod
    def priority(arm: Record, faces: Records, memory: Floats) -> float:
        retired, quota = arm.note, memory[int(memory[0])]
        return math.inf if retired or arm.pulls >= quota else float(arm.pulls)

    @staticmethod
    def review(arms: Records, faces: Records, memory: Floats, stalled: int) -> float:
        # Phases with equal quotas need no pulls between them, so one heap of gaps serves them all.
        if stalled:
            _retire(arms, memory[: -len(arms)], memory[-len(arms) :])
        return 0.0


@compilable
def _retire(arms: Records, schedule: Floats, heap: Floats) -> None:
    """End phases until one asks for more pulls, or the last is reached."""
    size, fewest = 0, math.inf
    for arm in arms:
        if not arm.note:
            heap[size], size, fewest = arm.index, size + 1, min(fewest, arm.pulls)
    for node in range(size // 2 - 1, -1, -1):
        _sink(arms, heap, node, size)
    phase = first = int(schedule[0])
    while phase < len(schedule) - 1 and schedule[phase] <= max(schedule[first], fewest):
        arms[int(heap[0])].note = 1.0
        phase, size = phase + 1, size - 1
        heap[0] = heap[size]
        _sink(arms, heap, 0, size)
    schedule[0] = phase


@compilable
def _sink(arms: Records, heap: Floats, node: int, size: int) -> None:
    """Restore a heap of arm indexes that has the largest gap, then the first arm, on top."""
    while True:
        top = node
        for child in range(2 * node + 1, min(2 * node + 3, size)):
            lead = arms[int(heap[child])].gap - arms[int(heap[top])].gap
            if lead > 0 or (lead == 0 and heap[child] < heap[top]):
                top = child
        if top == node:
            return
        heap[node], heap[top], node = heap[top], heap[node], top
