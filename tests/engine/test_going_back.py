"""The row table, and an engine that goes back after a retry or a correction."""

import numpy as np
import pytest
from helpers import MEANS, REQUIRE, measure
from hypothesis import given
from hypothesis import strategies as st

import feasarm as fa
from feasarm.engine import row_table
from feasarm.goals.choice import best_eligible
from feasarm.goals.goal import CANDIDATE

TRIALS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2**31 - 1)), unique=True, max_size=30)


@given(trials=TRIALS, kept=st.integers(0, 30))
def test_a_row_table_grows_and_forgets_like_a_list(trials, kept):
    table = row_table.new_table(1)
    with np.errstate(over="ignore"):
        for at, trial in enumerate(trials):
            table = table if row_table.room(table) else row_table.enlarged(table, 1)
            row_table.add_row(table, *trial, np.array([at]))
        row_table.shorten(table, kept)
        found = [row_table.find_row(table, *trial) for trial in trials]
    assert found == [at if at < kept else -1 for at in range(len(trials))]
    assert table.rows[: table.used[0], 0].tolist() == list(range(min(kept, len(trials))))


@given(
    arms=st.lists(st.tuples(st.integers(-3, 3), st.booleans()), max_size=12), find=st.integers(1, 5)
)
def test_the_choice_is_that_of_a_stable_sort(arms, find):
    candidates, best = np.zeros(len(arms), CANDIDATE), np.zeros(find, np.int64)
    for candidate, (merit, eligible) in zip(candidates, arms, strict=True):
        candidate.merit, candidate.eligible = merit, eligible
    expected = sorted((at for at, arm in enumerate(arms) if arm[1]), key=lambda at: arms[at][0])
    assert best[: best_eligible(candidates, best)].tolist() == expected[:find]


@pytest.mark.parametrize(
    "keywords",
    [
        {},
        {"minimize": "cost"},
        {
            "items": {at: {"odd": at % 2} for at in range(90)},
            "require": "score >= 0.5 for each odd",
        },
    ],
    ids=["plain", "duels", "slices"],
)
def test_going_back_gives_what_starting_afresh_gives(keywords, tmp_path):
    settings = {"arms": list(MEANS), "require": REQUIRE, "budget": 160} | keywords
    study, rng = fa.Study(**settings, storage=tmp_path / "s.db"), np.random.default_rng(0)
    while trials := study.ask(8):
        for at in rng.permutation(len(trials)):
            study.fail(trials[at]) if rng.random() < 0.1 else study.tell(
                trials[at], measure(trials[at])
            )
        study.wants("good")  # The engine has now had the failures.
        study.retry(outage=bool(rng.integers(2)))
        if (
            rng.random() < 0.2
            and study.export()[earlier := int(rng.integers(8))]["status"] == "done"
        ):
            study.correct(earlier, {"score": False})
        assert study.result().to_dict() == fa.Study.open(tmp_path / "s.db").result().to_dict()
    assert sum(arm.retried for arm in study.result()) > 3
