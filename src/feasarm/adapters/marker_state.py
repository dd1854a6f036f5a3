"""What the pytest plugin's hooks share with the loop that repeats a test."""

from typing import Any

import pytest


class Measurement(dict[str, Any]):
    """The metrics of one repeat, with its trial's `seed` and `item`."""

    def __init__(self, seed: int, item: Any) -> None:
        super().__init__()
        self.seed, self.item = seed, item


CURRENT = pytest.StashKey[Measurement]()
TIMER = pytest.StashKey[Any]()  # the settings of pytest-timeout, if it times the whole test
VERDICT = "feasarm"  # the user property that carries a verdict, also from xdist's workers
WARNING = "feasarm warning"
