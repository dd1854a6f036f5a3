"""One arm's running estimates, and the best guess that follows from them."""

import math

from feasarm.checks import Floats
from feasarm.compiled import Record, call, compilable, inline, pointer
from feasarm.compiled.arithmetic import sqrt, square
from feasarm.engine.state import State
from feasarm.regions.region import ROUNDING
from feasarm.requirements.forms import Forms, breaks, evaluate, is_sum, magnitude, tie_margin


@inline
def take_in(state: State, arm: int, row: Floats, stream: int) -> None:
    """Update the arm, and no other, with a row of this stream whose indicators are filled in."""
    estimates = state.game[0].estimates
    if estimates.keeps_faces and not estimates.curved:
        _update_faces(state, arm, row, stream)
    if len(state.leaders.arms):
        _update_score(state, arm, row, stream)
    if estimates.keeps_means and stream == 0:
        _update_means(state, arm, row)
        if _sample_mean(state, arm):
            if estimates.keeps_gap:
                _update_gap(state, arm)
            if estimates.curved and estimates.keeps_faces:
                _update_tangent(state, arm)


@compilable
def _update_score(state: State, arm: int, row: Floats, stream: int) -> None:
    forms, index = state.evidence.forms, state.evidence.rules[0].scores
    if forms.heads[index].stream == stream and not math.isnan(evaluate(forms, index, row)):
        own, score = state.candidates[arm], evaluate(forms, index, row)
        if own.scores:
            own.score_squares += (
                square(score - own.score_total / own.scores) * own.scores / (own.scores + 1)
            )
        own.scores, own.score_total = own.scores + 1, own.score_total + score


@inline
def _update_faces(state: State, arm: int, row: Floats, stream: int) -> None:
    estimates, faces = state.game[0].estimates, state.faces[arm]
    for index in range(len(faces)):
        value, face = evaluate(state.forms, index, row), faces[index]
        if math.isnan(value) or state.forms.heads[index].stream != stream:
            continue
        face.count += 1
        deviation = value - face.excess
        step = deviation / face.count
        face.excess += step
        face.squares += deviation * (deviation - step)
        if is_sum(state.forms, index):
            face.size = max(face.size, magnitude(state.forms, index, row))
        if estimates.banded:
            _update_band(state.forms, face, len(faces) + index, 2 * len(faces) + index, row)
        if estimates.keeps_sides:
            face.violated = is_violated(state.forms.heads[index], face)


@compilable
def _update_band(forms: Forms, face: Record, lenient: int, strict: int, row: Floats) -> None:
    """On its face, the ± of a percentile or a ratio is an estimate."""
    band = (evaluate(forms, strict, row) - evaluate(forms, lenient, row)) / 2
    face.tolerance += 0.0 if math.isnan(band) else (band - face.tolerance) / face.count


@inline
def is_violated(head: Record, face: Record) -> bool:
    # The margin is below this, which takes no root or division. Nearly every mean is clear of it.
    if abs(face.excess) > ROUNDING * (abs(head.offset) + face.size + 64 * (1 + face.squares)):
        return face.excess > 0
    margin = tie_margin(head.offset, face.size, face.squares / max(face.count, 1.0))
    return breaks(head, face.excess, margin)


@inline
def _update_means(state: State, arm: int, row: Floats) -> None:
    means = state.means[arm]
    for column in range(len(means)):
        sums, value = means[column], row[column]
        if not math.isnan(value):
            if sums.count == 0:  # Sums from the first value keep 1e9 ± 1e-3 precise.
                sums.origin = value
            sums.count += 1
            sums.total += value - sums.origin
            sums.squares += square(value - sums.origin)


@inline
def _sample_mean(state: State, arm: int) -> bool:
    """Write the arm's sample mean to work[0]; False if a metric has no value yet."""
    means, complete = state.means[arm], True
    for column in range(len(means)):
        sums = means[column]
        state.work[0, column] = (sums.origin * sums.count + sums.total) / sums.count
        complete &= sums.count > 0
    return complete


@inline
def _ask_region(state: State, link: Record) -> float:
    return call(link, (pointer(state.region), pointer(state.work), pointer(state.work[1])))


@inline
def _update_gap(state: State, arm: int) -> None:
    estimates = state.game[0].estimates
    tolerance = estimates.tolerance
    if estimates.banded:  # The ± of the most broken face stands for the paper's epsilon.
        worst = -math.inf
        for index in range(state.faces.shape[1]):
            face, length = state.faces[arm, index], state.forms.heads[index].length
            if face.excess / length > worst:
                worst, tolerance = face.excess / length, face.tolerance / length
    state.arms[arm].gap = tolerance + abs(_ask_region(state, state.links[0].locate))


@compilable
def _update_tangent(state: State, arm: int) -> None:
    """Show a curved region as one face, taking the metrics as uncorrelated."""
    face = state.faces[arm, 0]
    face.excess = _ask_region(state, state.links[0].tangent)
    face.count, variance, length = math.inf, 0.0, 0.0
    for column in range(state.means.shape[1]):
        sums, weight = state.means[arm, column], state.work[1, column]
        face.count = min(face.count, sums.count)
        variance += (
            square(weight) * max(sums.squares - square(sums.total) / sums.count, 0.0) / sums.count
        )
        length += square(weight)
    face.squares = variance * face.count
    face.tolerance = state.game[0].estimates.tolerance * sqrt(length)
    face.violated = face.excess > tie_margin(0.0, 0.0, variance)


@inline
def has_data(state: State, arm: int) -> bool:
    """Whether every face has had a value."""
    if not state.game[0].estimates.keeps_faces:
        return _sample_mean(state, arm)
    complete = True
    for face in state.faces[arm]:
        complete &= face.count > 0
    return complete


@compilable
def lacks_a_ratio(state: State, arm: int, row: Floats) -> bool:
    """Whether this row, like all before it, has only 0 over 0 for some ratio."""
    lacks = False
    if state.game[0].estimates.curved:
        return lacks
    for index in range(state.faces.shape[1]):
        if state.forms.heads[index].ratio and state.faces[arm, index].count == 0:
            lacks |= magnitude(state.forms, index, row) == 0
    return lacks


@compilable
def guess(state: State, arm: int) -> int:
    """1 if the sample means meet every requirement, -1 if they break one, 0 for want of data."""
    estimates, complete = state.game[0].estimates, has_data(state, arm)
    if not estimates.keeps_faces and complete:
        _faces_from_means(state, arm)
    elif not (estimates.keeps_sides or estimates.curved):
        for index in range(state.faces.shape[1]):
            face = state.faces[arm, index]
            face.violated = face.count > 0 and is_violated(state.forms.heads[index], face)
    for face in state.faces[arm]:
        if face.violated:
            return -1
    return 1 if complete and arm != state.streams.pairing[0].baseline else 0


@inline
def _faces_from_means(state: State, arm: int) -> None:
    """For a game that has kept only the sample mean, which is in work[0]."""
    if state.game[0].estimates.curved:
        _update_tangent(state, arm)
        return
    for index in range(state.faces.shape[1]):
        face, mean = state.faces[arm, index], state.work[0]
        face.excess = evaluate(state.forms, index, mean)
        face.size = magnitude(state.forms, index, mean)
        face.violated = is_violated(state.forms.heads[index], face)
