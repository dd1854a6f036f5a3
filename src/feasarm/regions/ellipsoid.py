"""Balls and ellipsoids, with exact distances."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from feasarm import checks
from feasarm.checks import Floats
from feasarm.compiled import Pointer, inline, unpack
from feasarm.compiled.arithmetic import sqrt, square
from feasarm.errors import InputError
from feasarm.limits import within_limit
from feasarm.regions.approximation import inscribe
from feasarm.regions.polyhedron import Polyhedron
from feasarm.regions.region import ROUNDING, Geometry, Region


class Ellipsoid(Region):
    """All x with `sum((axes @ (x - center) / radii) ** 2) <= 1`.

    `radii` are the half-lengths along `axes`, whose rows are orthonormal: by default the metrics.
    """

    dimension: int

    def __init__(self, center: ArrayLike, radii: ArrayLike, axes: ArrayLike | None = None) -> None:
        self.center = np.atleast_1d(checks.array("center", center, 0, 1))
        self.dimension = size = len(self.center)
        within_limit("metrics", size)
        self.radii = np.atleast_1d(checks.array("radii", radii, 0, 1))
        if self.radii.shape != (size,) or (self.radii <= 0).any():
            raise InputError(f"radii must be {size} numbers above 0, one for each dimension.")
        self.axes = np.eye(size) if axes is None else checks.array("axes", axes, 2)
        if self.axes.shape != (size, size) or not np.allclose(
            self.axes @ self.axes.T, np.eye(size), rtol=0, atol=1e-9
        ):
            raise InputError(f"axes must be {size} rows of unit length, at right angles.")

    def __repr__(self) -> str:
        return f"Ellipsoid({self.center.tolist()}, {self.radii.tolist()})"

    def contains(self, x: ArrayLike) -> bool:
        point = self._point(x)
        scaled = self.axes @ (point - self.center) / self.radii
        blur = np.abs(self.axes) @ np.abs(point) / self.radii
        return bool(np.linalg.norm(scaled) <= 1 + 4 * ROUNDING * (1 + blur.max()))

    def approximate(self, accuracy: float) -> Polyhedron:
        """A polyhedron inside the region whose boundary is within `accuracy` of the region's."""
        return inscribe(self, self.center, float(self.radii.max()), accuracy)

    def _geometry(self, dimension: int) -> Geometry:
        rows = [np.full(dimension, dimension), self.center, self.radii, self.center, self.axes]
        return Geometry(np.vstack(rows).ravel(), _locate, _tangent)

    def _description(self) -> dict[str, Any]:
        shape = {"center": self.center, "radii": self.radii, "axes": self.axes}
        return {"kind": "Ellipsoid"} | {key: value.tolist() for key, value in shape.items()}


class Ball(Ellipsoid):
    """All x within `radius` of `center`."""

    def __init__(self, center: ArrayLike, radius: float) -> None:
        self.radius = checks.positive("radius", radius)
        middle = np.atleast_1d(checks.array("center", center, 0, 1))
        super().__init__(middle, np.full(len(middle), self.radius))

    def __repr__(self) -> str:
        return f"Ball({self.center.tolist()}, {self.radius})"

    def _description(self) -> dict[str, Any]:
        return {"kind": "Ball", "center": self.center.tolist(), "radius": self.radius}


@inline
def _gauge(rows: Floats, point: Pointer) -> float:
    """Write the point's coordinates along the axes to rows[3]; return 1 on the boundary."""
    center, radii, local, axes, size = rows[1], rows[2], rows[3], rows[4:], rows.shape[1]
    squared = 0.0
    for i in range(size):
        local[i] = 0.0
        for j in range(size):
            local[i] += axes[i, j] * (point[j] - center[j])
        squared += square(local[i] / radii[i])
    return sqrt(squared)


def _locate(data: Pointer, point: Pointer, nearest: Pointer) -> float:
    """The nearest boundary point is r²y / (r² + t), for the t > -min r² that puts it there.

    The search is over shift = t + min r², by Newton's method on 1/gauge, which is concave: from
    a shift that is too small, it climbs to the root and never passes it.
    """
    size = int(data[0])
    rows = unpack(data, (4 + size) * size).reshape((4 + size, size))
    radii, local, axes, gauge = rows[2], rows[3], rows[4:], _gauge(rows, point)
    least, shift = math.inf, 0.0
    for i in range(size):
        least = min(least, square(radii[i]))
    for i in range(size):
        shift = max(shift, abs(radii[i] * local[i]) - (square(radii[i]) - least))
    squared = 0.0
    for _ in range(200):
        squared, slope = 0.0, 0.0
        for i in range(size):
            if local[i] != 0:
                below = square(radii[i]) - least + shift
                squared += square(radii[i] * local[i] / below)
                slope += square(radii[i] * local[i] / below) / below
        step = (sqrt(squared) - 1) * squared / slope
        if not step > ROUNDING * shift:
            break
        shift += step
    # With no root, the point has no part along the shortest axis, and leaves that way.
    distance = least * (1 - squared) if shift == 0 and squared < 1 else 0.0
    for j in range(size):
        nearest[j] = point[j]
    for i in range(size):
        if local[i] != 0:
            move = local[i] * (least - shift) / (square(radii[i]) - least + shift)
            distance += square(move)
            if gauge > 1:
                for j in range(size):
                    nearest[j] += move * axes[i, j]
    return sqrt(distance) if gauge > 1 else -sqrt(distance)


def _tangent(data: Pointer, point: Pointer, normal: Pointer) -> float:
    """The tangent where the ray from the center meets the boundary: the same in any units."""
    size = int(data[0])
    rows = unpack(data, (4 + size) * size).reshape((4 + size, size))
    radii, local, axes, gauge = rows[2], rows[3], rows[4:], _gauge(rows, point)
    for j in range(len(radii)):
        normal[j] = axes[0, j] / radii[0] if gauge == 0 else 0.0
        if gauge > 0:
            for i in range(len(radii)):
                normal[j] += axes[i, j] * local[i] / (square(radii[i]) * gauge)
    return gauge - 1
