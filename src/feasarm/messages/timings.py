"""The answer of `compare` in words, as a percentage of the baseline."""

import itertools
import math
import statistics
from collections.abc import Iterator, Mapping, Sequence

from feasarm.calling import option
from feasarm.records import Findings, Timing, Verdict
from feasarm.text import listing, number, plural, printable, shorten

NOUNS = {"wall": "time", "cpu": "CPU time", "memory": "peak memory"}
_UNITS = {"memory": ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1.0, "B"))}
_TIME_UNITS = ((1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"))
_FEWEST_RUNS = 20  # of each command
TOO_FEW = (
    "A pass takes 60 runs of each, or 30 seconds and 20 runs, so that a rare slow run has a chance "
    "to show. Raise the budget."
)


def unit_for(metric: str, value: float) -> tuple[float, str]:
    units = _UNITS.get(metric, _TIME_UNITS)
    return next((each for each in units if value >= each[0]), units[-1])


def amount(metric: str, value: float | None) -> str:
    """As in "12.3 ms" and "48 MB"."""
    size, unit = unit_for(metric, value or 1.0)
    return "–" if value is None else f"{number(value / size, 3)} {unit}"


def spread(metric: str, values: Sequence[float]) -> str:
    """The standard deviation, and the least and the most, as in "± 0.4 ms (11.2 to 14.0)"."""
    if len(values) < 2:
        return ""
    size, unit = unit_for(metric, statistics.fmean(values) or 1.0)
    least, most = (number(each / size, 3) for each in (min(values), max(values)))
    return f"± {number(statistics.stdev(values) / size, 2)} {unit} ({least} to {most})"


def _percent(share: float) -> str:
    size = 100 * abs(share)
    return f"{size:,.{2 if 0 < size < 0.095 else 1 if size < 99.95 else 0}f}%"


def change(metric: str, ratio: float) -> str:
    """As in "4.1% slower" and "2.0% less"."""
    more, less = ("slower", "faster") if metric == "wall" else ("more", "less")
    return f"{_percent(ratio - 1)} {more if ratio >= 1 else less}"


def _labels(findings: Findings, metric: str) -> list[str]:
    """Those of the metric's median ratio and of its total."""
    return [bound.quantity for bound in findings.bounds if bound.compared == (metric,)]


def ratio_of(findings: Findings, metric: str, arm: Verdict) -> tuple[float | None, float, float]:
    """The median of its ratios to the baseline, and the ends of that one's interval."""
    label = _labels(findings, metric)[0]
    return arm.means[label], *arm.intervals[label]


def interval(findings: Findings, metric: str, arm: Verdict) -> str:
    """Empty while there are too few runs for one."""
    _, low, high = ratio_of(findings, metric, arm)
    if not 0 < low <= high < math.inf:
        return ""
    if low < 1 <= high:
        return f"{change(metric, low)} to {change(metric, high)}"
    return " to ".join(map(_percent, sorted([abs(low - 1), abs(high - 1)])))


def _limit(timing: Timing) -> str:
    size = f"{100 * abs(timing.within):.6g}%"
    less = "faster" if timing.metrics == ("wall",) else "less"
    return f"the {size} allowed" if timing.within >= 0 else f"the {size} {less} that is required"


def _total(findings: Findings, timing: Timing, metric: str, arm: Verdict) -> float | None:
    """Its total over the baseline's in the same rounds, if that alone is past the limit."""
    usual, excess = (arm.means[label] for label in _labels(findings, metric))
    if usual is None or usual > 1 + timing.within or not (excess or 0) > 0:
        return None
    own, theirs = arm.paired[metric]
    return own / theirs if theirs else None


def outcome(arm: Verdict) -> str:
    return "not sure yet" if not arm.settled else "passes" if arm.feasible else "fails"


def answer(findings: Findings, timing: Timing) -> str:
    assert findings.baseline is not None
    arms, baseline = findings.verdicts, listing([findings.baseline.name])
    if len(arms) == 1:
        return _one(findings, timing, arms[0], baseline)
    groups = {
        word: [arm.name for arm in arms if outcome(arm) == word]
        for word in ("passes", "fails", "not sure yet")
    }
    verbs = ("meets", "meet") if timing.within < 0 else ("is within", "are within")
    if len(groups["passes"]) == len(arms):
        return f"Compared with {baseline}, all {len(arms)} {verbs[1]} {_limit(timing)}."
    passing = len(groups["passes"])
    text = f"Compared with {baseline}, {passing or 'none'} of the {len(arms)} "
    text += f"{verbs[passing > 1]} {_limit(timing)}."
    if names := groups["fails"]:
        text += f" {listing(names, 4)} {'fails' if len(names) == 1 else 'fail'}."
    if names := groups["not sure yet"]:
        text += f" For {listing(names, 4)} it is not sure yet."
    return text


def _one(findings: Findings, timing: Timing, arm: Verdict, baseline: str) -> str:
    name, sentences = listing([arm.name]), []
    for metric in timing.metrics:
        if (usual := ratio_of(findings, metric, arm)[0]) is None:
            return f"There is nothing yet by which to compare {name} with {baseline}."
        differs = change(metric, usual)
        text = (
            f"{name} is {differs}" if metric == "wall" else f"{name} uses {differs} {NOUNS[metric]}"
        )
        span = interval(findings, metric, arm)
        sentences.append(
            f"{text} than {baseline} ({span})." if span else f"{text} than {baseline}."
        )
        if total := _total(findings, timing, metric, arm):
            sentences.append(
                "That is its usual run, but some runs are much worse, and in total it is "
                f"{change(metric, total)}."
            )
    text = " ".join(sentences)
    meets, misses = ("is within", "is more than") if timing.within >= 0 else ("meets", "misses")
    if not arm.settled:
        return f"{text} It is not sure yet whether that {meets} {_limit(timing)}."
    return f"{text} That {meets if arm.feasible else misses} {_limit(timing)}."


def accounts(findings: Findings, timing: Timing) -> str:
    seconds = f"{timing.seconds:.2g} s" if timing.seconds < 10 else f"{timing.seconds:,.0f} s"
    level = f"{100 * (findings.confidence or 0):.10g}%"
    return f"{plural(findings.spent, 'run')} in {seconds}, at {level} confidence."


def advice(findings: Findings, timing: Timing) -> Iterator[str]:
    """What stood in the way of an answer, and what to do about it."""
    unsure = [arm for arm in findings.verdicts if not arm.settled]
    for arm, metric in itertools.product(findings.verdicts, timing.metrics):
        # With one candidate, the answer itself says this.
        if len(findings.verdicts) > 1 and (total := _total(findings, timing, metric, arm)):
            yield (
                f"Some runs of {listing([arm.name])} are much worse than its usual one: in total "
                f"it is {change(metric, total)}."
            )
    if timing.is_primed:
        yield (
            "A run depended on which command had run before it, as through a cache. So the "
            "comparison began again, with an untimed run of the same command before each timed one."
        )
    if counts := [arm.n for arm in findings.verdicts if arm.settled and arm.feasible]:
        rarest = max(round(min(counts) / -math.log(1 - (findings.confidence or 0))), 2)
        yield (
            f"A pass is about the typical run. A much slower run that comes less often than once "
            f"in {rarest:,} could have been missed."
        )
    if not unsure or findings.stopped == "interrupted":
        return
    if reasons := [findings.withheld[arm.name] for arm in unsure if arm.name in findings.withheld]:
        yield from dict.fromkeys(reasons)
    elif min(arm.n for arm in unsure) < _FEWEST_RUNS:
        yield f"An answer takes at least {_FEWEST_RUNS} runs of each. Raise {option('budget')}."
    else:
        yield _on_noise(findings, timing, unsure)


def too_small(name: str, metric: str, least: float) -> str:
    return (
        f"The {NOUNS[metric]} of {listing([name])} is no more than {amount(metric, least)}, which "
        "is too little to measure, so nothing can pass on it. Give each run more work to do, such "
        "as a loop or a larger input."
    )


def too_short(name: str) -> str:
    return (
        f"{listing([name])} ends too soon for the memory of all its processes to be seen, so "
        "nothing can pass on it. Give each run more work to do, such as a larger input."
    )


def warmed_up(name: str, first: float, usual: float) -> str:
    return (
        f"The first run of {listing([name])} took {amount('wall', first)}, and the later ones "
        f"{amount('wall', usual)}. They may have found the work done already, so nothing can pass "
        f"on them. To undo that work before each run, give {option('prepare')}. If it is the later "
        f"runs that you want to time, give {option('warmup', 1)}."
    )


def _on_noise(findings: Findings, timing: Timing, unsure: list[Verdict]) -> str:
    spread = max(_resolution(findings, metric, arm) for arm in unsure for metric in timing.metrics)
    text = "These runs vary too much to tell any difference."
    if spread < math.inf:
        text = (
            f"The runs vary so much that the true change could be {_percent(spread)} more or less "
            "than this, which leaves it on either side of the limit."
        )
    if any(arm.block > 1 for arm in unsure):
        text += " The difference also changes from one spell of runs to the next."
    if "wall" not in timing.metrics:
        return f"{text} Raise {option('budget')}, or widen {option('within')}."
    return (
        f"{text} Try {option('metric', 'cpu')}, which other programs disturb less. Or raise "
        f"{option('budget')}, or widen {option('within')}."
    )


def _resolution(findings: Findings, metric: str, arm: Verdict) -> float:
    """How far from the limit its median and its total would have to be, to be told from it."""
    assert findings.baseline is not None
    (low, high), (least, most) = (arm.intervals[label] for label in _labels(findings, metric))
    of_total = (most - least) / 2 / (findings.baseline.means[metric] or math.inf)
    # The total needs two standard errors, and its interval reaches about three to each side.
    return max((high - low) / 2, of_total * 2 / 3 if of_total < math.inf else 0.0)


def drift(findings: Findings, timing: Timing) -> str:
    """By the baseline's usual run in each fifth of its runs."""
    assert findings.baseline is not None
    times = [run.wall for run in timing.runs if run.name == findings.baseline.name]
    if (size := len(times) // 5) < 2:
        return "These runs are too few to say whether the machine changed its speed."
    usual = [statistics.median(times[at * size :][:size]) for at in range(5)]
    if (swing := max(usual) / min(usual) - 1) < 0.05:
        return "The machine kept its speed: the baseline's usual time moved by less than 5%."
    return (
        f"The machine changed its speed: the baseline's usual time moved by {_percent(swing)}. "
        "The commands took turns, so that does not affect the answer."
    )


def so_far(metric: str, runs: int, ratios: Mapping[str, float]) -> str:
    """For the live line."""
    changes = [change(metric, ratio) for ratio in ratios.values()]
    if len(ratios) > 1:
        pairs = zip(ratios, changes, strict=True)
        changes = [f"{shorten(printable(name), 24)} {text}" for name, text in pairs]
    return f"{plural(runs, 'run')}. So far: {', '.join(changes)}"


def method(findings: Findings, timing: Timing) -> str:
    error = 1 - (findings.confidence or 0)
    return (
        "The runs took turns in a random order, and each round was then run backwards, so that a "
        "machine which changes speed affects all alike. The percentage is the median of the "
        f"rounds' ratios of {listing(map(NOUNS.__getitem__, timing.metrics))}. The chance of any "
        f"wrong verdict on that median is at most {100 * error:.6g}%. To pass, the total must be "
        "within the limit too, which is checked approximately."
    )
