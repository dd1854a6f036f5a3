"""Streams: the sequences of rows that faces read, which are a slice's items alone or in pairs.

Every game has the stream of the whole set. An arm reads each stream in that stream's own order.
"""

from typing import NamedTuple

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.compiled import Record, Records, compilable, inline, records, struct
from feasarm.engine import row_table
from feasarm.engine.design import Design
from feasarm.engine.orders import COUNTING
from feasarm.engine.row_table import RowTable
from feasarm.requirements.forms import FACTS
from feasarm.trial_keys import trial_key

NO_TRIAL = -1
_PAIRING = struct(
    baseline="i8",  # an arm, or -1
    compares="?",  # A trial of the baseline or of a leader may serve another arm.
    common_items="?",  # Any arm can be measured on any other's items.
    overlapping="?",  # Arms that are not paired share some items.
    numbers_rounds="?",  # An item is the number of a round, which an arm may sit out.
    at_once="?",  # The results exist already, and are judged once.
)
_STREAM = struct(slice="i8", paired="?", steered="?")
_CURSOR = struct(
    order="i8",  # where the arm's order of this slice starts in `Streams.items`
    size="f8",  # the rows that the stream has; infinite with no test set
    handed="i8",  # Every slot before this one is handed out, to the baseline too if it is paired.
    read="i8",  # Every slot before this one is in the evidence.
    end="i8",  # In an arm's first cursor, if items number the rounds: its latest, plus 1.
    uses_table="?",  # An arm's first cursor has this once its trials must go in the row table.
)


class Streams(NamedTuple):
    pairing: Records  # (1,)
    kinds: Records  # (streams,)
    cursors: Records  # (arms, streams)
    items: Integers  # the orders of all slices, end to end
    members: Flags  # (slices, items); the first, for the whole set, is not used
    pair: Floats  # scratch, for a row with the baseline's values in it


def new_streams(design: Design) -> Streams:
    criteria = design.criteria
    orders = [design.slice_orders[where] for where in criteria.slices]
    offsets = np.cumsum([0, *(len(each.items) for each in orders)])
    slices = [criteria.slices.index(stream.where) for stream in criteria.streams]
    cursors = np.zeros((design.arms, len(slices)), _CURSOR)
    cursors["order"] = np.column_stack([orders[at].starts + offsets[at] for at in slices])
    cursors["size"], cursors["uses_table"] = design.stream_sizes, design.shares_rows
    members = np.zeros((len(orders), criteria.items), bool)
    for flags, where in zip(members, criteria.slices, strict=True):
        flags[criteria.members[where] if where else []] = True
    pairing = {
        "baseline": -1 if design.baseline is None else design.baseline,
        "compares": criteria.compares,
        "common_items": design.orders.common,
        "overlapping": design.overlapping,
        "numbers_rounds": design.numbers_rounds,
        "at_once": design.at_once,
    }
    kinds = zip(slices, criteria.streams, design.steered, strict=True)
    return Streams(
        pairing=records(_PAIRING, [pairing]),
        kinds=np.array([(at, stream.paired, steered) for at, stream, steered in kinds], _STREAM),
        cursors=cursors,
        items=np.concatenate([each.items for each in orders]),
        members=members,
        pair=np.zeros(criteria.width + FACTS),
    )


@inline
def item_at(streams: Streams, cursor: Record, slot: int) -> int:
    return slot if cursor.order == COUNTING else streams.items[cursor.order + slot]


@inline
def partners_item(streams: Streams, own: Record, partner: Record, slot: int) -> int:
    """The item that a partner brings to this slot of an order. It differs if its items do."""
    return item_at(streams, own if streams.pairing[0].common_items else partner, slot)


@inline
def holds(streams: Streams, stream: int, item: int) -> bool:
    return streams.kinds[stream].slice == 0 or streams.members[streams.kinds[stream].slice, item]


@inline
def next_trial_in(streams: Streams, table: RowTable, arm: int, stream: int) -> int:
    """The key of the first trial that this stream lacks, which may be the baseline's."""
    cursor = streams.cursors[arm, stream]
    if streams.cursors[arm, 0].uses_table:
        return _first_lacking(streams, table, arm, stream)
    if cursor.handed >= cursor.size:
        return NO_TRIAL
    return trial_key(arm, item_at(streams, cursor, cursor.handed))


@compilable
def _first_lacking(streams: Streams, table: RowTable, arm: int, stream: int) -> int:
    cursor, baseline = streams.cursors[arm, stream], streams.pairing[0].baseline
    while cursor.handed < cursor.size:
        if streams.kinds[stream].paired:
            item = partners_item(streams, cursor, streams.cursors[baseline, stream], cursor.handed)
            if not row_table.has_trial(table, baseline, item):
                return trial_key(baseline, item)
        item = item_at(streams, cursor, cursor.handed)
        if not row_table.has_trial(table, arm, item):
            return trial_key(arm, item)
        cursor.handed += 1
    return NO_TRIAL


@inline
def hand_out(streams: Streams, table: RowTable, arm: int, item: int) -> None:
    """Note that the trial exists. While an arm's only stream is in turn, a count will do."""
    cursor = streams.cursors[arm, 0]
    if not cursor.uses_table and item == item_at(streams, cursor, cursor.handed):
        cursor.handed += 1
    else:
        _list_trial(streams, table, arm, item)


@compilable
def _list_trial(streams: Streams, table: RowTable, arm: int, item: int) -> None:
    cursor = streams.cursors[arm, 0]
    cursor.uses_table = True
    row_table.add_trial(table, arm, item)
    if streams.pairing[0].numbers_rounds:
        if not cursor.end:  # It sat out all rounds before its first.
            for stream in range(len(streams.kinds)):
                streams.cursors[arm, stream].read = item
        cursor.end = max(cursor.end, item + 1)


@inline
def sat_out(streams: Streams, table: RowTable, arm: int, item: int) -> bool:
    """Whether the arm has gone on past this round without a trial in it. It never goes back."""
    return item < streams.cursors[arm, 0].end and not row_table.has_trial(table, arm, item)
