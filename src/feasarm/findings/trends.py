"""What became of the declared trends, and how they lay the arms out."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from feasarm.engine.snapshot import Snapshot
from feasarm.messages import warnings as say
from feasarm.records import Layout
from feasarm.requirements.ordering import NOBODY, parameters_of
from feasarm.requirements.trends import Trend
from feasarm.text import listing, quote


def layout(snapshot: Snapshot, arms: Mapping[str, Any]) -> Layout | None:
    """Along the parameter of the first trend."""
    if (ordering := snapshot.design.ordering) is None:
        return None
    names, axis = list(arms), ordering.axes[0]
    lines = (line[line != snapshot.design.baseline].tolist() for line in ordering.lines(0))
    orders = {}
    for key, places in zip(ordering.axes, ordering.ranks.T, strict=True):
        ranks, firsts = np.unique(places, return_index=True)
        orders[key] = tuple(parameters_of(arms[names[at]])[key] for at in firsts[ranks != NOBODY])
    return Layout(axis, tuple(tuple(names[at] for at in line) for line in lines if line), orders)


def contradicted(snapshot: Snapshot) -> dict[Trend, tuple[int, int]]:
    """Each trend that was dropped, with the easier and the harder arm that showed it false."""
    ordering, criteria = snapshot.design.ordering, snapshot.design.criteria
    found: dict[Trend, tuple[int, int]] = {}
    if ordering is None:
        return found
    for face, axis in np.argwhere(snapshot.contradictions[..., 0] != NOBODY).tolist():
        quantity = criteria.conditions[face].quantity
        for trend in criteria.trends:
            if trend.param == ordering.axes[axis] and trend.is_about(quantity):
                found[trend] = tuple(snapshot.contradictions[face, axis].tolist())
    return found


def on_trends(snapshot: Snapshot, names: Sequence[str]) -> Iterator[str]:
    ordering, criteria = snapshot.design.ordering, snapshot.design.criteria
    for trend, (easier, harder) in contradicted(snapshot).items():
        yield say.CONTRADICTED.format(
            trend=quote(trend.text),
            easier=listing([names[easier]]),
            harder=listing([names[harder]]),
        )
    if ordering is None:
        return
    for trend in criteria.trends:
        axis = ordering.axes.index(trend.param)
        uses = [trend.is_about(each.quantity) for each in criteria.conditions]
        kinds = np.unique(ordering.kinds[uses & (ordering.directions[:, axis] != 0)])
        if not len(kinds):
            yield say.TREND_SERVES_NOTHING.format(trend=quote(trend.text))
        elif (ordering.easier[kinds][..., [axis, -1]] == NOBODY).all():
            yield say.TREND_ORDERS_NOTHING.format(trend=quote(trend.text), param=quote(trend.param))
