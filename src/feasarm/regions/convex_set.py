"""A convex region given by a user's own Python functions."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from feasarm import checks
from feasarm.checks import Floats
from feasarm.compiled import PythonOnly
from feasarm.errors import InputError
from feasarm.regions.approximation import inscribe
from feasarm.regions.polyhedron import Polyhedron
from feasarm.regions.region import ROUNDING, Geometry, Region
from feasarm.text import quote


class ConvexSet(Region):
    """A closed convex set with an interior. Verdicts are only as right as these functions.

    Args:
        project: the point of the set nearest to x.
        boundary_distance: the distance from x to the boundary; asked only of points inside.
        contains: whether x is in the set; by default, whether `project` leaves it in place.
        dimension: the number of metrics; by default, as many as a study names in `metrics`.

    Each function takes a vector. They are called through Python, at some 20 µs a measurement.
    """

    def __init__(
        self,
        *,
        project: Callable[[Floats], ArrayLike],
        boundary_distance: Callable[[Floats], float],
        contains: Callable[[Floats], bool] | None = None,
        dimension: int | None = None,
    ) -> None:
        for function in (project, boundary_distance, contains or project):
            if not callable(function):
                raise InputError(f"ConvexSet takes functions of a vector, not {quote(function)}.")
        self._project, self._depth, self._contains = project, boundary_distance, contains
        self.dimension = None if dimension is None else checks.whole("dimension", dimension, 1)

    def __repr__(self) -> str:
        return "ConvexSet(…)"

    def approximate(self, accuracy: float, *, center: ArrayLike, radius: float) -> Polyhedron:
        """A polyhedron inside the set's part within `radius` of `center`, an interior point.

        Its boundary is within `accuracy` of that part's boundary.
        """
        return inscribe(self, self._point(center), checks.positive("radius", radius), accuracy)

    def _signed(self, point: Floats, nearest: Floats) -> float:
        nearest[:] = point
        if self._contains is None or not self._contains(point.copy()):
            projected = checks.array("What `project` returned", self._project(point.copy()), 1)
            if projected.shape != point.shape:
                raise InputError(f"`project` must return {len(point)} numbers, as it was given.")
            if (np.abs(projected - point) > 4 * ROUNDING * np.abs(point).max()).any():
                nearest[:] = projected
                return math.dist(projected, point)
        return -abs(checks.real("What `boundary_distance` returned", self._depth(point.copy())))

    def _tangent(self, point: Floats, normal: Floats) -> float:
        """The gradient of the signed distance: exact outside, by differences inside."""
        distance = self._signed(point, normal)
        if distance > 0:
            normal[:] = point - normal
        else:
            step = 1e-3 * -distance + 1e-9 * np.abs(point).max()
            nudged = point + step * np.eye(len(point))
            normal[:] = [self._signed(row, row.copy()) - distance for row in nudged]
        if not normal.any():
            normal[:] = 1.0
        normal /= np.linalg.norm(normal)
        return distance

    def _geometry(self, dimension: int) -> Geometry:
        errors: list[BaseException] = []

        def expose(function: Callable[[Floats, Floats], float]) -> PythonOnly:
            def guarded(point: Floats, out: Floats) -> float:
                try:
                    if not errors:
                        return function(point, out)
                except BaseException as error:  # it cannot cross compiled code; raised afterwards
                    errors.append(error)
                return math.nan

            return PythonOnly(guarded, dimension)

        return Geometry(np.zeros(1), expose(self._signed), expose(self._tangent), errors)

    def _description(self) -> dict[str, Any]:
        return {"kind": "ConvexSet"}
