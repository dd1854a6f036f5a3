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
from feasarm.evidence import betting, student, tails
from feasarm.evidence.layout import AS_SEEN, Evidence
from feasarm.evidence.missing import is_missing
from feasarm.evidence.tally import APPROXIMATE, EXACT, UNPROVEN, add, left, mean, pool, slack, total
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
def take(evidence: Evidence, arm: int, index: int, row: Floats, unsure: bool) -> None:
    """Play a round, if at least two faces look broken. `limit` keeps their weakest support.

    A face with no value must not cost the others their round, or they would see a biased sample.
    """
    own, present = evidence.tallies[arm, index], 0
    faces, support, value, high, variance, rest, drawn = 0, EXACT, 0.0, 0.0, 0.0, 1.0, 1.0
    for failing in range(1, evidence.rules[0].scores, 2):
        tally, weight = evidence.tallies[arm, failing], _weight(evidence, arm, index, failing)
        if weight:
            fair, rest, drawn = -total(tally) / left(tally), left(tally), pool(tally)
            term, limit = (
                evaluate(evidence.forms, failing, row),
                max(evidence.tests[failing].high, 0.0),
            )
            if math.isnan(term) and is_missing(evidence, failing, row):
                unsure = True
                value += weight * min(limit - fair, 0.0)
            else:
                present += 1
                value += weight * ((0.0 if math.isnan(term) else term) - fair)
            high += weight * (limit - fair)
            variance += weight * slack(tally)
            faces, support = faces + 1, min(support, evidence.tests[failing].support)
            unsure |= tally.unsure > 0
    if faces < 2:
        return
    lost = evidence.rules[0].lost
    own.unsure += unsure or (lost >= 0 and row[lost] > 0)
    if not present:
        return
    wealth, plan = evidence.wealth[AS_SEEN, arm, index], evidence.plans[index]
    if own.count == 0:
        betting.open_account(wealth, plan)
        own.limit = EXACT
    if support < EXACT:
        own.limit = UNPROVEN
    if own.limit == EXACT:
        betting.stake(wealth, plan, high, value, 0.0, rest, drawn)
    add(own, value / sqrt(variance))


@inline
def withdraw(evidence: Evidence, arm: int) -> None:
    """A limit that the bets rested on has turned out to be false."""
    for index in range(evidence.rules[0].sums, len(evidence.tests)):
        own = evidence.tallies[arm, index]
        own.limit, own.won, own.proof = UNPROVEN, False, UNPROVEN


@inline
def proof(evidence: Evidence, arm: int, index: int) -> int:
    own = evidence.tallies[arm, index]
    level = evidence.accounts[arm].share * evidence.tests[index].portion
    if not own.count or mean(own) >= 0:
        return UNPROVEN
    if own.proof == EXACT:
        return EXACT
    if own.limit == EXACT:
        own.won |= betting.has_won(evidence.wealth[AS_SEEN, arm, index], level)
        return UNPROVEN if not own.won else APPROXIMATE if own.unsure else EXACT
    own.won |= student.has_won(own, 0.0, -mean(own), 1.0, level)
    return APPROXIMATE if own.won and _is_guarded(evidence, arm, index, level) else UNPROVEN


@inline
def _is_guarded(evidence: Evidence, arm: int, index: int, level: float) -> bool:
    """The guard of tails.py, with each face's tail, or its limit, at its present weight."""
    own, reach, variance = evidence.tallies[arm, index], 0.0, 0.0
    for failing in range(1, evidence.rules[0].scores, 2):
        test, head = evidence.tests[failing], evidence.forms.heads[failing]
        tally, weight = evidence.tallies[arm, failing], _weight(evidence, arm, index, failing)
        if weight:
            if test.support != EXACT and test.watched < tails.enough_to_meet(level):
                return False
            reach = max(reach, weight * tails.counted(test.tail, head.offset, slack(tally)))
            variance += weight * slack(tally)
    gain = tails.growth(-mean(own), own.squares / own.count, reach / sqrt(variance))
    return variance > 0 and own.count * gain >= -log(level)
