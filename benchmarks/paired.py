"""Games in which an arm's k-th result is the same under every strategy.

Two similar strategies then err in mostly the same games, and a small difference shows.
"""

import numpy as np

from feasarm.compiled import compilable, kernel
from feasarm.engine import transitions
from feasarm.engine.engine import Engine
from feasarm.requirements.forms import COST, FACTS
from feasarm.simulation.games import restart, start_of
from feasarm.simulation.problem import world_of
from feasarm.simulation.scoring import is_wrong
from feasarm.simulation.simulate import new_game
from feasarm.trial_keys import arm_and_item


def error_rates(problem, strategy, marks, runs, seed):
    """At each of these budgets, on a table."""
    game = new_game(world_of(problem), strategy, marks[-1])
    engine, errors = Engine(game.design, lean=True), np.zeros(len(marks))
    aids = (marks, errors, np.zeros(game.design.arms), np.zeros(game.design.criteria.width + FACTS))
    arguments = (start_of(engine.state), game.sampler, game.truth, np.uint64(seed * runs), runs)
    _play(engine.state, *arguments, aids, effort=np.inf, callees=engine.callees)
    return errors / runs


@kernel
def _play(state, start, table, truth, first, runs, aids):
    marks, errors, unused, row = aids
    row[COST] = 1.0
    for run in range(runs):
        restart(state, start)
        for at, mark in enumerate(marks):
            while state.game[0].budget.asked < mark:
                arm, item = arm_and_item(transitions.next_trial(state))
                key = (first + np.uint64(run)) << 40 ^ np.uint64(arm << 28 ^ item)
                size = np.uint64(table.starts[arm + 1] - table.starts[arm])
                drawn = table.starts[arm] + np.int64((_mix(_mix(key)) >> 32) * size >> 32)
                for column in range(table.values.shape[1]):
                    row[column] = table.values[drawn, column]
                transitions.ask(state, arm, item)
                transitions.tell(state, arm, item, row, True)
            errors[at] += is_wrong(state, truth, unused, 0.0)


@compilable
def _mix(key):
    """SplitMix64's output function."""
    key = (key ^ key >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ key >> 27) * np.uint64(0x94D049BB133111EB)
    return key ^ key >> 31
