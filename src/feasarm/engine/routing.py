"""From the arm that a strategy has chosen to the trial that serves it, when there are streams.

That may be a trial of the baseline or of a leader, on an item that the arm's comparison lacks.
"""

import math

from feasarm.compiled import inline, routine
from feasarm.engine import guessing, shelf
from feasarm.engine.contest import duel_item, objective_stream, pair_count
from feasarm.engine.layout import Streams
from feasarm.engine.state import State
from feasarm.engine.streams import item_at, partners_item
from feasarm.evidence.layout import Evidence
from feasarm.strategies.steering import danger

ITEM_BITS = 31  # a trial is its arm and its item in one number
NO_TRIAL = -1


def route(state: State, evidence: Evidence, streams: Streams, arm: int) -> float:
    """The trial, or NO_TRIAL if nothing can be done for the arm now."""
    view, trial = state.arms[arm], NO_TRIAL
    contested = len(streams.leaders) > 0
    own_stream = objective_stream(evidence) if contested else 0
    if contested and streams.cursors[arm, own_stream].handed < 2:
        trial = _next_in(state, streams, arm, own_stream)
    duelling = contested and view.worse > -1 and view.open
    in_doubt = evidence.accounts[arm].doubtful
    # An arm in doubt or without data cannot lead. If it looks better, its duel would never end.
    is_stuck = duelling and view.worse <= 0 and (in_doubt or not guessing.has_data(state, arm))
    if trial == NO_TRIAL and duelling and (view.duels or view.settled) and not is_stuck:
        trial = _for_duels(state, evidence, streams, arm)
    if trial == NO_TRIAL and (in_doubt or not view.settled):
        trial = _for_verdict(state, evidence, streams, arm)
    if trial == NO_TRIAL and duelling:
        trial = _for_duels(state, evidence, streams, arm)
    if trial == NO_TRIAL and view.settled and not duelling:
        trial = _next_in(state, streams, arm, own_stream)
    return trial


@inline
def _trial(arm: int, item: int) -> int:
    return (arm << ITEM_BITS) + item


@routine
def _next_in(state: State, streams: Streams, arm: int, stream: int) -> int:
    """The first trial that this stream lacks."""
    cursor, baseline = streams.cursors[arm, stream], state.status[0].baseline
    while cursor.handed < cursor.size:
        if streams.kinds[stream].paired:
            theirs = streams.cursors[baseline, stream]
            item = partners_item(state, streams, cursor, theirs, cursor.handed)
            if shelf.find(state.shelf, baseline, item) < 0:
                return _trial(baseline, item)
        item = item_at(streams, cursor, cursor.handed)
        if shelf.find(state.shelf, arm, item) < 0:
            return _trial(arm, item)
        cursor.handed += 1
    return NO_TRIAL


@inline
def _for_verdict(state: State, evidence: Evidence, streams: Streams, arm: int) -> int:
    """On the slice that is most likely to fail, of those that have not passed."""
    if state.status[0].curved:
        return _next_in(state, streams, arm, 0)
    trial, greatest, all_passed = NO_TRIAL, -math.inf, True
    for turn in range(2):  # if all have passed, the verdict waits to become exact
        for index in range(state.faces.shape[1] if turn == 0 or all_passed else 0):
            face, stream = state.faces[arm, index], int(state.forms.heads[index].stream)
            proof = evidence.tallies[arm, 2 * index].proof
            if proof > turn and not face.violated and state.status[0].settling:
                continue
            all_passed &= turn == 1
            lacking, cursor = _next_in(state, streams, arm, stream), streams.cursors[arm, stream]
            score = danger(face, cursor.handed - cursor.read)
            if lacking != NO_TRIAL and score > greatest:
                trial, greatest = lacking, score
    return trial


@routine
def _for_duels(state: State, evidence: Evidence, streams: Streams, rival: int) -> int:
    stream = objective_stream(evidence)
    for seat in range(len(streams.leaders)):
        leader, duel = streams.leaders[seat], streams.duels.tallies[seat, rival]
        if duel.won:
            continue
        if duel.limit > 0:  # all that it lacks is more of the leader's own values
            trial = _next_in(state, streams, leader, stream)
            if trial != NO_TRIAL and streams.cursors[leader, stream].handed < duel.limit:
                return trial
            if state.arms[leader].pending:
                continue
        # An arm that is measured in another's order must not be left with a stale mean.
        earlier = min(leader, rival)
        trial = _next_in(state, streams, earlier, stream)
        if trial != NO_TRIAL and 2 * streams.cursors[earlier, stream].handed < duel.seen:
            return trial
        slot = duel.seen
        while slot < pair_count(state, streams, stream, leader, rival):
            for arm, other in ((leader, rival), (rival, leader)):
                item = duel_item(state, streams, stream, arm, other, slot)
                if shelf.find(state.shelf, arm, item) < 0:
                    return _trial(arm, item)
            slot += 1
        for arm in (leader, rival):  # with no pairs left, only their whole means can tell
            trial = _next_in(state, streams, arm, stream)
            if trial != NO_TRIAL:
                return trial
    return NO_TRIAL
