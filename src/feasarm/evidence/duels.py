"""The test that a rival is not better than a leader by more than the objective's tolerance.

Scores are the objective turned so that less is better. The test is that of any face, on the
leader's score less the rival's less the tolerance, pair by pair. docs/guarantees.md has the proof.
"""

import math
from typing import NamedTuple

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, inline, routine
from feasarm.compiled.arithmetic import log, sqrt, square
from feasarm.evidence import betting, student, tails
from feasarm.evidence.layout import AS_SEEN, AT_WORST, Evidence
from feasarm.evidence.tally import (
    APPROXIMATE,
    EXACT,
    TALLY,
    UNPROVEN,
    add,
    average,
    left,
    mean,
    mean_at_worst,
    total,
    unseen,
)
from feasarm.requirements.forms import evaluate

_TIE = 1e-9  # of the scores' spread
_PRIOR_PAIRS = 2.0  # how many pairs the arms' own spread counts for, in `lead`


class Duels(NamedTuple):
    """A duel for each seat of a leader, and each rival.

    A tally's `seen` is its next slot, `watched` the support that its proof was made under, `won`
    whether the rival has lost, and `limit` the count of its own values that the leader still needs.
    """

    tallies: Records  # (seats, arms)
    wealth: Floats  # (AS_SEEN or AT_WORST, seats, arms, BETS)
    plan: Floats  # (2, BETS)
    tolerance: float


def new_duels(seats: int, arms: int, tolerance: float) -> Duels:
    plan = np.empty((2, betting.BETS))
    betting.plan_for_pairs(plan)
    wealth = np.zeros((2, seats, arms, betting.BETS))
    return Duels(np.zeros((seats, arms), TALLY), wealth, plan, tolerance)


@inline
def _high(evidence: Evidence, duels: Duels) -> float:
    """The most that a pair can count against the leader; infinite if that is not known."""
    above, below = (
        evidence.tests[evidence.rules[0].scores],
        evidence.tests[evidence.rules[0].scores + 1],
    )
    return (
        above.high + below.high - duels.tolerance if above.limited and below.limited else math.inf
    )


@routine
def play(
    evidence: Evidence,
    duels: Duels,
    seat: int,
    rival: int,
    own: Floats,
    other: Floats,
    unsure: bool,
) -> None:
    """Take in the next pair of rows: the leader's `own`, and the rival's."""
    duel, high, rules = duels.tallies[seat, rival], _high(evidence, duels), evidence.rules[0]
    value = evaluate(evidence.forms, rules.scores, own) - evaluate(
        evidence.forms, rules.scores, other
    )
    value -= duels.tolerance
    unsure |= math.isnan(value) or (rules.lost >= 0 and own[rules.lost] + other[rules.lost] > 0)
    if high < math.inf:
        as_seen, at_worst = duels.wealth[AS_SEEN, seat, rival], duels.wealth[AT_WORST, seat, rival]
        if duel.seen == 0:
            betting.open_account(as_seen, duels.plan)
            betting.open_account(at_worst, duels.plan)
        worst, limit, rest = high if unsure else value, max(high, 0.0), duel.items - duel.seen
        betting.stake(at_worst, duels.plan, limit, worst, duel.worst_total, rest, duel.items)
        duel.worst_total += worst
        if not math.isnan(value):
            betting.stake(as_seen, duels.plan, limit, value, total(duel), left(duel), duel.items)
    duel.seen += 1
    duel.unsure += unsure
    if not math.isnan(value):
        add(duel, value)


