"""What the reader of a report should do next."""

from feasarm.records import Findings, Verdict
from feasarm.report import timings
from feasarm.report.summary import amount
from feasarm.text import listing, plural, quote


def next_step(findings: Findings) -> str:
    """Empty if there is no data, or nothing is to be settled."""
    if findings.confidence is None or not any(a.n or a.failures for a in findings.verdicts):
        return ""
    if findings.timing:
        return " ".join(timings.advice(findings, findings.timing))
    if findings.stale:
        return "To pass a gate, measure afresh in a new file, or declare the revision."
    if findings.decided:
        return _once_decided(findings)
    more = "To go on, collect more rows"
    more += " of the slice that limits an arm" * any(bound.slice for bound in findings.bounds)
    more += ", with the baseline on the same items" * bool(findings.baseline)
    action = {
        "budget": "To go on, extend the budget.",
        "items": "The items have run out: add more, or write ± where a near miss does not matter.",
        "interrupted": "To go on, resume the study.",
    }.get(findings.stopped or "", "" if findings.strategy else f"{more}.")
    remedy, need = _to_mend(findings), still_needed(findings)
    is_stuck = remedy and all(arm.settled or arm.doubtful for arm in findings.verdicts) and not need
    return remedy if is_stuck else " ".join(filter(None, [remedy, need, action]))


def _to_mend(findings: Findings) -> str:
    """More of the same is not likely to remove the doubt."""
    doubtful = [arm.name for arm in findings.verdicts if arm.doubtful and not arm.needed]
    return f"Find out why results of {listing(doubtful, 4)} are missing." if doubtful else ""


def _once_decided(findings: Findings) -> str:
    if not findings.goal and (remedy := _to_mend(findings)):
        return remedy
    if findings.guarantee == "approximate" and findings.unbounded:
        names = listing(map(quote, findings.unbounded), 4)
        return f"Nothing more needs measuring. An exact answer would take a range for {names}."
    return "Nothing more needs measuring."


def still_needed(findings: Findings) -> str:
    """The arms' forecasts, summed in the budget's unit. Duels have none."""
    arms = [arm for arm in findings.verdicts if not arm.settled]
    if findings.goal:
        arms = [arm for arm in arms if arm.name in findings.chosen]
    prices = sorted(((_price(arm), arm.name) for arm in arms if arm.needed), reverse=True)
    if not prices:
        return ""
    total = sum(price for price, _ in prices)
    what = "the best guess" if findings.goal else plural(len(prices), "more arm")
    text = f"If the means stay put, settling {what} takes about {_rounded(findings, total)}"
    if len(prices) > 1 and prices[0][0] > total / 2:
        rest = sum(price for price, _ in prices[1:])
        text += f", or {_rounded(findings, rest)} without {listing([prices[0][1]])}"
    if unknown := len(arms) - len(prices):
        text += f"; there is no forecast for {plural(unknown, 'arm')}"
    has_rivals = findings.goal is not None and findings.goal.objective is not None
    text += ", and ruling out its rivals more" * has_rivals + "."
    if findings.budget and not findings.stopped and total > findings.budget - findings.spent > 0:
        text += f" The budget has only {amount(findings, findings.budget - findings.spent)} left."
    return text


def _price(arm: Verdict) -> float:
    return (arm.needed or 0) * arm.spent / (arm.n + arm.failures) if arm.spent else arm.needed or 0


def _rounded(findings: Findings, value: float) -> str:
    return amount(findings, float(f"{value:.2g}"))
