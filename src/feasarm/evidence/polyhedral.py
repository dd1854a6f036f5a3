"""What the evidence proves about a polyhedron."""

import math

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, compilable, inline
from feasarm.compiled.arithmetic import log, sqrt
from feasarm.evidence import mean_test, student, sums, tails
from feasarm.evidence.columns import may_bet_on
from feasarm.evidence.layout import (
    LASTING,
    NO_DOUBT,
    OVERTURNED,
    RAREST_COUNT,
    UNPROVED,
    CompiledRegion,
    Evidence,
)
from feasarm.evidence.mean_test import is_below
from feasarm.evidence.tally import APPROXIMATE, EXACT, UNPROVEN, average, left, mean, slack, total
from feasarm.requirements.forms import is_sum, tie_margin


def judge(evidence: Evidence, arm: int, faces: Records, _: CompiledRegion, work: Floats) -> float:
    """The arm's verdict: its grade of proof, positive for feasible and negative for infeasible.

    Under a tolerance a face can both pass and fail, so its `violated` picks the one that counts.
    A feasible arm is as firm as its weakest face, and an infeasible one as its firmest.
    """
    passed, failed, violated, holds = EXACT, UNPROVEN, False, True
    pass_in_doubt, fail_in_doubt, may_move, is_stuck = NO_DOUBT, LASTING, False, False
    for face in range(len(faces)):
        for index in range(2 * face, 2 * face + 2):
            evidence.tallies[arm, index].proof = _proof(evidence, arm, index)
        index = 2 * face + int(faces[face].violated)
        tally = evidence.tallies[arm, index]
        doubt = _doubt(evidence, arm, index) if tally.unsure else NO_DOUBT
        if not tally.proof:
            is_flat = _sits_on_its_bound(evidence.tests[index], tally)
            may_move, is_stuck = may_move or not is_flat, is_stuck or is_flat
        if faces[face].violated:
            violated, failed = True, max(failed, tally.proof)
            fail_in_doubt = min(fail_in_doubt, doubt)
            continue
        holds &= tally.proof != UNPROVEN or (tally.seen == tally.items and faces[face].count > 0)
        if tally.unsure and tally.proof == APPROXIMATE and not _wins_at_worst(evidence, arm, index):
            tally.proof = UNPROVEN
        passed, pass_in_doubt = min(passed, tally.proof), max(pass_in_doubt, doubt)
    for index in range(evidence.rules[0].sums, len(evidence.tests)):
        evidence.tallies[arm, index].proof = grade = sums.proof(evidence, arm, index)
        failed = max(failed, grade)
    account = evidence.accounts[arm]
    account.on_a_bound = is_stuck and not may_move
    if violated:
        account.doubt, account.holds_as_seen = fail_in_doubt, failed != UNPROVEN
    else:
        account.doubt = max(pass_in_doubt, UNPROVED if holds and not passed else NO_DOUBT)
        account.holds_as_seen = holds
    best = APPROXIMATE if account.rough else EXACT
    if evidence.rules[0].clearing:
        cleared = min(_cleared(evidence, arm, len(faces)), best)
        account.cleared = UNPROVEN if violated or account.doubt >= OVERTURNED else cleared
    return -min(failed, best) if violated else min(passed, best)


@compilable
def _cleared(evidence: Evidence, arm: int, faces: int) -> int:
    """The grade of the weakest face, by the rules for passing and at a gate's level."""
    grade = EXACT
    for index in range(evidence.rules[0].clearing, evidence.rules[0].clearing + faces):
        tally = evidence.tallies[arm, index]
        tally.proof = _proof(evidence, arm, index)
        if tally.unsure and tally.proof == APPROXIMATE and not _wins_at_worst(evidence, arm, index):
            tally.proof = UNPROVEN
        grade = min(grade, tally.proof)
    return grade


@inline
def passing_test(evidence: Evidence, face: int) -> int:
    """The test that the question needs of a face which holds."""
    return evidence.rules[0].clearing + face if evidence.rules[0].clearing else 2 * face


@inline
def _sits_on_its_bound(test: Record, tally: Record) -> bool:
    """Whether so many values of a population were all 0 that more are not worth their price."""
    if tally.count < RAREST_COUNT or not student.is_constant(tally, test.offset):
        return False
    is_zero = abs(mean(tally)) <= tie_margin(test.offset, tally.size, 0.0)
    return is_zero and tally.items == math.inf and tally.count >= -RAREST_COUNT * log(tally.level)


@compilable
def _doubt(evidence: Evidence, arm: int, index: int) -> int:
    """Whether the unknown values, at their worst, turn the sample against the test.

    A trial that did give its value at a later try casts no doubt on a failing verdict.
    """
    test, tally = evidence.tests[index], evidence.tallies[arm, index]
    if not (test.passes or tally.missing) or not tally.count + tally.known:
        return NO_DOUBT
    if is_below(test, tally, mean_test.mean_at_worst(test, tally)):
        return NO_DOUBT
    least = mean_test.least_at_worst(test, tally, evidence.accounts[arm].doubt_level)
    return OVERTURNED if is_below(test, tally, least) else LASTING


