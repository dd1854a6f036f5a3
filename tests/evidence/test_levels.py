"""The levels that a study's tests really have, added up as docs/guarantees.md adds them."""

import numpy as np
import pytest
import timings

import feasarm as fa
from feasarm.evidence.error_budget import duel_level

DELTA, RESERVE = 0.1, 0.05
THREE = ["x <= 1", "y >= 0", "p90(z) <= 2"]
ITEMS = {at: {"kind": at % 3} for at in range(60)}
QUESTIONS = {
    "one face": {"require": "x <= 1"},
    "faces and their sum": {"require": THREE},
    "slices": {"require": [*THREE, "x <= 2 for each kind", "y <= 2 for each kind"], "items": ITEMS},
    "baseline": {"require": ["x <= baseline(x)", "y <= 1"], "baseline": "n=0"},
    "find": {"require": THREE, "find": 2},
    "known objective": {"require": THREE, "minimize": "params.n"},
    "measured objective": {"require": THREE, "minimize": "x"},
    "the best three": {"require": THREE, "minimize": "x", "find": 3},
    "objective alone": {"minimize": "x", "find": 2},
    "trend": {"require": THREE, "assume": "x rises with n"},
    "trend and objective": {"require": THREE, "assume": "x rises with n", "minimize": "y"},
    "curved": {"require": fa.Ball([0, 0, 0], 1)},
    "curved and objective": {"require": fa.Ball([0, 0], 1), "minimize": "x1"},
    "cross-check": {"require": THREE, "cross_check": THREE[0]},
}


def engine_of(study):
    with study._store.reading():
        return study._store.driver.follow()


def chance_of_any_error(engine):
    """The most that the proofs allow, whichever side of each bound each arm is on."""
    evidence, design = engine.state.evidence, engine.design
    rules, levels = evidence.rules[0], evidence.tallies["level"]
    own = levels[:, : rules.clearing or rules.scores - rules.unexcused]
    passing, failing = own[:, ::2], own[:, 1::2]
    if design.criteria.curved:  # Any side of the box may miss the mean.
        verdicts = own.sum(axis=1)
    elif design.criteria.trends:  # Each face is passed on by itself.
        verdicts = np.maximum(passing, failing).sum(axis=1)
    else:
        to_fail = failing.sum(axis=1) + levels[:, rules.sums :].sum(axis=1)
        verdicts = np.maximum(passing.max(axis=1, initial=0), to_fail)
    # Each arm may wrongly beat any of the best of each cohort.
    firsts = np.cumsum(design.cohorts) - design.cohorts
    accounts, leaders = evidence.accounts, len(engine.state.leaders.arms)
    duels = duel_level(accounts["leading"][:, None], accounts["rivalling"][firsts])
    # A wrong pass of a gate needs one particular face of one particular arm to be cleared.
    clearing = levels[:, rules.clearing : rules.scores].max() if rules.clearing else 0
    return verdicts.sum() + leaders * duels.sum() + clearing


@pytest.mark.parametrize("kind", QUESTIONS)
def test_the_levels_add_up_to_the_chance_of_error_and_no_more(kind):
    study = fa.Study(fa.grid(n=range(7)), budget=100, confidence=1 - DELTA, **QUESTIONS[kind])
    in_duels = 1 if kind == "objective alone" else 0.5 if engine_of(study).design.leaders else 0
    for added in range(3):
        used = 1 - RESERVE / (
            added + 1
        )  # Additions take a half of the reserve, a sixth, and so on.
        expected = DELTA * ((1 - in_duels) * used + in_duels * used**2)
        assert chance_of_any_error(engine_of(study)) == pytest.approx(expected, rel=1e-12)
        study.add_arms(fa.grid(n=[10 + added, 20 + added]))


@pytest.mark.parametrize(
    "kind", ["one face", "slices", "baseline", "trend", "curved", "cross-check"]
)
@pytest.mark.parametrize("together", [False, True])
def test_a_gate_gives_four_fifths_to_clearing_and_the_rest_to_verdicts(kind, together):
    asked = QUESTIONS[kind] | {"gate": "all", "together": together}
    study = fa.Study(fa.grid(n=range(7)), budget=100, confidence=1 - DELTA, **asked)
    clearing = 0 if kind in ("trend", "curved") else 0.8
    for added in range(3):
        expected = DELTA * (clearing + (1 - clearing) * (1 - RESERVE / (added + 1)))
        assert chance_of_any_error(engine_of(study)) == pytest.approx(expected, rel=1e-12)
        study.add_arms(fa.grid(n=[10 + added, 20 + added]))


def assert_is_alone(engine, arm):
    """Its tests for clearing are those for passing, so the two are one chance of error."""
    evidence = engine.state.evidence
    rules, levels = evidence.rules[0], evidence.tallies["level"][arm]
    passing, clearing = slice(0, rules.clearing, 2), slice(rules.clearing, rules.scores)
    assert (evidence.tests["plan"][passing] == evidence.tests["plan"][clearing]).all()
    assert [*levels[passing], *levels[clearing]] == pytest.approx([DELTA] * rules.clearing)
    assert levels[1 : rules.clearing : 2].sum() + levels[rules.sums :].sum() == pytest.approx(DELTA)


def test_a_lone_arm_has_the_whole_chance_of_error():
    assert_is_alone(
        engine_of(fa.Study(["a"], THREE, 9, confidence=1 - DELTA, gate="all", reserve=0)), 0
    )


def test_compare_has_the_chance_of_error_that_it_states():
    one, three = (
        timings.Race(list(x), ["wall", "cpu"], 0.05, 1 - DELTA, 0) for x in ("ab", "abcd")
    )
    assert_is_alone(engine_of(one._study), 1)
    assert chance_of_any_error(engine_of(three._study)) == pytest.approx(DELTA)


def test_compare_hands_on_the_confidence_that_it_is_given():
    assert fa.compare(int, int, confidence=0.99, budget=4).to_dict()["confidence"] == 0.99