@routine
def look(evidence: Evidence, duels: Duels, seat: int, leader: int, rival: int) -> None:
    """Note a win on the pairs so far. It is kept, with its grade in `proof`."""
    duel, high, support = duels.tallies[seat, rival], _high(evidence, duels), _support(evidence)
    if duel.watched != support:  # a change in what is known of the metric takes earlier wins
        duel.watched, duel.proof = support, UNPROVEN
    if duel.proof == EXACT or not duel.count or mean(duel) >= 0:
        return
    level = _level(evidence, leader, rival)
    if support == UNPROVEN:
        won = student.has_won(duel, -duels.tolerance, -mean(duel), unseen(duel), level)
        duel.proof = max(duel.proof, APPROXIMATE if won else UNPROVEN)
        return
    utmost = duel.worst_total + (duel.items - duel.seen) * high
    if high <= 0 or utmost < 0 or betting.has_won(duels.wealth[AT_WORST, seat, rival], level):
        duel.proof = support
    elif duel.unsure and betting.has_won(duels.wealth[AS_SEEN, seat, rival], level):
        duel.proof = APPROXIMATE


@routine
def grade(evidence: Evidence, duels: Duels, seat: int, leader: int, rival: int) -> int:
    """How firmly the rival has lost. A win stands while the arms' means do not belie it."""
    duel, scores = duels.tallies[seat, rival], evidence.rules[0].scores
    own, other = evidence.tallies[leader, scores], evidence.tallies[rival, scores]
    duel.limit = 0.0
    if not own.count + own.known or not other.count + other.known:
        return UNPROVEN
    room = average(other) + duels.tolerance - average(own)
    tie = _TIE * _spread(own, other) + 1e-15 * abs(average(own))
    is_whole = own.seen == own.items and other.seen == other.items
    is_sure = not (own.unsure or other.unsure or own.void or other.void)
    is_proved = duel.proof == EXACT and duel.watched == _support(evidence)
    if is_proved and not (is_whole and is_sure):
        return EXACT
    if own.missing or own.lost:  # as with a doubtful arm, they must not be able to turn the sample
        room = average(other) + duels.tolerance - mean_at_worst(evidence.tests[scores], own)
        if room < -tie:
            return UNPROVEN
    if is_whole:
        wins = room > tie or (room >= -tie and (duels.tolerance > 0 or leader < rival))
        return UNPROVEN if not wins else EXACT if is_sure else APPROXIMATE
    if not duel.proof or duel.watched != _support(evidence):
        return UNPROVEN
    if duel.watched == EXACT:
        return duel.proof
    level, room = _level(evidence, leader, rival), min(room, -mean(duel))
    above, below = evidence.tests[scores], evidence.tests[scores + 1]
    if not room > 0 or duel.count < student.MINIMUM:
        return UNPROVEN
    # The leader may have a tail of bad scores that has not come up, and the rival of good ones.
    # Every duel rests on the leader, so it must also have met a one-in-20 tail of its own.
    size = average(own)
    reach = tails.counted(above.tail, size, room)
    duel.limit = tails.drawn_from(own, max(tails.enough_to_meet(level), -log(level) * reach / room))
    rivals = tails.drawn_from(other, -log(level) * tails.counted(below.tail, size, room) / room)
    if other.count + other.known < rivals:
        duel.limit = 0.0
        return UNPROVEN
    return APPROXIMATE if own.count + own.known >= duel.limit else UNPROVEN


@routine
def lead(evidence: Evidence, duels: Duels, seat: int, leader: int, rival: int) -> float:
    """By how many standard errors the leader is ahead, the tolerance included."""
    duel, scores = duels.tallies[seat, rival], evidence.rules[0].scores
    if not duel.count:
        return 0.0
    spread = _spread(evidence.tallies[leader, scores], evidence.tallies[rival, scores])
    squares = duel.squares + duel.count * square(mean(duel)) + _PRIOR_PAIRS * square(spread)
    precision = duel.count * (duel.count + _PRIOR_PAIRS) / (squares * max(unseen(duel), 1e-3))
    return -mean(duel) * sqrt(precision) if squares > 0 else 0.0


@inline
def _support(evidence: Evidence) -> int:
    scores = evidence.rules[0].scores
    return min(evidence.tests[scores].support, evidence.tests[scores + 1].support)


@inline
def _level(evidence: Evidence, leader: int, rival: int) -> float:
    return evidence.accounts[leader].duel_share * evidence.accounts[rival].part


@inline
def _spread(own: Record, other: Record) -> float:
    return sqrt(2 * (own.squares + other.squares) / max(own.count + other.count, 1))
