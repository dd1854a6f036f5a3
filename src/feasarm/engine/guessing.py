"""One arm's running estimates, and the best guess that follows from them."""

import math

from feasarm.checks import Floats
from feasarm.compiled import Record, call, inline, pointer, routine
from feasarm.compiled.arithmetic import sqrt, square
from feasarm.engine.state import State
from feasarm.requirements.forms import breaks, evaluate, is_sum, magnitude, tie_margin


@inline
def forget(state: State, arm: int) -> None:
    status = state.status[0]
    for sums in state.means[arm]:
        sums.count = sums.origin = sums.total = sums.squares = 0.0
    for index in range(state.faces.shape[1]):
        face = state.faces[arm, index]
        face.count = face.excess = face.squares = face.tolerance = face.size = 0.0
        face.violated = False
        if not status.curved:
            face.tolerance = status.tolerance * state.forms.heads[index].length


@inline
def take_in(state: State, arm: int, row: Floats, stream: int) -> None:
    """Update the arm, and no other, with a row of this stream whose indicators are filled in."""
    status = state.status[0]
    if status.keeps_faces and not status.curved:
        _update_faces(state, arm, row, stream)
    if status.keeps_means and stream == 0:
        _update_means(state, arm, row)
        if _sample_mean(state, arm):
            if status.keeps_gap:
                _update_gap(state, arm)
            if status.curved and status.keeps_faces:
                _update_tangent(state, arm)


@inline
def _update_faces(state: State, arm: int, row: Floats, stream: int) -> None:
    status, faces = state.status[0], state.faces[arm]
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
        if status.banded:  # the ± of a percentile or a ratio is, on its face, itself an estimate
            lenient = evaluate(state.forms, len(faces) + index, row)
            band = (evaluate(state.forms, 2 * len(faces) + index, row) - lenient) / 2
            face.tolerance += 0.0 if math.isnan(band) else (band - face.tolerance) / face.count
        if status.weighing:
            face.violated = _is_violated(state.forms.heads[index], face)


@inline
def _is_violated(head: Record, face: Record) -> bool:
    return breaks(head, face.excess, tie_margin(head.offset, face.size, face.squares / face.count))


@inline
def _update_means(state: State, arm: int, row: Floats) -> None:
    means = state.means[arm]
    for column in range(len(means)):
        sums, value = means[column], row[column]
        if not math.isnan(value):
            if sums.count == 0:  # sums from the first value keep 1e9 ± 1e-3 precise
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
    status = state.status[0]
    tolerance = status.tolerance
    if status.banded:  # the ± of the face that the arm is most past stands for the paper's epsilon
        worst = -math.inf
        for index in range(state.faces.shape[1]):
            face, length = state.faces[arm, index], state.forms.heads[index].length
            if face.excess / length > worst:
                worst, tolerance = face.excess / length, face.tolerance / length
    state.arms[arm].gap = tolerance + abs(_ask_region(state, state.links[0].locate))


@routine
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
    face.tolerance = state.status[0].tolerance * sqrt(length)
    face.violated = face.excess > tie_margin(0.0, 0.0, variance)


@routine
def has_data(state: State, arm: int) -> bool:
    """Whether every face has had a value."""
    if state.status[0].keeps_faces:
        for face in state.faces[arm]:  # noqa: SIM110 (numba has no all() of a generator)
            if face.count == 0:
                return False
        return True
    return _sample_mean(state, arm)


@routine
def guess(state: State, arm: int) -> int:
    """1 if the sample means meet every requirement, -1 if they break one, 0 for want of data."""
    status, complete = state.status[0], has_data(state, arm)
    if status.curved and not status.keeps_faces and complete:
        _update_tangent(state, arm)
    for index in range(state.faces.shape[1]):
        face = state.faces[arm, index]
        if status.curved:
            violated = face.violated
        elif status.keeps_faces:
            violated = _is_violated(state.forms.heads[index], face)
        else:
            head, mean = state.forms.heads[index], state.work[0]
            margin = tie_margin(head.offset, magnitude(state.forms, index, mean), 0.0)
            violated = breaks(head, evaluate(state.forms, index, mean), margin)
        if violated and face.count + (not status.keeps_faces) > 0:
            return -1
    return 1 if complete and arm != status.baseline else 0
