"""Leaders and their duels, under a measured objective.

A duel is a fixed function of its pairs, so one against a new leader is played from the start.
Leaders are chosen again whenever the trials have grown by a twentieth, which adds O(1) to a step.
"""

import math

import numpy as np

from feasarm.compiled import Record, call, inline, routine
from feasarm.compiled.arithmetic import sqrt
from feasarm.engine import choosing, guessing, judging, shelf
from feasarm.engine.layout import Streams
from feasarm.engine.state import State
from feasarm.engine.streams import partners_item
from feasarm.evidence import duels
from feasarm.evidence.layout import Evidence
from feasarm.evidence.tally import EXACT, UNPROVEN, average, restart, unseen
from feasarm.evidence.weighing import UNSURE
from feasarm.goals.goal import APART, REJECTED

_GROWTH = 1.05
_CAUTION = 1.0  # standard errors against a mean, so that a few lucky results make no leader
_POOLED = 3.0  # how many results the variance of all arms counts for in one arm's


def follow(state: State, evidence: Evidence, streams: Streams, arm: int) -> float:
    """Bring up to date the duels that this arm's new result bears on; or with -1, all."""
    status = state.status[0]
    if arm >= 0 and not state.arms[arm].leads:
        _update(state, evidence, streams, arm)
    for seat in range(len(streams.leaders) if arm >= 0 else 0):
        if streams.leaders[seat] == arm:
            count, streams.waiting_count[seat] = streams.waiting_count[seat], 0
            for at in range(count):  # a rival that still waits is listed again, no later than `at`
                streams.is_waiting[seat, streams.waiting[seat, at]] = False
                _update(state, evidence, streams, streams.waiting[seat, at])
    if arm < 0 or status.clock >= status.next_nomination or state.progress[0].open == 0:
        status.next_nomination = max(status.clock * _GROWTH, status.clock + len(state.arms) / 2)
        for turn in range(2):  # the leaders stay if they have decided it
            for each in range(len(state.arms)):
                _update(state, evidence, streams, each)
            if turn or status.decided or not _nominate(state, evidence, streams):
                break
    return 0.0


@inline
def objective_stream(evidence: Evidence) -> int:
    return int(evidence.forms.heads[evidence.rules[0].scores].stream)


@inline
def pair_count(state: State, streams: Streams, stream: int, leader: int, rival: int) -> float:
    own, other = streams.cursors[leader, stream].size, streams.cursors[rival, stream].size
    return (own if leader > rival else other) if state.status[0].common_items else min(own, other)


@inline
def duel_item(state: State, streams: Streams, stream: int, arm: int, other: int, slot: int) -> int:
    """In the order of the arm that was added later, which may have been tuned on the other's."""
    later = streams.cursors[max(arm, other), stream]
    return partners_item(state, streams, later, streams.cursors[arm, stream], slot)


@routine
def _update(state: State, evidence: Evidence, streams: Streams, rival: int) -> None:
    view, beaten, worse = state.arms[rival], EXACT, math.inf
    duelling = not view.leads and state.candidates[rival].standing not in (REJECTED, APART)
    for seat in range(len(streams.leaders)):
        leader = streams.leaders[seat]
        if leader < 0 or not duelling:
            beaten, worse = UNPROVEN, -1.0
            break
        waits = _catch_up(state, evidence, streams, seat, rival)
        grade = duels.grade(evidence, streams.duels, seat, leader, rival)
        streams.duels.tallies[seat, rival].won = grade > 0
        if not grade:
            worse = min(worse, max(duels.lead(evidence, streams.duels, seat, leader, rival), -0.5))
            waits |= streams.duels.tallies[seat, rival].limit > 0
            if waits and not streams.is_waiting[seat, rival]:
                streams.waiting[seat, streams.waiting_count[seat]] = rival
                streams.is_waiting[seat, rival] = True
                streams.waiting_count[seat] += 1
        beaten = min(beaten, grade)
    view.worse, state.books[rival].beaten = worse, beaten
    judging.restand(state, evidence, rival)
    choosing.touch(state, rival)


