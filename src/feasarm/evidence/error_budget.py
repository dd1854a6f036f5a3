"""The one place that gives each test its level, which is its chance of winning wrongly.

The levels share 1 - confidence. An arm is either feasible or not, so only one of its two verdicts
can be wrong, and both may use the arm's whole share. To be wrongly feasible, one particular face
must wrongly pass. To be wrongly infeasible, any face will do, so the faces split the share for
failing. docs/guarantees.md has the proofs, and tests/evidence/test_levels.py adds the levels up.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import inline
from feasarm.requirements.criteria import Criteria

RESERVE = 0.05  # kept for arms added later; it costs the first arms under 1% in measurements
CLEARING = 0.8  # of a gate's whole chance of error; the arms' own verdicts share the rest
# These are parts of an arm's share for failing, where an ordinary face has 1.
_SUM, _CROSS_CHECK = 0.5, 0.1


@dataclass(frozen=True)
class Levels:
    """Each array has a row for each arm."""

    passing: Floats  # of each test that passes a face, and of an interval's ends
    clearing: Floats  # of each test that clears a face for a gate; 0 if there are none
    failing: Floats  # (arms, faces): of the test that fails the face
    summed: Floats  # of each test that fails the arm on a sum of its faces
    box: Floats  # for a curved region, of each side of the box around the arm's means
    doubt: Floats  # of telling a lasting doubt from bad luck, on which no verdict rests
    leading: Floats  # These two go into `duel_level`.
    rivalling: Floats


def levels(
    criteria: Criteria,
    confidence: float,
    cohorts: Sequence[int],
    reserve: float,
    leaders: int,
    sums: int,
    clears: bool = False,
    is_alone: bool = False,
) -> Levels:
    """`leaders` counts the arms that duels are to choose, and `sums` the tests of sums of faces.

    If a gate `clears` arms, each has the whole of that level: a wrong pass needs one particular
    arm to be cleared. For an arm that `is_alone` for good, clearing and passing are the same test.
    """
    whole = shares(confidence, cohorts, reserve)
    clearing = np.full(len(whole), (1 - confidence) * (1 if is_alone else CLEARING))
    if clears:
        whole = clearing if is_alone else whole * (1 - CLEARING)
    if criteria.score is None:
        own, duelling = whole, 0 * whole
    elif criteria.faces or criteria.curved:
        own, duelling = whole / 2, whole / 2
    else:  # Nothing is required, so `own` serves the intervals alone.
        own, duelling = whole, whole
    parts = [_CROSS_CHECK if criteria.is_cross_check(each) else 1.0 for each in criteria.conditions]
    portion = 1 / max(sum(parts) + _SUM * sums, 1)
    return Levels(
        passing=own * portion if criteria.trends else own,  # A trend may pass on any one face.
        clearing=clearing if clears else 0 * clearing,
        failing=np.outer(own, portion * np.array(parts)),
        summed=own * (_SUM * portion),
        box=own * (1 / (2 * max(criteria.width, 1))),
        doubt=own,
        leading=duelling / max(leaders, 1),
        rivalling=_cohort_parts(cohorts, reserve),
    )


@inline
def duel_level(leading: Any, rivalling: Any) -> Any:
    """From the leader's entry in `Levels` and the rival's. Either may be an array."""
    return leading * rivalling


def shares(confidence: float, cohorts: Sequence[int], reserve: float) -> Floats:
    """Each arm's share. `cohorts` counts the first arms, then those of each later addition.

    The j-th addition takes 1 / (j (j + 1)) of the reserve. That sums to 1 however many follow,
    so adding arms never changes what an earlier verdict needed.
    """
    return (1 - confidence) * _cohort_parts(cohorts, reserve) / np.repeat(cohorts, cohorts)


def _cohort_parts(cohorts: Sequence[int], reserve: float) -> Floats:
    """For each arm, its cohort's part of the whole."""
    parts = [reserve / (j * (j + 1)) if j else 1 - reserve for j in range(len(cohorts))]
    return np.repeat(parts, cohorts)
