import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from feasarm.engine import queue


def place(tree, arm, priority):
    queue.place(tree, arm, priority)
    return queue.first(tree)


PRIORITIES = st.integers(-50, 50).map(lambda x: x / 8) | st.sampled_from([math.inf, -1e300, 1e290])


@given(st.integers(1, 40), st.lists(st.tuples(st.integers(0, 39), PRIORITIES)))
def test_the_first_is_the_least_and_ties_go_to_the_earlier_arm(count, changes):
    tree, priorities = queue.new_queue(count), np.full(count, math.inf)
    for arm, priority in changes:
        priorities[arm % count] = priority
        expected = priorities.argmin() if priorities.min() < math.inf else -1
        assert place(tree, arm % count, priority) == expected
