"""Passing results to the estimates and the evidence.

The evidence reads each stream in its order, and waits at a gap: quick results arrive first, and
would bias it. The estimates take a result as it arrives, unless its stream is steered, which means
that trials were chosen to serve a part of it.
"""

from feasarm.checks import Floats
from feasarm.compiled import call, compilable, inline
from feasarm.engine import guessing, judging, row_table
from feasarm.engine.state import State
from feasarm.engine.streams import holds, item_at, partners_item, sat_out
from feasarm.evidence.weighing import count_ahead, notice_row
from feasarm.requirements.forms import BASELINE_LOST, EARLY, FAILED, IMPORTED, LOST, derive


@inline
def arrive(state: State, arm: int, item: int, row: Floats) -> None:
    """Take in a result. One that is next in its arm's only stream skips the row table."""
    streams, links, cursor = state.streams, state.links[0], state.streams.cursors[arm, 0]
    if cursor.uses_table or item != item_at(streams, cursor, cursor.read):
        cursor.uses_table = True
        row_table.add_row(state.table, arm, item, row)
        call(links.read, (state, arm, item))
        return
    cursor.read += 1
    guessing.take_in(state, arm, row, 0)
    if links.weigh.function:
        afresh = call(links.weigh, (state.evidence, arm, row, 0)) > 0
        if not streams.pairing[0].at_once:
            judging.judge(state, -1 if afresh else arm)


def read(state: State, arm: int, item: int) -> float:
    """Read on, now that this trial's row is in the table; or with -1, for every arm."""
    streams, pairing = state.streams, state.streams.pairing[0]
    afresh = arm >= 0 and _take_early(state, arm, item)
    if pairing.at_once and arm >= 0:
        return 0.0
    first, stop = (0, len(state.arms)) if arm in (-1, pairing.baseline) else (arm, arm + 1)
    for each in range(first, stop):
        moved = each == arm or arm < 0
        for stream in range(len(streams.kinds)):
            before = streams.cursors[each, stream].read
            afresh |= _read_on(state, each, stream)
            moved |= streams.cursors[each, stream].read > before
        if moved and not afresh:
            judging.judge(state, each)
    if afresh:
        judging.judge(state, -1)
    return 0.0


@inline
def _take_early(state: State, arm: int, item: int) -> bool:
    """Do what need not wait for the row's turn. Returns whether every arm needs a fresh look."""
    streams, baseline = state.streams, state.streams.pairing[0].baseline
    row = state.table.rows[row_table.find_row(state.table, arm, item)]
    afresh = notice_row(state.evidence, row)
    for stream in range(len(streams.kinds)):
        kind = streams.kinds[stream]
        if not holds(streams, stream, item):
            continue
        if kind.paired and not kind.steered:
            first, stop = (0, len(state.arms)) if arm == baseline else (arm, arm + 1)
            for each in range(first, stop):
                if _pair_up(state, each, item, item) and each != baseline:
                    guessing.take_in(state, each, streams.pair, stream)
        elif not kind.paired and arm != baseline:
            if row[IMPORTED] or not kind.steered:
                guessing.take_in(state, arm, row, stream)
            if row[IMPORTED]:
                afresh |= call(state.links[0].weigh, (state.evidence, arm, row, stream)) > 0
            else:
                count_ahead(state.evidence, arm, row, stream, 1)
    return afresh


@inline
def _read_on(state: State, arm: int, stream: int) -> bool:
    """Read as far as the rows go. Returns whether every arm needs a fresh look."""
    streams, afresh = state.streams, False
    kind, cursor = streams.kinds[stream], streams.cursors[arm, stream]
    baseline = streams.pairing[0].baseline
    while cursor.read < cursor.size:
        item, row = item_at(streams, cursor, cursor.read), streams.pair
        if sat_out(streams, state.table, arm, item) or (
            kind.paired and sat_out(streams, state.table, baseline, item)
        ):
            cursor.read += 1
            continue
        if kind.paired:
            theirs = partners_item(streams, cursor, streams.cursors[baseline, stream], cursor.read)
            if not _pair_up(state, arm, item, theirs):
                break
        else:
            entry = row_table.find_row(state.table, arm, item)
            if entry < 0:
                break
            row = state.table.rows[entry]
        cursor.read += 1
        if row[IMPORTED] or arm == baseline:
            continue
        if kind.steered:
            guessing.take_in(state, arm, row, stream)
        if not kind.paired:
            count_ahead(state.evidence, arm, row, stream, -1)
        afresh |= call(state.links[0].weigh, (state.evidence, arm, row, stream)) > 0
    return afresh


@compilable
def _pair_up(state: State, arm: int, item: int, baselines_item: int) -> bool:
    """Write the arm's row with the baseline's values in it, if both have come in."""
    own = row_table.find_row(state.table, arm, item)
    other = row_table.find_row(state.table, state.streams.pairing[0].baseline, baselines_item)
    if own < 0 or other < 0:
        return False
    rows, pair, columns = state.table.rows, state.streams.pair, state.evidence.columns
    for at in range(len(pair)):
        is_theirs = at < len(columns) and columns[at].source != at
        pair[at] = rows[other, columns[at].source] if is_theirs else rows[own, at]
    pair[IMPORTED], pair[BASELINE_LOST] = 0.0, min(rows[other, LOST] + rows[other, FAILED], 1.0)
    pair[EARLY] = max(rows[own, EARLY], rows[other, EARLY])
    derive(state.indicators, pair, True)
    return True
