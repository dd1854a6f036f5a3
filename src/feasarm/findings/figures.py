"""The figures that stand beside the verdicts, each with the results that it rests on."""

from typing import Any, NamedTuple

import numpy as np

from feasarm.engine.snapshot import Snapshot
from feasarm.findings import estimates
from feasarm.findings.history import History
from feasarm.findings.streams import estimated_by, read_by
from feasarm.requirements.conditions import Quantity, baseline_of
from feasarm.requirements.criteria import Stream

Pairs = list[tuple[float, float]]


class Figures(NamedTuple):
    """By label, a value for each arm. They are as in `Verdict`."""

    means: dict[str, list[float]]
    intervals: dict[str, Pairs]
    counts: dict[str, list[Any]]  # None where it goes without saying
    paired: dict[str, Pairs]


def figures(snapshot: Snapshot, rows: History) -> Figures:
    design, boxes = snapshot.design, snapshot.proofs.boxes
    criteria, objective = design.criteria, design.criteria.objective
    upper = {c.quantity for c in criteria.conditions if c.upper}
    scored = [objective.quantity] if objective and objective.is_measured else []
    plain = [Quantity(((name, 1.0),)) for name in criteria.metrics]
    read = [read_by(at, snapshot, rows) for at in range(len(criteria.streams))]
    shown = [estimated_by(at, design, rows, each) for at, each in enumerate(read)]
    indexes = {stream: at for at, stream in enumerate(criteria.streams)}
    means, ends, counts, paired = {}, dict[str, Any](), {}, {}
    for each in dict.fromkeys([*(c.quantity for c in criteria.conditions), *scored, *plain]):
        own = shown[stream := indexes[Stream(each.where, bool(each.compared))]]
        means[each.label] = value = estimates.estimate(each, own, each in upper)
        if each.where or own is not rows:
            count = own.tally(~np.isnan(own.combine(each)[0]))
            is_whole = (np.diff(own.starts) == np.diff(rows.starts)) & (each.where is None)
            counts[each.label] = np.where(is_whole, np.array(None), count).tolist()
        for metric in () if each.where else each.compared:
            paired[metric] = _on_the_same_items(own, metric)
        if design.confidence and (boxes is None or each not in plain):
            ends[each.label] = estimates.interval(each, read[stream], snapshot, value, stream)
    whole = shown[0]
    means |= {name: whole.means(xs) for name, xs in whole.columns.items() if name not in means}
    if objective and not objective.is_measured:
        means[objective.quantity.label] = objective.sign * snapshot.merits + 0.0
    if design.confidence and boxes is not None:
        ends |= {name: boxes[:, ::-1, at].T for at, name in enumerate(criteria.metrics)}
    intervals = {
        x: list(zip(lo.tolist(), hi.tolist(), strict=True)) for x, (lo, hi) in ends.items()
    }
    return Figures({key: value.tolist() for key, value in means.items()}, intervals, counts, paired)


def _on_the_same_items(pairs: History, metric: str) -> Pairs:
    own, theirs = pairs.columns[metric], pairs.columns[baseline_of(metric)]
    both = (pairs.means(values).tolist() for values in (own + 0 * theirs, theirs + 0 * own))
    return list(zip(*both, strict=True))
