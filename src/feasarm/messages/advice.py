"""What the reader of a report should do next."""

import math
from collections.abc import Iterator

from feasarm.calling import either, has_flag, option
from feasarm.messages.background import amount
from feasarm.messages.statuses import is_firm
from feasarm.records import Bound, Findings, Range, Verdict
from feasarm.text import listing, number, percent, plural, printable, quote, round_limits, shorten

_SMALL = 0.1  # the most that an advised tolerance is, as a share of its limit


def steps(findings: Findings) -> Iterator[str]:
    """There are none without data, or if nothing is to be settled."""
    arms = findings.verdicts
    if findings.confidence is None or not any(arm.n or arm.failures for arm in arms):
        return
    if findings.stale:
        yield (
            f"Measure afresh, with a new file as {either('--study', 'storage=')}. If you also name "
            f"what is measured, as in {option('revision', '1.4.0')}, a later run can reuse it."
        )
    elif findings.in_outage and not findings.decided:
        yield (
            "Once the outage is over, run it again with the same study file. That keeps the "
            "results so far, and measures the failed trials again."
        )
    elif findings.decided:
        remedy = [] if findings.goal else list(_on_missing(findings))
        yield from remedy or _once_decided(findings)
    elif findings.obstacles:
        yield from findings.obstacles
        yield from _on_scope(findings)
    elif findings.withheld and all(arm.settled or arm.name in findings.withheld for arm in arms):
        yield "More results would not help. The first warning says what keeps this from passing."
    else:
        yield from (remedy := list(_on_missing(findings)))
        if not remedy or any(arm.needed or not (arm.settled or arm.doubtful) for arm in arms):
            yield from _to_go_on(findings)


def _on_missing(findings: Findings) -> Iterator[str]:
    """For the candidates whose doubt more of the same is not likely to remove."""
    if not (arms := [arm for arm in findings.verdicts if arm.doubtful and not arm.needed]):
        return
    names, failed = listing((arm.name for arm in arms), 4), sum(arm.failures for arm in arms)
    if not failed:
        yield f"Find out why results of {names} are missing, and supply them or measure afresh."
        return
    calls = plural(failed + sum(arm.n for arm in arms), "call")
    yield f"{failed:,} of {calls} to {names} failed, which could change this answer."
    if reasons := [error for error, _ in findings.errors if error != "failed"]:  # the default
        yield f"The commonest error: {shorten(printable(reasons[0]), 150)}"
    text = "Fix the cause and measure afresh."
    if findings.strategy and not findings.comparisons:
        retry = either("feasarm retry STUDY --outage", "study.retry(outage=True)")
        text = f"After an outage, use {retry} and go on. "
        text += "If it was something else, fix the cause and measure afresh."
    if "failed" not in findings.metrics:
        text += " If some failures are acceptable, also require 'failed <= 5%' or your own limit."
    yield text


def _once_decided(findings: Findings) -> Iterator[str]:
    yield "Nothing more needs measuring."
    if findings.guarantee == "approximate" and findings.unbounded:
        names, first = findings.unbounded, findings.unbounded[0]
        limits = round_limits([arm.means.get(first) or 0 for arm in findings.verdicts])
        has, its = ("has", "its") if len(names) == 1 else ("have", "their")
        yield f"This assumes that {listing(map(quote, names), 4)} {has} no rare huge values."
        yield (
            f"To remove the assumption, give {its} true limits, as in "
            f"{option('ranges', {printable(first): limits})}."
        )


def _on_scope(findings: Findings) -> Iterator[str]:
    """Under scope="items", a candidate that has had every item has a verdict."""
    if findings.scope == "items" or not findings.items:
        return
    unsure = [arm for arm in findings.verdicts if not arm.settled]
    is_short = any(arm.n + (arm.needed or math.inf) > findings.items for arm in unsure)
    is_study = findings.strategy and not findings.comparisons
    if findings.stopped == "items" or is_short:
        text = (
            "If an item always gives the same result, or only this one pass matters, say so with "
            f"{option('scope', 'items')}, and these {plural(findings.items, 'item')} are enough."
        )
        yield f"{text} A stored study takes that through revise." if is_study else text


