"""A marked test's verdict in words."""

from feasarm.findings.result import Result
from feasarm.messages.answers import level_of
from feasarm.messages.statuses import is_firm
from feasarm.report.cells import figure_of
from feasarm.text import plural


def headline(result: Result) -> str:
    (arm,), findings = result, result._findings
    parts = []
    for bound in findings.bounds:
        ends = arm.intervals.get(bound.quantity, ())
        mean, *span = map(figure_of(findings, bound.quantity), (arm.means[bound.quantity], *ends))
        parts.append(f"{bound.requirement}: {mean}" + f" ({' to '.join(span)})" * bool(span))
    verdict = "not sure"
    if is_firm(findings.verdicts[0]):
        level = level_of(findings, arm.guarantee == "approximate")
        verdict = f"{'meets' if arm.feasible else 'fails'} its requirements, at {level},"
    failures = f", of which {arm.failures:,} raised" * bool(arm.failures)
    return f"{verdict} after {plural(arm.n + arm.failures, 'repeat')}{failures}; {'; '.join(parts)}"


def complaint(result: Result) -> str:
    """Why a test fails, when it is not sure to meet its requirements."""
    (arm,) = result
    if result._findings.stale:
        advice = "These results were stored by an earlier run."
    elif arm.doubtful:
        advice = "Repeats that raised, or left a metric blank, could change the verdict."
    elif arm.settled:
        advice = f"It breaks {arm.limiting}."
    else:
        more = f" Being sure would take about {arm.needed:,} more repeats." if arm.needed else ""
        advice = (
            f"That is too close to call, which is no proof that it breaks a requirement.{more} "
            "Raise the budget, or write ± where a near miss does not matter."
        )
    first = headline(result)
    return "\n".join([f"{first[0].upper()}{first[1:]}.", advice, *result.warnings])
