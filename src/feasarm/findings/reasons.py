"""A goal's answer in words: why each other arm is out, and what a reader should know of it."""

from collections.abc import Iterator, Sequence

import numpy as np

from feasarm.engine.snapshot import Snapshot
from feasarm.goals.goal import BEATEN, DOUBTFUL, OPEN, REJECTED, STALLED
from feasarm.messages import reasons as why
from feasarm.messages import warnings as say
from feasarm.records import GoalSummary
from feasarm.text import listing, quote


def goal_summary(snapshot: Snapshot) -> GoalSummary | None:
    goal, objective = snapshot.design.goal, snapshot.design.criteria.objective
    if not goal.chooses:
        return None
    if objective is None:
        return GoalSummary(goal.wanted)
    return GoalSummary(
        goal.wanted,
        objective.text,
        objective.quantity.label,
        objective.maximize,
        objective.tolerance,
    )


def reasons(
    snapshot: Snapshot, names: Sequence[str], limiting: Sequence[str | None]
) -> list[str | None]:
    """For each arm; None for one that is chosen, and for all if there is no goal."""
    if (goal := goal_summary(snapshot)) is None:
        return [None] * len(names)
    chosen, merits = set(snapshot.chosen.tolist()), snapshot.merits
    leaders = snapshot.leaders if snapshot.design.criteria.score else snapshot.chosen
    winners, is_full = listing([names[at] for at in leaders], 3), len(chosen) == goal.wanted

    def reason(arm: int) -> str:
        status = snapshot.statuses[arm]
        if status == REJECTED:
            return why.fails(limiting[arm])
        if status != BEATEN and (status == DOUBTFUL or snapshot.proofs.doubtful[arm]):
            return why.MISSING
        may_be_out = snapshot.decided or status not in (OPEN, STALLED) or goal.quantity
        if status != BEATEN and not (is_full and not snapshot.rests_on[arm] and may_be_out):
            return why.OPEN
        if not goal.quantity:
            return why.NOT_NEEDED
        last = merits[leaders].max(initial=-np.inf)
        if not goal.tolerance and merits[arm] == last:
            return why.ties(winners)
        is_close = status == BEATEN or merits[arm] <= last
        return why.loses(goal, winners) if is_close else why.worse(goal, winners)

    return [None if arm in chosen else reason(arm) for arm in range(len(names))]


def on_guards(snapshot: Snapshot, names: Sequence[str]) -> Iterator[str]:
    """Why a leader that is far ahead may still not be chosen."""
    objective = snapshot.design.criteria.objective
    for arm, need in zip(snapshot.leaders, snapshot.leaders_needs, strict=True):
        if objective and not snapshot.decided and need > snapshot.whole[arm]:
            yield say.LEADER_NEEDS_MORE.format(
                names=listing([names[arm]]),
                metric=quote(objective.quantity.label),
                need=np.ceil(need),
                count=snapshot.whole[arm],
            )


def on_leaders(snapshot: Snapshot, names: Sequence[str]) -> Iterator[str]:
    """What a reader should know of a leader that ties, or that its missing results hold back."""
    objective, leaders = snapshot.design.criteria.objective, snapshot.leaders
    if objective is None or not objective.is_measured or not len(leaders) or not snapshot.stopped:
        return
    gappy = leaders[snapshot.whole[leaders] < snapshot.finished[leaders]]
    if len(gappy) and not snapshot.decided and STALLED not in snapshot.statuses:
        yield say.LEADER_HAS_GAPS.format(names=listing(names[at] for at in gappy))
    gaps = np.abs(snapshot.merits - snapshot.merits[leaders].max())
    ties = (snapshot.statuses == BEATEN) & snapshot.exhausted & (snapshot.guesses > 0)
    ties &= gaps <= 1e-13 * np.abs(snapshot.merits)
    if snapshot.decided and ties.any() and not objective.tolerance:
        arms = listing((names[at] for at in [*leaders, *np.flatnonzero(ties)]), 4)
        yield say.TIE.format(names=arms)
