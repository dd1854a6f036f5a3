"""feasarm inside other tools. Names load on first use, since pytest imports this on every run."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from feasarm.adapters.inspect_hook import InspectStopping

__all__ = ["InspectStopping"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'feasarm.adapters' has no attribute {name!r}")
    return getattr(importlib.import_module("feasarm.adapters.inspect_hook"), name)
