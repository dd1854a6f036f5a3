"""The test that a rival is not better than a leader by more than the objective's tolerance.

Scores are the objective turned so that less is better. The test is that of any face, on the
leader's score less the rival's less the tolerance, pair by pair. docs/guarantees.md has the proof.
"""

import math
from typing import NamedTuple

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, compilable, inline, records, struct
from feasarm.compiled.arithmetic import log, sqrt, square
from feasarm.evidence import betting, mean_test, student, tails
from feasarm.evidence.error_budget import duel_level
from feasarm.evidence.layout import Evidence
from feasarm.evidence.mean_test import NOTHING_UNKNOWN, TEST
from feasarm.evidence.missing import unknown_part
from feasarm.evidence.tally import APPROXIMATE, EXACT, TALLY, UNPROVEN, average, mean, unseen
from feasarm.requirements.forms import evaluate

_TIE = 1e-9  # of the scores' spread
_PRIOR_PAIRS = 2.0  # how many pairs the arms' own spread counts for, in `lead`
_DUEL = struct(
    tally=TALLY,
    slot="i8",  # of the next pair
    wealth=("f8", (2, betting.BETS)),
    is_lost="?",  # by the rival
    waits="?",  # It is listed as waiting for the leader's next result.
    leader_needs="f8",  # the count of its own values that the guards still ask of the leader
)


class Duels(NamedTuple):
    test: Records  # (1,), whose offset is the objective's tolerance
    each: Records  # (leaders, arms)


def new_duels(leaders: int, arms: int, tolerance: float) -> Duels:
    test = {"plan": betting.plan_for_pairs(), "offset": tolerance}
    return Duels(records(TEST, [test]), np.zeros((leaders, arms), _DUEL))


@inline
def _test(evidence: Evidence, duels: Duels) -> Record:
    """The duels' test, brought in line with what is known of the objective's limits."""
    test, scores = duels.test[0], evidence.rules[0].scores
    above, below = evidence.tests[scores], evidence.tests[scores + 1]
    test.limited, test.support = above.limited and below.limited, min(above.support, below.support)
    test.of_averages, test.overlap = above.of_averages, above.overlap
    test.high = above.high + below.high - test.offset if test.limited else math.inf
    return test


@compilable
def play(
    evidence: Evidence, duels: Duels, duel: Record, own: Floats, other: Floats, is_rough: bool
) -> None:
    """Take in the next pair of rows: the leader's `own`, and the rival's.

    What is unknown of the leader's score always counts at its worst, since no arm may win by
    failing. An exact win also takes the rival's at its best, and a rough pair wholly at its worst.
    """
    test, scores = _test(evidence, duels), evidence.rules[0].scores
    score = evaluate(evidence.forms, scores, own)
    rivals = evaluate(evidence.forms, scores + 1, other)
    share, at_limits, at_extremes = unknown_part(evidence, scores, own, score)
    rivals_share, rivals_at_limits, _ = unknown_part(evidence, scores + 1, other, rivals)
    worst = (at_limits if share else score) + (rivals_at_limits if rivals_share else rivals)
    if share and at_extremes < math.inf:
        score = at_limits if test.limited else at_extremes
    unknown = NOTHING_UNKNOWN
    if is_rough or math.isnan(worst):
        unknown = (1.0, test.high, 0.0)
    elif share or rivals_share:
        unknown = (1.0, worst - test.offset, 0.0)
    mean_test.observe(
        test, duel.tally, duel.wealth, score + rivals - test.offset, unknown, True, 1.0
    )


@compilable
def look(evidence: Evidence, duels: Duels, duel: Record, leader: int, rival: int) -> None:
    """Note a win on the pairs so far. It is kept, with its grade in `proof`."""
    test, tally = _test(evidence, duels), duel.tally
    if tally.support != test.support:  # A change in what is known of the metric withdraws a win.
        tally.support, tally.proof = test.support, UNPROVEN
    if tally.proof == EXACT or not tally.count or mean(tally) >= 0:
        return
    level, is_exact = _level(evidence, leader, rival), test.support == EXACT and tally.block <= 1
    is_exact &= not test.of_averages
    if tally.unsure and test.support and mean_test.wins_at_worst(test, tally, duel.wealth, level):
        tally.proof = EXACT if is_exact else APPROXIMATE
    elif mean_test.wins_as_seen(test, tally, duel.wealth, level, 0.0):
        tally.proof = EXACT if is_exact and not tally.unsure else APPROXIMATE


