"""The notes under a table of candidates."""

from collections import Counter
from collections.abc import Sequence

from feasarm.calling import either
from feasarm.messages.background import assumptions
from feasarm.messages.statuses import Status, status
from feasarm.records import Findings, Verdict
from feasarm.text import listing, plural, printable, shorten

CLEAR_TOO_EARLY = (
    "A candidate can look clear and still be not sure: for a metric with no declared limits, it "
    "takes enough results to rule out rare huge values."
)
FEWER_THAN_ALL = (
    "A slice's figure uses only the results that were drawn for that slice, which keeps it fair."
)
SLICES = (
    "n counts a figure's results. ✗ marks one that is surely past its limit, and ? one that "
    "looks so."
)
BRACKETS = "Brackets mark the requirement that a candidate fails, or comes closest to failing."
_MOST_GROUPS = 3


def approximate(findings: Findings) -> str:
    return f"* This verdict {assumptions(findings)}."


def more_warnings(count: int) -> str:
    return f"Not shown: {plural(count, 'more warning')}. See {either('--all', 'result.warnings')}."


def the_rest(findings: Findings, arms: Sequence[Verdict], is_printed: bool) -> str:
    """One line for the candidates that have no row."""
    groups = Counter(_group(findings, arm) for arm in arms)
    if len(groups) > _MOST_GROUPS:
        groups = Counter(_group(findings, arm, with_cause=False) for arm in arms)
    parts = (f"{count:,} more {verbs[count > 1]}" for verbs, count in groups.most_common())
    where = either("--all shows them", "result.to_frame() has them") if is_printed else ""
    return f"{listing(parts)}. {where or 'JSON and CSV have them all'}."


def _group(findings: Findings, arm: Verdict, with_cause: bool = True) -> tuple[str, str]:
    """What is said of one such candidate, and of several."""
    cause = ""
    if with_cause and arm.implied_by:
        cause = " by the trend"
    elif with_cause and arm.limiting:
        cause = f" {shorten(printable(arm.limiting), 40)}".rstrip()
    if status(arm) is Status.INFEASIBLE:
        return f"fails{cause}", f"fail{cause}"
    if findings.goal and findings.decided:
        beaten = "cannot beat the choice", "cannot beat the choice"
        return beaten if findings.goal.quantity else ("is not needed", "are not needed")
    if findings.goal and findings.goal.quantity and status(arm) is Status.FEASIBLE:
        return "meets, but is not the best", "meet, but are not the best"
    if findings.goal and findings.goal.quantity:
        chance = "could still win" if arm.name in findings.shortlist else ""
        return chance or "is unlikely to win", chance or "are unlikely to win"
    if status(arm) is Status.FEASIBLE:
        how = cause if arm.implied_by and with_cause else " every requirement"
        return f"meets{how}", f"meet{how}"
    return "is not sure yet", "are not sure yet"


def all_slices(count: int) -> str:
    way = either("--all", "result.to_frame()")
    return f"{way} and the HTML report show all {count:,} slices and requirements."


def hardest(arm: Verdict, others: int) -> str:
    """`others` counts the other limits that its estimates are past."""
    text = printable(arm.limiting or "")
    return f"{text} (and {others:,} more)" if others else text


def follows_from(arm: Verdict) -> str:
    return f"follows from {listing(arm.implied_by, 2)}" if arm.implied_by else ""
