"""What every region offers, to Python and to the compiled engine."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from feasarm import checks
from feasarm.checks import Floats
from feasarm.compiled import POINTER, call, kernel, pointer
from feasarm.errors import InputError

GEOMETRY_ARGUMENTS = (POINTER, POINTER, POINTER)
ROUNDING = 4 * float(np.finfo(np.float64).eps)  # relative error allowed in a short sum


@dataclass(frozen=True)
class Geometry:
    """A region as compiled code sees it: two functions of (data, point, out), by address.

    `locate` returns the distance to the boundary, negative inside, and writes the projection.
    `tangent`, for curved regions only, writes a normal u and returns e such that the region lies
    in the half-space u·(x - point) + e <= 0, which touches it near the point.
    `data` holds scratch space too, so each thread needs a geometry of its own.
    """

    data: Floats
    locate: int
    tangent: int = 0
    errors: list[BaseException] = field(default_factory=list)  # raised by a user's functions
    owner: object = None  # keeps the code behind the addresses alive


@kernel
def _locate(address: int, data: Floats, point: Floats, out: Floats) -> float:
    return call(address, (pointer(data), pointer(point), pointer(out)))


class Region(ABC):
    """A closed convex set of mean vectors. Distances are Euclidean, in the metrics' own units."""

    dimension: int | None

    def contains(self, x: ArrayLike) -> bool:
        """Whether x lies in the region. The boundary counts, to within rounding."""
        point = self._point(x)
        return self._survey(point[None])[0].item() <= ROUNDING * float(np.abs(point).min())

    def project(self, x: ArrayLike) -> Floats:
        """The point of the region nearest to x."""
        return self._survey(self._point(x)[None])[1].ravel()

    def boundary_distance(self, x: ArrayLike) -> float:
        """The distance from x to the boundary, from inside or from outside."""
        return abs(self._survey(self._point(x)[None])[0].item())

    def _point(self, x: ArrayLike) -> Floats:
        point = np.atleast_1d(checks.array("The point", x, 0, 1))
        if self.dimension not in (None, len(point)):
            raise InputError(
                f"The region has {self.dimension} dimensions, and the point has {len(point)}."
            )
        return point

    def _survey(self, points: Floats) -> tuple[Floats, Floats]:
        """Each row's signed distance (negative inside) and its projection."""
        geometry = self._geometry(points.shape[1])
        points = np.ascontiguousarray(points)
        nearest = np.empty_like(points)
        distances = [
            _locate(geometry.locate, geometry.data, point, out)
            for point, out in zip(points, nearest, strict=True)
        ]
        if geometry.errors:
            raise geometry.errors[0]
        return np.array(distances), nearest

    @abstractmethod
    def _geometry(self, dimension: int) -> Geometry: ...

    @abstractmethod
    def _description(self) -> dict[str, Any]:
        """What a study's file keeps: the class's name, and its arguments as JSON."""