def _to_go_on(findings: Findings) -> Iterator[str]:
    need, left = findings.needed, (findings.budget or 0) - findings.spent
    is_sorting = not (findings.goal or findings.asked_gate)
    if is_sorting and any(arm.feasible and is_firm(arm) for arm in findings.verdicts):
        yield "If one candidate that meets the requirements is enough, you can stop here."
    if need:
        what = "Being sure of every candidate" if is_sorting else "Deciding"
        what = "Being sure" if len(findings.verdicts) == 1 else what
        text = f"{what} {_would_take(findings, need)}."
        if not findings.stopped and need.typical > left > 0:
            text += f" The budget has only {amount(findings, left)} left."
        yield text
    yield from _action(findings)
    yield from _on_scope(findings)
    if findings.suggestion and findings.goal and findings.goal.quantity:
        (size, less), quantity = findings.suggestion, printable(findings.goal.quantity)
        asked = option(
            "maximize" if findings.goal.maximize else "minimize", f"{quantity} ± {size:g}"
        )
        yield (
            f"If a difference of {size:g} in {quantity} does not matter, use {asked}, which would "
            f"take only about {amount(findings, less.typical, more=True)}."
        )
    elif not findings.goal and need and need.typical > findings.spent:
        yield from _on_tolerance(findings)


def _on_tolerance(findings: Findings) -> Iterator[str]:
    """For the candidate that the smallest one would settle, if that is small beside its limit."""
    found = []
    for arm in (x for x in findings.verdicts if not (x.settled or x.doubtful or x.cleared)):
        if (gap := _gap(findings, arm)) and (size := _rounded_up(1.05 * gap[1])) > gap[0].tolerance:
            usual = [arm.paired.get(metric, (0, 0))[1] for metric in gap[0].compared]
            scale = abs(gap[0].value if gap[0].is_pair_ratio or not usual else usual[0])
            if size <= _SMALL * scale:
                found.append((size / scale, size, arm.name, gap[0]))
    if found:
        _, size, name, bound = min(found, key=lambda each: each[:3])
        yield (
            f"{listing([name])} is a close call on {printable(bound.requirement)}. If a near miss "
            f"does not matter, write ± {percent(size) if bound.in_percent else f'{size:g}'} after "
            "that limit, which should settle it."
        )


def _gap(findings: Findings, arm: Verdict) -> tuple[Bound, float] | None:
    """The one bound that keeps it open, and how far its interval reaches across that."""
    reaching = []
    for bound in findings.bounds:
        value, (low, high) = arm.means[bound.quantity], arm.intervals[bound.quantity]
        if value is None:
            return None
        is_inside = (value <= bound.value) == bound.upper
        reach = high - bound.value if value <= bound.value else bound.value - low
        if is_inside == arm.feasible and reach > bound.tolerance:
            reaching.append((bound, reach))
    if not reaching or (arm.feasible and len(reaching) > 1):
        return None
    bound, reach = min(reaching, key=lambda each: each[1] / (abs(each[0].value) or 1))
    return (bound, reach) if reach < math.inf else None


def _rounded_up(size: float) -> float:
    unit = 10.0 ** math.floor(math.log10(size))
    return float(f"{math.ceil(size / unit) * unit:.1g}")


def _would_take(findings: Findings, need: Range) -> str:
    if need.typical == math.inf:
        return "may never happen, since the call is too close"
    text = f"would take about {amount(findings, need.typical, more=True)}"
    if need.high > 30 * need.typical:
        return f"{text} (at least {number(need.low)}, and possibly far more)"
    if need.low < need.high:
        text += f" (probably {number(need.low)} to {number(need.high)})"
    return text


def _action(findings: Findings) -> Iterator[str]:
    more = findings.needed.typical if findings.needed else math.inf
    more = more if more < math.inf else findings.spent
    total = float(f"{findings.spent + more:.3g}")
    total, more = (int(each) if each == int(each) else each for each in (total, more))
    if findings.stopped == "budget" and has_flag("--budget"):
        yield f"To go on, run it again with {option('budget', total)}."
    elif findings.stopped == "budget" and has_flag("--study"):
        yield f"To go on, set {option('budget', total)}, and run it again with the same --study."
    elif findings.stopped == "budget":
        how = either(f"feasarm extend STUDY {more}", f"study.extend({more}) or budget={total}")
        yield f"To go on, raise the budget, as with {how}."
    elif findings.stopped == "items":
        yield "The items have run out, so that takes more items."
    elif findings.stopped == "interrupted":
        yield "To go on, run it again with the same study file."
    elif not findings.strategy:
        text = "To go on, collect more rows for the candidates that are not sure"
        if any(each.slice for each in findings.bounds):
            text += ", in the slices that are closest"
        if findings.baseline:
            text += ", with the baseline on the same items"
        yield f"{text}."
