"""The further arrays of a game with slices, a baseline or duels. Any other has them empty."""

from typing import NamedTuple

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.compiled import Records, records, struct
from feasarm.engine.design import Design
from feasarm.evidence.duels import Duels, new_duels

STREAM = struct(slice="i8", paired="?")
CURSOR = struct(
    order="i8",  # where the arm's order of this slice starts in `Streams.items`
    size="f8",  # the rows that the stream has; infinite with no test set
    handed="i8",  # every slot before this one is handed out, to the baseline too if it is paired
    read="i8",  # every slot before this one is in the estimates and the evidence
)


class Streams(NamedTuple):
    kinds: Records  # (streams,)
    cursors: Records  # (arms, streams)
    items: Integers  # the orders of all slices, end to end
    members: Flags  # (slices, items); the first, for the whole set, is not used
    compared: Integers  # the columns whose baseline a paired row holds
    row: Floats  # scratch
    leaders: Integers  # (seats,): an arm, or -1
    waiting: Integers  # (seats, arms): the rivals whose duels wait for the leader
    waiting_count: Integers  # (seats,)
    is_waiting: Flags  # (seats, arms)
    duels: Duels


def new_streams(design: Design) -> Streams:
    criteria, arms = design.criteria, design.arms if design.keeps_all else 0
    streams = criteria.streams if arms else ()
    cursors = np.zeros((arms, len(streams)), CURSOR)
    orders = [design.slice_orders[where] for where in criteria.slices] if arms else []
    offsets = np.cumsum([0, *(len(each.items) for each in orders)])
    kinds = [{"slice": criteria.slices.index(s.where), "paired": s.paired} for s in streams]
    for at, stream in enumerate(streams):
        offset = offsets[criteria.slices.index(stream.where)]
        cursors["order"][:, at] = design.slice_orders[stream.where].starts + offset
        cursors["size"][:, at] = design.stream_sizes[:, at]
    size = int(design.orders.items.max(initial=0)) + 1 if criteria.members else 0
    members = np.zeros((len(criteria.slices), size), bool)
    for flags, where in zip(members, criteria.slices, strict=True):
        flags[criteria.members[where] if where else []] = True
    seats = design.goal.find if criteria.score else 0
    return Streams(
        kinds=records(STREAM, kinds),
        cursors=cursors,
        items=np.concatenate([np.zeros(0, np.int64), *(each.items for each in orders)]),
        members=members,
        compared=np.array([criteria.metrics.index(name) for name in criteria.compared], np.int64),
        row=np.zeros(criteria.width),
        leaders=np.full(seats, -1),
        waiting=np.zeros((seats, arms), np.int64),
        waiting_count=np.zeros(seats, np.int64),
        is_waiting=np.zeros((seats, arms), bool),
        duels=new_duels(seats, arms, design.goal.tolerance),
    )
