"""Under trends, about how many more results an arm's verdict would take.

With a short budget that decides how near to the edge the measured arms can be. An arm with few
results is taken to be clearer than its neighbour on the side of the edge, and by less on a finer
grid.
"""

import math

from feasarm.compiled import compilable, inline
from feasarm.compiled.arithmetic import log
from feasarm.engine.state import State
from feasarm.evidence.forecast import by_bets, by_t_test
from feasarm.evidence.student import MINIMUM

_COARSE = 24  # With so many steps in the grid, each goes half way to the best possible mean.
_PRIOR = 5.0  # results that this guess counts for
_TELLING = 4  # Fewer unbounded values say too little of their spread.


@inline
def _limits(state: State, face: int, passes: bool) -> tuple[float, float]:
    """How far a value can be on the verdict's side of the bound, and on the other."""
    limits = state.trends.faces[face]
    return (-limits.low, limits.high) if passes else (limits.high, -limits.low)


@inline
def _is_bounded(state: State, face: int) -> bool:
    limits = state.trends.faces[face]
    return (
        state.evidence.tests[2 * face].limited
        and -math.inf < limits.low < 0 < limits.high < math.inf
    )


@inline
def _clearest(state: State, face: int, passes: bool) -> float:
    """How far from the bound the grid's end is on this side. No arm is clearer than that."""
    room = _limits(state, face, passes)[0]
    for line in state.trends.checks:
        end = state.faces[line.easy if passes else line.hard, face]
        if line.face == face and end.count and end.violated != passes:
            room = min(room, abs(end.excess))
    return room


@compilable
def likely_room(state: State, face: int, arm: int, passes: bool, inner: float) -> float:
    """How far its mean is from the bound, on the verdict's side. `inner` is its neighbour's."""
    own = state.faces[arm, face]
    seen = -own.excess if passes else own.excess
    if not _is_bounded(state, face):
        return seen
    share = _COARSE / (_COARSE + state.trends.upkeep[0].steps)
    guess = max(inner, 0.0) + share * (_clearest(state, face, passes) - max(inner, 0.0))
    return (_PRIOR * guess + own.count * seen) / (_PRIOR + own.count)


@compilable
def price(state: State, face: int, arm: int, passes: bool, room: float) -> float:
    """The further results that it would take, with its mean so far from the bound."""
    own, nats = state.faces[arm, face], -log(state.evidence.tallies[arm, 2 * face].level)
    if not _is_bounded(state, face):
        if own.count < _TELLING:
            return 0.0
        room = max(room + own.tolerance, 1e-100)
        return by_t_test(room, own.squares / own.count, nats) - own.count
    best, worst = _limits(state, face, passes)
    variance = max((best - room) * (room + worst), 0.0)
    total = by_bets(max(room + own.tolerance, 1e-9 * best), variance, worst, nats)
    return max(total - own.count, 0.1 * total)


@compilable
def least(state: State, face: int, passes: bool) -> float:
    """What the clearest arm would take."""
    if not _is_bounded(state, face):
        return float(MINIMUM)
    (best, worst), room = _limits(state, face, passes), _clearest(state, face, passes)
    nats = -log(state.evidence.tallies[0, 2 * face].level)
    return by_bets(max(room, 1e-9 * best), (best - room) * (room + worst), worst, nats)