@compilable
def grade(evidence: Evidence, duels: Duels, duel: Record, leader: int, rival: int) -> int:
    """How firmly the rival has lost. A win stands while the arms' means do not contradict it."""
    test, tally, scores = _test(evidence, duels), duel.tally, evidence.rules[0].scores
    own, other = evidence.tallies[leader, scores], evidence.tallies[rival, scores]
    above, below = evidence.tests[scores], evidence.tests[scores + 1]
    duel.leader_needs = 0.0
    if not own.count + own.known or not other.count + other.known:
        return UNPROVEN
    room = average(other) + test.offset - mean_test.mean_at_worst(above, own)
    tie = _TIE * _spread(own, other) + 1e-15 * abs(average(own))
    is_whole = own.seen == own.items and other.seen == other.items
    is_sure = not (own.unsure or other.unsure or own.void or other.void)
    proof = tally.proof if tally.support == test.support else UNPROVEN
    if proof == EXACT and not (is_whole and is_sure):
        return EXACT
    if own.unsure and room < -tie:
        return UNPROVEN
    if is_whole:  # What the rival lacks counts at its best here, and else the test must win.
        at_best = -mean_test.mean_at_worst(below, evidence.tallies[rival, scores + 1])
        sure_room = room - (average(other) - at_best) if other.unsure else room
        if sure_room > tie or (sure_room >= -tie and (test.offset > 0 or leader < rival)):
            return EXACT if is_sure else APPROXIMATE
        if not (other.unsure and room > tie):
            return UNPROVEN
    if not proof or test.support == EXACT or test.of_averages:
        return proof
    level, room = _level(evidence, leader, rival), min(room, -mean(tally))
    if not room > 0 or tally.count < student.MINIMUM:
        return UNPROVEN
    # The leader may have a tail of bad scores that has not come up, and the rival of good ones.
    # Every duel rests on the leader, so it must also have met a one-in-20 tail of its own.
    size, per_reach = average(own), -log(level) / room
    if other.count + other.known < tails.drawn_from(
        other, per_reach * tails.counted(below.tail, size, room)
    ):
        return UNPROVEN
    fewest = max(tails.enough_to_meet(level), per_reach * tails.counted(above.tail, size, room))
    duel.leader_needs = tails.drawn_from(
        own, max(fewest, above.fewest_watched - above.watched + own.count)
    )
    return APPROXIMATE if own.count + own.known >= duel.leader_needs else UNPROVEN


@compilable
def is_hopeless(evidence: Evidence, duels: Duels, duel: Record, leader: int, rival: int) -> bool:
    """Whether the leader has won as seen, but its missing results would always undo the win."""
    scores = evidence.rules[0].scores
    own, other = evidence.tallies[leader, scores], evidence.tallies[rival, scores]
    if not (duel.tally.proof and own.unsure and other.count):
        return False
    level = evidence.accounts[leader].doubt_level
    most = average(other) + duels.test[0].offset + 3 * sqrt(other.squares) / other.count
    return mean_test.least_at_worst(evidence.tests[scores], own, level) > most


@compilable
def lead(evidence: Evidence, duel: Record, leader: int, rival: int) -> float:
    """By how many standard errors the leader is ahead, the tolerance included."""
    tally, scores = duel.tally, evidence.rules[0].scores
    if not tally.count:
        return 0.0
    spread = _spread(evidence.tallies[leader, scores], evidence.tallies[rival, scores])
    squares = tally.squares + tally.count * square(mean(tally)) + _PRIOR_PAIRS * square(spread)
    precision = tally.count * (tally.count + _PRIOR_PAIRS) / (squares * max(unseen(tally), 1e-3))
    return -mean(tally) * sqrt(precision) if squares > 0 else 0.0


@inline
def _level(evidence: Evidence, leader: int, rival: int) -> float:
    return duel_level(evidence.accounts[leader].leading, evidence.accounts[rival].rivalling)


@inline
def _spread(own: Record, other: Record) -> float:
    return sqrt(2 * (own.squares + other.squares) / max(own.count + other.count, 1))
