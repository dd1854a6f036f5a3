"""The one call from Python into the engine: a list of steps, and then new choices."""

from feasarm.checks import Floats, Integers
from feasarm.compiled import kernel
from feasarm.engine import answer, judging, transitions
from feasarm.engine.state import State
from feasarm.engine.streams import NO_TRIAL
from feasarm.requirements.forms import derive
from feasarm.trial_keys import arm_and_item

# Steps stand end to end in one array. Each is its kind, an arm and an item.
START = 0
ASK = 1  # The log says that this trial was handed out.
RESULT = 2  # The trial's row follows.
IMPORT = 3  # The same, for a result that nobody asked for.
JUDGE = 4  # Every arm needs a fresh look.
CONCLUDE = 5
PEEK = 6  # It ends the steps, and returns whether a trial could be chosen.
ANSWER = 7  # It ends the steps, and returns the number of arms in the answer.
ROUND = 8  # A whole round begins, and its asks follow.
PLAN = 9  # It ends the steps, and returns the size of the next whole round.


@kernel
def advance(state: State, steps: Floats, chosen: Integers) -> int:
    """Apply the steps, then fill `chosen` with the keys of new trials, and return their number.

    One loop serves both, since each place that calls a transition compiles a copy of it.
    """
    at = count = 0
    while at < len(steps) or count < len(chosen):
        is_new, kind, arm, item = at >= len(steps), ASK, -1, -1
        if not is_new:
            kind, arm, item, at = int(steps[at]), int(steps[at + 1]), int(steps[at + 2]), at + 3
        if kind in (ASK, PEEK):
            trial = NO_TRIAL
            if not state.game[0].round.is_whole:  # Even a logged ask may end a strategy's phase.
                trial = transitions.next_trial(state)
            if kind == PEEK:
                return int(trial != NO_TRIAL)
            if is_new:
                if trial == NO_TRIAL:
                    break
                (arm, item), chosen[count], count = arm_and_item(trial), trial, count + 1
            transitions.ask(state, arm, item)
        elif kind in (RESULT, IMPORT):
            row, at = steps[at : at + len(state.streams.pair)], at + len(state.streams.pair)
            derive(state.indicators, row, True)
            transitions.tell(state, arm, item, row, kind == RESULT)
        elif kind == ROUND:
            transitions.begin_round(state)
        elif kind == PLAN:
            return transitions.plan_round(state)
        elif kind == START:
            transitions.start(state)
        elif kind == JUDGE:
            judging.judge(state, -1)
            transitions.spread(state)
        elif kind == CONCLUDE:
            transitions.conclude(state)
        else:
            return answer.answer(state)
    return count
