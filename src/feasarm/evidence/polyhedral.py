"""What the evidence proves about a polyhedron."""

import math

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, inline, routine
from feasarm.evidence import betting, student, sums, tails
from feasarm.evidence.columns import may_bet_on
from feasarm.evidence.layout import AS_SEEN, AT_WORST, CompiledRegion, Evidence
from feasarm.evidence.tally import (
    APPROXIMATE,
    EXACT,
    UNPROVEN,
    average,
    left,
    margin_at_worst,
    mean,
    mean_at_worst,
    slack,
    total,
    unseen,
)
from feasarm.requirements.forms import is_sum, tie_margin

_PASSING, _LASTING = 1, 2  # a doubt that more results may remove, and one that they would not


def judge(evidence: Evidence, arm: int, faces: Records, _: CompiledRegion, work: Floats) -> float:
    """The arm's verdict: its grade of proof, positive for feasible and negative for infeasible.

    Under a tolerance a face can both pass and fail, so its `violated` picks the one that counts.
    A feasible arm is as firm as its weakest face, and an infeasible one as its firmest.
    """
    passed, failed, violated = EXACT, UNPROVEN, False
    pass_in_doubt, fail_in_doubt, pass_can_improve, fail_can_improve = 0, _LASTING, True, False
    for face in range(len(faces)):
        for index in range(2 * face, 2 * face + 2):
            evidence.tallies[arm, index].proof = _proof(evidence, arm, index)
        index = 2 * face + int(faces[face].violated)
        test, tally = evidence.tests[index], evidence.tallies[arm, index]
        if faces[face].violated:
            violated, failed = True, max(failed, tally.proof)
            fail_in_doubt = min(fail_in_doubt, _doubt(evidence, arm, index))
            fail_can_improve |= tally.proof == APPROXIMATE and _may_become_exact(test, tally)
        else:
            passed = min(passed, tally.proof)
            pass_in_doubt = max(pass_in_doubt, _doubt(evidence, arm, index))
            pass_can_improve &= tally.proof == EXACT or _may_become_exact(test, tally)
    for index in range(evidence.rules[0].sums, len(evidence.tests)):
        evidence.tallies[arm, index].proof = grade = sums.proof(evidence, arm, index)
        failed = max(failed, grade)
    account = evidence.accounts[arm]
    grade = min(failed if violated else passed, APPROXIMATE if account.rough else EXACT)
    verdict = -grade if violated else grade
    doubt = fail_in_doubt if violated else pass_in_doubt
    account.doubtful, account.lasting = doubt > 0, doubt == _LASTING
    can_improve = fail_can_improve if violated else pass_can_improve
    account.improvable = abs(verdict) == APPROXIMATE and can_improve and not account.rough
    return verdict


@inline
def _may_become_exact(test: Record, tally: Record) -> bool:
    return test.support == EXACT and tally.worst_total < 0


@inline
def _doubt(evidence: Evidence, arm: int, index: int) -> int:
    """Above 0 if the missing values, at their worst, would turn the sample against the test."""
    test, tally = evidence.tests[index], evidence.tallies[arm, index]
    if not (tally.missing or tally.lost) or not tally.count + tally.known:
        return 0
    worst = mean_at_worst(test, tally)
    if _is_below(evidence, arm, index, worst):
        return 0
    least = worst - margin_at_worst(test, tally, evidence.accounts[arm].share)
    return _PASSING if _is_below(evidence, arm, index, least) else _LASTING


@inline
def _is_below(evidence: Evidence, arm: int, index: int, value: float) -> bool:
    """Whether a mean is on the test's side of 0, with rounding taken for a tie."""
    tally, offset = evidence.tallies[arm, index], evidence.forms.heads[index].offset
    size = tally.size + abs(tally.known_total) / 8  # a plain sum rounds more than the moments do
    margin = tie_margin(offset, size, tally.squares / max(tally.count, 1))
    return value <= margin if evidence.tests[index].takes_ties else value < -margin


