"""The answer to the question that was asked, and how sure it is."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from feasarm.messages import edges
from feasarm.messages.statuses import Status, in_report_order, is_firm, status
from feasarm.records import Findings, GoalSummary, Verdict
from feasarm.text import listing, number, percent, plural, printable, quote

STALE = "The answer below is old, and passes no gate: what it measured may have changed since."


def sentences(findings: Findings) -> list[str]:
    """The first is the answer itself."""
    arms = findings.verdicts
    is_blind = all(arm.feasible is None for arm in arms) and not findings.goal
    if is_blind or not (findings.decided or any(arm.n or arm.failures for arm in arms)):
        whom = listing([arms[0].name]) if len(arms) == 1 else f"the {len(arms):,} candidates"
        return [f"There is no usable data yet for {whom}."]
    said = list(_choice(findings, findings.goal) if findings.goal else _sorting(findings))
    if findings.asked_gate == "all" and len(arms) > 1 and not findings.layout:
        said = list(_gate(findings))
    if findings.baseline and findings.baseline_leads:
        said.append(f"But the baseline, {listing([findings.baseline.name])}, looks better still.")
    said[1:1] = _on_failures(findings)
    if findings.stale:
        said.insert(0, STALE)
    return [*said, *_one_pass(findings)]


def _on_failures(findings: Findings) -> Iterator[str]:
    """Most trials of a candidate may have failed though it has no verdict, as in one long spell."""
    arms = [x for x in findings.verdicts if x.failures > max(x.n, 2) and not is_firm(x)]
    if arms and not findings.decided:
        counts = (f"{x.failures:,} of {x.failures + x.n:,} for {listing([x.name])}" for x in arms)
        yield f"Most trials failed: {listing(counts, 3)}."


def title(findings: Findings) -> str:
    """A few words that tell one report from another."""
    counts, asked = Counter(map(status, findings.verdicts)), list(findings.requirements)
    meet, fail = counts[Status.FEASIBLE], counts[Status.INFEASIBLE]
    state = f"{meet:,} meet, {fail:,} fail, {len(findings.verdicts) - meet - fail:,} not sure"
    if goal := findings.goal:
        names = listing(findings.chosen, 2) or "none"
        state = f"Chosen: {names}" if findings.decided else "Not decided"
        if goal.quantity:
            asked.insert(0, f"{'highest' if goal.maximize else 'lowest'} {goal.quantity}")
    return f"{state} · {listing(asked, 3) or 'feasarm'}"


def gate(name: str, has_failed: bool) -> str:
    outcome = "has failed" if has_failed else "has not passed, since there is no sure answer"
    return f"The gate '{name}' {outcome}."


def _requirements(findings: Findings) -> str:
    only = findings.requirements[0] if len(findings.requirements) == 1 else ""
    return printable(only) if findings.bounds and 0 < len(only) <= 50 else "every requirement"


def level_of(findings: Findings, is_approximate: bool) -> str:
    level = f"{percent(findings.confidence or 0)} confidence"
    return f"about {level}" if is_approximate else level


def _choice(findings: Findings, goal: GoalSummary) -> Iterator[str]:
    names, count, rules = listing(findings.chosen, 7), len(findings.chosen), _requirements(findings)
    meet = f"{'meets' if count == 1 else 'meet'} {rules}"
    claim = f"{names} {meet}"
    if goal.quantity:
        quantity, near = printable(goal.quantity.removeprefix("params.")), ""
        is_mean = not goal.quantity.startswith("params.") and goal.tolerance
        best = f"the {'highest' if goal.maximize else 'lowest'} "
        best += f"average of {quote(quantity)}" if is_mean else quantity
        if goal.tolerance:
            near = f", or {'comes' if count == 1 else 'come'} within {goal.tolerance:g} of it"
        claim = f"{names} {'has' if count == 1 else 'have'} {best}"
        if findings.requirements:
            claim += f" of the candidates that meet {rules}"
        claim += near
    if not findings.decided:
        if sure := findings.best_sure:
            which = "the best so far that" if goal.quantity else "already"
            verb = "is" if len(sure) == 1 else "are"
            known = f"{which} {verb} sure to meet" if goal.quantity else f"{which} sure to meet"
            yield f"Not decided yet. {listing(sure, 7)} {verb} {known} {rules}."
            if set(sure) != set(findings.chosen) and count:
                yield f"The best guess, which is not sure, is that {claim}."
        elif count:
            yield f"Not decided yet. The best guess is that {claim}."
        elif any(arm.feasible and arm.doubtful for arm in findings.verdicts):
            yield f"Not decided yet. Those that seem to meet {rules} have results missing."
        else:
            yield f"Not decided yet. So far, no candidate seems to meet {rules}."
        named = {*findings.chosen, *findings.best_sure}
        if rivals := [name for name in findings.shortlist if name not in named]:
            yield f"The answer may still turn out to be {listing(rivals, 5, 'or')}."
        return
    if not count:
        yield f"No candidate meets {rules}."
    elif count < goal.wanted:
        yield f"Only {names} {meet}, of the {goal.wanted:,} wanted."
    else:
        yield f"Chosen: {claim}."
    yield f"That is decided, at {level_of(findings, findings.guarantee == 'approximate')}."


def _sorting(findings: Findings) -> Iterator[str]:
    """Only what a gate would accept is said to meet or to fail."""
    arms, rules = in_report_order(findings), _requirements(findings)
    meet, fail = ([a for a in arms if is_firm(a) and a.feasible is side] for side in (True, False))
    unsure = [arm for arm in arms if not is_firm(arm)]
    level = level_of(findings, any(arm.guarantee == "approximate" for arm in meet + fail))
    if len(arms) == 1:
        yield from _of_one(arms[0], rules, level)
        return
    if edge := edges.headline(findings):
        yield edge
        yield f"The question was whether {listing(findings.requirements, 4)}."
    elif len(meet) == len(arms):
        yield f"All {len(arms):,} candidates meet {rules}."
    elif meet:
        verb = "meets" if len(meet) == 1 else "meet"
        if len(meet) <= 6:
            yield f"Of {len(arms):,} candidates, {_names(meet, 6)} {verb} {rules}."
        else:
            some = _names(meet[:2], 2)
            yield f"{len(meet):,} of {len(arms):,} candidates meet {rules}, such as {some}."
    elif unsure:
        yield f"It is not sure yet whether any of the {len(arms):,} candidates meets {rules}."
    else:
        yield f"None of the {len(arms):,} candidates meets {rules}."
    if fail and (meet or unsure) and not edge:
        yield f"{_who(fail)} {'fails' if len(fail) == 1 else 'fail'}. That is sure, at {level}."
    elif edge and unsure and (meet or fail):
        yield f"Where it holds or fails, that is sure, at {level}."
    elif meet or fail:
        yield f"That is sure, at {level}."
    if (meet or fail) and not all(arm.feasible or arm.doubtful for arm in unsure):
        yield f"For {_who(unsure)}, it is not sure yet."
    if hopeful := [arm for arm in unsure if arm.feasible and not arm.doubtful]:
        verb = "looks" if len(hopeful) == 1 else "look"
        yield f"{_names(hopeful, 4)} {verb} good so far, but that is only a guess."
    if doubtful := [arm for arm in unsure if arm.doubtful]:
        yield f"For {_names(doubtful, 4)}, results are missing that could change the answer."


def _gate(findings: Findings) -> Iterator[str]:
    arms, rules = findings.verdicts, _requirements(findings)
    fail = [arm for arm in arms if is_firm(arm) and not arm.feasible]
    left = [arm for arm in arms if not (arm.cleared or is_firm(arm))]
    level = level_of(findings, findings.guarantee == "approximate")
    if fail:
        broken = printable(fail[0].limiting or rules) if len(fail) == 1 else rules
        broken = "a requirement" if broken == "every requirement" else broken
        yield f"{_names(fail, 4)} {'fails' if len(fail) == 1 else 'fail'} {broken}, at {level}."
    elif not left:
        yield f"All {len(arms):,} candidates meet {rules}, at {level}."
    else:
        yield f"It is not sure yet whether all {len(arms):,} candidates meet {rules}."
        yield f"More results are needed for {_names(left, 4)}."
    if bad := [arm for arm in left if arm.feasible is False and not arm.doubtful]:
        verb = ("also " if fail else "") + ("looks" if len(bad) == 1 else "look")
        yield f"{_names(bad, 6)} {verb} bad so far, but that is only a guess."
    if doubtful := [arm for arm in left if arm.doubtful]:
        yield f"For {_names(doubtful, 4)}, results are missing that could change the answer."


def _of_one(arm: Verdict, rules: str, level: str) -> Iterator[str]:
    name = _names([arm], 1)
    if is_firm(arm):
        verdict = f"meets {rules}" if arm.feasible else f"fails {printable(arm.limiting or rules)}"
        yield f"{name} {verdict}, at {level}."
        return
    yield f"It is not sure yet whether {name} meets {rules}."
    if arm.doubtful:
        yield "Results are missing that could change the answer."
    else:
        yield f"The best guess is that it does{'' if arm.feasible else ' not'}."


def _who(arms: Sequence[Verdict]) -> str:
    return _names(arms, 2) if len(arms) <= 2 else f"{len(arms):,} candidates"


def _names(arms: Sequence[Verdict], most: int) -> str:
    return listing((arm.name for arm in arms), most)


def _one_pass(findings: Findings) -> Iterator[str]:
    if not findings.rerun or not any(map(is_firm, findings.verdicts)):
        return
    in_percent = {bound.quantity for bound in findings.bounds if bound.in_percent}
    limits = Counter(arm.limiting for arm in findings.verdicts)
    weights = {bound.quantity: limits[bound.requirement] for bound in findings.bounds}
    labels = sorted(
        filter(findings.rerun.get, findings.rerun), key=lambda x: -weights.get(x, math.inf)
    )
    margins = (
        f"{printable(label)} by up to "
        + (f"{number(100 * margin, 2)} points" if label in in_percent else number(margin, 2))
        for label, margin in ((label, findings.rerun[label]) for label in labels[:2])
    )
    items = f"these {plural(findings.items, 'item')}" if findings.items else "these rows"
    yield f"That is about this one pass over {items}."
    if moves := listing(margins):
        yield f"If the measurement is noisy, a rerun could change {moves}."
