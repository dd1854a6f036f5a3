"""Rounds: the baseline and the arms now being measured, on one item, in a fresh random order.

The halves of a pair are then close in time, and neither is always first. Who takes part is fixed
when a round's first trial is handed out: the arm that the strategy wants most, and those that it
wants nearly as much. With a test set, an arm that sat out catches up later on the baseline's stored
result. With none, each round has a new number for its item, and nothing is caught up.

With `together`, a round is whole: it has every arm that could still matter, and no strategy picks.
"""

import math

import numpy as np

from feasarm.checks import Integers
from feasarm.compiled import compilable, inline
from feasarm.engine import choosing, queue, routing, row_table, spending
from feasarm.engine.leaders import objective_stream
from feasarm.engine.state import State
from feasarm.engine.streams import NO_TRIAL, holds, next_trial_in
from feasarm.goals.goal import BASELINE
from feasarm.randomness import draw
from feasarm.trial_keys import arm_and_item, trial_key


def plan(state: State, arm: int) -> float:
    """The key of the trial that serves this arm, which may be the first of a new round."""
    planned, pairing = state.game[0].round, state.streams.pairing[0]
    planned.size, planned.turn, planned.item = 0, 0, planned.unused
    if not pairing.numbers_rounds:
        trial = routing.route(state, arm)
        if trial == NO_TRIAL:
            return trial
        measured, planned.item = arm_and_item(int(trial))
        is_paired = measured == pairing.baseline or _needs_baseline(state, measured, planned.item)
        if not is_paired or row_table.has_trial(state.table, pairing.baseline, planned.item):
            return trial
    _enlist(state, arm)
    if not planned.size:
        return NO_TRIAL
    least = queue.priority_of(state.queue, arm)
    limit = max(min(least + planned.margin, choosing.MOST), least)
    other, room = queue.next_within(state.queue, 0, limit), spending.room(state.game[0].budget)
    while other >= 0 and planned.size < room:
        _enlist(state, other)
        other = queue.next_within(state.queue, other + 1, limit)
    for member in state.members[: planned.size]:
        state.joined[member] = False
    _shuffle(state.members[: planned.size], planned.seed, planned.item)
    planned.is_planned = True
    return trial_key(state.members[0], planned.item)


def plan_whole(state: State, arm: int) -> float:
    """Write the next whole round's members and item, and return their number. `arm` is -1."""
    game, cursors, pairing = state.game[0], state.streams.cursors, state.streams.pairing[0]
    planned, first, least = game.round, -1, math.inf
    planned.size, planned.turn, planned.item = 0, 0, planned.unused
    if game.progress.decided or not game.progress.open or not spending.room(game.budget) > 0:
        return 0.0
    for arm in range(len(state.arms)):
        if not _could_matter(state, arm):
            continue
        if pairing.numbers_rounds:
            first = arm
            break
        for stream in range(len(state.streams.kinds)):
            trial = next_trial_in(state.streams, state.table, arm, stream)
            place = cursors[arm, stream].handed / max(cursors[arm, stream].size, 1.0)
            if trial != NO_TRIAL and place < least and _is_read(state, arm, stream):
                first, least, planned.item = arm, place, arm_and_item(trial)[1]
    for arm in range(len(state.arms) if first >= 0 else 0):
        # An arm that was added later may have to skip the item, so it waits for its own order.
        is_wanted = _could_matter(state, arm) and cursors[arm, 0].order <= cursors[first, 0].order
        if is_wanted or arm == pairing.baseline:
            _join(state, arm)
            state.joined[arm] = False
    return float(planned.size)


@inline
def _could_matter(state: State, arm: int) -> bool:
    view, takes_all = state.arms[arm], state.game[0].round.takes_all
    is_wanted = view.open or view.leads or (takes_all and state.candidates[arm].status != BASELINE)
    return is_wanted and not spending.is_held_back(state, arm)


