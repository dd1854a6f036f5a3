"""What changes the engine: a trial is chosen and handed out, and its result comes in.

State is a function of the sequence of these alone, so replaying a log restores it, and the
simulator and a study make the same choices from the same results.
"""

import math

from feasarm.checks import Floats
from feasarm.compiled import call, compilable, inline
from feasarm.engine import choosing, guessing, judging, reading, rounds, spending
from feasarm.engine.state import State
from feasarm.engine.streams import NO_TRIAL, hand_out, next_trial_in
from feasarm.requirements.forms import COST
from feasarm.trial_keys import trial_key


@inline
def start(state: State) -> None:
    """With nothing required, every arm is feasible before any result."""
    if state.faces.shape[1] == 0:
        judging.judge(state, -1)


@inline
def next_trial(state: State) -> int:
    """The key of the trial to measure next, or NO_TRIAL if there is none now."""
    game, links, nominated = state.game[0], state.links[0], False
    if game.round.is_whole:
        return _next_of_whole_round(state)
    if len(state.members):
        game.round.is_planned = False
        trial = rounds.next_member(state) if game.round.is_open else NO_TRIAL
        if game.round.is_open:
            return trial
    while True:
        arm = choosing.choose(state)
        if arm >= 0:
            if links.route.function:
                trial = int(call(links.route, (state, arm)))
            else:
                trial = next_trial_in(state.streams, state.table, arm, 0)
            if trial != NO_TRIAL:
                return trial
            choosing.pass_over(state, arm)
        elif links.follow.function and not (
            nominated or game.budget.pending or game.progress.decided
        ):
            nominated = True  # Other leaders may have something left to do.
            call(links.follow, (state, -1))
        else:
            return NO_TRIAL


@compilable
def plan_round(state: State) -> int:
    """The size of the next whole round, whose members are then in `state.members`."""
    game, links = state.game[0], state.links[0]
    size = call(links.route, (state, -1))
    if not size and links.follow.function and not (game.budget.pending or game.progress.decided):
        call(links.follow, (state, -1))  # Other leaders may have something left to do.
        size = call(links.route, (state, -1))
    return int(size)


@inline
def begin_round(state: State) -> None:
    """Count a whole round as under way. The asks of its trials follow."""
    state.game[0].budget.asked += state.game[0].budget.counts_rounds


@compilable
def _next_of_whole_round(state: State) -> int:
    """For the simulator, which asks for each trial that it is given."""
    current = state.game[0].round
    if current.turn == current.size:
        if not plan_round(state):
            return NO_TRIAL
        begin_round(state)
    current.turn += 1
    return int(trial_key(state.members[current.turn - 1], current.item))


@inline
def ask(state: State, arm: int, item: int) -> None:
    """Count a trial of this arm on this item as under way."""
    game, view = state.game[0], state.arms[arm]
    hand_out(state.streams, state.table, arm, item)
    if len(state.members):
        rounds.notice(state, arm, item)
    game.budget.asked += not game.budget.counts_rounds
    game.budget.pending += 1
    view.pulls += 1
    view.pending += 1
    game.schedule.clock += 1
    choosing.touch(state, arm)


@inline
def tell(state: State, arm: int, item: int, row: Floats, was_asked: bool) -> None:
    """Enter a result whose indicators are filled in. It is free unless it was asked for."""
    game, view, links = state.game[0], state.arms[arm], state.links[0]
    if was_asked:
        game.budget.pending -= 1
        view.pending -= 1
    else:
        hand_out(state.streams, state.table, arm, item)
        game.round.unused = max(game.round.unused, item + 1)
        view.pulls += 1
    game.schedule.clock += 1 if was_asked else 2
    spending.charge(state, arm, row[COST], was_asked)
    reading.arrive(state, arm, item, row)
    is_blank = False
    for column in range(game.estimates.metrics):
        is_blank |= math.isnan(row[column])
    is_first = view.wasted + view.pending + 1 == view.pulls
    view.wasted += is_blank or (is_first and guessing.lacks_a_ratio(state, arm, row))
    choosing.touch(state, arm)
    if links.imply.function and not state.streams.pairing[0].at_once:
        call(links.imply, (state, -1))
    if links.follow.function and not state.streams.pairing[0].at_once:
        call(links.follow, (state, arm))


@compilable
def conclude(state: State) -> None:
    """Judge every arm, now that no more results will come."""
    links = state.links[0]
    if links.read.function:
        call(links.read, (state, -1, -1))
    else:
        for arm in range(len(state.arms)):
            judging.judge(state, arm)
    spread(state)
    if links.follow.function:
        call(links.follow, (state, -1))


@inline
def spread(state: State) -> None:
    """After every arm has been judged: work out again what trends imply."""
    if state.links[0].imply.function:
        state.trends.upkeep[0].is_stale = True
        call(state.links[0].imply, (state, -1))
