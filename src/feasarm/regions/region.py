"""What every region offers, to Python and to the compiled engine."""

import ctypes
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from feasarm import checks
from feasarm.checks import Floats
from feasarm.compiled import LINK, Callee, Record, Records, call, kernel, pointer
from feasarm.errors import InputError

ROUNDING = 4 * float(np.finfo(np.float64).eps)  # relative error allowed in a short sum


@dataclass(frozen=True)
class Geometry:
    """A region as compiled code sees it: two functions of pointers (data, point, out).

    `locate` returns the distance to the boundary, negative inside, and writes the projection.
    `tangent`, for curved regions only, writes a normal u and returns e such that the region lies
    in the half-space u·(x - point) + e <= 0, which touches it near the point.
    `data` holds scratch space too, so each thread needs a geometry of its own.
    """

    data: Floats
    locate: Callable[..., float]
    tangent: Callable[..., float] | None = None
    errors: list[BaseException] = field(default_factory=list)  # raised by a user's functions

    def callees(self, locate: Record, tangent: Record) -> list[Callee]:
        """Point these links at its functions."""
        pairs = ((locate, self.locate), (tangent, self.tangent))
        return [Callee(link, each, (ctypes.c_void_p,) * 3) for link, each in pairs if each]

    def survey(self, points: Floats) -> tuple[Floats, Floats]:
        """Each row's signed distance (negative inside) and its projection."""
        points, links = np.array(points, np.float64, order="C"), np.zeros(2, LINK)
        distances, nearest = np.empty(len(points)), np.empty_like(points)
        effort = 2e-6 * len(points) * (len(self.data) + 10 * points.shape[1])
        callees = self.callees(*links)[:1]
        _locate_all(links, self.data, points, distances, nearest, effort=effort, callees=callees)
        if self.errors:
            raise self.errors[0]
        return distances, nearest


@kernel
def _locate_all(
    links: Records, data: Floats, points: Floats, distances: Floats, nearest: Floats
) -> None:
    for at in range(len(points)):
        distances[at] = call(links[0], (pointer(data), pointer(points[at]), pointer(nearest[at])))


class Region(ABC):
    """A closed convex set of mean vectors. Distances are Euclidean, in the metrics' own units."""

    dimension: int | None

    def contains(self, x: ArrayLike) -> bool:
        """Whether x lies in the region. The boundary counts, to within rounding."""
        point = self._point(x)
        return survey(self, point[None])[0].item() <= ROUNDING * float(np.abs(point).min())

    def project(self, x: ArrayLike) -> Floats:
        """The point of the region nearest to x."""
        return survey(self, self._point(x)[None])[1].ravel()

    def boundary_distance(self, x: ArrayLike) -> float:
        """The distance from x to the boundary, from inside or from outside."""
        return abs(survey(self, self._point(x)[None])[0].item())

    def _point(self, x: ArrayLike) -> Floats:
        point = np.atleast_1d(checks.array("The point", x, 0, 1))
        if self.dimension not in (None, len(point)):
            raise InputError(
                f"The region has {self.dimension} dimensions, and the point has {len(point)}."
            )
        return point

    @abstractmethod
    def _geometry(self, dimension: int) -> Geometry: ...

    @abstractmethod
    def _description(self) -> dict[str, Any]:
        """What a study's file keeps: the class's name, and its arguments as JSON."""


def geometry_of(region: Region, dimension: int) -> Geometry:
    return region._geometry(dimension)


def description_of(region: Region) -> dict[str, Any]:
    return region._description()


def survey(region: Region, points: Floats) -> tuple[Floats, Floats]:
    """Each point's distance to the boundary, which is negative inside, and its nearest point."""
    return geometry_of(region, points.shape[1]).survey(points)
