"""The simulator, a replay and a study give the same answer from the same values."""

import numpy as np
import pytest
from helpers import drive
from hypothesis import given, settings
from hypothesis import strategies as st

import feasarm as fa
from feasarm.goals.question import Question
from feasarm.simulation.problem import world_of
from feasarm.simulation.simulate import new_game
from feasarm.strategies.auto import Auto

pytestmark = pytest.mark.filterwarnings("ignore::feasarm.FeasarmWarning")
ITEMS, REQUIRE = 120, "ok >= 0.5"
GOALS = [
    {},
    {"find": 1},
    {"find": 2},
    {"minimize": "params.price"},
    {"maximize": "params.price ± 1", "find": 2},
    {"minimize": "usd"},
    {"maximize": "ok ± 0.1", "find": 2},
]


def answer(result):
    return sorted(result.chosen), result.decided, [arm.n for arm in result]


@pytest.mark.parametrize("goal", GOALS, ids=str)
@settings(max_examples=12)
@given(seed=st.integers(0, 10_000), budget=st.sampled_from([6, 15, 50, 600]))
def test_simulate_replay_and_study_agree(goal, seed, budget):
    """The simulator plays first, and its draws become the items in the order that a study has."""
    rng, arms = np.random.default_rng(seed), {f"arm {at}": {"price": at * 7 % 5} for at in range(5)}
    rates, names = rng.uniform(0.2, 0.95, 5), list(arms)
    values = {
        "ok": rng.random((5, ITEMS)) < rates[:, None],
        "usd": rng.lognormal(rates[:, None], 1, (5, ITEMS)),
    }

    def rows(order):
        return [
            {
                "arm": name,
                "item": item,
                **arms[name],
                **{key: xs[arm, order[item]].item() for key, xs in values.items()},
            }
            for arm, name in enumerate(names)
            for item in range(ITEMS)
        ]

    problem = fa.Problem.from_table(rows(range(ITEMS)), arm="arm", item="item", require=REQUIRE)
    game = new_game(world_of(problem).asking(Question.of((), goal)), Auto(), budget, 0.95)
    totals = game.play((seed,), 1, np.zeros(1, np.int64))
    simulated = (
        [names[at] for at in np.flatnonzero(totals.chosen)],
        totals.sums[3],
        list(totals.pulls),
    )

    # These are the steps of the shuffle that the game has made, from the same generator.
    drawn, generator = list(range(ITEMS)), np.random.default_rng((seed,))
    for slot in range(ITEMS):
        other = slot + int(generator.random() * (ITEMS - slot))
        drawn[slot], drawn[other] = drawn[other], drawn[slot]
    study = fa.Study(arms, REQUIRE, budget, items=ITEMS, scope="items", **goal)
    table = rows(dict(zip(study.order(names[0]), drawn, strict=True)))
    drive(study, lambda trial: table[names.index(trial.arm) * ITEMS + trial.item])
    replayed = fa.replay(table, arm="arm", item="item", require=REQUIRE, budget=budget, **goal)
    assert answer(study.result()) == answer(replayed) == simulated


@pytest.mark.parametrize(
    "keywords", [{}, {"maximize": "x"}, {"baseline": "b", "require": "x >= baseline(x)"}], ids=str
)
def test_the_best_guess_does_not_wait_for_the_first_result(keywords):
    study = fa.Study(**{"arms": ["a", "b"], "require": "x >= 0.5", "budget": 40} | keywords)
    trials = study.ask(6, arm="a") + study.ask(6, arm="b")
    for trial in trials[1:]:
        study.tell(trial, trial.arm == "a")
    result = study.result()
    assert (result.chosen, result["a"].means["x"], result["a"].settled) == (["a"], 1, False)
