"""A margin written with %, which is in hundredths of a unit, where a share was probably meant."""

from collections.abc import Iterator, Mapping, Sequence

from feasarm.engine.snapshot import Snapshot
from feasarm.requirements.conditions import baseline_of
from feasarm.requirements.percents import is_in_percent
from feasarm.text import number, printable, quote

_TRAP = "In {}, % means hundredths of one unit, but {} is {}. For a share of that, write {}."


def on_percents(snapshot: Snapshot, means: Mapping[str, Sequence[float]]) -> Iterator[str]:
    """`means` has each arm's estimate of each quantity."""
    yield from dict.fromkeys(_from_the_baseline(snapshot, means))
    objective = snapshot.design.criteria.objective
    if objective is None or not len(snapshot.chosen):
        return
    label, margin = objective.quantity.label, objective.tolerance
    level = means[label][snapshot.chosen[0]]
    is_share = all(snapshot.proofs.ranges.get(x) == (0, 1) for x in objective.quantity.metrics)
    if _misleads(objective.text, margin, level, is_share):
        remedy = f"± {number(margin * abs(level), 2)}"
        yield _TRAP.format(quote(objective.text), f"the best {quote(label)}", number(level), remedy)


def _from_the_baseline(snapshot: Snapshot, means: Mapping[str, Sequence[float]]) -> Iterator[str]:
    for each in snapshot.design.criteria.conditions:
        for metric in each.quantity.compared:
            level = means[metric][snapshot.design.baseline or 0]
            if _misleads(each.text, each.bound, level, snapshot.proofs.ranges[metric] == (0, 1)):
                remedy = f"{1 + each.bound:g} * {printable(baseline_of(metric))}"
                what = f"the baseline's {quote(metric)}"
                yield _TRAP.format(quote(each.text), what, number(level), remedy)


def _misleads(text: str, margin: float, level: float, is_share: bool) -> bool:
    """A time of 0.07 s lies from 0 to 1 as a share does, but then the margin is most of it."""
    is_vast = not is_share and 2 * abs(margin) > abs(level)
    return margin != 0 and is_in_percent(text, margin) and (abs(level) > 1 or is_vast)
