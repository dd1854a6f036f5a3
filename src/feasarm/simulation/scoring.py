"""Whether a game's answer is wrong."""

import math
from typing import NamedTuple

from feasarm.checks import Flags, Floats, Integers
from feasarm.compiled import compilable
from feasarm.engine.answer import answer
from feasarm.engine.state import State
from feasarm.goals.goal import BASELINE


class Truth(NamedTuple):
    sides: Integers  # 1 where an arm must be accepted, -1 where it must be rejected
    merits: Floats  # by the objective, where less is better; all 0 if there is none
    best: float  # the mean merit of the right answer
    chosen: Flags  # scratch, for the arms in a game's answer


@compilable
def shortfall(truth: Truth) -> float:
    """After `is_wrong`: how much worse the feasible arms that it chose are than the best ones."""
    total, count = 0.0, 0
    for arm in range(len(truth.sides)):
        if truth.chosen[arm] and truth.sides[arm] >= 0:
            total, count = total + truth.merits[arm], count + 1
    return max(total / count - truth.best, 0.0) if count else 0.0


@compilable
def is_wrong(state: State, truth: Truth, errors: Floats, weight: float) -> bool:
    """Adds `weight` to the `errors` of each arm that is wrongly in the answer, or out of it."""
    progress, count, worst = state.game[0].progress, answer(state), -math.inf
    for arm in range(len(truth.chosen)):
        truth.chosen[arm] = False
    for arm in state.best[:count]:
        truth.chosen[arm], worst = True, max(worst, truth.merits[arm])
    wrong, has_room, least = False, count < progress.wanted, 1
    for arm in range(len(truth.sides)):
        is_better = worst - truth.merits[arm] > progress.tolerance + 1e-12 * abs(worst)
        missed = truth.sides[arm] > 0 and not truth.chosen[arm] and (has_room or is_better)
        if missed or (truth.sides[arm] < 0 and truth.chosen[arm]):
            wrong = True
            errors[arm] += weight
        least = min(least, truth.sides[arm] if state.candidates[arm].status != BASELINE else 1)
    if progress.clears:  # Its answer is only whether all arms will do.
        candidates = progress.open + progress.accepted + progress.doubtful + progress.stalled
        passes = not progress.rejected and (progress.decided or count >= candidates)
        return least < 0 if passes else least > 0
    return wrong
