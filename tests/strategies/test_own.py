import math
from dataclasses import dataclass

import pytest
from helpers import MEANS, REQUIRE, drive

import feasarm as fa

PROBLEM = fa.Problem.gaussian([1, -1], require="x1 <= 0")


@dataclass(frozen=True)
class Favourite(fa.Strategy):
    """After the first review, the arm given as a parameter."""

    index: int = 0

    def memory(self, setting):
        return [self.index]

    @staticmethod
    def priority(arm, faces, memory):
        return -arm.note

    @staticmethod
    def review(arms, faces, memory, stalled):
        arms[int(memory[0])].note = 1


def test_parameters_and_reviews_reach_the_priority():
    assert fa.simulate(PROBLEM, Favourite(1), budget=10, runs=2).mean_pulls.tolist() == [1, 9]


def test_a_stored_study_can_be_read_without_the_strategy_but_not_asked(tmp_path):
    path = tmp_path / "study.db"
    drive(fa.Study(list(MEANS), REQUIRE, 50, strategy=Favourite(2), storage=path), most=8)
    assert fa.Study.open(path).result()["weak"].n == 5
    for strategy in (None, Favourite(1)):
        with pytest.raises(fa.InputError, match="strategy="):
            fa.Study.open(path, strategy=strategy).ask()
    assert fa.Study.open(path, strategy=Favourite(2)).ask()[0].arm == "weak"


@pytest.mark.parametrize(
    ("priority", "message"),
    [
        (lambda arm, faces, memory: memory[5], "index out of range"),
        (lambda arm, faces, memory: math.sqrt(-arm.gap), "NaN"),
        (lambda arm, faces, memory: arm.pull, "Did you mean 'pulls'"),
        (lambda arm, faces, memory: math.fsum(memory), "cannot compile"),
    ],
)
def test_a_broken_strategy_is_reported(priority, message):
    broken = type("Broken", (fa.Strategy,), {"priority": staticmethod(priority)})()
    with pytest.raises(fa.InputError, match=message):
        fa.simulate(PROBLEM, broken, budget=10, runs=1)


@pytest.mark.parametrize(
    ("strategy", "message"),
    [
        ("mdapt", "Did you mean 'md-apt'"),
        ("md-ucbe", "needs its parameter a"),
        ("md-ucbe:b=1", "no parameter 'b'"),
        ("oracle", "only in the simulator"),
        (Favourite, "instance"),
    ],
)
def test_refusals(strategy, message):
    with pytest.raises(fa.InputError, match=message):
        fa.Study(["a"], "x <= 0", 10, strategy=strategy)


def test_a_rule_follows_a_variable_that_has_changed():
    class Favourite(fa.Strategy):
        warmup = 0

        @staticmethod
        def priority(arm, faces, memory):
            return abs(arm.index - favourite)

    for favourite in range(2):
        problem = fa.Problem.gaussian([0, 1], require="x1 <= 0.5")
        assert fa.simulate(problem, Favourite(), budget=20, runs=2).mean_pulls[favourite] >= 19
