"""What a goal is: a rule for when the question is decided, and for which arms answer it."""

from typing import ClassVar

import numpy as np

from feasarm.checks import Integers
from feasarm.compiled import Record, Records, struct

# An arm's standing: what the evidence has made of it so far.
OPEN, ACCEPTED, REJECTED = range(3)

CANDIDATE = struct(standing="i8")
PROGRESS = struct(
    open="i8",  # the number of arms of each standing
    accepted="i8",
)
DECIDE_EXAMPLES = (np.zeros(1, CANDIDATE), np.zeros(1, PROGRESS)[0])


class Goal:
    """A question about the arms. It reads their standings, and never a result or a test."""

    name: ClassVar[str]

    @staticmethod
    def decide(candidates: Records, progress: Record) -> float:
        """1 if the question is decided, else 0. Compiled, and asked when a standing changes."""
        raise NotImplementedError

    def chosen(self, candidates: Records, guesses: Integers) -> Integers:
        """The answer, best first; a best guess until it is decided."""
        raise NotImplementedError
