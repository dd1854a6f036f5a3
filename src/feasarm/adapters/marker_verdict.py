"""A marked test's verdict, with its figures."""

from feasarm.findings.result import Result
from feasarm.messages import marked_tests
from feasarm.report.cells import figure_of


def headline(result: Result) -> str:
    (arm,), findings = result, result._findings
    parts = []
    for bound in findings.bounds:
        ends = arm.intervals.get(bound.quantity, ())
        mean, *span = map(figure_of(findings, bound.quantity), (arm.means[bound.quantity], *ends))
        parts.append(f"{bound.requirement}: {mean}" + f" ({' to '.join(span)})" * bool(span))
    return marked_tests.headline(findings, parts)


def complaint(result: Result) -> str:
    """Why a test fails, when it is not sure to meet its requirements."""
    first, why = headline(result), marked_tests.why_it_fails(result._findings)
    return "\n".join([f"{first[0].upper()}{first[1:]}.", why, *result.warnings])
