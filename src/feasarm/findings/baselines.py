"""What a reader should know of comparisons with the baseline, and between arms."""

from collections.abc import Iterator, Mapping, Sequence

from feasarm.engine.snapshot import Snapshot
from feasarm.messages import warnings as say
from feasarm.requirements.conditions import Condition, baseline_of
from feasarm.text import number, printable, quote


def on_baseline(
    snapshot: Snapshot, names: Sequence[str], means: Mapping[str, Sequence[float]]
) -> Iterator[str]:
    """`means` has each arm's estimate of each quantity."""
    design, criteria = snapshot.design, snapshot.design.criteria
    if design.baseline is None:
        return
    own = {label: values[design.baseline] for label, values in means.items()}
    yield from dict.fromkeys(
        note for each in criteria.conditions for note in _on_factors(each, own)
    )
    if criteria.objective and leads(snapshot, means):
        best, label = snapshot.chosen[0], criteria.objective.quantity.label
        yield say.BASELINE_LEADS.format(
            names=printable(names[design.baseline]),
            metric=quote(label),
            own=number(own[label]),
            best=number(means[label][best]),
        )


def leads(snapshot: Snapshot, means: Mapping[str, Sequence[float]]) -> bool:
    """Whether the baseline looks better than the choice."""
    baseline, objective = snapshot.design.baseline, snapshot.design.criteria.objective
    if baseline is None or objective is None or not len(snapshot.chosen):
        return False
    own, best = (
        objective.sign * means[objective.quantity.label][at]
        for at in (baseline, snapshot.chosen[0])
    )
    return bool(own < best - objective.tolerance)


def _on_factors(condition: Condition, own: Mapping[str, float]) -> Iterator[str]:
    weights = dict(condition.quantity.weights)
    if condition.quantity.denominator:
        return
    for metric in condition.quantity.compared:
        column, level = baseline_of(metric), own[metric]
        if metric in weights and weights[column] != -weights[metric] and level < 0:
            yield say.NEGATIVE_BASELINE.format(
                metric=quote(metric), requirement=quote(condition.text)
            )
