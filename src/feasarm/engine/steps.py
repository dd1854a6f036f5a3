"""The one call from Python into the engine: a list of steps, and then new choices."""

from feasarm.checks import Floats, Integers
from feasarm.compiled import Records, call, kernel, struct
from feasarm.engine import choosing, guessing, items, judging, transitions
from feasarm.engine.state import State
from feasarm.evidence.layout import Evidence
from feasarm.requirements.forms import derive

RESET = 0
ASK = 1  # a trial that the log says was handed out
RESULT = 2  # of such a trial. This and the next three each take the next row
IMPORT = 3  # a result that nobody asked for
COLLECT = 4  # a row of a table that is judged once, as a whole, so that its order cannot matter
RETYPE = 5  # the row marks the metrics that have had a value which is no boolean
CONCLUDE = 6
PEEK = 7  # ends the steps, and returns whether an arm could be chosen
GUESS = 8  # ends the steps, and writes each arm's best guess in place of the choices
STEP = struct(kind="i8", arm="i8", item="i8", way="i8")


@kernel
def advance(
    state: State, evidence: Evidence, steps: Records, rows: Floats, row: Floats, chosen: Integers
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
            choice = choosing.choose(state)  # also for a logged ask: it may end a phase
            if kind == PEEK:
                return 1 if choice >= 0 else 0
            if is_new:
                if choice < 0:
                    return at - len(steps)
                arm, item = choice, items.next_item(state, choice)
                chosen[at - len(steps), 0], chosen[at - len(steps), 1] = arm, item
            transitions.commit(state, arm, item)
        elif kind in (RESULT, IMPORT, COLLECT, RETYPE):
            for column in range(rows.shape[1] - 1):
                row[column] = rows[taken, column]
            derive(state.indicators, row)
            if kind == IMPORT:
                items.hand_out(state, arm, item)
            if kind != RETYPE:
                transitions.observe(state, arm, row, rows[taken, -1], kind == RESULT)
            if kind in (RESULT, IMPORT):
                judging.weigh_in_turn(state, evidence, arm, item, row, steps[at].way)
            else:
                call(state.links[0].weigh, (evidence, arm, row, steps[at].way))
                if kind == COLLECT:
                    state.books[arm].weighed += 1
                else:
                    judging.judge(state, evidence, arm)
            taken += 1
        elif kind == CONCLUDE:
            judging.conclude(state, evidence)
        elif kind == RESET:
            transitions.reset(state, evidence)
        elif kind == GUESS:
            for each in range(len(chosen)):
                chosen[each, 0] = guessing.guess(state, each)
            break
    return len(chosen)
