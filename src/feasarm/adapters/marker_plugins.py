"""Giving each repeat what other plugins give a test only once: a timer, and random numbers."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from feasarm.adapters.marker_state import CURRENT, TIMER
from feasarm.randomness import seed_globals


def restart_timer(item: Any) -> None:
    if (settings := item.stash.get(TIMER, None)) is not None:
        item.ihook.pytest_timeout_cancel_timer(item=item)
        item.ihook.pytest_timeout_set_timer(item=item, settings=settings)


@contextmanager
def seeding(item: Any) -> Iterator[None]:
    """Seed the global generators for a repeat's fixtures, and again for its body.

    That is after pytest-randomly or a fixture has seeded them, which would make all repeats equal.
    """
    set_up, run, before = item.setup, item.runtest, random.getstate()
    numpys = np.random.get_state()

    def seeded_set_up() -> None:
        seed_globals(item.stash[CURRENT].seed + 2**31)
        set_up()

    def seeded_run() -> None:
        seed_globals(item.stash[CURRENT].seed)
        run()

    item.setup, item.runtest = seeded_set_up, seeded_run
    try:
        yield
    finally:
        del item.setup, item.runtest
        random.setstate(before)
        np.random.set_state(numpys)
