"""The sentences that every kind of report shares."""

from collections import Counter
from collections.abc import Iterator
from enum import Enum

from feasarm.records import Declarations, Findings, GoalSummary, Verdict
from feasarm.report import edges, timings
from feasarm.report.gates import is_firm
from feasarm.text import listing, number, plural, printable


class Status(Enum):
    """In the order of a report. Words and signs tell them apart, so colour is never needed."""

    FEASIBLE = "✓ feasible"
    LEANS_FEASIBLE = "? leans feasible"
    LEANS_INFEASIBLE = "? leans infeasible"
    NO_DATA = "? no data"
    INFEASIBLE = "✗ infeasible"

    @property
    def words(self) -> str:
        return self.value[2:]


def status(arm: Verdict) -> Status:
    if arm.feasible is None:
        return Status.NO_DATA
    if arm.settled:
        return Status.FEASIBLE if arm.feasible else Status.INFEASIBLE
    return Status.LEANS_FEASIBLE if arm.feasible else Status.LEANS_INFEASIBLE


def in_report_order(findings: Findings) -> list[Verdict]:
    ranks = {each: rank for rank, each in enumerate(Status)}
    places = {name: at for at, name in enumerate(findings.chosen)} if findings.goal else {}
    last = len(places)
    return sorted(findings.verdicts, key=lambda a: (places.get(a.name, last), ranks[status(a)]))


def answer(findings: Findings) -> str:
    """The answer to the question that was asked, and how firm it is."""
    arms = findings.verdicts
    if findings.timing:
        return timings.answer(findings, findings.timing)
    if not findings.decided and not any(arm.n or arm.failures for arm in arms):
        return f"There is no usable data yet for the {plural(len(arms), 'arm')}."
    if not findings.goal:
        return _sorting(findings)
    text = _choice(findings, findings.goal)
    if findings.baseline and findings.baseline_leads:
        text += f" But the baseline, {listing([findings.baseline.name])}, looks better still."
    return text


def title(findings: Findings) -> str:
    """A few words that tell one report from another."""
    if findings.timing:
        return listing(f"{arm.name} {timings.outcome(arm)}" for arm in findings.verdicts)
    settled = sum(arm.settled for arm in findings.verdicts)
    firm = sum(bool(arm.feasible) and is_firm(arm) for arm in findings.verdicts)
    state = f"{settled:,} of {len(findings.verdicts):,} settled, {firm:,} as feasible"
    asked = list(findings.requirements)
    if goal := findings.goal:
        names = listing(findings.chosen, 2) or "none"
        state = f"Chosen: {names}" if findings.decided else "Not decided"
        if goal.quantity:
            asked.insert(0, f"{'highest' if goal.maximize else 'lowest'} {goal.quantity}")
    return f"{state} · {listing(asked, 3) or 'feasarm'}"


def _choice(findings: Findings, goal: GoalSummary) -> str:
    names, count = listing(findings.chosen, 7), len(findings.chosen)
    meet = f"{'meets' if count == 1 else 'meet'} every requirement"
    if goal.objective is None:
        claim = f"{names} {meet}"
    else:
        best = "the highest " if goal.maximize else "the lowest "
        best += printable(goal.quantity or "")
        best += f", to within {goal.tolerance:g}" * bool(goal.tolerance)
        among = ", of the arms that meet every requirement" * bool(findings.requirements)
        claim = f"{names} {'has' if count == 1 else 'have'} {best}{among}"
    if not findings.decided:
        if not count and any(arm.feasible and arm.doubtful for arm in findings.verdicts):
            return "Not decided. The arms that appear to meet every requirement are doubtful."
        if not count:
            return "Not decided. No arm appears to meet every requirement so far."
        return f"Not decided. The best guess is that {claim}."
    level = f"at {percent(findings.confidence or 0)} confidence ({findings.guarantee})"
    if not count:
        return f"No arm meets every requirement. That is decided, {level}."
    if count < goal.find:
        return f"Only {names} {meet}, of the {goal.find:,} wanted. That is decided, {level}."
    return f"Chosen: {claim}. That is decided, {level}."


