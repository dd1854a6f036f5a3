"""The one call from Python into the engine: a list of steps, and then new choices."""

import math

from feasarm.checks import Floats, Integers
from feasarm.compiled import Records, call, kernel, struct
from feasarm.engine import guessing, items, judging, transitions
from feasarm.engine.layout import Streams
from feasarm.engine.state import State
from feasarm.evidence.layout import Evidence
from feasarm.requirements.forms import derive

RESET = 0
ASK = 1  # a trial that the log says was handed out
RESULT = 2  # of such a trial. This and the next two each take the next row
IMPORT = 3  # a result that nobody asked for
RETYPE = 4  # the row marks the metrics that have had a value which is no boolean
CONCLUDE = 5
PEEK = 6  # ends the steps, and returns whether a trial could be chosen
GUESS = 7  # ends the steps, and writes each arm's best guess in place of the choices
STEP = struct(kind="i8", arm="i8", item="i8", way="i8")


@kernel
def advance(
    state: State,
    evidence: Evidence,
    streams: Streams,
    steps: Records,
    rows: Floats,
    row: Floats,
    chosen: Integers,
) -> int:
    """Apply the steps, then fill `chosen` with rows of an arm and its item; return their number.

    One loop serves both, since each place that calls a transition compiles a copy of it.
    """
    taken = 0
    for at in range(len(steps) + len(chosen)):
        is_new, kind, arm, item = at >= len(steps), ASK, -1, -1
        if not is_new:
            kind, arm, item = steps[at].kind, steps[at].arm, steps[at].item
        if kind in (ASK, PEEK):
            choice = transitions.next_trial(state, evidence, streams)  # it may end a phase
            if kind == PEEK:
                return 1 if choice[0] >= 0 else 0
            if is_new:
                if choice[0] < 0:
                    return at - len(steps)
                chosen[at - len(steps), 0], chosen[at - len(steps), 1] = arm, item = choice
            transitions.commit(state, arm, item)
        elif kind in (RESULT, IMPORT, RETYPE):
            for column in range(len(row)):
                row[column] = rows[taken, column] if column < rows.shape[1] - 1 else math.nan
            if state.status[0].derives:
                derive(state.indicators, row)
            if kind == RETYPE:
                for column in range(len(streams.compared)):
                    row[state.status[0].metrics + column] = row[streams.compared[column]]
                call(state.links[0].weigh, (evidence, arm, row, steps[at].way, 0))
                judging.judge(state, evidence, -1)
            else:
                if kind == IMPORT:
                    items.hand_out(state, arm, item)
                transitions.book(state, arm, row, rows[taken, -1], kind == RESULT)
                transitions.weigh(state, evidence, streams, arm, item, row, steps[at].way)
            taken += 1
        elif kind == CONCLUDE:
            transitions.conclude(state, evidence, streams)
        elif kind == RESET:
            transitions.reset(state, evidence, streams)
        elif kind == GUESS:
            for each in range(len(chosen)):
                chosen[each, 0] = guessing.guess(state, each)
            break
    return len(chosen)
