"""The outcomes behind each stream's tests, and those behind its estimates."""

import numpy as np

from feasarm.engine.design import Design
from feasarm.engine.snapshot import Snapshot
from feasarm.findings.history import History


def read_by(stream: int, snapshot: Snapshot, history: History) -> History:
    """Those that the evidence has had. A paired stream's also have the baseline's columns."""
    design, counts = snapshot.design, snapshot.weighed[:, stream]
    where, paired = design.criteria.streams[stream]
    if design.numbers_rounds:
        is_read = history.items < counts[history.arms]
        if not paired:
            return history.where(is_read)
        is_read &= np.isin(history.items, history.items[history.arms == design.baseline])
        items, names = history.items[is_read], design.criteria.compared
        return history.beside(np.flatnonzero(is_read), design.baseline, items, names)
    if stream == 0 and (counts == snapshot.finished).all():
        return history
    orders = design.slice_orders[where]
    arms, items = orders.firsts(counts)
    places = history.find(arms, items)
    if paired:
        theirs = items if orders.common else orders.firsts(counts, of=design.baseline)[1]
        return history.beside(places, design.baseline, theirs, design.criteria.compared)
    if history.known is not None:
        places = np.union1d(
            places, np.flatnonzero(history.known & np.isin(history.items, orders.items))
        )
    return history.where(places)


def estimated_by(stream: int, design: Design, history: History, read: History) -> History:
    """Those that the best guess has had: all that have arrived, unless the stream is steered."""
    where, paired = design.criteria.streams[stream]
    if design.steered[stream]:
        return read
    rows = history.of_items(design.criteria.members[where]) if where else history
    return rows.paired_with(design.baseline, design.criteria.compared) if paired else rows
