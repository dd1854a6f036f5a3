"""The arms that may still be the answer."""

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.engine.snapshot import Snapshot
from feasarm.findings.possibilities import Possibilities
from feasarm.goals.goal import BASELINE, BEATEN, REJECTED

# The list holds the whole answer in this share of the draws. They are a little too sure of
# themselves, so that makes it right at least 19 times in 20.
_COVERED = 0.992


def shortlist(snapshot: Snapshot, possible: Possibilities) -> Integers:
    """The best guess comes first, and then the others by their chance of being in the answer."""
    design, chance = snapshot.design, possible.feasible.mean(axis=0)
    is_left = ~np.isin(snapshot.statuses, (BASELINE, BEATEN, REJECTED))
    if design.criteria.objective is None:
        order = np.argsort(-chance, kind="stable")
        return _after_chosen(snapshot, order[is_left[order]])
    best, is_filled = possible.best(design.goal.wanted)
    order = np.argsort(
        -chance * _chance_of_place(snapshot, possible, best, is_filled), kind="stable"
    )
    order = _after_chosen(snapshot, order[is_left[order]])
    places = np.zeros(design.arms, np.int64)
    places[order] = np.arange(1, len(order) + 1)
    length = np.quantile(
        np.where(is_filled, places[best], 0).max(axis=1), _COVERED, method="higher"
    )
    return order[: max(int(length), len(snapshot.chosen), 1)]


def _chance_of_place(
    snapshot: Snapshot, possible: Possibilities, best: Integers, is_filled: np.ndarray
) -> Floats:
    """For each arm, the chance that it is good enough to be chosen, were it feasible."""
    last = np.take_along_axis(possible.merits, best[:, -1:], axis=1)
    last = np.where(is_filled[:, -1:], last, np.inf)
    if not snapshot.design.criteria.score:
        return np.asarray((possible.merits <= last).mean(axis=0))
    ranked = snapshot.candidates
    with np.errstate(all="ignore"):  # The logistic curve stands in for the normal one.
        leads = np.nan_to_num((last - ranked["estimate"]) / ranked["error"]).clip(-300, 300)
    return np.asarray((1 / (1 + np.exp(-1.7 * leads))).mean(axis=0))


def _after_chosen(snapshot: Snapshot, order: Integers) -> Integers:
    if not snapshot.design.goal.chooses:
        return order
    return np.concatenate([snapshot.chosen, order[~np.isin(order, snapshot.chosen)]])
