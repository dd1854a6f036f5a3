"""Whether the two ends of the grid bear out the direction in which a trend was declared."""

import math

from feasarm.compiled import Record, compilable, inline
from feasarm.compiled.arithmetic import sqrt, square
from feasarm.engine import spending
from feasarm.engine.state import State
from feasarm.engine.trend_state import CHECKING, ON_EDGE, Trends
from feasarm.evidence import leaning

_FEWEST_CHECKED, _CHECKING_SHARE = 3, 0.25  # results of an arm, and the most of the budget


@inline
def check(state: State) -> None:
    """Measure a line's two ends until they show the trend's direction, or plainly show none."""
    trends, budget = state.trends, state.game[0].budget
    for line in trends.checks:
        for arm in (line.easy, line.middle, line.hard):
            if state.arms[arm].role == CHECKING:
                state.arms[arm].role = ON_EDGE
    for line in trends.checks:
        line.is_done |= not trends.holds[line.face, line.axis] or _has_shown(state, line)
        line.is_done |= budget.costs.spent >= _CHECKING_SHARE * budget.limit
        if not line.is_done:
            state.arms[line.easy].role = state.arms[line.hard].role = CHECKING
            if state.arms[line.middle].pulls < _FEWEST_CHECKED:
                state.arms[line.middle].role = CHECKING


@inline
def take_in(state: State, arm: int) -> None:
    """If this arm is the end of a line, note whether the two ends run against the trend.

    That is stored, since working it out for each arm at each step is slow on a large grid.
    """
    for line in state.trends.checks:
        if arm in (line.easy, line.hard):
            easy, hard = state.faces[line.easy, line.face], state.faces[line.hard, line.face]
            is_measured = min(easy.count, hard.count) >= _FEWEST_CHECKED
            line.is_reversed = (
                is_measured and hard.excess < easy.excess and not _has_shown(state, line)
            )


@inline
def is_reversed_end(trends: Trends, arm: int) -> bool:
    found = False
    for at in range(len(trends.checks)):
        line = trends.checks[at]
        is_end = (arm == line.easy) | (arm == line.hard)
        found |= is_end & line.is_reversed & trends.holds[line.face, line.axis]
    return found


@compilable
def _has_shown(state: State, line: Record) -> bool:
    """The harder end must lead by less as results grow, so that a flat trend ends this too."""
    limits, count, variance = state.trends.faces[line.face], math.inf, 1e-300
    for arm in (line.easy, line.hard):
        view, own = state.arms[arm], state.faces[arm, line.face]
        if not spending.has_room(state, arm) or view.pulls - view.pending > 4 * own.count + 4:
            return True
        least, most = leaning.mean_range(own, limits.high, limits.low, 1.0)
        count, variance = min(count, own.count), variance + square((most - least) / 2)
    gap = state.faces[line.hard, line.face].excess - state.faces[line.easy, line.face].excess
    return count >= _FEWEST_CHECKED and gap / sqrt(variance) >= 3 - sqrt(count) / 3
