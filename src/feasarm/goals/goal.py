"""What a goal is: a rule for when the question is decided, and for which arms answer it."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.compiled import Record, Records, inline, struct

# An arm's standing: what the evidence has made of it so far.
OPEN = 0
ACCEPTED = 1  # settled feasible; with a measured objective, also a leader
REJECTED = 2  # settled infeasible
DOUBTFUL = 3  # settled either way, but missing results could overturn that
BEATEN = 4  # it has lost its duel with every leader
APART = 5  # the baseline, which is no candidate

CANDIDATE = struct(
    standing="i8",
    ranked="i8",  # not of this arm: the arm that has this rank in a known objective
    merit="f8",  # by the objective, where less is better; cautious, if that is measured
    eligible="?",  # it looks feasible, is not doubtful, and has a merit
    leads="?",  # written by `nominate`
    spare="?",  # written by `decide`: whatever it is, the answer stays the same
)
PROGRESS = struct(
    find="i8",
    tolerance="f8",
    chooses="?",
    open="i8",  # the numbers of arms of these standings
    accepted="i8",
    doubtful="i8",
    beaten="i8",
    respared="?",  # set by `decide` if it has changed which arms are spare
)
EXAMPLES = (np.zeros(1, CANDIDATE), np.zeros(1, PROGRESS)[0])


class Field(NamedTuple):
    """All arms at one moment, for a goal to answer from. Each array has an entry for each."""

    standings: Integers
    eligible: Flags
    looks_feasible: Flags
    merits: Floats  # the objective's value or its sample mean, where less is better
    grades: Integers  # of the proof behind its standing
    needed: Floats  # about how many more results would settle it


@dataclass(frozen=True)
class Goal:
    """A question about the arms. It reads their standings, and never a result or a test."""

    find: int = 1
    tolerance: float = 0.0
    name: ClassVar[str]
    tries_every_arm: ClassVar[bool] = True
    chooses: ClassVar[bool] = True  # then a doubtful arm stays open while its doubt may be chance

    @staticmethod
    def decide(candidates: Records, progress: Record) -> float:
        """1 if the question is decided, else 0. Compiled, and asked when a standing changes."""
        raise NotImplementedError

    @staticmethod
    def nominate(candidates: Records, progress: Record) -> float:
        """Mark the arms that lead. Compiled, and asked now and then in a contest of duels."""
        raise NotImplementedError

    def merits(self) -> Floats | None:
        """Each arm's, if they are known without measuring."""
        return None

    def chosen(self, field: Field, decided: bool) -> Integers:
        """The answer, best first; a best guess until it is decided."""
        raise NotImplementedError

    def rests_on(self, field: Field, chosen: Integers) -> Flags:
        """The arms whose standings a decided answer depends on."""
        return field.standings != APART


@inline
def falls_short(progress: Record) -> bool:
    """Whether every arm is firmly settled, so that those accepted are all that there are."""
    return progress.open == 0 and progress.doubtful == 0 and progress.beaten == 0


def best_first(merits: Floats, among: Flags, count: int) -> Integers:
    """Ties go by the arms' order."""
    arms = np.flatnonzero(among)
    return arms[np.argsort(merits[arms], kind="stable")[:count]]
