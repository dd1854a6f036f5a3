"""The paper's region: all x with Ax <= b."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from feasarm import checks
from feasarm.checks import Floats
from feasarm.errors import InputError, RequirementError
from feasarm.limits import within_limit
from feasarm.regions import projection
from feasarm.regions.region import ROUNDING, Geometry, Region
from feasarm.text import listing

_MOST_CORNERS = 2_000


class Polyhedron(Region):
    """All x with `A @ x <= b`, for A of shape (faces, metrics).

    Rows may have any scale, and may repeat or be redundant. An empty region is refused.
    The attributes `A` and `b` hold the rows scaled to unit length.

    >>> Polyhedron([[1, 1]], [1]).project([1, 1])
    array([0.5, 0.5])
    """

    dimension: int

    def __init__(self, A: ArrayLike, b: ArrayLike) -> None:
        rows, bounds = checks.array("A", A, 2), np.atleast_1d(checks.array("b", b, 0, 1))
        if len(rows) != len(bounds):
            raise InputError(f"A has {len(rows)} rows and b has {len(bounds)}. Give one b a row.")
        within_limit("faces", len(rows))
        within_limit("metrics", rows.shape[1])
        refuse_empty(rows, bounds, [f"row {index}" for index in range(len(rows))])
        used = rows.any(axis=1)
        if not used.any():
            raise RequirementError("Every row of A is zero, so nothing is required.")
        self._rows, self._bounds = rows[used], bounds[used]
        self.A, self.b = _unit_rows(self._rows, self._bounds)
        self.A.flags.writeable = self.b.flags.writeable = False
        self.dimension = rows.shape[1]

    def __repr__(self) -> str:
        return f"Polyhedron({len(self.b)} faces in {self.dimension} dimensions)"

    def contains(self, x: ArrayLike) -> bool:
        point = self._point(x)
        margin = ROUNDING * (np.abs(self._rows) @ np.abs(point))
        return bool((self._rows @ point - self._bounds <= margin).all())

    def _geometry(self, dimension: int) -> Geometry:
        if _is_box(self.A):
            return Geometry(projection.box_data(*_box(self.A, self.b)), projection.locate_in_box)
        return Geometry(projection.polyhedron_data(self.A, self.b), projection.locate_in_polyhedron)

    def _description(self) -> dict[str, Any]:
        return {"kind": "Polyhedron", "A": self._rows.tolist(), "b": self._bounds.tolist()}


def corner_reach(region: Polyhedron) -> float:
    """A bound on the distance to the region of a point that breaks no face by more than 1.

    The step to the projection is a non-negative mix of independent normals J, so its length
    is at most that of any v with A_J v = 1. Infinite if there are too many J to try.
    """
    if _is_box(region.A):
        return math.sqrt(region.A.any(axis=0).sum())
    normals = np.unique(region.A, axis=0)
    rank = int(np.linalg.matrix_rank(normals))
    if math.comb(len(normals), rank) > _MOST_CORNERS:
        return math.inf
    corners = normals[list(itertools.combinations(range(len(normals)), rank))]
    independent = corners[np.linalg.matrix_rank(corners) == rank]
    steps = np.linalg.pinv(independent) @ np.ones(rank)
    return float(np.linalg.norm(steps, axis=1).max())


def refuse_empty(rows: Floats, bounds: Floats, labels: Sequence[str]) -> None:
    """Raise, naming rows that clash, if no x has `rows @ x <= bounds`."""
    if clash := list(dict.fromkeys(labels[index] for index in _clash(rows, bounds))):
        raise RequirementError(
            f"The region is empty: nothing can meet {listing(clash)}"
            + (" together. Loosen or drop one." if len(clash) > 1 else ". Check its bounds.")
        )


def _clash(rows: Floats, bounds: Floats) -> list[int]:
    used = rows.any(axis=1)
    if (impossible := ~used & (bounds < 0)).any():
        return [int(impossible.argmax())]
    if not used.any():
        return []
    index = np.flatnonzero(used)
    normals, offsets = _unit_rows(rows[used], bounds[used])
    if _is_box(normals):
        low, high = _box(normals, offsets)
        if (is_empty := low - high > ROUNDING * np.abs(high)).any():
            column = is_empty.argmax()
            sides = [np.where(sign * normals[:, column] > 0, offsets, np.inf) for sign in (1, -1)]
            return sorted(int(index[side.argmin()]) for side in sides)
        return []
    # Emptiness does not depend on units, so even out the columns first.
    widths = np.abs(normals).max(axis=0)
    data = projection.polyhedron_data(*_unit_rows(normals / np.where(widths, widths, 1), offsets))
    origin = np.zeros((1, rows.shape[1]))
    if Geometry(data, projection.locate_in_polyhedron).survey(origin)[0].item() < math.inf:
        return []
    return [int(index[face]) for face in projection.clashing_faces(data)]


def _unit_rows(rows: Floats, bounds: Floats) -> tuple[Floats, Floats]:
    lengths = np.hypot.reduce(np.abs(rows), axis=1)  # neither overflows nor underflows
    with np.errstate(over="ignore"):
        offsets = bounds / lengths
    if not np.isfinite(offsets).all():
        raise RequirementError("A bound is too large for its coefficients. Rescale the metric.")
    return rows / lengths[:, None], offsets


def _is_box(normals: Floats) -> bool:
    return bool((np.count_nonzero(normals, axis=1) == 1).all())


def _box(normals: Floats, offsets: Floats) -> tuple[Floats, Floats]:
    low = np.where(normals < 0, -offsets[:, None], -np.inf).max(axis=0)
    return low, np.where(normals > 0, offsets[:, None], np.inf).min(axis=0)