@compilable
def _is_read(state: State, arm: int, stream: int) -> bool:
    """Whether a test that the arm has yet to win reads this stream. One of them always does."""
    has_open_faces = False
    for face in range(len(state.forms.heads) // 3):
        if not routing.has_passed(state, arm, face):
            has_open_faces = True
            if state.forms.heads[face].stream == stream:
                return True
    if len(state.leaders.arms):
        return stream == objective_stream(state)
    return not has_open_faces


@compilable
def _enlist(state: State, arm: int) -> None:
    """Add the arms whose trials this one needs, if it needs them on the round's item."""
    baseline, item = state.streams.pairing[0].baseline, state.game[0].round.item
    if state.streams.pairing[0].numbers_rounds:
        if _enlist_leaders(state, arm):
            _join(state, arm)
            if _needs_baseline(state, arm, item):
                _join(state, baseline)
        return
    trial = routing.route(state, arm)
    if trial != NO_TRIAL and arm_and_item(int(trial))[1] == item:
        measured = arm_and_item(int(trial))[0]
        _join(state, arm if measured == baseline else measured)
        _join(state, baseline)


@inline
def _enlist_leaders(state: State, arm: int) -> bool:
    """Add those whose duels with the arm go on, and say whether the arm itself is needed."""
    view, leaders = state.arms[arm], state.leaders
    if not (len(leaders.arms) and view.worse > -1 and view.open):
        return True
    is_needed = view.doubtful or not (view.duels or view.settled)
    for place in range(len(leaders.arms)):
        leader, duel = state.arms[leaders.arms[place]], leaders.duels.each[place, arm]
        if not duel.is_lost:
            is_needed |= not duel.leader_needs
            if not (leader.pending and 0 < duel.leader_needs <= leader.pulls):
                _join(state, leader.index)
    return is_needed


@compilable
def _needs_baseline(state: State, arm: int, item: int) -> bool:
    """Whether its verdict still waits for some comparison that this item belongs to."""
    view = state.arms[arm]
    if (view.settled and not view.doubtful) or state.game[0].estimates.curved:
        return False
    for face in range(state.faces.shape[1]):
        stream = int(state.forms.heads[face].stream)
        is_open = state.evidence.accounts[arm].withheld or not routing.has_passed(state, arm, face)
        if is_open and state.streams.kinds[stream].paired and holds(state.streams, stream, item):
            return True
    return False


@compilable
def _join(state: State, arm: int) -> None:
    planned = state.game[0].round
    if not (state.joined[arm] or row_table.has_trial(state.table, arm, planned.item)):
        state.joined[arm], state.members[planned.size] = True, arm
        planned.size += 1


@inline
def _shuffle(members: Integers, seed: np.uint64, item: int) -> None:
    for at in range(1, len(members)):
        other = draw(seed, trial_key(at, item), at + 1)
        members[at], members[other] = members[other], members[at]


@compilable
def next_member(state: State) -> int:
    """The key of the open round's next trial. With none left, the round is closed."""
    game = state.game[0]
    current = game.round
    while current.turn < current.size:
        arm = state.members[current.turn]
        has_gone_on = current.item < state.streams.cursors[arm, 0].end
        if not (has_gone_on or row_table.has_trial(state.table, arm, current.item)):
            may_ask = spending.room(game.budget) > 0 and not game.progress.decided
            return int(trial_key(arm, current.item)) if may_ask else NO_TRIAL
        current.turn += 1
    current.is_open = False
    return NO_TRIAL


@compilable
def notice(state: State, arm: int, item: int) -> None:
    """A trial now exists. Only that opens a round, so that the log tells of every round.

    One from outside the round ends it, unless it is one more of the same arm, as under `per_call`.
    """
    current = state.game[0].round
    current.is_open &= item == current.item or arm == current.latest
    current.is_open |= current.is_planned and item == current.item and arm == state.members[0]
    current.unused, current.latest, current.is_planned = max(current.unused, item + 1), arm, False
