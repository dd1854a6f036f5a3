"""What the reader of a report should do next."""

import math
from collections.abc import Iterator

from feasarm.calling import either, has_flag, option
from feasarm.messages.background import amount
from feasarm.messages.statuses import is_firm
from feasarm.records import Findings, Range, Verdict
from feasarm.text import listing, number, percent, plural, printable, quote, round_limits, shorten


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
    elif not findings.goal and (arms := [arm for arm in findings.verdicts if arm.needed]):
        closest = max(arms, key=lambda arm: arm.needed or 0)
        if closest.limiting and findings.bounds and need and need.typical > findings.spent:
            yield (
                f"The closest call is {listing([closest.name])} on {printable(closest.limiting)}. "
                "If a near miss does not matter, write a tolerance such as "
                f"± {_tolerance(findings, closest)} after that limit."
            )


def _tolerance(findings: Findings, arm: Verdict) -> str:
    """About half as wide as its estimate is unsure now."""
    bound = next(each for each in findings.bounds if each.requirement == arm.limiting)
    low, high = arm.intervals[bound.quantity]
    size = (high - low) / 4 if 0 < high - low < math.inf else abs(bound.value) / 20 or 0.01
    size = float(f"{size:.1g}")
    return percent(size) if bound.in_percent else f"{size:g}"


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
