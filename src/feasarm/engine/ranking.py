"""How good each arm probably is by a measured objective. This guesses, and proves nothing.

Sample means mislead on a small budget: some arms have met easier items than others, and the best of
many small samples is a lucky one. So a score is modelled as its arm's mean, plus its item's effect
and noise, both on the arm's own scale. Means are drawn toward each other by as much as their spread
calls for (empirical Bayes). An arm that has had every item keeps its sample mean.
"""

import math

from feasarm.compiled import inline
from feasarm.compiled.arithmetic import sqrt, square
from feasarm.engine.state import State
from feasarm.engine.streams import holds
from feasarm.requirements.forms import evaluate
from feasarm.trial_keys import arm_and_item

_TURNS, _INNER_TURNS = 3, 4
_POOLED, _POOLED_IF_LIMITED = 2.0, 20.0  # results that the variance of all arms counts for in one's
_LEAST_SPREAD = 0.5  # of the noise; it is added to the arms' squared differences

_SCALE, _ADJUSTED, _SQUARES = range(3)  # the columns of the arms' scratch
_COUNT, _EFFECT = range(2)  # and those of the items'


def fit(state: State) -> float:
    """Set each candidate's `estimate`, `error` and `noise`. Returns the true means' spread."""
    candidates, work = state.candidates, state.ranking.arms
    pooled = _set_scales(state)
    has_items = len(state.ranking.items) > 0 and pooled > 0
    noise, between, effects = pooled / (2 if has_items else 1), pooled / 4, pooled / 4
    for _ in range(_TURNS):
        if has_items:
            noise, effects = _fit_items(state, pooled, noise, effects)
        for _ in range(_INNER_TURNS):
            between = _shrink(state, noise, between)
    for arm in range(len(candidates)):
        own, view = candidates[arm], state.arms[arm]
        own.noise = noise * square(work[arm, _SCALE])
        size = state.streams.cursors[arm, _stream(state)].size
        left = 0.0 if view.pulls - view.pending == view.items else 1 - own.scores / size
        known = work[arm, _ADJUSTED] if left else own.score_total / own.scores
        own.estimate = own.estimate * left + known * (1 - left) if own.scores else own.estimate
        if state.evidence.tallies[arm, state.evidence.rules[0].scores].items < math.inf:
            own.error = sqrt(square(own.error * left) + own.noise * left / size)
    return sqrt(between)


@inline
def _stream(state: State) -> int:
    return int(state.evidence.forms.heads[state.evidence.rules[0].scores].stream)


@inline
def _set_scales(state: State) -> float:
    """Returns the variance of a score, among the arms that have had most, which are the best."""
    squares, weights, work = 0.0, 0.0, state.ranking.arms
    for own in state.candidates:
        squares += max(own.scores - 1, 0.0) * own.score_squares
        weights += square(max(own.scores - 1, 0.0))
    pooled = squares / max(weights, 1.0)
    is_limited = state.evidence.tests[state.evidence.rules[0].scores].limited
    prior = _POOLED_IF_LIMITED if is_limited else _POOLED
    for arm in range(len(work)):
        own = state.candidates[arm]
        own.estimate = work[arm, _ADJUSTED] = own.score_total / max(own.scores, 1.0)
        variance = (own.score_squares + prior * pooled) / (max(own.scores - 1, 0.0) + prior)
        work[arm, _SCALE] = sqrt(variance / pooled) if pooled > 0 else 1.0
    return pooled


@inline
def _score_at(state: State, entry: int) -> tuple[int, int, float]:
    """The arm, the item and the score in this entry of the row table; NaN if it has none."""
    key = state.table.keys[entry]
    arm, item = arm_and_item(key >> 1)
    if not key & 1 or not holds(state.streams, _stream(state), item):
        return arm, item, math.nan
    return (
        arm,
        item,
        evaluate(state.evidence.forms, state.evidence.rules[0].scores, state.table.rows[entry]),
    )


@inline
def _fit_items(state: State, pooled: float, noise: float, effects: float) -> tuple[float, float]:
    """Adjust each arm's mean for its items. Returns the variances of the noise and the effects."""
    work, items, used = state.ranking.arms, state.ranking.items, state.table.used[0]
    for entry in range(used):
        item = arm_and_item(state.table.keys[entry] >> 1)[1]
        items[item, _COUNT] = items[item, _EFFECT] = 0.0
    for entry in range(used):
        arm, item, score = _score_at(state, entry)
        if not math.isnan(score):
            items[item, _COUNT] += 1
            items[item, _EFFECT] += (score - state.candidates[arm].estimate) / work[arm, _SCALE]
    for arm in range(len(work)):
        work[arm, _ADJUSTED] = work[arm, _SQUARES] = 0.0
    prior, seen, effect_squares, squares, freedom = noise / effects, 0.0, 0.0, pooled, 2.0
    for entry in range(used):
        arm, item, score = _score_at(state, entry)
        if not math.isnan(score):
            own, count = state.candidates[arm], items[item, _COUNT]
            effect, doubt = items[item, _EFFECT] / (count + prior), noise / (count + prior)
            work[arm, _ADJUSTED] += effect
            work[arm, _SQUARES] += square(
                (score - own.score_total / own.scores) / work[arm, _SCALE] - effect
            )
            seen, squares = seen + 1 / count, squares + doubt
            effect_squares += (square(effect) + doubt) / count
    for arm in range(len(work)):
        own = state.candidates[arm]
        if own.scores:
            usual = work[arm, _ADJUSTED] / own.scores
            squares = squares + work[arm, _SQUARES] - own.scores * square(usual)
            freedom = freedom + own.scores - 1
            work[arm, _ADJUSTED] = own.score_total / own.scores - work[arm, _SCALE] * usual
    return squares / freedom, effect_squares / seen


@inline
def _shrink(state: State, noise: float, between: float) -> float:
    """One step toward the variance of the true means, with each arm's estimate under it."""
    work, weights, total, squares = state.ranking.arms, 1e-300, 0.0, _LEAST_SPREAD * noise
    origin = work[0, _ADJUSTED]
    for arm in range(len(work)):
        if state.candidates[arm].scores:
            variance = noise * square(work[arm, _SCALE]) / state.candidates[arm].scores
            weight = 1 / (between + variance) if noise > 0 else 1.0
            weights, total = weights + weight, total + weight * (work[arm, _ADJUSTED] - origin)
    middle = origin + total / weights
    for arm in range(len(work)):
        own = state.candidates[arm]
        prior = noise * square(work[arm, _SCALE]) / between if noise > 0 else 0.0
        shrinking = prior / (prior + own.scores) if own.scores else 1.0
        own.estimate = work[arm, _ADJUSTED] + shrinking * (middle - work[arm, _ADJUSTED])
        own.error = sqrt(between * shrinking)
        squares += square(own.estimate - middle) + square(own.error)
    return squares / (len(work) + 1)
