"""Reading results by stream, when there are slices, a baseline or duels.

Every row goes on the shelf. Each of an arm's streams then reads on through its own order, as far as
it has the rows: pooling all that was measured would favour the slices that trials were steered to.
"""

from feasarm.checks import Floats
from feasarm.compiled import Record, call, inline, routine
from feasarm.engine import guessing, judging, shelf
from feasarm.engine.layout import Streams
from feasarm.engine.orders import COUNTING
from feasarm.engine.state import State
from feasarm.evidence.layout import Evidence
from feasarm.evidence.weighing import DRAWN, EARLY, KNOWN, UNSURE


@inline
def item_at(streams: Streams, cursor: Record, slot: int) -> int:
    return slot if cursor.order == COUNTING else streams.items[cursor.order + slot]


@inline
def partners_item(state: State, streams: Streams, own: Record, partner: Record, slot: int) -> int:
    """The item that a partner brings to this slot of an order. It differs if its items do."""
    return item_at(streams, own if state.status[0].common_items else partner, slot)


def take(state: State, evidence: Evidence, streams: Streams, arm: int, item: int) -> float:
    """Read on, now that this trial's row is on the shelf; or with -1, for every arm."""
    status, afresh = state.status[0], arm < 0
    if arm >= 0:
        place = shelf.find(state.shelf, arm, item)
        row, known = state.shelf.rows[place], state.shelf.entries[place].way == KNOWN
        afresh = call(state.links[0].weigh, (evidence, arm, row, EARLY, 0)) > 0
        for stream in range(len(streams.kinds) if known and arm != status.baseline else 0):
            kind = streams.kinds[stream]
            if not kind.paired and (kind.slice == 0 or streams.members[kind.slice, item]):
                afresh |= _pass_on(state, evidence, arm, stream, row, KNOWN)
    everyone = arm < 0 or arm == status.baseline
    for each in range(len(state.arms)) if everyone else range(arm, arm + 1):
        moved = each == arm
        for stream in range(len(streams.kinds)):
            before = streams.cursors[each, stream].read
            afresh |= _read_on(state, evidence, streams, each, stream)
            moved |= streams.cursors[each, stream].read > before
        if moved and not afresh:
            judging.judge(state, evidence, each)
    if afresh:
        judging.judge(state, evidence, -1)
    return 0.0


@routine
def _read_on(state: State, evidence: Evidence, streams: Streams, arm: int, stream: int) -> bool:
    """Returns whether every arm needs a fresh look."""
    status, cursor, afresh = state.status[0], streams.cursors[arm, stream], False
    while cursor.read < cursor.size:
        place = shelf.find_row(state.shelf, arm, item_at(streams, cursor, cursor.read))
        if place < 0:
            break
        row, way = state.shelf.rows[place], int(state.shelf.entries[place].way)
        if streams.kinds[stream].paired:
            theirs = streams.cursors[status.baseline, stream]
            item = partners_item(state, streams, cursor, theirs, cursor.read)
            other = shelf.find_row(state.shelf, status.baseline, item)
            if other < 0:
                break
            _join(state, evidence, streams, row, state.shelf.rows[other])
            unsure = way == UNSURE or state.shelf.entries[other].way == UNSURE
            row, way = streams.row, UNSURE if unsure else DRAWN
        cursor.read += 1
        if way != KNOWN and arm != status.baseline:
            afresh |= _pass_on(state, evidence, arm, stream, row, way)
    return afresh


@inline
def _join(state: State, evidence: Evidence, streams: Streams, own: Floats, other: Floats) -> None:
    """Write a row with the baseline's values in it."""
    for column in range(len(own)):
        streams.row[column] = own[column]
    for at in range(len(streams.compared)):
        streams.row[state.status[0].metrics + at] = other[streams.compared[at]]
    lost = evidence.rules[0].lost
    if lost >= 0:
        streams.row[lost] = min(own[lost] + other[lost], 1.0)


@routine
def _pass_on(
    state: State, evidence: Evidence, arm: int, stream: int, row: Floats, way: int
) -> bool:
    guessing.take_in(state, arm, row, stream)
    judging.withdraw_if_belied(state, evidence, arm)
    return call(state.links[0].weigh, (evidence, arm, row, way, stream)) > 0
