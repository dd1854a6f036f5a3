"""Leaders and their duels, under a measured objective.

A duel is a fixed function of its pairs, so one against a new leader is played from the start.
Leaders are chosen again whenever the trials have grown by a twentieth, which adds O(1) to a step.
"""

import math

from feasarm.compiled import Record, call, compilable, inline
from feasarm.compiled.arithmetic import sqrt, square
from feasarm.engine import answer, choosing, judging, row_table
from feasarm.engine.state import State
from feasarm.engine.streams import Streams, partners_item, sat_out
from feasarm.evidence import duels
from feasarm.evidence.tally import EXACT, UNPROVEN, restart
from feasarm.goals.choice import best_eligible
from feasarm.goals.goal import BASELINE, REJECTED

_GROWTH = 1.05


def follow(state: State, arm: int) -> float:
    """Bring up to date the duels that this arm's new result bears on; or with -1, all."""
    schedule, progress = state.game[0].schedule, state.game[0].progress
    if arm >= 0 and not state.arms[arm].leads:
        _update(state, arm)
    elif arm >= 0 and progress.decided:  # A leader's mean may have moved against any of its wins.
        for rival in range(len(state.arms)):
            _update(state, rival)
    elif arm >= 0:
        _update_waiting(state, arm)
    schedule.is_confirmed &= progress.decided
    is_ending = progress.open == 0 and not schedule.is_confirmed
    if arm < 0 or schedule.clock >= schedule.next_nomination or is_ending:
        clock = schedule.clock
        schedule.next_nomination = max(clock * _GROWTH, clock + len(state.arms) / 2)
        spread = call(state.links[0].rank, (state,))
        for each in range(len(state.arms)):
            view, ranked = state.arms[each], state.candidates[each]
            view.estimate, view.error = ranked.estimate, ranked.error
        for turn in range(2):  # The leaders stay if they have decided the question.
            for each in range(len(state.arms)):
                _update(state, each)
            if turn or progress.decided or not _nominate(state, spread):
                break
        schedule.is_confirmed = progress.decided
    return 0.0


@inline
def _update_waiting(state: State, leader: int) -> None:
    leaders = state.leaders
    for place in range(len(leaders.arms)):
        if leaders.arms[place] == leader:
            waiting = leaders.waiting[place]
            count, waiting[0] = waiting[0], 0
            for at in range(1, count + 1):  # A rival that still waits is listed again by `at`.
                leaders.duels.each[place, waiting[at]].waits = False
                _update(state, waiting[at])


@inline
def objective_stream(state: State) -> int:
    return int(state.evidence.forms.heads[state.evidence.rules[0].scores].stream)


@inline
def pair_count(streams: Streams, stream: int, leader: int, rival: int) -> float:
    own, other = streams.cursors[leader, stream].size, streams.cursors[rival, stream].size
    return (
        (own if leader > rival else other) if streams.pairing[0].common_items else min(own, other)
    )


@inline
def duel_item(streams: Streams, stream: int, arm: int, other: int, slot: int) -> int:
    """In the order of the arm that was added later, which may have been tuned on the other's."""
    later = streams.cursors[max(arm, other), stream]
    return partners_item(streams, later, streams.cursors[arm, stream], slot)


