"""Under trends, which arms are worth measuring: those on the edge between passing and failing.

Each arm leans one way by its own results and by those of harder and easier arms. While some lean
neither way, the one in their middle is measured, as in a binary search. Then it is the hardest
arms that look feasible and the easiest that look infeasible, whose verdicts imply the rest. If
the budget would not settle those, it is the nearest ones that it would: first one arm on each side,
cheaply, and then arms between them. No choice made here can break the guarantee.
"""

import math

from feasarm.compiled import compilable, inline
from feasarm.compiled.arithmetic import sqrt, square
from feasarm.engine import affording, directions, spending
from feasarm.engine.state import State
from feasarm.engine.trend_state import ASIDE, ON_EDGE, SPLITTING, easier_than
from feasarm.evidence import leaning
from feasarm.requirements.ordering import NOBODY

_LEANS = 0.7  # A score is about a log of odds, and a smaller one leans neither way.
# A probe of an arm takes a share of what the budget has left or, if that is more, of the least that
# a verdict takes. A short one also leaves a share of the grid's steps unsearched.
_PROBING_SHARE, _PROBING_PRICE, _GAP = 0.02, 0.15, 0.06
_SHORTEST_PROBE, _LONGEST_PROBE = 3.0, 16.0
_FEWEST_STUCK, _BACKUP = 100, 3.0  # The neighbours of a stuck arm get a third as much.

# The first verdict on a side may take this share of the budget, or so many times the least
# possible.
_FIRST_SHARE, _FIRST_PRICE = 0.4, 1.5

# These are the columns of the scratch array, and the sides that an arm can be on.
_SIDE, _COVER, _BELOW, _ABOVE, _ROOM = range(5)
_NOT_WANTED, _UNKNOWN, _FEASIBLE = -3, -2, -1  # Otherwise the side is its first broken face.


def survey(state: State, sets_roles: int) -> float:
    """Work out every arm's scores and, if asked to, its role."""
    state.trends.upkeep[0].probe = _probe(state)
    for face in range(len(state.trends.faces)):
        _score(state, face)
    if sets_roles:
        if state.trends.upkeep[0].sets_aside:
            _find_edge(state)
        directions.check(state)
    return 0.0


@inline
def _score(state: State, face: int) -> None:
    """If an arm is broken, so are all harder ones: their evidence counts, along the best chain."""
    trends, work = state.trends, state.trends.work
    claims, order = trends.claims[face], trends.order[trends.faces[face].kind]
    for arm in order:
        claims[arm].score, work[arm, _BELOW], work[arm, _ABOVE] = _own_score(state, face, arm), 0, 0
        for axis in range(trends.holds.shape[1]):
            other = easier_than(trends, face, arm, axis)
            if other != NOBODY:
                work[arm, _BELOW] = max(
                    work[arm, _BELOW], work[other, _BELOW] - claims[other].score
                )
    for arm in order[::-1]:
        for axis in range(trends.holds.shape[1]):
            other = easier_than(trends, face, arm, axis)
            if other != NOBODY:
                work[other, _ABOVE] = max(
                    work[other, _ABOVE], work[arm, _ABOVE] + claims[arm].score
                )
        claims[arm].score += work[arm, _ABOVE] - work[arm, _BELOW]


@inline
def _probe(state: State) -> float:
    length = max(_PROBING_SHARE * spending.room(state.game[0].budget), _SHORTEST_PROBE)
    for face in range(len(state.trends.faces)):
        for passes in (True, False):
            length = max(length, _PROBING_PRICE * affording.least(state, face, passes))
    return min(length, _LONGEST_PROBE)


@inline
def _own_score(state: State, face: int, arm: int) -> float:
    view, lead = state.arms[arm], state.trends.claims[face, arm].lead
    if not view.pulls:
        return 0.0
    if spending.is_failing(state, arm):  # It may be overloaded, and would pass nothing on.
        return -_LEANS
    least = _LEANS if state.faces[arm, face].count >= state.trends.upkeep[0].probe else 0.0
    return math.copysign(max(square(lead) / 2, 1.01 * least), lead) if lead else 0.0


