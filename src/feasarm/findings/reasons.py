"""A goal's answer in words: why each other arm is out, and what a reader should know of it."""

from collections.abc import Iterator, Sequence

import numpy as np

from feasarm.engine.snapshot import Snapshot
from feasarm.goals.every_arm import EveryArm
from feasarm.goals.goal import BEATEN, DOUBTFUL, OPEN, REJECTED
from feasarm.records import GoalSummary
from feasarm.requirements.conditions import is_price
from feasarm.text import listing, quote


def goal_summary(snapshot: Snapshot) -> GoalSummary | None:
    goal, objective = snapshot.design.goal, snapshot.design.criteria.objective
    if isinstance(goal, EveryArm):
        return None
    if objective is None:
        return GoalSummary(goal.find)
    return GoalSummary(
        goal.find, objective.text, objective.quantity.label, objective.maximize, objective.tolerance
    )


def reasons(
    snapshot: Snapshot, names: Sequence[str], limiting: Sequence[str | None]
) -> list[str | None]:
    """For each arm; None for one that is chosen, and for all if there is no goal."""
    if isinstance(snapshot.design.goal, EveryArm):
        return [None] * len(names)
    chosen, (lost, unneeded) = set(snapshot.chosen.tolist()), _phrases(snapshot, names)
    is_full = len(chosen) == snapshot.design.goal.find

    def reason(arm: int) -> str:
        status = snapshot.statuses[arm]
        if status == REJECTED:
            return f"breaks {limiting[arm]}"
        if status == BEATEN:
            return lost
        if status == DOUBTFUL or snapshot.proofs.doubtful[arm]:
            return "doubtful: missing results could overturn it"
        if (
            is_full
            and not snapshot.rests_on[arm]
            and (snapshot.decided or status != OPEN or has_objective)
        ):
            last = snapshot.merits[snapshot.chosen[-1]]
            if snapshot.merits[arm] <= last:
                return lost if snapshot.design.goal.tolerance else "ties, and comes later"
            return unneeded
        return "not ruled out yet"

    has_objective = snapshot.design.criteria.objective is not None
    return [None if arm in chosen else reason(arm) for arm in range(len(names))]


def _phrases(snapshot: Snapshot, names: Sequence[str]) -> tuple[str, str]:
    """For an arm that is no better than the choice, and for one that is not needed."""
    if (objective := snapshot.design.criteria.objective) is None:
        return "", "not needed"
    leaders = snapshot.leaders if objective.is_measured else snapshot.chosen
    winners = listing([names[at] for at in leaders], 3) if len(leaders) else ""
    margin = f"no more than {objective.tolerance:g}" if objective.tolerance else "no"
    label = objective.quantity.label
    is_cheapest = not objective.maximize and is_price(label)
    worse = "dearer" if is_cheapest else f"{'lower' if objective.maximize else 'higher'} {label}"
    choice = "choice" if snapshot.decided else "best guess"
    return f"{margin} better than {winners}", f"{worse} than the {choice}"


def on_guards(snapshot: Snapshot, names: Sequence[str]) -> Iterator[str]:
    """Why a leader that is far ahead may still not be chosen."""
    objective = snapshot.design.criteria.objective
    for arm, need in zip(snapshot.leaders, snapshot.leaders_needs, strict=True):
        if objective and not snapshot.decided and need > snapshot.whole[arm]:
            yield (
                f"{listing([names[arm]])} is ahead, but {quote(objective.quantity.label)} has no "
                f"declared range, so it needs about {np.ceil(need):,.0f} results to show that it "
                f"has no rare bad values. It has {snapshot.whole[arm]:,}."
            )


def on_leaders(snapshot: Snapshot, names: Sequence[str]) -> Iterator[str]:
    """What a reader should know of a leader that ties, or that its missing results hold back."""
    objective, leaders = snapshot.design.criteria.objective, snapshot.leaders
    if objective is None or not objective.is_measured or not len(leaders) or not snapshot.stopped:
        return
    gappy = leaders[snapshot.whole[leaders] < snapshot.finished[leaders]]
    if len(gappy) and not snapshot.decided:
        yield (
            f"{listing(names[at] for at in gappy)} leads, but has failed or blank trials. It is "
            "not chosen for good while those, at their worst, would put it behind another arm."
        )
    gaps = np.abs(snapshot.merits - snapshot.merits[leaders].max())
    ties = (snapshot.statuses == BEATEN) & snapshot.exhausted & (snapshot.guesses > 0)
    ties &= gaps <= 1e-13 * np.abs(snapshot.merits)
    if snapshot.decided and ties.any() and not objective.tolerance:
        arms = listing((names[at] for at in [*leaders, *np.flatnonzero(ties)]), 4)
        yield f"{arms} tie on all items, so the first is chosen."
