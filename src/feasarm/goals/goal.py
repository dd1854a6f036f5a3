"""What a goal is: a rule for when the question is decided."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.compiled import Record, Records, inline, struct

# An arm's status is what the evidence has made of it so far.
OPEN = 0
ACCEPTED = 1  # It is cleared, or settled feasible and, under a measured objective, also leads.
REJECTED = 2  # It is settled infeasible.
DOUBTFUL = 3  # Its missing results could overturn its verdict, and more results would not help.
BEATEN = 4  # It has lost its duel with every leader.
BASELINE = 5  # It is no candidate, as is also true of one that a gate is told to skip.
STALLED = 6  # No number of results would settle it, and no choice may pass over it.

CANDIDATE = struct(
    status="i8",
    ranked="i8",  # not of this arm: the arm that has this rank in a known objective
    merit="f8",  # what the choice goes by, where less is better
    scores="f8",  # how many values of a measured objective the best guess has had
    score_total="f8",
    score_squares="f8",  # of their deviations from their mean
    estimate="f8",  # These three are from engine/ranking.py: its likely mean,
    error="f8",  # the standard error of that,
    noise="f8",  # and the variance of one score, less what its item explains.
    guess="i8",  # 1 if its sample means meet every requirement, -1 if not, 0 for want of data
    eligible="?",  # It looks feasible, is not doubtful, and has a merit.
    unneeded="?",  # `decide` sets this if the answer is the same whatever becomes of the arm.
    proved="i1",  # its verdict by its own results, as a grade that is below 0 for infeasible
    implied="i1",  # the verdict that trends give it in place of that, or 0
    beaten="i8",  # the grade of the weakest of its lost duels, if it has lost them all
    cannot_lose="?",  # It has lost to a leader as seen, but that one's missing results undo this.
    settled_at="f8",  # the study's spending when the arm was settled
)
PROGRESS = struct(
    wanted="i8",  # These four are the goal's own.
    chooses="?",
    clears="?",
    tolerance="f8",
    settling="?",  # There is a confidence, so arms can be settled.
    is_known="?",  # The objective is known without measuring, so the arms are `ranked`.
    is_deferred="?",  # Many statuses are changing, and the goal is asked once they all have.
    decided="?",
    open="i8",  # These six count the arms of each status.
    accepted="i8",
    rejected="i8",
    doubtful="i8",
    beaten="i8",
    stalled="i8",
    needs_changed="?",  # `decide` sets this if it has changed which arms are unneeded.
    reopened="i8",  # how often an arm that needed no more came to need more
)
EXAMPLES = (np.zeros(1, CANDIDATE), np.zeros(1, PROGRESS)[0])


class Standing(NamedTuple):
    """What a gate is read from. The flags are for each candidate, and only for firm verdicts."""

    decided: bool
    chosen: int
    meets: Flags
    fails: Flags


@dataclass(frozen=True)
class Goal:
    """A question about the arms. It reads their statuses, and never a result or a test."""

    wanted: int = 1  # the most arms that the answer holds
    tolerance: float = 0.0

    name: ClassVar[str]
    # Whether the answer is a choice among the arms, and not a verdict on each. A choice needs a
    # confidence, rests on the chosen arms' own results, and passes over no doubtful arm.
    chooses: ClassVar[bool] = True
    clears: ClassVar[bool] = False  # Whether the answer is one for all arms together: see gate.py.
    tries_every_arm: ClassVar[bool] = True
    guesses_by_nearness: ClassVar[bool] = False  # The arms nearest to settling are the best guess.
    misfit: ClassVar[float] = 0.25  # On random tables, the log of need over forecast spread so far.

    @staticmethod
    def decide(candidates: Records, progress: Record) -> float:
        """1 if the question is decided, else 0. It is compiled, and asked when a status changes."""
        raise NotImplementedError

    @property
    def stops_early(self) -> bool:
        """Whether it may be decided while some arms have no verdict. That needs a confidence."""
        return self.chooses or self.clears

    def merits(self) -> Floats | None:
        """Each arm's, if they are known without measuring."""
        return None

    def rests_on(self, statuses: Integers, chosen: Integers) -> Flags:
        """The arms whose statuses a decided answer depends on."""
        return np.asarray(statuses != BASELINE)

    def in_order(self, chosen: Integers) -> Integers:
        """The answer as it is shown, from the answer with the best arm first."""
        return chosen

    def passes(self, gate: str, standing: Standing) -> bool | None:
        """For "all" or "any": True if the gate has surely passed, False if failed, else None."""
        if not standing.decided:
            return None
        return standing.chosen >= (self.wanted if gate == "all" else 1)

    def allows(self, chosen: Sequence[int], feasible: Flags, merits: Floats) -> bool:
        """Whether these arms are one of the right answers, when the whole truth is known."""
        if len(chosen) < min(self.wanted, feasible.sum()) or not feasible[chosen].all():
            return False
        best = np.delete(np.where(feasible, merits, np.inf), chosen).min(initial=np.inf)
        return not (merits[chosen] > best + self.tolerance + 1e-13 * abs(best)).any()

    def must_settle(self, feasible: Flags, merits: Floats, costs: Floats) -> Floats:
        """For a forecast: how much of the cost of each arm's verdict the answer has to pay.

        Each array has a row for each way that the truth may be.
        """
        return np.ones(costs.shape)

    def _last_place(self, ranked: Floats) -> Floats:
        """For each row, the number that is `wanted`-th from the least."""
        return np.partition(ranked, self.wanted - 1, axis=1)[:, self.wanted - 1 : self.wanted]


@inline
def all_settled(progress: Record) -> bool:
    """Whether every arm is firmly settled, so that those accepted are all that there are."""
    return progress.open + progress.doubtful + progress.beaten + progress.stalled == 0
