"""What stands behind an answer: what it covers, what it cost, and what it promises."""

from collections.abc import Iterator

from feasarm.calling import option
from feasarm.records import Comparison, Declarations, Findings, Layout
from feasarm.text import listing, number, percent, plural, printable, quote, shorten

NO_RANGE = "that there are no rare huge values of {metrics}"
MISSING_ARE_USUAL = "that the missing results are no worse than expected"
BLOCKS_STAND_ALONE = "that blocks of neighbouring results do not influence each other"
PROCESSES_ARE_USUAL = "that other processes would not be far slower or faster than these"
FOLDS_OVERLAP = "that the folds depend on each other only through the data that they share"
ITEMS_ARE_ALIKE = "that the candidates' different sets of items are equally hard"


def amount(findings: Findings, value: float, more: bool = False) -> str:
    """As in "1,200 more measurements" and "3.5 usd"."""
    noun = printable(findings.unit or ("round" if findings.together else "measurement"))
    if more:
        noun = f"more {noun}"
    return plural(value, noun) if findings.unit is None else f"{number(value)} {noun}"


def scope(findings: Findings) -> list[str]:
    """What the verdicts cover, what they compare with, and what the user has declared."""
    said = list(_covered(findings))
    if findings.baseline:
        said.append(f"The baseline is {quote(findings.baseline.name)}.")
    if trends := [each for each in findings.assume if each not in findings.contradicted]:
        said.append(f"It is assumed, as you declared, that {listing(trends, 4)}.")
    if findings.layout:
        said += _orders(findings.layout)
    return [*said, *_declared(findings.declared)]


def _orders(layout: Layout) -> Iterator[str]:
    for axis, values in layout.orders.items():
        shown = [shorten(printable(str(value)), 30) for value in values]
        if len(shown) > 8:
            shown[5:-2] = ["…"]
        yield f"The order of {printable(axis)} is {' < '.join(shown)}."


def _covered(findings: Findings) -> Iterator[str]:
    items = f"these {plural(findings.items, 'item')}" if findings.items else "the table's rows"
    if findings.scope == "items":
        yield f"The verdicts are about {items} only, and not about others like them."
    elif findings.items:
        yield f"The verdicts should also hold for other items like {items}."


def _declared(declared: Declarations) -> Iterator[str]:
    if declared.revision is not None:
        yield f"The revision is {printable(declared.revision)}."
    if declared.kept:
        yield f"Earlier results were kept, as you asked, although {listing(declared.kept, 4)}."
    if declared.outages:
        trials = plural(declared.outages, "trial")
        yield f"The first tries of {trials} do not count, since you put them down to an outage."
    if declared.independent:
        yield f"Every result is taken to stand alone, because of {option('independent', True)}."


def accounts(findings: Findings) -> Iterator[str]:
    """What was spent, and how the answer compares with others."""
    budget = f" of a budget of {number(findings.budget)}" if findings.budget else ""
    pending = sum(arm.pending for arm in (*findings.verdicts, findings.baseline) if arm)
    waiting = f", and is waiting for {plural(pending, 'result')}" if pending else ""
    verb = "The study has used" if findings.strategy else "This rests on"
    text = f"{verb} {amount(findings, findings.spent)}{budget}{waiting}."
    if not findings.comparisons:
        yield text
        return
    reference, *others = findings.comparisons
    if reference.spent:
        share = findings.spent / reference.spent
        text += f" That is {share:.0%} of {reference.label}'s {number(reference.spent)}."
    yield text
    yield _against(findings, reference)
    for other in others:
        state = "was also sure" if other.decided else "was still unsure"
        if set(other.feasible) != set(reference.feasible):
            state += ", and guessed wrong,"
        yield f"{other.label.capitalize()} {state} at the same cost."
    even = len(findings.verdicts) * max(arm.spent for arm in findings.verdicts)
    if others and findings.decided:
        yield (
            f"Measuring all {len(findings.verdicts):,} as often as the closest call would take "
            f"{number(even)}, so this saved {1 - findings.spent / even:.0%}."
        )


def _against(findings: Findings, reference: Comparison) -> str:
    own, true = set(findings.chosen), set(reference.feasible)
    what = "answer" if findings.decided else "guess"
    if own == true:
        return f"Checked against {reference.label}, this {what} turns out to be right."
    faults = (
        f"{verb} {listing(sorted(names), 4)}"
        for verb, names in (("includes", own - true), ("leaves out", true - own))
        if names
    )
    return f"Checked against {reference.label}, this {what} wrongly {', and '.join(faults)}."


def assumptions(findings: Findings) -> str:
    return f"assumes {', and '.join(findings.approximate_for)}"


def guarantee(findings: Findings) -> str:
    if findings.confidence is None:
        return "No confidence was asked for, so each verdict is a guess from the averages alone."
    choice = ", or a decided choice," if findings.goal else ""
    choice = ", or a pass of the gate," if findings.asked_gate == "all" else choice
    text = (
        f"The chance that any verdict of “meets” or “fails”{choice} is wrong is at most "
        f"{percent(1 - findings.confidence)}, however often one looks, provided that the "
        "measurements do not influence each other."
    )
    if count := sum(arm.guarantee == "approximate" for arm in findings.verdicts):
        text += f" For the {plural(count, 'verdict')} marked *, that {assumptions(findings)}."
    if findings.tolerance or any(bound.tolerance for bound in findings.bounds):
        text += " Within the ± that you allowed around a limit, either verdict counts as right."
    return text
