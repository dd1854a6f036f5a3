"""Taking results into the evidence."""

import math
from collections.abc import Collection

from feasarm.checks import Floats
from feasarm.compiled import compilable, inline
from feasarm.evidence import mean_test, sums, tails
from feasarm.evidence.columns import BOOLEAN, LOOKS_BINARY, OPEN, may_bet_on, notice
from feasarm.evidence.layout import Evidence
from feasarm.evidence.missing import unknown_part, update_worst
from feasarm.evidence.tally import APPROXIMATE, EXACT, UNPROVEN
from feasarm.requirements.forms import EARLY, IMPORTED, evaluate, is_sum, magnitude


def weigh(evidence: Evidence, arm: int, row: Floats, stream: int) -> float:
    """Take in the arm's next row of this stream. Returns 1 if every arm needs a fresh look."""
    changed = notice_row(evidence, row)
    _follow_streaks(evidence, arm, row)
    # A sum's weights may use only the past, so sums come before the faces.
    for index in range(evidence.rules[0].sums, len(evidence.tests)):
        if evidence.forms.heads[index].stream == stream and not row[IMPORTED]:
            sums.take(evidence, arm, index, row)
    for index in range(evidence.rules[0].sums):
        if evidence.forms.heads[index].stream == stream:
            changed |= _take(evidence, arm, index, row)
    return 1.0 if changed else 0.0


@inline
def notice_row(evidence: Evidence, row: Floats) -> bool:
    """Learn the metrics' kinds and extremes, and say whether every arm needs a fresh look."""
    retyped, widened = notice(evidence.columns, row)
    if retyped:
        set_support(evidence)
    if (retyped or widened) and evidence.rules[0].has_unknown:
        retyped |= update_worst(evidence)
    return retyped


def notice_numbers(evidence: Evidence, metrics: Collection[int]) -> None:
    """These metrics were taken for booleans, and have now had a value that is not one."""
    for column in evidence.columns:
        if column.source in metrics and column.kind == BOOLEAN:
            column.kind = LOOKS_BINARY
    set_support(evidence)
    update_worst(evidence)


@compilable
def count_ahead(evidence: Evidence, arm: int, row: Floats, stream: int, change: int) -> None:
    """Count a row that waits for its turn, or with a `change` of -1 stop counting it.

    No bet may use such a row, but it does limit what the mean of a finite test set can be.
    """
    for index in range(evidence.rules[0].scores):
        tally = evidence.tallies[arm, index]
        if evidence.forms.heads[index].stream == stream and tally.items < math.inf:
            value = evaluate(evidence.forms, index, row)
            if not math.isnan(value) and not unknown_part(evidence, index, row, value)[0]:
                tally.ahead += change
                tally.ahead_total = tally.ahead_total + change * value if tally.ahead else 0.0


@compilable
def set_support(evidence: Evidence) -> None:
    """Bring the tests in line with their metrics. A change withdraws the earlier proofs."""
    rules = evidence.rules[0]
    for index in range(rules.sums):
        test, head = evidence.tests[index], evidence.forms.heads[index]
        test.limited, test.fewest_watched = test.high < math.inf, 0.0
        support = EXACT if test.limited else UNPROVEN
        for at in range(head.start, head.stop):
            column = evidence.columns[evidence.forms.terms[at].column]
            if test.binary and column.kind == OPEN:
                support, test.limited = UNPROVEN, False
            elif test.binary and column.kind == LOOKS_BINARY:
                usable = test.plausible and may_bet_on(column)
                support = min(support, APPROXIMATE if usable else UNPROVEN)
                test.fewest_watched = rules.fewest_binary if test.passes else 0.0
        if support == test.support:
            continue
        for arm in range(len(evidence.accounts)):
            tally = evidence.tallies[arm, index]
            tally.won, tally.proof, tally.guarded = False, UNPROVEN, -1.0
            if support < test.support:
                sums.withdraw(evidence, arm)
        test.support = support


@inline
def _follow_streaks(evidence: Evidence, arm: int, row: Floats) -> None:
    for column in range(evidence.streaks.shape[1]):
        streak = evidence.streaks[arm, column]
        if not math.isnan(row[column]):
            streak.broken |= streak.begun and streak.value != row[column]
            streak.value, streak.begun = row[column], True


@inline
def _take(evidence: Evidence, arm: int, index: int, row: Floats) -> bool:
    """Give one test its part of a row, and say whether that changes what it makes of other arms."""
    test, tally, rules = evidence.tests[index], evidence.tallies[arm, index], evidence.rules[0]
    is_early = test.clears and row[EARLY] > 0
    if is_early and tally.items == math.inf:
        return False
    value = evaluate(evidence.forms, index, row)
    unknown = unknown_part(evidence, index, row, value)
    if unknown[0] and not rules.has_unknown:
        rules.has_unknown = True
        update_worst(evidence)
    # For a population, any sample will do.
    is_drawn = not (row[IMPORTED] or is_early) or tally.items == math.inf
    mean_test.observe(test, tally, evidence.wealth[arm, index], value, unknown, is_drawn, 1.0)
    if math.isnan(value):
        return False
    if is_sum(evidence.forms, index):
        tally.size = max(tally.size, magnitude(evidence.forms, index, row))
    if test.support == EXACT:
        return False
    before, unbound = test.watched, rules.curved or index >= rules.scores
    if tails.watch(test, tally, evidence.firsts[arm, index], value, unbound):
        return True
    level = evidence.tallies[0, index].level
    return before < 1000 and before < tails.enough_to_watch(test, level) <= test.watched
