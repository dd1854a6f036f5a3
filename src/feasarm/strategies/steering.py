"""Which slice an arm is measured on: the one that is most likely to decide it."""

from feasarm.compiled import Record, inline
from feasarm.compiled.arithmetic import sqrt, square

_PESSIMISM = 1.5  # standard errors


@inline
def danger(face: Record, pending: int) -> float:
    """A face's standardised excess, taken pessimistically. `pending` results are still to come.

    One failing face settles the arm, so the worst is tried first, and others only if it passes.
    """
    size = sqrt(face.squares / max(face.count, 1.0) + square(face.excess))
    effect = face.excess / size * face.count / (face.count + 2) if size else 0.0
    return effect + _PESSIMISM / sqrt(face.count + pending + 0.1)
