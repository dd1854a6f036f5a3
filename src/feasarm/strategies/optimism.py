"""How many results an arm may yet take, on an optimistic view. It guides the rules that are greedy.

An arm's effect on a face is its mean's distance from the bound, over the root mean square of its
values about that bound. That has no unit, and lies between -1 and 1. A test needs about
2 ln(1/α) / effect² results. docs/auto.md has the rules, and how their constants were found.
"""

import math
from typing import NamedTuple

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, inline
from feasarm.compiled.arithmetic import log, sqrt, square
from feasarm.strategies.strategy import Setting


class Optimism(NamedTuple):
    optimism: float  # standard errors that are added to an effect
    shrinking: float  # results at the bound that each arm is taken to start with
    exploration: float  # results that each arm tried so far adds to the price of trying another
    least_z: float = 0.8  # Below this, optimism fades slowly, so no arm is given up for good.


_OPTIMISM, _SHRINKING, _EXPLORATION, _LEAST_Z, _THRESHOLD = range(5)
LAST_RESORT = 1e200  # a priority after every other but infinity


def optimistic_memory(constants: Optimism, setting: Setting) -> list[float]:
    level = (1 - (setting.confidence or 0.95)) / setting.arms
    return [*constants, 2 * (1.5 - math.log(level))]


@inline
def worst_effect(arm: Record, faces: Records, memory: Floats, side: float) -> float:
    """Of passing every face if `side` is -1, or of failing one if it is 1."""
    worst = -math.inf
    for face in faces:
        excess = face.excess + side * face.tolerance
        size = sqrt(face.squares / max(face.count, 1.0) + square(excess))
        effect = excess / size * face.count / (face.count + memory[_SHRINKING]) if size else 0.0
        worst = max(worst, effect + side * memory[_OPTIMISM] / sqrt(face.count + arm.pending + 3))
    return side * worst


@inline
def log_price(arm: Record, effect: float, fewest: float, memory: Floats) -> float:
    """The log of what it may cost to settle the arm, from its optimistic effect."""
    z = effect * sqrt(arm.pulls + 3.0)
    total = memory[_THRESHOLD] * (arm.pulls + 3) / square(max(z, memory[_LEAST_Z]))
    total = max(1 / (1 / total + 1 / arm.items), fewest)
    more = max(total - arm.pulls, arm.pulls if arm.pending and arm.pulls >= total else 0.1 * total)
    if arm.doubtful:  # Its values as seen say too little of how long it will take.
        more = max(more, arm.pulls)
    if arm.pulls == 0:  # arms are first tried in their order, so the index counts those tried
        more += memory[_EXPLORATION] * arm.index
    return log(more * arm.cost) + 2 * max(memory[_LEAST_Z] - z, 0.0)


@inline
def when_settled(arm: Record) -> float:
    """One that is still open is doubtful, and is measured if nothing else can decide it."""
    return LAST_RESORT * arm.pulls if arm.open else math.inf
