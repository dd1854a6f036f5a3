"""Which of my candidates meet all of my requirements, with as few measurements as possible?

Names load on first use, so that the command line starts without numba.
"""

import importlib
from typing import TYPE_CHECKING, Any

from feasarm.errors import (
    ConflictError,
    FeasarmError,
    FeasarmWarning,
    InputError,
    RequirementError,
    RunError,
    StorageError,
    TableError,
)
from feasarm.version import __version__ as __version__

if TYPE_CHECKING:
    from feasarm import adapters
    from feasarm.findings.result import Result
    from feasarm.offline.check import check
    from feasarm.offline.replay import replay
    from feasarm.planning.budgets import Plan
    from feasarm.planning.plan import plan
    from feasarm.records import Trial, Verdict
    from feasarm.regions.convex_set import ConvexSet
    from feasarm.regions.ellipsoid import Ball, Ellipsoid
    from feasarm.regions.polyhedron import Polyhedron
    from feasarm.running.identify import identify
    from feasarm.simulation import theory
    from feasarm.simulation.problem import Problem
    from feasarm.simulation.simulate import Simulation, simulate
    from feasarm.strategies.md_ucbe import MDUCBE
    from feasarm.strategies.strategy import Strategy
    from feasarm.study.grid import grid
    from feasarm.study.study import Study
    from feasarm.suites.repeat import repeat
    from feasarm.timing.compare import compare
    from feasarm.timing.diff import diff

__all__ = [
    "MDUCBE", "Ball", "ConflictError", "ConvexSet", "Ellipsoid", "FeasarmError", "FeasarmWarning",
    "InputError", "Plan", "Polyhedron", "Problem", "RequirementError", "Result", "RunError",
    "Simulation", "StorageError", "Strategy", "Study", "TableError", "Trial", "Verdict", "adapters",
    "check", "compare", "diff", "grid", "identify", "plan", "repeat", "replay", "simulate",
    "theory",
]  # fmt: skip

_MODULES = {"adapters": "adapters", "theory": "simulation.theory"}
_HOMES = {
    "records": ("Trial", "Verdict"),
    "regions.convex_set": ("ConvexSet",),
    "regions.ellipsoid": ("Ball", "Ellipsoid"),
    "regions.polyhedron": ("Polyhedron",),
    "planning.budgets": ("Plan",),
    "planning.plan": ("plan",),
    "simulation.problem": ("Problem",),
    "simulation.simulate": ("Simulation", "simulate"),
    "strategies.md_ucbe": ("MDUCBE",),
    "strategies.strategy": ("Strategy",),
    "offline.check": ("check",),
    "study.grid": ("grid",),
    "running.identify": ("identify",),
    "offline.replay": ("replay",),
    "findings.result": ("Result",),
    "study.study": ("Study",),
    "suites.repeat": ("repeat",),
    "timing.compare": ("compare",),
    "timing.diff": ("diff",),
}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"feasarm.{_MODULES[name]}")
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"feasarm.{module}"), name)
    raise AttributeError(f"module 'feasarm' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
