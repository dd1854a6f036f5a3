import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from feasarm.tables.decimals import short_decimals


def test_it_agrees_with_float_to_the_last_bit():
    rng = np.random.default_rng(0)
    values, places = rng.normal(size=20_000) * 10.0 ** rng.integers(-4, 5, 20_000), range(10)
    cells = [f"{x:.{n}f}" for x in values for n in places] + ["-0", "5.", ".5", "9" * 15]
    assert short_decimals(cells).tobytes() == np.array(list(map(float, cells))).tobytes()


@pytest.mark.parametrize("cell", ["", "-", ".", "1.2.3", "1-", "--1", "1\n2", "1e3", "9" * 16])
def test_it_leaves_all_else_alone(cell):
    assert short_decimals(["1"] * 1000 + [cell]) is None


@given(st.text("0123456789.-\n", max_size=8))
def test_whatever_it_reads_it_reads_as_float_does(cell):
    values = short_decimals([cell] * 1000)
    assert values is None or values.tolist() == [float(cell)] * 1000
