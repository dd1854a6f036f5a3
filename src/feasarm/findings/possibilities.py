"""What the arms' true means may be, given their results: many draws of all of them.

They are for forecasts and for the shortlist, and carry no guarantee.
"""

from dataclasses import dataclass

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.engine.snapshot import Snapshot
from feasarm.goals.goal import BASELINE, BEATEN, REJECTED

_MOST_DRAWS, _FEWEST_DRAWS, _MOST_NUMBERS = 600, 20, 1_000_000
_FEWEST_ALIKE = 5  # arms, before their means say anything about one another's
_LUCK = 0.45  # the spread of the log of a test's length
_POOLED = 4.0  # results that the variance of all arms counts for in one's


@dataclass(frozen=True)
class Possibilities:
    excesses: Floats  # (draws, arms, faces)
    variances: Floats  # (arms, faces): of one value
    feasible: Flags  # (draws, arms)
    merits: Floats  # (draws, arms): by the objective, where less is better; 0 if there is none
    luck: Floats  # (draws, arms): how much longer than usual its tests happen to take
    misfit: Floats  # (draws,): standard normal, for what the forecast's formulas leave out

    def best(self, count: int) -> tuple[Integers, Flags]:
        """For each draw, its best so many feasible arms, and which of those places are filled."""
        merits = np.where(self.feasible, self.merits, np.inf)
        arms = merits.argsort(axis=1, kind="stable")[:, :count]
        return arms, np.take_along_axis(self.feasible, arms, axis=1)


def possibilities(snapshot: Snapshot) -> Possibilities:
    """The same snapshot always gives the same draws."""
    design, faces, rng = snapshot.design, snapshot.faces, np.random.default_rng(0)
    draws = int(np.clip(_MOST_NUMBERS // max(faces.size, len(faces)), _FEWEST_DRAWS, _MOST_DRAWS))
    streams = [face.nominal.stream for face in design.criteria.faces] or [0] * faces.shape[1]
    means, errors, variances = _of_faces(faces, design.populations[:, streams])
    excesses = means + errors * rng.standard_normal((draws, *faces.shape))
    feasible = np.where(snapshot.grades > 0, snapshot.guesses > 0, (excesses <= 0).all(axis=2))
    if design.ordering:
        feasible = np.where(
            snapshot.is_aside & (snapshot.guesses != 0), snapshot.guesses > 0, feasible
        )
    feasible &= ~np.isin(snapshot.statuses, (BASELINE, BEATEN, REJECTED))
    merits = np.broadcast_to(np.nan_to_num(snapshot.merits), feasible.shape)
    if design.criteria.score:
        ranked = snapshot.candidates
        merits = ranked["estimate"] + ranked["error"] * rng.standard_normal(feasible.shape)
    luck = rng.lognormal(0, _LUCK, feasible.shape)
    return Possibilities(excesses, variances, feasible, merits, luck, rng.standard_normal(draws))


def _of_faces(faces: np.ndarray, items: Floats) -> tuple[Floats, Floats, Floats]:
    """For each arm and face: the likely excess, its standard error, and one value's variance."""
    counts, excesses, known = faces["count"], faces["excess"], faces["count"] > 0
    freedom, arms = (counts - 1).clip(0), known.sum(axis=0).clip(1)
    middle = (excesses * known).sum(axis=0) / arms
    between = ((excesses - middle) ** 2 * known).sum(axis=0) / arms
    pooled = (faces["squares"] / freedom.clip(1)).sum(axis=0) / (freedom > 0).sum(axis=0).clip(1)
    pooled = np.where(pooled > 0, pooled, between + middle**2) + 1e-200
    variances = (faces["squares"] + _POOLED * pooled / np.sqrt(1 + freedom)) / (
        freedom + _POOLED / np.sqrt(1 + freedom)
    )
    between = np.maximum(
        between - (variances * known / counts.clip(1)).sum(axis=0) / arms, between / 4
    )
    between = np.where(arms < _FEWEST_ALIKE, between + 4 * pooled, between + 1e-3 * pooled)
    left = (1 - counts / items.clip(1)).clip(0)
    shrinking = variances / (variances + counts * between)
    means = excesses + shrinking * left * (middle - excesses)
    return means, np.sqrt(between * shrinking * left), variances
