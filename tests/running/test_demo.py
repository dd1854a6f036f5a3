import numpy as np
import pytest

import feasarm as fa
from feasarm.running import demo


@pytest.mark.parametrize(
    ("bounds", "count"), [((0.01, 120), 17), ((0.05, 120), 33), ((0.05, 115), 8)]
)
def test_the_exact_answer_is_the_published_one(bounds, count):
    assert len(demo.exactly_feasible(*bounds)) == count


def test_the_simulation_agrees_with_the_recursion():
    trials = (fa.Trial(seed, "", {"s": 24, "S": 60}, None, seed) for seed in range(4000))
    values = np.array([list(demo.measure(trial).values()) for trial in trials])
    errors = values.std(axis=0) / len(values) ** 0.5
    assert (np.abs(values.mean(axis=0) - demo.exact_means(24, 60)) < 4 * errors).all()
