"""Noticing that a command's time depends on which command ran before it."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from feasarm.checks import Floats
from feasarm.records import TimedRun

_FEWEST = 4  # pairs of runs


def is_carried_over(runs: Sequence[TimedRun], metric: str, least: float) -> bool:
    """Whether some command's runs differ by at least this share when they follow its own.

    A run that follows the same command is set against that one, which followed another.
    """
    changes = defaultdict[str, list[float]](list)
    for first, second in itertools.pairwise(runs):
        before, after = getattr(first, metric), getattr(second, metric)
        if first.name == second.name and before and after:
            changes[first.name].append(math.log(after / before))
    return any(_is_plain(np.array(each), least) for each in changes.values())


def _is_plain(changes: Floats, least: float) -> bool:
    """By their signs or, for a few large ones, by a t-test. Each errs about once in 300 times."""
    count = len(changes)
    if count < _FEWEST or abs(np.median(changes)) < least:
        return False
    error = changes.std(ddof=1) / count**0.5
    by_size = abs(changes.mean()) > (3 + 15 / (count - 1)) * error
    return bool(by_size or abs(np.sign(changes).sum()) > 3.1 * count**0.5)
