"""Under trends, the edge between the candidates that meet the requirements and those that fail."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from feasarm.messages.statuses import is_firm
from feasarm.records import Findings, Layout, Verdict
from feasarm.requirements.ordering import parameters_of
from feasarm.text import plural, printable, shorten


def lines_of(findings: Findings, layout: Layout) -> list[tuple[str, list[Verdict]]]:
    """Each line of candidates, with the other parameters that tell it from the rest."""
    by_name = {arm.name: arm for arm in findings.verdicts}
    lines = [[by_name[name] for name in line] for line in layout.lines]
    settings = [_constant(line, layout.axis) for line in lines]
    shared = [key for key in settings[0] if all(key in each for each in settings)] if lines else []
    keys = [key for key in shared if len({each[key] for each in settings}) > 1]
    labels = (", ".join(f"{key}={each[key]}" for key in keys) for each in settings)
    return list(zip(map(printable, labels), lines, strict=True))


def _constant(line: Sequence[Verdict], axis: str) -> Mapping[str, str]:
    first, last = (parameters_of(arm.params) for arm in (line[0], line[-1]))
    return {key: str(x) for key, x in first.items() if key != axis and str(x) == str(last.get(key))}


def sentence(line: Sequence[Verdict], axis: str) -> str:
    """As in "holds up to rate=300; fails from rate=320"."""

    def word(arm: Verdict) -> str:
        return "not sure" if not is_firm(arm) else "holds" if arm.feasible else "fails"

    def place(arm: Verdict) -> str:
        return shorten(printable(f"{axis}={parameters_of(arm.params)[axis]}"), 50)

    runs, parts = [(verb, list(arms)) for verb, arms in itertools.groupby(line, word)], []
    if len(runs) == 1 and len(line) > 1:
        return f"{runs[0][0]} at every {printable(axis)}"
    for at, (verb, arms) in enumerate(runs[:7]):
        span = f"from {place(arms[0])} to {place(arms[-1])}"
        span = f"up to {place(arms[-1])}" if at == 0 else span
        span = f"from {place(arms[0])}" if at == len(runs) - 1 else span
        parts.append(f"{verb} {span if len(arms) > 1 else 'at ' + place(arms[0])}")
    if len(runs) > 7:
        parts.append(f"then {plural(len(runs) - 7, 'more change')}")
    return "; ".join(parts)


def headline(findings: Findings) -> str:
    """Empty unless all candidates stand on one line."""
    layout = findings.layout
    if layout is None or [len(line) for line in layout.lines] != [len(findings.verdicts)]:
        return ""
    text = sentence(lines_of(findings, layout)[0][1], layout.axis)
    return f"{text[0].upper()}{text[1:]}."


def sentences(findings: Findings, most: int) -> Iterator[str]:
    """One for each line, of those on which something is settled. Many are thinned out evenly."""
    if findings.layout is None or (headline(findings) and not findings.goal):
        return
    lines = [each for each in lines_of(findings, findings.layout) if any(map(is_firm, each[1]))]
    shown = (
        lines
        if len(lines) <= most
        else [lines[at * (len(lines) - 1) // (most - 2)] for at in range(most - 1)]
    )
    for label, line in shown:
        text = sentence(line, findings.layout.axis)
        yield f"{label}: {text}." if label else f"{text[0].upper()}{text[1:]}."
    if len(shown) < len(lines):
        yield f"That is {len(shown)} of {len(lines):,} settings. The HTML map has them all."
