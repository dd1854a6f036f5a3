"""The arms that answer the question now. A study's result and the simulator both ask here."""

import math

from feasarm.compiled import call, compilable, inline
from feasarm.compiled.arithmetic import sqrt, square
from feasarm.engine import edge, guessing
from feasarm.engine.state import State
from feasarm.evidence.layout import OVERTURNED
from feasarm.evidence.mean_test import mean_at_worst
from feasarm.goals import choice
from feasarm.goals.goal import ACCEPTED, BASELINE

_CAUTION = 0.5  # standard errors
_RISK = 2.0  # An infeasible pick is as bad as one that is so many of the arms' spreads worse.


@compilable
def answer(state: State) -> int:
    """Write the chosen arms to the start of `state.best`, and return their number."""
    evidence, links = state.evidence, state.links[0]
    spread = call(links.rank, (state,)) if links.rank.function else 0.0
    if links.survey.function:
        call(links.survey, (state, 0))
    for arm in range(len(state.arms)):
        candidate = state.candidates[arm]
        assess(state, arm, spread)
        if links.survey.function and not candidate.proved and candidate.status != BASELINE:
            _heed_trends(state, arm)
        candidate.eligible &= not state.arms[arm].doubtful
        if links.needed.function and candidate.eligible:
            # With no objective, the firmest arms come first, and then those nearest to settling.
            more = min(call(links.needed, (evidence, arm, state.faces[arm])), 1e300)
            candidate.merit = -state.arms[arm].settled if candidate.status == ACCEPTED else more
    return choice.choose(state.candidates, state.game[0].progress, state.best)


@inline
def assess(state: State, arm: int, spread: float) -> None:
    """Note the arm's guess, its merit if that is measured, and whether it may lead.

    The ranking must be fresh. It gives the `spread` of the arms' true means.
    """
    candidate = state.candidates[arm]
    if len(state.leaders.arms):
        candidate.merit = _merit(state, arm, spread) if candidate.scores else math.nan
    candidate.guess = guessing.guess(state, arm)
    has_merit = not math.isnan(candidate.merit)
    candidate.eligible = candidate.guess > 0 and has_merit and not is_overturned(state, arm)


@inline
def _merit(state: State, arm: int, spread: float) -> float:
    """Its likely mean, made worse for what is unsure of that and of its being feasible."""
    candidate, view, scores = state.candidates[arm], state.arms[arm], state.evidence.rules[0].scores
    test, tally = state.evidence.tests[scores], state.evidence.tallies[arm, scores]
    if tally.unsure and tally.count and tally.seen == tally.items:  # It can claim no more.
        return mean_at_worst(test, tally)
    if view.pulls - view.pending == view.items:
        return candidate.estimate
    risk = 0.0
    if not view.settled:
        for face in state.faces[arm]:
            variance = face.squares + face.count * square(face.excess)
            errors = (face.tolerance - face.excess) * face.count / sqrt(variance)
            risk += 1 / (2 + 3 * errors * max(errors, 1.0)) if errors > 0 and variance > 0 else 0.5
    return candidate.estimate + _CAUTION * candidate.error + _RISK * spread * min(risk, 1.0)


@inline
def _heed_trends(state: State, arm: int) -> None:
    """The guess about an arm that its own results have not settled goes by other arms' too."""
    candidate = state.candidates[arm]
    candidate.guess = min(max(candidate.implied, -1), 1) or edge.guess(state, arm)
    candidate.eligible = candidate.guess > 0 and not math.isnan(candidate.merit)


@inline
def is_overturned(state: State, arm: int) -> bool:
    """Whether its missing results, at their worst, put its sample on the other side of a bound."""
    return state.evidence.accounts[arm].doubt >= OVERTURNED