@compilable
def _update(state: State, rival: int) -> None:
    view, leaders, beaten, worse = state.arms[rival], state.leaders, EXACT, math.inf
    view.behind, state.candidates[rival].cannot_lose = math.inf, False
    duelling = not view.leads and state.candidates[rival].status not in (REJECTED, BASELINE)
    for place in range(len(leaders.arms)):
        leader, duel = leaders.arms[place], leaders.duels.each[place, rival]
        if leader < 0 or not duelling:
            beaten, worse = UNPROVEN, -1.0
            break
        waits = _catch_up(state, duel, leader, rival)
        grade = duels.grade(state.evidence, leaders.duels, duel, leader, rival)
        beaten, duel.is_lost = min(beaten, grade), grade > 0
        if not grade:
            if duels.is_hopeless(state.evidence, leaders.duels, duel, leader, rival):
                state.candidates[rival].cannot_lose = True
            ahead = state.arms[leader]
            error = sqrt(square(state.arms[leader].error) + square(view.error))
            gap = max(view.estimate - ahead.estimate + leaders.duels.test[0].offset, 0.0)
            view.behind = min(view.behind, min(gap / error, 1e3) if error > 0 else 0.0)
            worse = min(worse, max(duels.lead(state.evidence, duel, leader, rival), -0.5))
            if (waits or duel.leader_needs > 0) and not duel.waits:
                leaders.waiting[place, 0] += 1
                leaders.waiting[place, leaders.waiting[place, 0]], duel.waits = rival, True
    view.worse, state.candidates[rival].beaten = worse, beaten
    judging.update_status(state, rival)
    choosing.touch(state, rival)


@inline
def _catch_up(state: State, duel: Record, leader: int, rival: int) -> bool:
    """Play the pairs that are in, and say whether it is the leader that holds up the next."""
    evidence, streams, table, tally = state.evidence, state.streams, state.table, duel.tally
    stream, pairing, waits = objective_stream(state), streams.pairing[0], True
    # Finite sets of different sizes have no exact test, and nor do samples that overlap.
    is_rough = tally.items != evidence.tallies[max(leader, rival), evidence.rules[0].scores].items
    is_apart = streams.cursors[leader, stream].order != streams.cursors[rival, stream].order
    is_rough |= pairing.overlapping and is_apart
    while duel.slot < pair_count(streams, stream, leader, rival):
        if sat_out(streams, table, rival, duel.slot) or sat_out(streams, table, leader, duel.slot):
            duel.slot += 1
            continue
        other = row_table.find_row(
            table, rival, duel_item(streams, stream, rival, leader, duel.slot)
        )
        own = row_table.find_row(
            table, leader, duel_item(streams, stream, leader, rival, duel.slot)
        )
        if other < 0 or own < 0:
            waits = other >= 0
            break
        duel.slot += 1
        duels.play(
            evidence, state.leaders.duels, duel, table.rows[own], table.rows[other], is_rough
        )
        if not pairing.at_once:
            duels.look(evidence, state.leaders.duels, duel, leader, rival)
    duels.look(evidence, state.leaders.duels, duel, leader, rival)
    return waits


@inline
def _nominate(state: State, spread: float) -> bool:
    """Make the arms with the best merits the leaders, and say whether they changed."""
    tallies, places = state.evidence.tallies[:, state.evidence.rules[0].scores], state.leaders.arms
    changed, free = False, 0
    for arm in range(len(state.arms)):
        answer.assess(state, arm, spread)
        state.candidates[arm].eligible &= tallies[arm].count + tallies[arm].known > 0
    best = state.best[: best_eligible(state.candidates, state.best[: len(places)])]
    for place in range(len(places)):
        if places[place] >= 0 and places[place] not in best:
            state.arms[places[place]].leads, places[place], changed = False, -1, True
    for arm in best:
        if not state.arms[arm].leads:
            while places[free] >= 0:
                free += 1
            _install(state, free, arm)
            changed = True
    return changed


@inline
def _install(state: State, place: int, leader: int) -> None:
    tallies, leaders = state.evidence.tallies[:, state.evidence.rules[0].scores], state.leaders
    leaders.arms[place], leaders.waiting[place, 0], state.arms[leader].leads = leader, 0, True
    for rival in range(len(state.arms)):
        duel, own = leaders.duels.each[place, rival], tallies[leader].items
        restart(duel.tally)
        duel.slot = 0
        duel.tally.block = max(tallies[leader].block, tallies[rival].block)
        is_even = own == tallies[rival].items or state.streams.pairing[0].common_items
        duel.waits, duel.tally.items = False, own if is_even else math.inf
