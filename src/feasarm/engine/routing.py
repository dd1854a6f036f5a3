"""From the arm that a strategy has chosen to the trial that serves it best.

That may be a trial on one of its slices, or one of the baseline or of a leader, on an item that the
arm's comparison lacks. An arm with one stream and no duels needs no such choice.
"""

import math

from feasarm.compiled import compilable, inline
from feasarm.engine import guessing, row_table
from feasarm.engine.leaders import duel_item, objective_stream, pair_count
from feasarm.engine.state import State
from feasarm.engine.streams import NO_TRIAL, next_trial_in
from feasarm.evidence.polyhedral import passing_test
from feasarm.strategies.steering import danger
from feasarm.trial_keys import trial_key


@compilable
def route(state: State, arm: int) -> float:
    """The trial's key, or NO_TRIAL if nothing can be done for the arm now."""
    view, trial, has_duels = state.arms[arm], NO_TRIAL, len(state.leaders.arms) > 0
    own_stream = objective_stream(state) if has_duels else 0
    if has_duels and state.streams.cursors[arm, own_stream].handed < 2:
        trial = _next_in(state, arm, own_stream)
    duelling = has_duels and view.worse > -1 and view.open and not state.candidates[arm].cannot_lose
    # An arm in doubt or without data cannot lead. If it looks better, its duel would never end.
    is_stuck = duelling and view.worse <= 0 and (view.doubtful or not guessing.has_data(state, arm))
    if trial == NO_TRIAL and duelling and (view.duels or view.settled) and not is_stuck:
        trial = _for_duels(state, arm)
    if trial == NO_TRIAL and (view.doubtful or not view.settled):
        trial = _for_verdict(state, arm)
    if trial == NO_TRIAL and duelling:
        trial = _for_duels(state, arm)
    if trial == NO_TRIAL and view.settled and not duelling:
        trial = _next_in(state, arm, own_stream)
    return trial


@compilable
def _next_in(state: State, arm: int, stream: int) -> int:
    return next_trial_in(state.streams, state.table, arm, stream)


@inline
def has_passed(state: State, arm: int, face: int) -> bool:
    if len(state.trends.faces) and not state.game[0].progress.chooses:
        claim = state.trends.claims[face, arm]
        if claim.passed and claim.lead >= 0 and not state.arms[arm].doubtful:
            return True
    is_proved = state.evidence.tallies[arm, passing_test(state.evidence, face)].proof > 0
    return is_proved and not state.faces[arm, face].violated and state.game[0].progress.settling


@inline
def _for_verdict(state: State, arm: int) -> int:
    """On the slice that is most likely to fail, of those that have not passed."""
    if state.game[0].estimates.curved:
        return _next_in(state, arm, 0)
    trial, greatest = NO_TRIAL, -math.inf
    for index in range(state.faces.shape[1]):
        face, stream = state.faces[arm, index], int(state.forms.heads[index].stream)
        if has_passed(state, arm, index):
            continue
        cursor = state.streams.cursors[arm, stream]
        lacking = next_trial_in(state.streams, state.table, arm, stream)
        score = danger(face, cursor.handed - cursor.read)
        if lacking != NO_TRIAL and score > greatest:
            trial, greatest = lacking, score
    return trial


@compilable
def _for_duels(state: State, rival: int) -> int:
    stream, streams = objective_stream(state), state.streams
    for place in range(len(state.leaders.arms)):
        leader, duel = state.leaders.arms[place], state.leaders.duels.each[place, rival]
        if duel.is_lost:
            continue
        if duel.leader_needs > 0:  # All that the duel lacks is more of the leader's own values.
            trial = _next_in(state, leader, stream)
            if trial != NO_TRIAL and streams.cursors[leader, stream].handed < duel.leader_needs:
                return trial
            if state.arms[leader].pending:
                continue
        # An arm that is measured in another's order must not be left with a stale mean.
        earlier, slot = min(leader, rival), duel.slot
        trial = _next_in(state, earlier, stream)
        if trial != NO_TRIAL and 2 * streams.cursors[earlier, stream].handed < slot:
            return trial
        while slot < pair_count(streams, stream, leader, rival):
            for arm, other in ((leader, rival), (rival, leader)):
                item = duel_item(streams, stream, arm, other, slot)
                if not row_table.has_trial(state.table, arm, item):
                    return trial_key(arm, item)
            slot += 1
        for arm in (leader, rival):  # With no pairs left, only their whole means can tell.
            trial = _next_in(state, arm, stream)
            if trial != NO_TRIAL:
                return trial
    return NO_TRIAL
