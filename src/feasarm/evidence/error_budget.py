"""How the chance of any wrong verdict, 1 - confidence, is shared among arms.

An arm is either feasible or not, so only one of its two verdicts can be wrong, and both may use
its whole share. To be wrongly feasible, one particular face must wrongly pass. To be wrongly
infeasible, any face will do, so the faces split the share for failing.

With a measured objective, half of it all goes to duels, or all if nothing is required.
"""

from collections.abc import Sequence

import numpy as np

from feasarm.checks import Floats
from feasarm.requirements.criteria import Criteria

RESERVE = 0.05  # kept for arms added later; it costs the first arms under 1% in measurements


def duels_part(criteria: Criteria) -> float:
    return 0.0 if criteria.score is None else 0.5 if criteria.faces or criteria.curved else 1.0


def cohort_parts(cohorts: Sequence[int], reserve: float) -> Floats:
    """For each arm, its cohort's part of the whole."""
    parts = [reserve / (j * (j + 1)) if j else 1 - reserve for j in range(len(cohorts))]
    return np.repeat(parts, cohorts)


def shares(confidence: float, cohorts: Sequence[int], reserve: float) -> Floats:
    """Each arm's share. `cohorts` counts the first arms, then those of each later addition.

    The j-th addition takes 1 / (j (j + 1)) of the reserve. That sums to 1 however many follow,
    so adding arms never changes what an earlier verdict needed.
    """
    return (1 - confidence) * cohort_parts(cohorts, reserve) / np.repeat(cohorts, cohorts)
