"""Taking results into the evidence."""

import math

from feasarm.checks import Floats
from feasarm.compiled import Record, inline, routine
from feasarm.evidence import betting, sums, tails
from feasarm.evidence.columns import (
    BOOLEAN,
    LOOKS_BINARY,
    OPEN,
    forget_values,
    may_bet_on,
    notice,
)
from feasarm.evidence.layout import AS_SEEN, AT_WORST, Evidence
from feasarm.evidence.missing import is_missing
from feasarm.evidence.tally import APPROXIMATE, EXACT, UNPROVEN, add, left, restart, total
from feasarm.requirements.forms import evaluate, is_sum, magnitude

# How a row reaches the evidence.
DRAWN = 0  # as its arm's next
UNSURE = 1  # likewise, but its trial was retried or released, or its time was cut off
KNOWN = 2  # as a known part of finite items, whatever its turn
EARLY = 3  # ahead of its turn, when it can only show that a metric is not 0/1
NUMBERS = 4  # not as values: it is 1 for each metric that has had a value which is no boolean
FORGET = 5  # not at all: the game starts again
AHEAD = 6  # as EARLY, and it also limits what the mean of all items can be
DUE = 7  # it takes back an AHEAD, just before the row is DRAWN


def weigh(evidence: Evidence, arm: int, row: Floats, way: int, stream: int) -> float:
    """Take in a row of this stream. Returns 1 if every arm needs a fresh look."""
    if way == FORGET:
        _forget(evidence)
        changed = True
    elif way == NUMBERS:
        for at in range(len(row)):
            if row[at] and evidence.columns[at].kind == BOOLEAN:
                evidence.columns[at].kind = LOOKS_BINARY
        changed = True
    else:
        changed = notice(evidence.columns, row)
    if changed:
        _set_support(evidence)
    if way in (AHEAD, DUE):
        _wait(evidence, arm, row, 1 if way == AHEAD else -1)
    if way in (DRAWN, UNSURE, KNOWN):
        _follow_runs(evidence, arm, row)
        for index in range(evidence.rules[0].sums, len(evidence.tests) if way != KNOWN else 0):
            if evidence.forms.heads[index].stream == stream:  # first, for it may use only the past
                sums.take(evidence, arm, index, row, way == UNSURE)
        for index in range(evidence.rules[0].sums):
            if evidence.forms.heads[index].stream == stream:
                changed |= _take(evidence, arm, index, row, way)
    return 1.0 if changed else 0.0


@routine
def _forget(evidence: Evidence) -> None:
    forget_values(evidence.columns)
    for test in evidence.tests:
        test.has_missing, test.worst, test.watched, test.tail = False, -math.inf, 0, 0.0
        test.support = UNPROVEN
    for arm in range(len(evidence.accounts)):
        evidence.accounts[arm].doubtful = evidence.accounts[arm].lasting = False
        for run in evidence.runs[arm]:
            run.begun = run.broken = False
        for tally in evidence.tallies[arm]:
            restart(tally)


@routine
def _wait(evidence: Evidence, arm: int, row: Floats, change: int) -> None:
    for index in range(evidence.rules[0].scores):
        tally, value = evidence.tallies[arm, index], evaluate(evidence.forms, index, row)
        if not math.isnan(value):
            tally.ahead += change
            tally.ahead_total = tally.ahead_total + change * value if tally.ahead else 0.0


@routine
def _set_support(evidence: Evidence) -> None:
    """Bring the tests in line with their metrics. A change takes the proofs that went before."""
    for index in range(evidence.rules[0].sums):
        test, head = evidence.tests[index], evidence.forms.heads[index]
        test.limited = test.high < math.inf
        support = EXACT if test.limited else UNPROVEN
        for at in range(head.start, head.stop if test.binary else head.start):
            column = evidence.columns[evidence.forms.terms[at].column]
            if column.kind == OPEN:
                support, test.limited = UNPROVEN, False
            elif column.kind == LOOKS_BINARY:
                usable = test.plausible and may_bet_on(column)
                support = min(support, APPROXIMATE if usable else UNPROVEN)
        for arm in range(len(evidence.accounts) if support != test.support else 0):
            tally = evidence.tallies[arm, index]
            tally.won, tally.proof, tally.guarded = False, UNPROVEN, -1.0
            if support < test.support:
                sums.withdraw(evidence, arm)
        test.support = support


@inline
def _follow_runs(evidence: Evidence, arm: int, row: Floats) -> None:
    for column in range(evidence.runs.shape[1]):
        run = evidence.runs[arm, column]
        if not math.isnan(row[column]):
            run.broken |= run.begun and run.value != row[column]
            run.value, run.begun = row[column], True


@inline
def _take(evidence: Evidence, arm: int, index: int, row: Floats, way: int) -> bool:
    """One test's part of a row, and whether that changes what it makes of other arms."""
    test, tally, rules = evidence.tests[index], evidence.tallies[arm, index], evidence.rules[0]
    way = DRAWN if way == KNOWN and tally.items == math.inf else way  # any sample will do
    value = evaluate(evidence.forms, index, row)
    missing = math.isnan(value) and is_missing(evidence, index, row)
    unsure = missing or way == UNSURE
    if rules.lost >= 0 and row[rules.lost] > 0 and not math.isnan(value):
        unsure = True
        tally.lost += row[rules.lost]
        tally.lost_total += row[rules.lost] * value
        test.has_missing = True
    if test.limited and index < rules.scores:
        _bet(evidence, arm, index, 0.0 if math.isnan(value) else value, missing, unsure, way)
    tally.seen += 1
    tally.unsure += unsure
    if math.isnan(value):
        tally.missing += missing
        tally.void += not missing
        test.has_missing |= missing
        return False
    changed = value > test.worst and test.has_missing and not test.limited
    test.worst = max(test.worst, value)
    if way == KNOWN:
        tally.known, tally.known_total = tally.known + 1, tally.known_total + value
    else:
        add(tally, value)
    if is_sum(evidence.forms, index):
        tally.size = max(tally.size, magnitude(evidence.forms, index, row))
    if test.support != EXACT:
        before, unbound = test.watched, rules.curved or index >= rules.scores
        changed |= tails.watch(test, tally, evidence.firsts[arm, index], value, unbound)
        changed |= _has_just_enough(test, before, evidence.accounts[0].share)
    return changed


@inline
def _has_just_enough(test: Record, before: int, share: float) -> bool:
    return before < 1000 and before < tails.enough_to_meet(share * test.portion) <= test.watched


@inline
def _bet(
    evidence: Evidence, arm: int, index: int, value: float, missing: bool, unsure: bool, way: int
) -> None:
    """Play the values as they were seen and, once a trial is unsure, with those at their worst."""
    test, tally, plan = evidence.tests[index], evidence.tallies[arm, index], evidence.plans[index]
    as_seen, at_worst = evidence.wealth[AS_SEEN, arm, index], evidence.wealth[AT_WORST, arm, index]
    high = max(test.high, 0.0)
    if tally.seen == 0:
        betting.open_account(as_seen, plan)
    if unsure and not tally.unsure:
        tally.worst_total = total(tally)
        for bet in range(betting.BETS):
            at_worst[bet] = as_seen[bet]
    drawn = tally.items - tally.known
    if unsure or tally.unsure:
        worst = test.high if unsure else value
        if way != KNOWN:
            rest = tally.items - tally.seen
            betting.stake(at_worst, plan, high, worst, tally.worst_total, rest, drawn)
        tally.worst_total += worst
    if way != KNOWN and not missing:
        betting.stake(as_seen, plan, high, value, total(tally), left(tally), drawn)
