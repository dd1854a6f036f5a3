"""A goal's answer in words: why each other arm is out, and what a reader should know of it."""

from collections.abc import Iterator, Sequence

import numpy as np

from feasarm.engine.snapshot import Snapshot
from feasarm.goals.every_arm import EveryArm
from feasarm.goals.goal import BEATEN, DOUBTFUL, OPEN, REJECTED
from feasarm.records import GoalSummary
from feasarm.requirements.conditions import is_price
from feasarm.text import listing, number, quote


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


def on_ties(snapshot: Snapshot, names: Sequence[str]) -> Iterator[str]:
    """Suggest a ±, when arms that are close in the objective have used up the budget or items."""
    objective, leaders = snapshot.design.criteria.objective, snapshot.leaders
    if objective is None or not objective.is_measured or not len(leaders) or not snapshot.stopped:
        return
    gaps = np.abs(snapshot.merits - snapshot.merits[leaders].max())
    rivals = (snapshot.guesses > 0) & ~np.isin(np.arange(len(names)), leaders)
    spent = (
        (snapshot.statuses == BEATEN)
        & snapshot.exhausted
        & (gaps <= 1e-13 * np.abs(snapshot.merits))
    )
    close = rivals & ((snapshot.statuses == OPEN) | spent) & ~np.isnan(gaps)
    if not close.any() or (snapshot.decided and objective.tolerance):
        return
    if (gappy := leaders[snapshot.whole[leaders] < snapshot.finished[leaders]]).size:
        yield (
            f"{listing(names[at] for at in gappy)} leads, but has failed or blank trials. It is "
            "not chosen for good while those, at their worst, would put it behind another arm."
        )
    enough = float(
        f"{max(snapshot.objective_errors[close].max() * 5, 2 * objective.tolerance):.1g}"
    )
    keyword, text = "maximize" if objective.maximize else "minimize", objective.quantity.label
    if objective.quantity.where:
        text = text.removesuffix(f" {objective.quantity.where}")
    example = f"{text} ± {number(enough or 0.01)} {objective.quantity.where or ''}".strip()
    arms = listing((names[at] for at in [*leaders, *np.flatnonzero(close)]), 4)
    outcome = (
        "tie on all items, so the first is chosen" if snapshot.decided else "are not told apart"
    )
    yield (
        f"{arms} {outcome}. If a small difference does not matter, a ± decides it sooner, as in "
        f"{keyword}={quote(example)}."
    )
