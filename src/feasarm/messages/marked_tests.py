"""The verdict on a test that has the `feasible` marker. Such a study has one arm."""

from collections.abc import Iterable

from feasarm.messages.answers import level_of
from feasarm.messages.statuses import is_firm
from feasarm.records import Findings
from feasarm.text import plural


def headline(findings: Findings, figures: Iterable[str]) -> str:
    """`figures` has each requirement with what was measured."""
    (arm,), verdict = findings.verdicts, "not sure"
    if is_firm(arm):
        level = level_of(findings, arm.guarantee == "approximate")
        verdict = f"{'meets' if arm.feasible else 'fails'} its requirements, at {level},"
    failures = f", of which {arm.failures:,} raised" if arm.failures else ""
    repeats = plural(arm.n + arm.failures, "repeat")
    return f"{verdict} after {repeats}{failures}; {'; '.join(figures)}"


def why_it_fails(findings: Findings) -> str:
    (arm,) = findings.verdicts
    if findings.stale:
        return "These results were stored by an earlier run."
    if arm.doubtful:
        return "Repeats that raised, or left a metric blank, could change the verdict."
    if arm.settled:
        return f"It breaks {arm.limiting}."
    more = f" Being sure would take about {arm.needed:,} more repeats." if arm.needed else ""
    return (
        f"That is too close to call, which is no proof that it breaks a requirement.{more} "
        "Raise the budget, or write ± where a near miss does not matter."
    )
