"""About how many more measurements would settle an arm, if its means stay where they are."""

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Records
from feasarm.evidence import student
from feasarm.evidence.layout import Evidence

# What a test pays, in log wealth, for not knowing the effect size beforehand.
_BETTING_PRICE, _STUDENT_PRICE = 1.5, 2.0


def more_needed(evidence: Evidence, faces: Records, curved: bool) -> Floats:
    """For each arm; infinite or NaN if it sits on a bound or has no data."""
    tests, tallies, accounts = evidence.tests, evidence.tallies, evidence.accounts
    seen, items = accounts["seen"][:, None], accounts["items"][:, None]
    threshold = -np.log(accounts["share"][:, None] * tests["portion"])
    with np.errstate(all="ignore"):
        if curved:  # the box must clear the tangent plane, which takes D times the variance
            count, slack = faces["count"], np.abs(faces["excess"]) + faces["tolerance"]
            variance = faces["squares"] / count * len(tests) / 2
            total = _student_count(slack, variance, threshold[:, :1])
        else:
            count, slack = tallies["count"], np.maximum(-tallies["origin"] - tallies["shift"], 0)
            variance = tallies["squares"] / count
            skew = tallies["cubes"].clip(0) / count / variance**1.5
            for_skew = np.minimum(25 * skew**2, student.RAREST * threshold)
            total = np.where(
                np.where(tests["presumable"], tests["presumed"], tests["high"] < np.inf),
                (threshold + _BETTING_PRICE) / _growth(slack, variance, tests["high"]),
                np.fmax(_student_count(slack, variance, threshold), for_skew),
            )
        total = total * seen / count  # blanks will go on at the same rate
        more = np.maximum(1 / (1 / total + 1 / items) - seen, np.ceil(0.05 * seen))
        more = np.minimum(np.where(count > 1, more, np.nan), items - seen)
    if curved:
        return more.ravel()
    more = np.where(tallies["proof"] > 0, 0.0, more)
    violated = faces["violated"]
    failing = np.fmin.reduce(np.where(violated, more[:, 1::2], np.nan), axis=1)
    return np.where(violated.any(axis=1), failing, more[:, ::2].max(axis=1))


def _student_count(slack: Floats, variance: Floats, threshold: Floats) -> Floats:
    varied = 2 * (threshold + _STUDENT_PRICE) * (variance / slack**2 + 0.5)
    return np.maximum(
        np.where((variance > 0) | (slack == 0), varied, 20 * threshold), student.MINIMUM
    )


def _growth(slack: Floats, variance: Floats, high: Floats) -> Floats:
    """The log wealth gained a round by the best bet, to second order."""
    square = variance + slack**2
    bet = np.minimum(slack / square, 1 / high)
    return np.where(slack > 0, np.maximum(bet * slack - bet**2 * square / 2, 0), 0.0)
