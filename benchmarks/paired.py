"""Games in which an arm's k-th result is the same under every strategy.

Two similar strategies then err in mostly the same games, and a small difference shows.
"""

import numpy as np

from feasarm.compiled import kernel, routine
from feasarm.engine import choosing, items, transitions
from feasarm.engine.engine import Engine
from feasarm.simulation.scoring import is_wrong
from feasarm.simulation.simulate import new_game


def error_rates(problem, strategy, marks, runs, seed):
    """At each of these budgets, on a table."""
    game = new_game(problem, strategy, marks[-1])
    engine, errors = Engine(game.design, lean=True), np.zeros(len(marks))
    first = np.uint64(seed * runs)
    aids = (marks, errors, np.zeros(game.design.arms))
    _play(
        engine.state,
        engine.evidence,
        engine.streams,
        game.sampler,
        game.truth,
        first,
        runs,
        aids,
        effort=np.inf,
        callees=engine.callees,
    )
    return errors / runs


@kernel
def _play(state, evidence, streams, table, truth, first, runs, aids):
    marks, errors, unused = aids
    for run in range(runs):
        transitions.reset(state, evidence, streams)
        for at, mark in enumerate(marks):
            while state.status[0].spent < mark:
                arm = choosing.choose(state)
                key = (first + np.uint64(run)) << 40 ^ np.uint64(arm << 28 ^ state.arms[arm].pulls)
                size = np.uint64(table.starts[arm + 1] - table.starts[arm])
                row = table.starts[arm] + np.int64((_mix(_mix(key)) >> 32) * size >> 32)
                transitions.commit(state, arm, items.next_item(state, arm))
                transitions.book(state, arm, table.values[row], 0.0, True)
            errors[at] += is_wrong(state, evidence, truth, unused, 0.0)


@routine
def _mix(key):
    """SplitMix64's output function."""
    key = (key ^ key >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ key >> 27) * np.uint64(0x94D049BB133111EB)
    return key ^ key >> 31
