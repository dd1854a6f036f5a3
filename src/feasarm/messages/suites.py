"""The answers about a suite of tests or of benchmarks, in words."""

import math
import shlex
from collections.abc import Iterator, Mapping, Sequence

from feasarm.calling import either, option
from feasarm.messages import timings
from feasarm.messages.answers import STALE
from feasarm.messages.statuses import is_firm
from feasarm.records import Change, Findings, Verdict
from feasarm.text import listing, number, percent, plural, printable, shorten

SKIPPED, ONLY_NEW = "the tool skips it", "only the new side has it"
LEFT_OUT = "you asked to skip it"
# With the check of the total, so many pairs catch most changes that ruin one run in five.
FEWEST_PAIRS = 15
IN_SPELLS = (
    "The results of {names} come in spells, so neighbouring rounds count as one, and being sure "
    "takes more of them."
)
IN_PARTS = (
    "Later rounds ran only those that were still open, which assumes that each behaves alike "
    "whichever others run."
)


def lacks(side: str) -> str:
    return f"the {side} side did not run it"


def failed(message: str, where: str = "") -> str:
    return f"it failed{where}" if message in ("", "failed") else f"it failed{where}: {message}"


def absent(why: str | None) -> str:
    return {SKIPPED: "it was skipped in this run", ONLY_NEW: lacks("base")}.get(
        why or "", "it is not in the results"
    )


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.2g} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:,.0f} min"


def still_open(count: int, total: int, seconds: float) -> str:
    """For the live line."""
    wait = f", which may take about {duration(seconds)}" if 0 < seconds < 1e6 else ""
    return f"{count:,} of {total:,} are still open{wait}."


def is_fine(arm: Verdict) -> bool:
    return arm.cleared or (is_firm(arm) and bool(arm.feasible))


def has_failed(arm: Verdict) -> bool:
    return is_firm(arm) and not arm.feasible


def is_missing(arm: Verdict) -> bool:
    """Whether it is open, and lacks results that more of the same would not make up for."""
    lacks_many = arm.doubtful or arm.feasible is None or 20 * arm.failures > arm.n + arm.failures
    return lacks_many and not (is_fine(arm) or has_failed(arm))


def are(arms: Sequence[Verdict], one: str, many: str) -> str:
    return f"{listing((arm.name for arm in arms), 4)} {one if len(arms) == 1 else many}"


def open_answer(findings: Findings, noun: str, claim: str) -> Iterator[str]:
    """When none has failed. `claim` is what holds of each if the gate passes."""
    count = len(findings.verdicts)
    whom = f"each of the {count:,} {noun}s" if count > 1 else f"the one {noun}"
    if findings.stale:
        yield STALE
    if findings.decided:
        yield f"{whom.capitalize()} {claim}."
        return
    left = [arm for arm in findings.verdicts if not is_fine(arm)]
    yield f"It is not sure whether {whom} {claim}."
    yield f"{are(left, 'is', 'are')} still open."


def on_the_rest(
    findings: Findings, unjudged: Mapping[str, str], troubles: Mapping[str, str]
) -> Iterator[str]:
    """Those that lack results, by their `troubles`, and those that have no verdict."""
    missing = [arm for arm in findings.verdicts if is_missing(arm)]
    for why in list(dict.fromkeys(troubles.get(arm.name, "") for arm in missing))[:3]:
        arms = [arm for arm in missing if troubles.get(arm.name, "") == why]
        cause = shorten(printable(why), 400).rstrip(".") or "some values are blank"
        yield f"{are(arms, 'lacks', 'lack')} results, as {cause}."
    for why in dict.fromkeys(unjudged.values()):
        names = [name for name, own in unjudged.items() if own == why]
        cause = why if len(names) == 1 else why.replace(" it", " them")
        yield f"There is no verdict on {listing(names, 4)}, as {cause}."


def accounts(findings: Findings, seconds: float) -> str:
    level, rounds = percent(findings.confidence or 0), plural(findings.spent, "round")
    if findings.measured < findings.spent:
        rounds += f", {findings.measured:,} of them now"
    return f"{rounds} in {duration(seconds)}, at {level} confidence."


def steps(findings: Findings, fewest: int) -> Iterator[str]:
    """A pass takes at least `fewest` rounds."""
    if findings.stale:
        yield f"Measure afresh, with a new file as {either('--study', 'storage=')}."
    if findings.decided or findings.stopped == "interrupted":
        return
    left = [arm for arm in findings.verdicts if not is_fine(arm)]
    if any(map(is_missing, left)):
        yield f"Mend what is missing or, if it is gone on purpose, name it in {option('skip')}."
    elif findings.obstacles:
        yield from findings.obstacles
    elif findings.spent < fewest:
        yield f"A pass takes at least {fewest} rounds. Raise {option('budget')}."
    elif findings.needed and findings.needed.typical < math.inf:
        more = plural(findings.needed.typical, "more round")
        yield f"Deciding may take about {more}. Raise {option('budget')}."


def change_of(change: Change, ratio: float | None) -> str:
    """As in "+25.4%", of the metric itself."""
    if ratio is None or not 0 < ratio < 1e8:
        return "–" if ratio is None else "-100%" if (ratio == 0) != change.is_turned else "+∞"
    size = 100 * ((1 / ratio if change.is_turned else ratio) - 1)
    return f"{size + 0.0:+,.{1 if abs(size) < 99.95 else 0}f}%".replace("-0.0", "+0.0")


def span_of(change: Change) -> str:
    if not 0 < change.low <= change.high < math.inf:
        return ""
    ends = [change_of(change, end) for end in (change.low, change.high)]
    return " to ".join(ends[::-1] if change.is_turned else ends)


def value_of(change: Change, cost: float | None) -> str:
    if cost is None:
        return "–"
    value = 1 / cost if change.is_turned else cost
    return (
        timings.amount("wall", value)
        if change.unit == "s"
        else f"{number(value, 3)} {change.unit}".strip()
    )


def worse(change: Change) -> str:
    if change.limit < 1:
        return "too slow" if change.unit == "s" else "not good enough"
    return "slower" if change.unit == "s" else "worse"


def past(change: Change) -> str:
    """As in "more than 5% slower"."""
    if change.limit < 1:
        return f"not {limit_of(change)[1:]} {'faster' if change.unit == 's' else 'better'}"
    return f"more than {limit_of(change)} {worse(change)}"


def within(change: Change) -> str:
    if change.limit < 1:
        return f"at least {past(change).removeprefix('not ')} than the base"
    return f"within {limit_of(change)} of the base"


def limit_of(change: Change) -> str:
    return f"{100 * (change.limit - 1):.6g}%"


def could_hold(change: Change) -> str:
    """The least whole percentage that the end of its interval meets."""
    return f"{math.ceil(100 * (change.high - 1)):,}%" if change.high < 1e6 else ""


def on_diff(command: str, within: str) -> str:
    words = ["feasarm", "compare", "--suite", command, "--cwd", "OLD", "--cwd", "NEW"]
    return (
        "The two sides were not measured in turns, so each range allows for a machine that changed "
        f"its speed. To settle the rest, run: {shlex.join(words)} --within={within}"
    )
