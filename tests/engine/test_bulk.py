"""`check` takes most rows in at once. That must leave the engine as one row at a time would."""

import numpy as np
import pytest

import feasarm as fa
from feasarm.engine import bulk
from feasarm.engine.engine import Engine

QUESTIONS = [
    {"require": ["ok >= 60%", "x <= 1.9", "y >= 1e9 ± 0.1"]},
    {"require": ["p90(x) <= 4 ± 0.5", "x - 2*ok <= 0.6", "flat + x <= 5"]},
    {"require": ["mean(z) / mean(ok) <= 0.6", "z <= 0.4"], "ranges": {"z": (0, 1)}},
    {"require": ["gappy <= 1.9", "failed <= 10%", "late <= 0.5"]},
]


def table():
    rng, rows = np.random.default_rng(0), []
    for arm, count in enumerate([400, 3, 16, 250, 90]):
        for at in range(count):
            ok, x = rng.random() < 0.5 + arm / 10, rng.lognormal(arm / 10)
            row = {"arm": arm, "ok": ok, "x": x, "y": 1e9 + rng.normal(), "z": ok * rng.random()}
            row |= {"gappy": None if rng.random() < 0.02 else x, "failed": at % 50 == 49}
            rows.append(row | {"flat": 1 + (at == 80), "late": 3 if at == 333 else at % 2})
    return rows


def assert_same(ours, theirs):
    for name in ours.dtype.names:
        if ours.dtype[name].names:
            assert_same(ours[name], theirs[name])
        else:
            np.testing.assert_allclose(ours[name], theirs[name], 1e-7, 1e-7, err_msg=name)


@pytest.mark.parametrize("question", QUESTIONS)
def test_rows_in_bulk_leave_the_same_state_as_single_rows(question, monkeypatch):
    collect, states = Engine.collect, []

    def both_ways(engine, arms, items, rows):
        collect(engine, arms, items, rows)
        turns, single = bulk.turns(engine.design, arms, rows), Engine(engine.design)
        assert (turns == bulk.BULK).sum() > 400
        ordered = np.lexsort((turns, arms))
        for at in turns[ordered].argsort(kind="stable"):
            single.tell(arms[at], items[at], rows[ordered[at]].tolist(), was_asked=False)
        single.snapshot(done=True), engine.snapshot(done=False)
        states.extend([engine.state, single.state])

    monkeypatch.setattr(Engine, "collect", both_ways)
    fa.check(table(), arm="arm", independent=True, **question)
    ours, theirs = states
    for name in ("arms", "faces"):
        assert_same(getattr(ours, name), getattr(theirs, name))
    for name in ("tests", "tallies", "columns", "accounts"):
        assert_same(getattr(ours.evidence, name), getattr(theirs.evidence, name))
    assert (ours.evidence.streaks["broken"] == theirs.evidence.streaks["broken"]).all()
    np.testing.assert_allclose(ours.evidence.wealth, theirs.evidence.wealth, 1e-7, 1e-100)
