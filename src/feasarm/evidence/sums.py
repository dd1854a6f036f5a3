"""The test that fails an arm on a sum of its faces, when it breaks several of them a little.

Were the arm feasible, each failing form would have a mean of at least 0, and so would any sum with
weights that are not negative. The weights come from the arm's earlier values alone: each face's
lead over its variance. With finite items, each value is taken from the mean that the items left
would have if its face were just met.
"""

import math

from feasarm.checks import Floats
from feasarm.compiled import inline
from feasarm.compiled.arithmetic import log, sqrt, square
from feasarm.evidence import mean_test, tails
from feasarm.evidence.layout import Evidence
from feasarm.evidence.mean_test import NOTHING_UNKNOWN
from feasarm.evidence.missing import unknown_part
from feasarm.evidence.tally import APPROXIMATE, EXACT, UNPROVEN, left, mean, slack, total, unseen
from feasarm.requirements.forms import evaluate

_FEWEST = 4  # values before a face has a weight


@inline
def _weight(evidence: Evidence, arm: int, index: int, failing: int) -> float:
    """Of a face's failing test, in the sum that has this index."""
    tally = evidence.tallies[arm, failing]
    if evidence.forms.heads[failing].stream != evidence.forms.heads[index].stream:
        return 0.0
    if tally.count < _FEWEST or not slack(tally) > 0 or not tally.squares > 0:
        return 0.0
    return slack(tally) / (tally.squares / tally.count + square(slack(tally)))


@inline
def take(evidence: Evidence, arm: int, index: int, row: Floats) -> None:
    """Observe the sum, if at least two faces look broken.

    A face with no value must not cost the others their round, or they would see a biased sample.
    """
    test, own = evidence.tests[index], evidence.tallies[arm, index]
    faces, present, unsure, support = 0, 0, False, EXACT
    value, high, variance, share_left = 0.0, 0.0, 0.0, 1.0
    for failing in range(1, evidence.rules[0].scores, 2):
        tally, weight = evidence.tallies[arm, failing], _weight(evidence, arm, index, failing)
        if weight:
            fair, limit = -total(tally) / left(tally), max(evidence.tests[failing].high, 0.0)
            term = evaluate(evidence.forms, failing, row)
            is_unknown = unknown_part(evidence, failing, row, term)[0] > 0
            if math.isnan(term) and is_unknown:
                value += weight * min(limit - fair, 0.0)
            else:
                present += 1
                value += weight * ((0.0 if math.isnan(term) else term) - fair)
            high += weight * (limit - fair)
            variance += weight * slack(tally)
            faces, support = faces + 1, min(support, evidence.tests[failing].support)
            unsure, share_left = unsure or is_unknown or tally.unsure > 0, unseen(tally)
    if faces < 2 or not present:
        own.missing += faces >= 2
        return
    own.missing += unsure
    own.items = math.inf  # Each value is already measured from what the items left would give.
    own.support = EXACT if support == EXACT and (own.support or not own.count) else UNPROVEN
    # The sum's limit moves with its weights, so the test is told of it before each observation.
    test.limited, test.high, scale = own.support == EXACT, high / sqrt(variance), sqrt(variance)
    wealth = evidence.wealth[arm, index]
    mean_test.observe(test, own, wealth, value / scale, NOTHING_UNKNOWN, True, share_left)


@inline
def withdraw(evidence: Evidence, arm: int) -> None:
    """A limit that the bets rested on has turned out to be false."""
    for index in range(evidence.rules[0].sums, len(evidence.tests)):
        own = evidence.tallies[arm, index]
        own.support, own.won, own.proof = UNPROVEN, False, UNPROVEN


@inline
def proof(evidence: Evidence, arm: int, index: int) -> int:
    test, own = evidence.tests[index], evidence.tallies[arm, index]
    if not own.count or mean(own) >= 0:
        return UNPROVEN
    if own.proof == EXACT:
        return EXACT
    test.support, test.high = own.support, math.inf
    own.won |= mean_test.wins_as_seen(test, own, evidence.wealth[arm, index], own.level, 0.0)
    if own.support == EXACT:
        return UNPROVEN if not own.won else APPROXIMATE if own.missing else EXACT
    return APPROXIMATE if own.won and _is_guarded(evidence, arm, index, own.level) else UNPROVEN


@inline
def _is_guarded(evidence: Evidence, arm: int, index: int, level: float) -> bool:
    """The guard of tails.py, with each face's tail, or its limit, at its present weight."""
    own, reach, variance = evidence.tallies[arm, index], 0.0, 0.0
    for failing in range(1, evidence.rules[0].scores, 2):
        test = evidence.tests[failing]
        tally, weight = evidence.tallies[arm, failing], _weight(evidence, arm, index, failing)
        if weight:
            if test.support != EXACT and test.watched < tails.enough_to_meet(level):
                return False
            reach = max(reach, weight * tails.counted(test.tail, test.offset, slack(tally)))
            variance += weight * slack(tally)
    gain = tails.growth(-mean(own), own.squares / own.count, reach / sqrt(variance))
    return variance > 0 and own.count * gain >= -log(level)