@inline
def _proof(evidence: Evidence, arm: int, index: int) -> int:
    """What one test has shown. A proof stands until the sample mean turns against it.

    With unsure trials, a proof that is not exact is one of the values as they were seen.
    """
    test, tally = evidence.tests[index], evidence.tallies[arm, index]
    values, level = tally.count + tally.known, tally.level
    if values < test.fewest:
        return UNPROVEN
    if test.is_cross_check:
        error = sqrt(tally.squares / max(values * (values - 1), 1))
        return APPROXIMATE if is_below(test, tally, mean(tally) + 2 * error) else UNPROVEN
    if tally.ahead and test.support == EXACT and _is_foregone(test, tally):
        return EXACT
    if not values or not is_below(test, tally, average(tally)):
        tally.won, tally.guarded = False, -1.0
        return UNPROVEN
    if left(tally) == 0 and not tally.unsure:
        return EXACT
    if test.support == EXACT and tally.unsure and _wins_at_worst(evidence, arm, index):
        return EXACT
    if tally.seen == tally.items and not _doubt(evidence, arm, index):
        return APPROXIMATE
    if not tally.won:
        extra = hidden(evidence, arm, index, level) if test.support == UNPROVEN else 0.0
        tally.won = mean_test.wins_as_seen(test, tally, evidence.wealth[arm, index], level, extra)
    if not tally.won:
        return UNPROVEN
    if test.support == EXACT:
        return APPROXIMATE if tally.unsure else EXACT
    if tally.guarded < test.tail and tally.count >= fewest_guarded(evidence, arm, index, level):
        tally.guarded = test.tail
    return APPROXIMATE if tally.guarded == test.tail else UNPROVEN


@compilable
def passed_on(evidence: Evidence, arm: int, index: int) -> int:
    """The grade with which a test's win holds for other arms, under a trend.

    It must also win with all missing results against it, excused or not: an overloaded server
    answers its few survivors quickly.
    """
    grade, account = evidence.tallies[arm, index].proof, evidence.accounts[arm]
    twin = index + evidence.rules[0].unexcused
    tally, is_exact = evidence.tallies[arm, twin], evidence.tests[twin].support == EXACT
    if not grade or account.withheld or (tally.unsure and not _wins_at_worst(evidence, arm, twin)):
        return UNPROVEN
    return min(grade, APPROXIMATE if account.rough or (tally.unsure and not is_exact) else EXACT)


@inline
def _wins_at_worst(evidence: Evidence, arm: int, index: int) -> bool:
    test, tally = evidence.tests[index], evidence.tallies[arm, index]
    return mean_test.wins_at_worst(test, tally, evidence.wealth[arm, index], tally.level)


@inline
def _is_foregone(test: Record, tally: Record) -> bool:
    """Whether the items that are in, in turn or not, leave the others no way to turn the mean.

    No bet may use those that wait: which ones they are may depend on their values.
    """
    so_far = (tally.at_limits if tally.unsure else total(tally)) + tally.ahead_total
    others = (tally.items - tally.seen - tally.ahead) * max(test.high, 0.0)
    return so_far + others < -1e-9 * (abs(tally.ahead_total) + others + tally.ahead * tally.size)


@compilable
def fewest_guarded(evidence: Evidence, arm: int, index: int, level: float) -> float:
    """The least count at which the guards of an approximate test let its win stand."""
    test, tally = evidence.tests[index], evidence.tallies[arm, index]
    if test.of_averages:
        return 0.0
    if not tally.count or not slack(tally) > 0:
        return math.inf
    least = tails.fewest(test, tally, test.offset, slack(tally), level)
    return max(least, student.MINIMUM)


@inline
def hidden(evidence: Evidence, arm: int, index: int, level: float) -> float:
    """How much the terms that have never varied could yet add to a sum's mean.

    The other terms' spread says nothing of them, so each is allowed for as a constant run.
    """
    head, tally, reach = evidence.forms.heads[index], evidence.tallies[arm, index], 0.0
    if (
        not is_sum(evidence.forms, index)
        or not tally.count
        or student.is_constant(tally, head.offset)
    ):
        return reach
    for at in range(head.start, head.stop):
        term = evidence.forms.terms[at]
        streak, column = evidence.streaks[arm, term.column], evidence.columns[term.column]
        if not streak.broken:
            low, high = (0.0, 1.0) if may_bet_on(column) else (column.low, column.high)
            value = term.weight * streak.value
            room = max(term.weight * low, term.weight * high) - value
            guess = student.constant_reach(tally.count, value, value - mean(tally), level)
            reach += room * student.unseen_share(tally.count, level) if room < math.inf else guess
    return reach
