"""What is known of a candidate, in a report's words, and the order in which reports list them."""

import math
from enum import Enum

from feasarm.records import Findings, Verdict


class Status(Enum):
    """In the order of a report. Words and signs tell them apart, so colour is never needed."""

    FEASIBLE = "✓ meets"
    LEANS_FEASIBLE = "? not sure, looks good"
    LEANS_INFEASIBLE = "? not sure, looks bad"
    NO_DATA = "? no data"
    INFEASIBLE = "✗ fails"


def status(arm: Verdict) -> Status:
    if arm.feasible is None:
        return Status.NO_DATA
    if is_firm(arm):
        return Status.FEASIBLE if arm.feasible else Status.INFEASIBLE
    return Status.LEANS_FEASIBLE if arm.feasible else Status.LEANS_INFEASIBLE


def words(arm: Verdict) -> str:
    """With its sign, as in "✓ meets"."""
    return "? not sure, results missing" if arm.doubtful else status(arm).value


def is_firm(arm: Verdict) -> bool:
    """Whether a gate may rest on its verdict."""
    return arm.settled and not arm.doubtful


def in_report_order(findings: Findings) -> list[Verdict]:
    """With a goal, the choice and its rivals come first, and then the rest from best to worst."""
    ranks, goal = {each: rank for rank, each in enumerate(Status)}, findings.goal
    if findings.asked_gate == "all":  # Those that stand in its way come first.
        return sorted(findings.verdicts, key=lambda arm: (arm.cleared, -ranks[status(arm)]))
    if goal is None:
        return sorted(findings.verdicts, key=lambda arm: ranks[status(arm)])
    places = {name: at for at, name in enumerate(findings.shortlist or findings.chosen)}

    def key(arm: Verdict) -> tuple[int, bool, float]:
        value = arm.means[goal.quantity] if goal.quantity else ranks[status(arm)]
        merit = math.inf if value is None else -value if goal.maximize else value
        return places.get(arm.name, len(places)), not (arm.n or arm.failures), merit

    return sorted(findings.verdicts, key=key)