@inline
def guess(state: State, arm: int) -> int:
    """As `guessing.guess`, from the scores."""
    found = 1
    for face in range(len(state.trends.faces)):
        score = state.trends.claims[face, arm].score
        found = min(found, 1 if score > 0 else -1 if score < 0 else 0)
    return found


@inline
def _find_edge(state: State) -> None:
    work, progress, found, last = state.trends.work, state.game[0].progress, 0, math.inf
    is_ranked = progress.chooses and not len(state.leaders.arms)
    for place in range(len(state.arms)):
        arm = state.candidates[place].ranked if progress.is_known else place
        view, side, merit = state.arms[arm], _side(state, arm), state.candidates[arm].merit
        is_worse = progress.is_known and found >= progress.wanted
        if (
            is_ranked
            and side == _FEASIBLE
            and not is_worse
            and (view.settled > 0 or _can_settle(state, arm))
        ):
            found, last = found + 1, merit
        work[arm, _SIDE] = side if view.open and not is_worse else _NOT_WANTED
        view.role, view.weight = ASIDE, 1.0
    if is_ranked and found >= progress.wanted:
        for arm in range(len(state.arms)):
            is_close = state.candidates[arm].merit >= last - progress.tolerance
            is_as_good = progress.tolerance > 0 and is_close
            if work[arm, _SIDE] != _FEASIBLE and (is_as_good or not progress.is_known):
                work[arm, _SIDE] = _NOT_WANTED
    left = spending.room(state.game[0].budget)
    for stretch in (1.0, 2.0, 8.0, math.inf):  # If nothing is affordable, the least dear go on.
        marked = 0
        for face in range(len(state.trends.faces)):
            for passes in (True, False):
                most = stretch * _allowance(state, face, passes, max(left, 1.0))
                marked += _mark_uncovered(state, face, _FEASIBLE if passes else face, most)
        if marked:
            break
    for face in range(len(state.trends.faces)):
        if _is_directed(state, face):
            upkeep = state.trends.upkeep[0]
            is_short = marked and upkeep.probe < _LONGEST_PROBE
            _mark_middles(state, face, max(int(_GAP * upkeep.steps), 2) if is_short else 1)


@compilable
def _allowance(state: State, face: int, passes: bool, left: float) -> float:
    """The most results that an arm on this side may yet need."""
    if not _is_directed(state, face):  # No other arm's verdict could stand in for its own.
        return math.inf
    has_pass = has_failure = False
    for claim in state.trends.claims[face]:
        has_pass, has_failure = has_pass or claim.source > 0, has_failure or claim.source < 0
    if has_pass and has_failure:
        return left
    if has_pass if passes else has_failure:  # The other side comes first.
        return left * _FIRST_SHARE
    return max(left * _FIRST_SHARE, _FIRST_PRICE * affording.least(state, face, passes))


@inline
def _side(state: State, arm: int) -> int:
    """One that has had its turn, or can have none, is not left unknown."""
    view, side = state.arms[arm], _FEASIBLE
    is_probed = view.pulls - view.pending >= state.trends.upkeep[0].probe
    had_turn = is_probed or not spending.has_room(state, arm)
    leans = 0.0 if had_turn else _LEANS
    for face in range(len(state.trends.faces)):
        score = state.trends.claims[face, arm].score
        if score < -leans:
            return face
        if score < leans and _is_directed(state, face):
            side = _UNKNOWN
    return side


@inline
def _is_directed(state: State, face: int) -> bool:
    is_directed = False
    for holds in state.trends.holds[face, :-1]:
        is_directed |= holds
    return is_directed


@compilable
def _can_settle(state: State, arm: int) -> bool:
    return state.arms[arm].open and spending.has_room(state, arm) and not _is_stuck(state, arm)


@inline
def _is_stuck(state: State, arm: int) -> bool:
    """Whether it sits so near a bound that other arms should not wait for it."""
    view, to_pass, to_fail = state.arms[arm], math.inf, 0.0
    if view.pulls - view.pending < _FEWEST_STUCK:
        return False
    for face in range(len(state.trends.faces)):
        own, limits = state.faces[arm, face], state.trends.faces[face]
        variance = leaning.variance_at_bound(own, limits.high, limits.low) + 1e-300
        errors = (abs(own.excess) + own.tolerance) * sqrt(own.count / variance)
        to_pass, to_fail = min(to_pass, errors), max(to_fail, errors if own.violated else 0.0)
    return (to_fail or to_pass) < 1 or view.doubtful