def _sorting(findings: Findings) -> str:
    """Settled arms come first, and guesses are named apart."""
    arms, counts = findings.verdicts, Counter(map(status, findings.verdicts))
    firm = [arm.name for arm in arms if arm.feasible and is_firm(arm)]
    guessed = [arm.name for arm in arms if arm.feasible and not is_firm(arm)]
    unsettled, of_all = sum(not arm.settled for arm in arms), f"of {plural(len(arms), 'arm')}"
    if counts[Status.NO_DATA] == len(arms):
        return f"There is no usable data yet for the {plural(len(arms), 'arm')}."
    appear = f"{'appears' if len(guessed) <= 1 else 'appear'} to"
    if first := edges.headline(findings):
        pass
    elif firm:
        verb = "meets" if len(firm) == 1 else "meet"
        first = f"{len(firm):,} {of_all} {verb} every requirement: {listing(firm, 7)}."
        first += f" {len(guessed):,} more {appear}: {listing(guessed, 5)}." * bool(guessed)
    elif guessed or unsettled:
        names = f": {listing(guessed, 7)}" * bool(guessed)
        first = f"{len(guessed) or 'None'} {of_all} {appear} meet every requirement{names}."
    else:
        first = f"None {of_all} meets every requirement."
    if doubtful := [arm.name for arm in arms if arm.doubtful]:
        first += f" Missing results could overturn the verdict on {listing(doubtful, 4)}."
    if findings.confidence is None or unsettled == len(arms):
        return f"{first} No verdict is settled, so this is only a best guess."
    level = f"at {percent(findings.confidence)} confidence"
    if not unsettled:
        return f"{first} Every verdict is settled, {level}."
    return (
        f"{first} Settled {level}: {counts[Status.FEASIBLE]:,} feasible and "
        f"{counts[Status.INFEASIBLE]:,} infeasible; {unsettled:,} not yet."
    )


def scope(findings: Findings) -> str:
    """What the verdicts cover, what they compare with, and what the user has declared."""
    against = f" The baseline is {listing([findings.baseline.name])}." if findings.baseline else ""
    trends = [each for each in findings.assume if each not in findings.contradicted]
    against += f" It is assumed that {listing(trends, 4)}." * bool(trends)
    return " ".join([_covered(findings) + against, *_declared(findings.declared)])


def _declared(declared: Declarations) -> Iterator[str]:
    if declared.revision is not None:
        yield f"The revision is {printable(declared.revision)}."
    if declared.kept:
        yield f"With keep_results, earlier results were kept although {listing(declared.kept, 4)}."
    if declared.outages:
        yield f"With outage, the first tries of {plural(declared.outages, 'trial')} do not count."
    if declared.independent:
        yield "With independent, every result is taken to stand alone."


def _covered(findings: Findings) -> str:
    items = f"these {plural(findings.items, 'item')}" if findings.items else "each arm's own rows"
    if findings.scope == "items":
        return f"Verdicts are about one pass over {items}, and not about other items or a rerun."
    if findings.items:
        return f"Verdicts are about the population that {items} are a sample of."
    return "Verdicts are about the long run, of which these measurements are a sample."


def percent(share: float) -> str:
    return f"{100 * share:.10g}%"


def amount(findings: Findings, value: float) -> str:
    if findings.unit is None:
        return plural(value, "measurement")
    return f"{number(value)} {printable(findings.unit)}"


def accounts(findings: Findings) -> Iterator[str]:
    """What was spent, and how the answer compares with others."""
    if findings.timing:
        yield timings.accounts(findings, findings.timing)
        return
    budget = f" of a budget of {number(findings.budget)}" if findings.budget else ""
    pending = sum(arm.pending for arm in (*findings.verdicts, findings.baseline) if arm)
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
    answers = {"this answer": list(findings.chosen)}
    answers |= {other.label: list(other.feasible) for other in others}
    noun, agrees = ("chosen", "agrees") if findings.goal else ("feasible", "agrees on every arm")
    for label, feasible in answers.items():
        extra = set(feasible) - set(reference.feasible)
        missed = set(reference.feasible) - set(feasible)
        faults = [
            f"{verb} {listing(sorted(names), 4)}"
            for verb, names in (("adds", extra), ("misses", missed))
            if names
        ]
        yield (
            f"Beside {reference.label} ({len(reference.feasible):,} {noun}), {label} "
            f"{', and '.join(faults) or agrees}."
        )


def guarantee(findings: Findings) -> str:
    if findings.confidence is None:
        return "No confidence was asked for, so each verdict follows the sample means alone."
    grades = Counter(arm.guarantee for arm in findings.verdicts)
    choice = ", or a decided choice," * bool(findings.goal)
    text = (
        f"The chance that any settled verdict{choice} is wrong is at most "
        f"{percent(1 - findings.confidence)}, if measurements are independent. "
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
