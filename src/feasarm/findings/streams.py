"""The outcomes that each stream has read: those behind its means, its intervals and its tests."""

import dataclasses

import numpy as np

from feasarm.checks import Floats
from feasarm.engine.snapshot import Snapshot
from feasarm.findings.history import History
from feasarm.requirements.conditions import baseline_of
from feasarm.requirements.criteria import Stream


def read_by(stream: Stream, snapshot: Snapshot, history: History) -> History:
    """A paired stream's outcomes also have the baseline's columns."""
    design, criteria = snapshot.design, snapshot.design.criteria
    counts = snapshot.weighed[:, criteria.streams.index(stream)]
    if not design.keeps_all:
        return history.before(counts)
    assert history.items is not None
    orders = design.slice_orders[stream.where]
    arms, items = orders.firsts(counts)
    places = history.find(arms, items)
    if stream.paired:
        assert design.baseline is not None
        theirs = items if orders.common else orders.firsts(counts, of=design.baseline)[1]
        partners = history.find(np.full(len(arms), design.baseline), theirs)
        columns: dict[str, Floats] = {
            baseline_of(name): history.columns[name][partners] for name in criteria.compared
        }
        own = history.where(places)
        return dataclasses.replace(own, columns={**own.columns, **columns}, known=None)
    if history.known is not None:
        inside = np.isin(history.items, orders.items)
        places = np.union1d(places, np.flatnonzero(history.known & inside))
    return history.where(places)
