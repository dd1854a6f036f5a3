"""Taking results into the evidence, and what the evidence then proves about a polyhedron."""

import math

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, inline, routine
from feasarm.compiled.arithmetic import log
from feasarm.evidence import betting, student
from feasarm.evidence.columns import BINARY_AFTER, forget_values, is_binary, notice
from feasarm.evidence.layout import CompiledRegion, Evidence
from feasarm.evidence.tally import APPROXIMATE, EXACT, UNPROVEN, add, clear, mean
from feasarm.requirements.forms import evaluate, is_sum, magnitude, tie_margin


@routine
def forget(evidence: Evidence) -> None:
    forget_values(evidence.columns)
    _presume(evidence)
    for arm in range(len(evidence.accounts)):
        evidence.accounts[arm].seen = 0
        for run in evidence.runs[arm]:
            run.begun = run.broken = False
        for index in range(len(evidence.tests)):
            clear(evidence.tallies[arm, index])


@inline
def is_bounded(test: Record) -> bool:
    return test.presumed if test.presumable else test.high < math.inf


@inline
def is_trusted(test: Record, count: int, level: float) -> bool:
    """Whether a bounded test's limits can bear a verdict, for an arm with `count` values."""
    return not test.early and not (test.unsized and count < -student.RAREST * log(level))


@routine
def _presume(evidence: Evidence) -> None:
    """Bring the tests in line with their metrics. A presumption that falls takes its proofs."""
    for index in range(len(evidence.tests)):
        test, head = evidence.tests[index], evidence.forms.heads[index]
        presumed, early, unsized = test.presumable, False, False
        for at in range(head.start, head.stop):
            column = evidence.columns[evidence.forms.terms[at].column]
            if column.presumable:
                presumed &= column.presumed
                early |= column.count < BINARY_AFTER
                unsized |= not column.sized
        for arm in range(len(evidence.accounts) if test.presumed and not presumed else 0):
            evidence.tallies[arm, index].proof = UNPROVEN
        test.presumed, test.early, test.unsized = presumed, presumed and early, presumed and unsized


def weigh(evidence: Evidence, arm: int, row: Floats) -> float:
    """Take in an arm's next result, in ask order. 1 if every arm needs a fresh look."""
    changed = notice(evidence.columns, row, arm >= 0)
    if changed:
        _presume(evidence)
    if arm < 0:
        return 1.0 if changed else 0.0
    account = evidence.accounts[arm]
    for column in range(evidence.runs.shape[1]):
        run = evidence.runs[arm, column]
        if not math.isnan(row[column]):
            run.broken |= run.begun and run.value != row[column]
            run.value, run.begun = row[column], True
    for index in range(len(evidence.tests)):
        test, tally = evidence.tests[index], evidence.tallies[arm, index]
        value = evaluate(evidence.forms, index, row)
        blank = math.isnan(value)
        if is_bounded(test):
            wealth, plan = evidence.wealth[arm, index], evidence.plans[index]
            if account.seen == 0:
                betting.open_account(wealth, plan)
            # A blank plays as a 0, which leaves the sign of the total over all items as it is.
            played, total = 0.0 if blank else value, tally.count * mean(tally)
            betting.stake(
                wealth, plan, max(test.high, 0.0), played, total, account.seen, account.items
            )
        if not blank:
            add(tally, value)
            if is_sum(evidence.forms, index):
                tally.size = max(tally.size, magnitude(evidence.forms, index, row))
    account.seen += 1
    return 1.0 if changed else 0.0


@routine
def _hidden(evidence: Evidence, arm: int, index: int, level: float) -> float:
    """How much the terms that have never varied could yet add to a sum's mean.

    The other terms' spread says nothing of them, so each is allowed for as a constant run.
    """
    head, tally, total = evidence.forms.heads[index], evidence.tallies[arm, index], 0.0
    for at in range(head.start, head.stop):
        term = evidence.forms.terms[at]
        run, column = evidence.runs[arm, term.column], evidence.columns[term.column]
        if not run.broken:
            low, high = (0.0, 1.0) if is_binary(column) else (column.low, column.high)
            value = term.weight * run.value
            room = max(term.weight * low, term.weight * high) - value
            guess = student.constant_reach(tally.count, value, value - mean(tally), level)
            total += room * student.unseen_share(tally.count, level) if room < math.inf else guess
    return total


@inline
def _proof(evidence: Evidence, arm: int, index: int) -> int:
    """What one test has shown. A proof stands until the sample mean turns against it."""
    test, tally, account = (
        evidence.tests[index],
        evidence.tallies[arm, index],
        evidence.accounts[arm],
    )
    if tally.count == 0:
        return UNPROVEN
    offset, left = evidence.forms.heads[index].offset, account.items - account.seen
    margin = tie_margin(offset, tally.size, tally.squares / tally.count) * (
        1 if test.passes else -1
    )
    if mean(tally) > margin or (mean(tally) == margin and not test.passes):
        return UNPROVEN
    if left == 0:
        return EXACT
    level = account.share * test.portion
    if not is_bounded(test):
        if tally.proof or tally.count < student.MINIMUM:
            return APPROXIMATE if tally.proof else UNPROVEN
        hidden = _hidden(evidence, arm, index, level) if is_sum(evidence.forms, index) else 0.0
        proven = student.has_won(tally, offset, hidden, 1 - account.seen / account.items, level)
        return APPROXIMATE if proven else UNPROVEN
    if (test.early or test.unsized) and not is_trusted(test, tally.count, level):
        return UNPROVEN
    beyond_reach = test.high <= 0 or mean(tally) + left * test.high / tally.count < margin
    proven = tally.proof or beyond_reach or betting.has_won(evidence.wealth[arm, index], level)
    return EXACT if proven else UNPROVEN


def judge(evidence: Evidence, arm: int, faces: Records, _: CompiledRegion, work: Floats) -> float:
    """The arm's verdict: its grade of proof, positive for feasible and negative for infeasible.

    Under a tolerance a face can both pass and fail, so its `violated` picks the one that counts.
    """
    passed, failed = EXACT, UNPROVEN
    for face in range(len(faces)):
        for index in range(2 * face, 2 * face + 2):
            evidence.tallies[arm, index].proof = _proof(evidence, arm, index)
        if faces[face].violated:
            passed, failed = UNPROVEN, max(failed, evidence.tallies[arm, 2 * face + 1].proof)
        else:
            passed = min(passed, evidence.tallies[arm, 2 * face].proof)
    return passed - failed
