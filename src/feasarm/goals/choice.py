"""The one rule that chooses arms: for a study's answer, for the simulator's, and for leaders."""

from feasarm.checks import Integers
from feasarm.compiled import Record, Records, compilable
from feasarm.goals.goal import ACCEPTED, BEATEN

_TIE = 1e-13  # Merits that differ by less than this share tie, and then go by the arms' order.


@compilable
def choose(candidates: Records, progress: Record, chosen: Integers) -> int:
    """Write the answer, best first, and return its length. It is a guess until it is decided."""
    if progress.chooses:
        for arm in candidates:
            arm.eligible &= arm.status == ACCEPTED if progress.decided else arm.status != BEATEN
        return best_eligible(candidates, chosen[: progress.wanted])
    count = 0
    for at in range(len(candidates)):
        if candidates[at].guess > 0:
            chosen[count], count = at, count + 1
    return count


@compilable
def best_eligible(candidates: Records, best: Integers) -> int:
    """Fill `best` with the eligible arms of the least merits, and return how many there are."""
    count = 0
    for at in range(len(candidates)):
        if not candidates[at].eligible:
            continue
        merit, place = candidates[at].merit, count
        while place and merit + _TIE * abs(merit) < candidates[best[place - 1]].merit:
            place -= 1
            if place + 1 < len(best):
                best[place + 1] = best[place]
        if place < len(best):
            best[place], count = at, min(count + 1, len(best))
    return count
