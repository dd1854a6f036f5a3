"""Taking results into the evidence, and what the evidence then proves about a polyhedron."""

import math

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, inline, routine
from feasarm.evidence import betting, student
from feasarm.evidence.layout import BINARY_AFTER, CompiledRegion, Evidence
from feasarm.evidence.tally import APPROXIMATE, EXACT, UNPROVEN, add, clear, mean
from feasarm.regions.forms import evaluate, tie_margin


@routine
def forget(evidence: Evidence) -> None:
    for test in evidence.tests:
        test.count, test.presumed = 0, test.presumable
    for arm in range(len(evidence.accounts)):
        evidence.accounts[arm].seen = 0
        for index in range(len(evidence.tests)):
            clear(evidence.tallies[arm, index])


@inline
def is_bounded(test: Record) -> bool:
    return test.presumed if test.presumable else test.high < math.inf


@inline
def _is_binary(evidence: Evidence, index: int, row: Floats) -> bool:
    head = evidence.forms.heads[index]
    for at in range(head.start, head.stop):
        column = evidence.forms.terms[at].column
        if evidence.undeclared[column] and row[column] != 0 and row[column] != 1:
            return False
    return True


def weigh(evidence: Evidence, arm: int, row: Floats) -> float:
    """Take in an arm's next result, in ask order. 1 if every arm needs a fresh look."""
    account, changed = evidence.accounts[arm], False
    for index in range(len(evidence.tests)):
        test, tally = evidence.tests[index], evidence.tallies[arm, index]
        value = evaluate(evidence.forms, index, row)
        blank = math.isnan(value)
        if test.presumed and not blank:
            test.count += 1
            changed |= test.count == BINARY_AFTER
            if not _is_binary(evidence, index, row):
                test.presumed, changed = False, True
                for other in range(len(evidence.accounts)):
                    evidence.tallies[other, index].proof = UNPROVEN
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
    account.seen += 1
    return 1.0 if changed else 0.0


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
    margin = tie_margin(offset, tally.squares / tally.count) * (1 if test.passes else -1)
    if mean(tally) > margin or (mean(tally) == margin and not test.passes):
        return UNPROVEN
    if left == 0:
        return EXACT
    level = account.share * test.portion
    if not is_bounded(test):
        proven = tally.proof or student.has_won(
            tally, offset, 1 - account.seen / account.items, level
        )
        return APPROXIMATE if proven else UNPROVEN
    if test.presumed and test.count < BINARY_AFTER:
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
