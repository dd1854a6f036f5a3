"""How the chance of any wrong verdict, 1 - confidence, is shared among arms.

An arm is either feasible or not, so only one of its two verdicts can be wrong, and both may use
its whole share. To be wrongly feasible, one particular face must wrongly pass. To be wrongly
infeasible, any face will do, so the faces split the share for failing.
"""

from collections.abc import Sequence

import numpy as np

from feasarm.checks import Floats

RESERVE = 0.05  # kept for arms added later; it costs the first arms under 1% in measurements


def shares(confidence: float, cohorts: Sequence[int]) -> Floats:
    """Each arm's share. `cohorts` counts the first arms, then those of each later addition.

    The j-th addition takes 1 / (j (j + 1)) of the reserve. That sums to 1 however many follow,
    so adding arms never changes what an earlier verdict needed.
    """
    parts = [RESERVE / (j * (j + 1)) if j else 1 - RESERVE for j in range(len(cohorts))]
    return np.repeat((1 - confidence) * np.array(parts) / cohorts, cohorts)
