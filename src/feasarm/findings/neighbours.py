"""Which arms' results follow each other, and what a reader should be told of that."""

import dataclasses
from collections.abc import Callable, Iterator

import numpy as np

from feasarm.calling import option
from feasarm.checks import Flags, Floats, Integers
from feasarm.engine.snapshot import Snapshot
from feasarm.evidence import dependence
from feasarm.evidence.mean_test import FEWEST_BLOCKS
from feasarm.findings.history import History
from feasarm.messages import warnings as say
from feasarm.requirements.conditions import Quantity
from feasarm.requirements.criteria import Criteria, Stream


def block_sizes(
    criteria: Criteria, baseline: int | None, history: History, by_position: bool = False
) -> Integers:
    """For each arm and stream, from outcomes in the order in which they were measured.

    Arms are paired by their items, or `by_position` if each row is an item of its own.
    """
    quantities = list(criteria.faces_of) or [Quantity(((name, 1.0),)) for name in criteria.metrics]
    quantities += [criteria.objective.quantity] if criteria.objective and criteria.score else []
    quantities = list(dict.fromkeys(quantities))
    percentiles = sum(each.quantity.kind == "percentile" for each in criteria.conditions)
    series = history.count * (len(quantities) + percentiles)
    blocks = np.ones((history.count, len(criteria.streams)), np.int64)
    for at, (where, paired) in enumerate(criteria.streams):
        rows = history.of_items(criteria.members[where]) if where else history
        if paired and by_position:
            rows = dataclasses.replace(
                rows, items=np.arange(len(rows.arms)) - rows.starts[rows.arms]
            )
        rows = rows.paired_with(baseline, criteria.compared) if paired else rows
        for each in quantities:
            if Stream(each.where, bool(each.compared)) != (where, paired):
                continue
            for values in _series(criteria, each, rows):
                found = dependence.block_sizes(rows.arms, values, rows.count, series)
                blocks[:, at] = np.maximum(blocks[:, at], found)
    blocks[np.arange(history.count) == baseline] = 1
    return blocks


def _series(criteria: Criteria, quantity: Quantity, rows: History) -> Iterator[Floats]:
    """Its values and, for a percentile, which of them are past each bound.

    For a ratio, the values are what each result adds to the arm's numerator beyond its share.
    """
    top, bottom = rows.combine(quantity)
    if quantity.kind == "ratio":
        with np.errstate(all="ignore"):
            top = top - np.nan_to_num(rows.means(top) / rows.means(bottom))[rows.arms] * bottom
    rounding = 0.0
    if len(quantity.weights) > 1:  # The rounding errors of a difference follow its terms' sizes.
        sizes = (
            np.nanmax(np.abs(x * rows.columns[name]), initial=0) for name, x in quantity.weights
        )
        rounding = 1e-13 * max(sizes)
    yield np.round(top / rounding) if rounding else top
    if quantity.kind != "percentile":
        return
    for face in criteria.faces_of[quantity]:
        each = criteria.conditions[face]
        yield np.where(np.isnan(top), np.nan, each.sign * (top - each.bound) > rounding)


def on_neighbours(snapshot: Snapshot, which: Callable[[Flags], str]) -> Iterator[str]:
    blocks = snapshot.design.block_sizes.max(axis=1)
    if not (alike := blocks > 1).any():
        return
    size = f"up to {blocks.max():,}" if len(set(blocks[alike])) > 1 else f"{blocks.max():,}"
    text = say.NEIGHBOURS.format(names=which(alike), size=size)
    if (few := alike & (snapshot.finished < FEWEST_BLOCKS * blocks)).any():
        text += say.FEW_BLOCKS.format(names=which(few), count=FEWEST_BLOCKS)
    yield text + say.IF_INDEPENDENT.format(option=option("independent", True))