@compilable
def _mark_uncovered(state: State, face: int, side: int, allowance: float) -> int:
    """Put the arms of this side on the edge, but for those whose face another of them will imply.

    One that needs more than the `allowance` is passed over. Returns how many were put there.
    An arm's cover is 0 for none, 1 if all that cover it are stuck, and otherwise 2.
    """
    trends, work, passes = state.trends, state.trends.work, side == _FEASIBLE
    order, needs_own = trends.order[trends.faces[face].kind], state.game[0].progress.chooses
    marked = 0
    for arm in order:
        work[arm, _COVER] = work[arm, _ROOM] = 0
    for at in range(len(order)):
        arm = order[len(order) - 1 - at if passes else at]
        view, claim = state.arms[arm], trends.claims[face, arm]
        for axis in range(trends.holds.shape[1]):
            other = easier_than(trends, face, arm, axis)
            if other != NOBODY and not passes:
                work[arm, _COVER] = max(work[arm, _COVER], work[other, _COVER])
                work[arm, _ROOM] = max(work[arm, _ROOM], work[other, _ROOM])
        leans = claim.score > _LEANS if passes else claim.score < -_LEANS
        is_proved = passes and claim.passed and not needs_own and claim.lead >= 0
        is_open = work[arm, _SIDE] == side and work[arm, _COVER] < 2 and not is_proved
        room = 0.0
        if is_open or (leans and work[arm, _COVER] < 2):  # On a large grid, few are.
            room = affording.likely_room(state, face, arm, passes, work[arm, _ROOM])
        work[arm, _ROOM] = room if leans else 0.0
        if is_open and affording.price(state, face, arm, passes, room) <= allowance:
            marked += 1
            weight = _BACKUP if work[arm, _COVER] else 1.0
            view.weight = min(weight, view.weight) if view.role == ON_EDGE else weight
            view.role = ON_EDGE
            is_implying = not (passes and needs_own) and not view.settled
            if is_implying and spending.has_room(state, arm):
                work[arm, _COVER] = max(work[arm, _COVER], 2 if _can_settle(state, arm) else 1)
        for axis in range(trends.holds.shape[1]):
            other = easier_than(trends, face, arm, axis)
            if other != NOBODY and passes:
                work[other, _COVER] = max(work[other, _COVER], work[arm, _COVER])
                work[other, _ROOM] = max(work[other, _ROOM], work[arm, _ROOM])
    return marked


@inline
def _mark_middles(state: State, face: int, shortest: int) -> None:
    """Mark each arm that is in the middle of its longest chain of arms which lean neither way."""
    trends, work = state.trends, state.trends.work
    claims, order = trends.claims[face], trends.order[trends.faces[face].kind]
    for arm in order:
        work[arm, _COVER] = work[arm, _SIDE] == _UNKNOWN and abs(claims[arm].score) <= _LEANS
        work[arm, _BELOW] = work[arm, _ABOVE] = 0
        for axis in range(trends.holds.shape[1]):
            other = easier_than(trends, face, arm, axis)
            if other != NOBODY:
                work[arm, _BELOW] = max(
                    work[arm, _BELOW], work[other, _BELOW] + work[other, _COVER]
                )
    for arm in order[::-1]:
        view, below, above = state.arms[arm], work[arm, _BELOW], work[arm, _ABOVE]
        for axis in range(trends.holds.shape[1]):
            other = easier_than(trends, face, arm, axis)
            if other != NOBODY:
                work[other, _ABOVE] = max(work[other, _ABOVE], above + work[arm, _COVER])
        # One that is being probed keeps its place while it is anywhere near the middle.
        leeway = (below + above) / 3 if view.pulls else 0.0
        if work[arm, _COVER] and abs(below - above) <= 1 + leeway and 1 + below + above >= shortest:
            weight = (1 + below + above) * (2 if view.pulls else 1)
            view.role, view.weight = SPLITTING, max(weight, view.weight)
