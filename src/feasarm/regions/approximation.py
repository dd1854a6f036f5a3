"""A polyhedron inside a convex region, to a stated accuracy (the paper's Proposition I.1).

The paper fills the region with dyadic cubes. A hull of boundary points needs far fewer faces, and
its accuracy can be proved as it grows: each vertex comes with a half-space that holds the whole
region, so the region lies between the hull and the intersection of those half-spaces.
"""

import math

import numpy as np

from feasarm import checks
from feasarm.checks import Floats
from feasarm.errors import InputError
from feasarm.limits import LIMITS
from feasarm.regions.polyhedron import Polyhedron
from feasarm.regions.region import Region, survey

_MOST_DIMENSIONS = 6


def inscribe(region: Region, center: Floats, radius: float, accuracy: float) -> Polyhedron:
    """Approximate, from inside, the part of the region within `radius` of `center`."""
    from scipy.spatial import ConvexHull, HalfspaceIntersection

    accuracy, size = checks.positive("accuracy", accuracy), len(center)
    depth = min(radius, -survey(region, center[None])[0].item())
    if depth <= 0:
        raise InputError("center must lie strictly inside the region.")
    too_large = InputError(
        f"An accuracy of {accuracy:g} in {size} dimensions is out of reach: the limits are "
        f"{LIMITS['faces']:,} faces and {_MOST_DIMENSIONS} dimensions. Ask for less accuracy, "
        "or pass the region itself as `require`: every strategy runs on it exactly."
    )
    if size > _MOST_DIMENSIONS:
        raise too_large
    # From here on the center is the origin.
    points, planes = _touch(region, center, radius, np.vstack([np.eye(size), -np.eye(size)]))
    if size == 1:
        return Polyhedron([[1], [-1]], (center + points[:, 0]) * [1, -1])
    while True:
        faces = ConvexHull(points).equations
        faces = faces[np.unique(faces.round(12), axis=0, return_index=True)[1]]
        if len(faces) > LIMITS["faces"]:
            raise too_large
        hull = Polyhedron(faces[:, :-1], faces[:, :-1] @ center - faces[:, -1])
        # Distance to the hull is convex, so over the outer polyhedron it peaks at a corner.
        corners = HalfspaceIntersection(planes, np.zeros(size)).intersections
        if len(corners) > 8 * LIMITS["faces"]:
            raise too_large
        far = corners[survey(hull, center + corners)[0] > accuracy]
        if len(far) == 0:
            return hull
        # Thin them out, so that neighbouring corners do not each add a vertex.
        spacing = math.sqrt(accuracy * depth)
        far = far[np.unique((far / spacing).round(), axis=0, return_index=True)[1]][: len(points)]
        more = _touch(region, center, radius, far / np.linalg.norm(far, axis=1)[:, None])
        points, planes = np.vstack([points, more[0]]), np.vstack([planes, more[1]])


def _touch(region: Region, center: Floats, radius: float, rays: Floats) -> tuple[Floats, Floats]:
    """Where unit rays leave the cut region, and there a half-space (u, e): u·x + e <= 0."""
    reach = np.full(len(rays), radius)
    planes = np.column_stack([rays, -reach])
    inside = np.zeros(len(rays))
    # Halve until just outside: the step to the projection from there is a supporting normal.
    for _ in range(24):
        middle = (inside + reach) / 2
        out = survey(region, center + middle[:, None] * rays)[0] > 0
        inside, reach = np.where(out, inside, middle), np.where(out, middle, reach)
    probes = center + (reach + 1e-6 * radius)[:, None] * rays
    distances, nearest = survey(region, probes)
    cut = (reach < radius) & (distances > 0)
    normals = (probes - nearest)[cut] / distances[cut, None]
    planes[cut] = np.column_stack([normals, -(normals * (nearest[cut] - center)).sum(axis=1)])
    return inside[:, None] * rays, planes
