"""Where in a plane to write points' names, so that they hide little."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from feasarm.checks import Floats

_MOST = 10
_ROOM = (0.073, 0.2)  # about the inches that a letter and a line take


def places(
    points: Floats, names: Sequence[tuple[int, str]], needed: int, inches: Floats
) -> Iterator[tuple[int, str, int, int]]:
    """Of `names`, each with its row of `points`, those that fit, with their side and level (±1).

    `points` are shares of axes that measure `inches`.
    The first `needed` names may cover other points.
    """
    letter, line = _ROOM / inches
    taken = np.empty((0, 3))  # the middle and half the width of each name so far
    for rank, (at, name) in enumerate(names):
        if len(taken) == _MOST:
            return
        if np.isnan(points[at]).any():
            continue
        half, options = letter * (len(name) + 2) / 2, []
        for level, side in itertools.product((1, -1), (1, -1)):
            middle = points[at] + (side * (half + letter / 2), level * line * 0.6)
            is_inside = half <= middle[0] <= 1 - half and line / 2 < middle[1] < 1
            gaps = np.abs(taken[:, :2] - middle)
            if is_inside and not ((gaps[:, 0] < half + taken[:, 2]) & (gaps[:, 1] < line)).any():
                hidden = (np.abs(points - middle) < (half, line * 0.55)).all(axis=1).sum()
                options.append((hidden, side, level, middle))
        if options:
            hidden, side, level, middle = min(options, key=lambda option: option[0])
            if not hidden or rank < needed:
                taken = np.vstack([taken, [*middle, half]])
                yield at, name, side, level
