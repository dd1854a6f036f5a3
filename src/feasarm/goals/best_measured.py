"""Find the best arms that will do, by a mean that must be measured."""

from dataclasses import dataclass

from feasarm.compiled import Record, Records
from feasarm.goals.goal import Goal, all_settled


@dataclass(frozen=True)
class BestMeasured(Goal):
    """Decided when `wanted` leaders are accepted, and each other is rejected or has lost to all.

    Wins do not chain: a rival that lost to an earlier leader must lose to the new one too.
    """

    name = "best measured"

    @staticmethod
    def decide(candidates: Records, progress: Record) -> float:
        is_full = progress.open + progress.stalled == 0 and progress.accepted == progress.wanted
        return 1.0 if is_full or all_settled(progress) else 0.0
