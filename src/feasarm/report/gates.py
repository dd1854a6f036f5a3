"""Whether findings pass a gate."""

from feasarm.messages.statuses import is_firm
from feasarm.records import Findings


def gate_outcome(findings: Findings, gate: str) -> bool | None:
    """For "all" or "any": True if it is settled as passed, False as failed, and else None."""
    outcome = _by_the_results(findings, gate)
    return None if outcome and findings.stale else outcome


def _by_the_results(findings: Findings, gate: str) -> bool | None:
    arms = findings.verdicts
    if findings.goal:
        wanted = findings.goal.find if gate == "all" else 1
        return len(findings.chosen) >= wanted if findings.decided else None
    combine, opposite = (all, any) if gate == "all" else (any, all)
    if combine(is_firm(arm) and arm.feasible for arm in arms):
        return True
    return False if opposite(is_firm(arm) and not arm.feasible for arm in arms) else None
