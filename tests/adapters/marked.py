"""Tests for test_marker.py to run."""

import asyncio
import random
import time
import unittest

import pytest

feasible = pytest.mark.feasible("passed >= 80%", budget=400)
MADE, TIMED = [], []


@pytest.fixture(scope="module")
def wide():
    MADE.append("wide")


@pytest.fixture
def fresh():
    return []


@feasible
@pytest.mark.parametrize("rate", [0.97, 0.4, 0.8])
def test_rate(rate, measurement, fresh, wide, tmp_path, caplog):
    fresh.append(1)
    if fresh != [1] or MADE != ["wide"] or list(tmp_path.iterdir()):
        raise RuntimeError("a fixture has the wrong scope")
    (tmp_path / "used").touch()
    assert random.Random(measurement.seed).random() < rate


@feasible
async def test_async(measurement):
    await asyncio.sleep(0)


@feasible
@pytest.mark.asyncio
async def test_async_by_plugin():
    await asyncio.sleep(0)
    raise AssertionError("ran")


class TestClass:
    @feasible
    def test_fresh_self(self):
        assert not vars(self)
        self.used = True


class TestUnit(unittest.TestCase):
    @feasible
    def test_unit_fails(self):
        self.assertEqual(1, 2)


@pytest.mark.feasible("passed >= 50%", "cost <= 1", items=100, ranges={"cost": (0, 9)})
def test_values_before_an_assert_are_kept(measurement):
    measurement["cost"] = 0 if measurement.item % 4 else 9
    assert measurement.item % 4


@pytest.mark.feasible("cost <= 1", budget=100, ranges={"cost": (0, 2)})
def test_an_assert_is_never_lost(measurement):
    measurement["cost"] = 0
    assert measurement.seed % 4 == 0


@feasible
def test_often_raises(measurement):
    if measurement.seed % 2:
        raise ConnectionError("down")


@feasible
def test_broken():
    raise KeyError("typo")


@feasible
def test_skips():
    pytest.skip("no key")


@feasible
def test_no_such_fixture(absent):
    pass


@pytest.mark.feasible("passed >= 80%", budgt=3)
def test_bad_keyword():
    pass


def test_plain(wide):
    assert MADE == ["wide"]


@pytest.mark.feasible("cost <= 1", ranges={"cost": (0, 10)})
@feasible
def test_two_markers(measurement):
    measurement["cost"] = 9


@pytest.fixture
def seeded():
    random.seed(0)


@pytest.mark.feasible("passed >= 95%", budget=400)
def test_a_fixture_that_seeds(seeded):
    assert random.random() > 0.5


@pytest.mark.timeout(1)
@pytest.mark.feasible("passed >= 50%", "failed <= 50%", budget=400)
def test_each_repeat_has_its_own_timer():
    TIMED.append(None)
    time.sleep(0.1 if len(TIMED) != 4 else 5)