@inline
def _catch_up(state: State, evidence: Evidence, streams: Streams, seat: int, rival: int) -> bool:
    """Play the pairs that are in, and say whether it is the leader that holds up the next."""
    leader, duel = streams.leaders[seat], streams.duels.tallies[seat, rival]
    stream, at_once, waits = objective_stream(evidence), state.status[0].at_once, True
    # Finite sets of different sizes have no exact test, so all of their pairs count as unsure.
    uneven = duel.items != evidence.tallies[max(leader, rival), evidence.rules[0].scores].items
    is_apart = streams.cursors[leader, stream].order != streams.cursors[rival, stream].order
    uneven |= state.status[0].entangled and is_apart
    while duel.seen < pair_count(state, streams, stream, leader, rival):
        item = duel_item(state, streams, stream, rival, leader, duel.seen)
        other = shelf.find_row(state.shelf, rival, item)
        item = duel_item(state, streams, stream, leader, rival, duel.seen)
        own = shelf.find_row(state.shelf, leader, item)
        if other < 0 or own < 0:
            waits = other >= 0
            break
        ways, rows = state.shelf.entries, state.shelf.rows
        unsure = uneven or ways[own].way == UNSURE or ways[other].way == UNSURE
        duels.play(evidence, streams.duels, seat, rival, rows[own], rows[other], unsure)
        if not at_once:
            duels.look(evidence, streams.duels, seat, leader, rival)
    duels.look(evidence, streams.duels, seat, leader, rival)
    return waits


@inline
def _nominate(state: State, evidence: Evidence, streams: Streams) -> bool:
    """Let the goal choose the leaders, and say whether they have changed."""
    scores, squares, count = evidence.rules[0].scores, 0.0, 1.0
    for arm in range(len(state.arms)):
        tally = evidence.tallies[arm, scores]
        squares, count = squares + tally.squares, count + max(tally.count - 1, 0)
    for arm in range(len(state.arms)):
        candidate, tally = state.candidates[arm], evidence.tallies[arm, scores]
        usable = tally.count + tally.known > 0 and not evidence.accounts[arm].doubtful
        candidate.eligible = usable and guessing.guess(state, arm) > 0
        candidate.merit = _cautious_mean(tally, squares / count)
    call(state.links[0].nominate, (state.candidates, state.progress[0]))
    changed, free = False, 0
    for seat in range(len(streams.leaders)):
        leader = streams.leaders[seat]
        if leader >= 0 and not state.candidates[leader].leads:
            streams.leaders[seat], state.arms[leader].leads, changed = -1, False, True
    for arm in range(len(state.arms)):
        if state.candidates[arm].leads and not state.arms[arm].leads:
            while streams.leaders[free] >= 0:
                free += 1
            _seat(state, evidence, streams, free, arm)
            changed = True
    return changed


@inline
def _cautious_mean(tally: Record, pooled: float) -> float:
    """It is rounded, so that arms which tie on all items go by their order."""
    variance = (tally.squares + _POOLED * pooled) / (max(tally.count - 1, 0) + _POOLED)
    share_left = unseen(tally) if tally.count else 1.0
    merit = average(tally) + _CAUTION * sqrt(
        variance * share_left / max(tally.count + tally.known, 1)
    )
    grain = 1e-10 * sqrt(pooled)
    return np.rint(merit / grain) * grain if grain > 0 else merit


@inline
def _seat(state: State, evidence: Evidence, streams: Streams, seat: int, leader: int) -> None:
    scores = evidence.rules[0].scores
    streams.leaders[seat], streams.waiting_count[seat], state.arms[leader].leads = leader, 0, True
    for rival in range(len(state.arms)):
        duel, streams.is_waiting[seat, rival] = streams.duels.tallies[seat, rival], False
        restart(duel)
        own, other = evidence.tallies[leader, scores].items, evidence.tallies[rival, scores].items
        duel.items = own if own == other or state.status[0].common_items else math.inf
