"""Find the best arms that will do, by a mean that must be measured."""

from dataclasses import dataclass

from feasarm.checks import Integers
from feasarm.compiled import Record, Records
from feasarm.goals.goal import ACCEPTED, Field, Goal, best_first, falls_short


@dataclass(frozen=True)
class BestMeasured(Goal):
    """Decided when `find` leaders are accepted, and each other arm is rejected or has lost to all.

    Wins do not chain: a rival that lost to an earlier leader must lose to the new one too.
    """

    name = "best measured"

    @staticmethod
    def decide(candidates: Records, progress: Record) -> float:
        is_full = progress.open == 0 and progress.accepted == progress.find
        return 1.0 if is_full or falls_short(progress) else 0.0

    @staticmethod
    def nominate(candidates: Records, progress: Record) -> float:
        for arm in candidates:
            arm.leads = False
        for _ in range(progress.find):
            best = -1
            for at in range(len(candidates)):
                arm = candidates[at]
                is_better = best < 0 or arm.merit < candidates[best].merit
                best = at if arm.eligible and not arm.leads and is_better else best
            if best >= 0:
                candidates[best].leads = True
        return 0.0

    def chosen(self, field: Field, decided: bool) -> Integers:
        return best_first(
            field.merits, field.standings == ACCEPTED if decided else field.eligible, self.find
        )
