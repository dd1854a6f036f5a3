"""The sentences that every kind of report shares."""

from collections import Counter
from collections.abc import Iterator
from enum import Enum

from feasarm.records import Findings, Verdict
from feasarm.text import listing, number, plural, printable


class Standing(Enum):
    """In the order of a report. Words and signs tell them apart, so colour is never needed."""

    FEASIBLE = "✓ feasible"
    LEANS_FEASIBLE = "? leans feasible"
    LEANS_INFEASIBLE = "? leans infeasible"
    NO_DATA = "? no data"
    INFEASIBLE = "✗ infeasible"

    @property
    def words(self) -> str:
        return self.value[2:]


def standing(arm: Verdict) -> Standing:
    if arm.feasible is None:
        return Standing.NO_DATA
    if arm.settled:
        return Standing.FEASIBLE if arm.feasible else Standing.INFEASIBLE
    return Standing.LEANS_FEASIBLE if arm.feasible else Standing.LEANS_INFEASIBLE


def is_firm(arm: Verdict) -> bool:
    """Whether a gate may rest on its verdict."""
    return arm.settled and not arm.doubtful


def in_report_order(findings: Findings) -> list[Verdict]:
    ranks = {each: rank for rank, each in enumerate(Standing)}
    return sorted(findings.verdicts, key=lambda arm: ranks[standing(arm)])


def answer(findings: Findings) -> str:
    """Which arms are feasible, and how much of that is settled."""
    arms = findings.verdicts
    counts, feasible = Counter(map(standing, arms)), [arm.name for arm in arms if arm.feasible]
    if counts[Standing.NO_DATA] == len(arms):
        return f"There is no usable data yet for the {plural(len(arms), 'arm')}."
    unsettled = sum(not arm.settled for arm in arms)
    one, share = len(feasible) <= 1, f"{len(feasible) or 'None'} of {plural(len(arms), 'arm')}"
    guessed = counts[Standing.LEANS_FEASIBLE] or (unsettled and not feasible)
    verb = f"{'appears' if one else 'appear'} to meet" if guessed else "meets" if one else "meet"
    names = f": {listing(feasible, 7)}" if feasible else ""
    first = f"{share} {verb} every requirement{names}."
    if doubtful := [arm.name for arm in arms if arm.doubtful and arm.settled]:
        first += f" Missing results could overturn the verdict on {listing(doubtful, 4)}."
    if findings.confidence is None or unsettled == len(arms):
        return f"{first} No verdict is settled, so this is only a best guess."
    level = f"at {percent(findings.confidence)} confidence"
    if not unsettled:
        return f"{first} Every verdict is settled, {level}."
    return (
        f"{first} Settled {level}: {counts[Standing.FEASIBLE]:,} feasible and "
        f"{counts[Standing.INFEASIBLE]:,} infeasible; {unsettled:,} not yet."
    )


def percent(share: float) -> str:
    return f"{100 * share:.10g}%"


def amount(findings: Findings, value: float) -> str:
    if findings.unit is None:
        return plural(value, "measurement")
    return f"{number(value)} {printable(findings.unit)}"


def accounts(findings: Findings) -> Iterator[str]:
    """What was spent, and how the answer compares with others."""
    budget = f" of a budget of {number(findings.budget)}" if findings.budget else ""
    pending = sum(arm.pending for arm in findings.verdicts)
    waiting = f"; {plural(pending, 'trial')} pending" if pending else ""
    verb = "Spent" if findings.strategy else "Judged on"
    yield f"{verb} {amount(findings, findings.spent)}{budget}{waiting}."
    if not findings.comparisons:
        return
    reference, *others = findings.comparisons
    if reference.spent:
        yield (
            f"That is {findings.spent / reference.spent:.0%} of {reference.label}'s "
            f"{amount(findings, reference.spent)}."
        )
    answers = {"this answer": [arm.name for arm in findings.verdicts if arm.feasible]}
    answers |= {other.label: list(other.feasible) for other in others}
    for label, feasible in answers.items():
        extra = set(feasible) - set(reference.feasible)
        missed = set(reference.feasible) - set(feasible)
        faults = [
            f"{verb} {listing(sorted(names), 4)}"
            for verb, names in (("adds", extra), ("misses", missed))
            if names
        ]
        yield (
            f"Beside {reference.label} ({len(reference.feasible):,} feasible), {label} "
            f"{', and '.join(faults) or 'agrees on every arm'}."
        )


def guarantee(findings: Findings) -> str:
    if findings.confidence is None:
        return "No confidence was asked for, so each verdict follows the sample means alone."
    grades = Counter(arm.guarantee for arm in findings.verdicts)
    text = (
        "The chance that any settled verdict is wrong is at most "
        f"{percent(1 - findings.confidence)}, if measurements are independent and do not drift. "
        "A verdict that leans is a best guess."
    )
    if grades["approximate"]:
        text += (
            f" For {plural(grades['approximate'], 'verdict')} that figure is approximate: it "
            f"rests on {', or on '.join(findings.approximate_for)}, so a value that has not been "
            "seen could overturn it."
        )
    if findings.tolerance or any(bound.tolerance for bound in findings.bounds):
        text += " Within the tolerance of a bound, either verdict counts as right."
    return text
