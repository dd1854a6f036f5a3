"""A marked test's verdict, with its figures."""

from feasarm.findings.result import Result, findings_of
from feasarm.messages import marked_tests
from feasarm.report.cells import figure_of


def headline(result: Result) -> str:
    (arm,), findings = result, findings_of(result)
    parts = []
    for bound in findings.bounds:
        ends = arm.intervals.get(bound.quantity, ())
        mean, *span = map(
            figure_of(findings, bound.quantity, arm), (arm.means[bound.quantity], *ends)
        )
        figure = f"{mean} ({' to '.join(span)})" if span else mean
        parts.append(f"{bound.requirement}: {figure}")
    return marked_tests.headline(findings, parts)


def complaint(result: Result) -> str:
    """Why a test fails, when it is not sure to meet its requirements."""
    first, why = headline(result), marked_tests.why_it_fails(findings_of(result))
    return "\n".join([f"{first[0].upper()}{first[1:]}.", why, *result.warnings])