@inline
def _proof(evidence: Evidence, arm: int, index: int) -> int:
    """What one test has shown. A proof stands until the sample mean turns against it."""
    test, tally = evidence.tests[index], evidence.tallies[arm, index]
    values, level = tally.count + tally.known, evidence.accounts[arm].share * test.portion
    if tally.ahead and test.support == EXACT and _is_foregone(test, tally):
        return EXACT
    if not values or not _is_below(evidence, arm, index, average(tally)):
        tally.won, tally.guarded = False, -1.0
        return UNPROVEN
    if left(tally) == 0 and not tally.unsure:
        return EXACT
    if test.support == EXACT and tally.unsure and _wins_at_worst(evidence, arm, index, level):
        return EXACT
    if tally.seen == tally.items and not _doubt(evidence, arm, index):
        return APPROXIMATE
    if not tally.won:
        tally.won = _wins_as_seen(evidence, arm, index, level)
    if not tally.won:
        return UNPROVEN
    if test.support == EXACT:
        return APPROXIMATE if tally.unsure else EXACT
    if tally.guarded < test.tail and tally.count >= fewest_guarded(evidence, arm, index, level):
        tally.guarded = test.tail
    return APPROXIMATE if tally.guarded == test.tail else UNPROVEN


@inline
def _is_foregone(test: Record, tally: Record) -> bool:
    """Whether the items that are in, in turn or not, leave the others no way to turn the mean.

    No bet may use those that wait: which ones they are may depend on their values.
    """
    so_far = (tally.worst_total if tally.unsure else total(tally)) + tally.ahead_total
    others = (tally.items - tally.seen - tally.ahead) * max(test.high, 0.0)
    return so_far + others < -1e-9 * (abs(tally.ahead_total) + others + tally.ahead * tally.size)


@inline
def _wins_as_seen(evidence: Evidence, arm: int, index: int, level: float) -> bool:
    test, tally = evidence.tests[index], evidence.tallies[arm, index]
    if test.support == UNPROVEN:
        if tally.count < student.MINIMUM:
            return False
        room = slack(tally) - hidden(evidence, arm, index, level)
        return student.has_won(
            tally, evidence.forms.heads[index].offset, room, unseen(tally), level
        )
    utmost = average(tally) + left(tally) * test.high / (tally.count + tally.known)
    if test.high <= 0 or _is_below(evidence, arm, index, utmost):
        return True
    return betting.has_won(evidence.wealth[AS_SEEN, arm, index], level)


@routine
def _wins_at_worst(evidence: Evidence, arm: int, index: int, level: float) -> bool:
    test, tally = evidence.tests[index], evidence.tallies[arm, index]
    if not _is_below(evidence, arm, index, tally.worst_total / tally.seen):
        return False
    utmost = (tally.worst_total + (tally.items - tally.seen) * test.high) / tally.seen
    if tally.proof == EXACT or test.high <= 0 or _is_below(evidence, arm, index, utmost):
        return True
    return betting.has_won(evidence.wealth[AT_WORST, arm, index], level)


@routine
def fewest_guarded(evidence: Evidence, arm: int, index: int, level: float) -> float:
    """The least count at which the guards of an approximate test let its win stand."""
    test, tally = evidence.tests[index], evidence.tallies[arm, index]
    if not tally.count or not slack(tally) > 0:
        return math.inf
    least = tails.fewest(test, tally, evidence.forms.heads[index].offset, slack(tally), level)
    return max(least, student.MINIMUM)


@inline
def hidden(evidence: Evidence, arm: int, index: int, level: float) -> float:
    """How much the terms that have never varied could yet add to a sum's mean.

    The other terms' spread says nothing of them, so each is allowed for as a constant run.
    """
    head, tally, reach = evidence.forms.heads[index], evidence.tallies[arm, index], 0.0
    if not is_sum(evidence.forms, index) or student.is_constant(tally, head.offset):
        return reach
    for at in range(head.start, head.stop):
        term = evidence.forms.terms[at]
        run, column = evidence.runs[arm, term.column], evidence.columns[term.column]
        if not run.broken:
            low, high = (0.0, 1.0) if may_bet_on(column) else (column.low, column.high)
            value = term.weight * run.value
            room = max(term.weight * low, term.weight * high) - value
            guess = student.constant_reach(tally.count, value, value - mean(tally), level)
            reach += room * student.unseen_share(tally.count, level) if room < math.inf else guess
    return reach
