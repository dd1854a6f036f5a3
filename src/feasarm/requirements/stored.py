"""Requirements as JSON, for a study's file and a problem file."""

from collections.abc import Callable, Mapping
from typing import Any

from feasarm.errors import RequirementError
from feasarm.regions.ellipsoid import Ball, Ellipsoid
from feasarm.regions.polyhedron import Polyhedron
from feasarm.regions.region import Region, description_of
from feasarm.requirements.compiling import requirement_texts
from feasarm.text import quote

_KINDS: dict[str, Callable[..., Region]] = {
    "Polyhedron": Polyhedron,
    "Ball": Ball,
    "Ellipsoid": Ellipsoid,
}


def describe(require: Region | tuple[str, ...]) -> list[str] | dict[str, Any]:
    return description_of(require) if isinstance(require, Region) else list(require)


def restore(stored: Any) -> Region | tuple[str, ...]:
    if not isinstance(stored, Mapping):
        return requirement_texts(stored)
    arguments = dict(stored)
    if (kind := arguments.pop("kind", None)) == "ConvexSet":
        raise RequirementError(
            "A ConvexSet's functions are not stored. Pass it again: Study.open(path, region=...)."
        )
    try:
        return _KINDS[kind](**arguments)
    except (KeyError, TypeError):
        raise RequirementError(
            f"{quote(stored)} is not a region. Give a kind and its arguments: Polyhedron (A, b), "
            "Ball (center, radius) or Ellipsoid (center, radii, axes)."
        ) from None
