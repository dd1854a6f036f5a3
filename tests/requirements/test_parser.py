import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import feasarm as fa
from feasarm.requirements.compiling import compile_criteria
from feasarm.requirements.parser import parse


def read(text):
    return [
        (c.quantity.label, "<=" if c.upper else ">=", c.bound, c.tolerance) for c in parse(text)
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("accuracy >= 0.8", [("accuracy", ">=", 0.8, 0)]),
        ("0.8 < accuracy", [("accuracy", ">=", 0.8, 0)]),
        ("accuracy ≥ 7%", [("accuracy", ">=", 0.07, 0)]),
        ("0 <= x1 <= 1", [("x1", ">=", 0, 0), ("x1", "<=", 1, 0)]),
        ("x1 <= x2", [("x1 - x2", "<=", 0, 0)]),
        ("0.5*a + 0.5*b <= 2e-3", [("0.5*a + 0.5*b", "<=", 0.002, 0)]),
        ("-2 * (a - 1) <= 4", [("a", ">=", -1, 0)]),
        ("accuracy >= 0.8 ± 0.01", [("accuracy", ">=", 0.8, 0.01)]),
        ("accuracy >= 80% +- 1%", [("accuracy", ">=", 0.8, 0.01)]),
        ("2*x <= 4 ± 1", [("x", "<=", 2, 0.5)]),
        ("`cost (USD)` <= 0.02", [("cost (USD)", "<=", 0.02, 0)]),
        ("pass@1 > 0.5", [("pass@1", ">=", 0.5, 0)]),
        ("größe.精度 ≤ 1", [("größe.精度", "<=", 1, 0)]),
        ("p95(latency) <= 2 ± 0.1", [("p95(latency)", "<=", 2, 0.1)]),
        ("p50(x) >= 1", [("median(x)", ">=", 1, 0)]),
        ("mean(cost) / mean(resolved) <= 0.5", [("mean(cost) / mean(resolved)", "<=", 0.5, 0)]),
    ],
)
def test_forms(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("x == 1", "band"),
        ("x => 1", "'>='"),
        ("x <= 1 and y <= 2", "by itself"),
        ("x <= 2 kg", "units"),
        ("x <= 2kg", "units"),
        ("x <= 2s ± 1", "both a unit or neither"),
        ("1 <= x <= 2s", "each limit by itself"),
        ("x <= 1,5", "1000.5"),
        ("x", "Expected one"),
        ("", "Expected a metric"),
        ("1 <= 2", "any metric"),
        ("0 <= x >= 1", "one way"),
        ("x * y <= 1", "multiplied"),
        ("x / y <= 1", r"mean\(a\) / mean\(b\)"),
        ("x / 0 <= 1", "zero"),
        ("max(x) <= 1", "functions are"),
        ("p100(x) <= 1", "between p0 and p100"),
        ("p95(x) + y <= 1", "compared with a number"),
        ("x <= 2 ± 5%", "Write ± 0.1, or ± 0.05"),
        ("`x <= 1", "backticks"),
        ("x <= 1e999", "1e100"),
        ("__import__('os') <= 1", "The functions are"),
    ],
)
def test_errors_give_a_remedy(text, remedy):
    with pytest.raises(fa.RequirementError, match=remedy):
        parse(text)


def test_an_unknown_metric_is_marked_and_the_nearest_offered():
    with pytest.raises(fa.RequirementError) as caught:
        parse("0.8 <= acuracy", ["accuracy", "cost"])
    first, line, marks = str(caught.value).splitlines()
    assert "Did you mean 'accuracy'?" in first
    assert marks.index("^") == line.index("acuracy")


@pytest.mark.parametrize(
    ("require", "clash"),
    [
        (["y <= 5", "x >= 2", "x <= 1"], ["x >= 2", "x <= 1"]),
        (["x >= 1", "z <= 9", "y >= 1", "x + y <= 1"], ["x >= 1", "y >= 1", "x + y <= 1"]),
        (["p95(x) <= 1", "median(x) >= 2"], ["p95(x) <= 1", "median(x) >= 2"]),
    ],
)
def test_an_empty_region_names_the_clash_and_nothing_else(require, clash):
    with pytest.raises(fa.RequirementError, match="empty") as caught:
        compile_criteria(require)
    assert [text for text in require if repr(text) in str(caught.value)] == clash


def test_a_bound_outside_the_declared_range_is_a_clash():
    with pytest.raises(fa.RequirementError, match="range 0 to 1"):
        compile_criteria(["accuracy >= 80"], ranges={"accuracy": (0, 1)})


def test_tolerance_and_band_together_are_refused():
    with pytest.raises(fa.InputError, match="Drop tolerance"):
        compile_criteria(["x <= 1 ± 0.1"], tolerance=0.1)


def test_a_repeated_requirement_counts_once():
    assert len(compile_criteria(["x <= 1", "1 >= x", "2*x <= 2"]).faces) == 1


@pytest.mark.parametrize(
    ("require", "limit"),
    [
        (["(" * 40 + "x" + ")" * 40 + " <= 1"], "brackets"),
        (["x + " * 2000 + "x <= 1"], "characters"),
        ([f"x <= {at}" for at in range(5001)], "faces"),
        ([f"x{at} <= 1" for at in range(201)], "metrics"),
    ],
)
def test_limits(require, limit):
    with pytest.raises(fa.InputError, match=f"The limit is .* {limit}"):
        compile_criteria(require)


WORDS = (
    "x y `a b` mean( p95( median( ( ) ) <= <= >= == + - * / ± +- % 0 1 2.5 1e-3 1e300 1e-320 . `"
)
SOUP = st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join)
TERM = st.recursive(
    st.sampled_from(["x", "y", "0", "1", "1e99", "1e-99", "p95(x)", "mean(x)", "mean(y)", "5%"]),
    lambda inner: (
        st.tuples(inner, st.sampled_from("+-*/"), inner).map(" ".join) | inner.map("({})".format)
    ),
    max_leaves=5,
)
WELL_FORMED = st.tuples(TERM, st.sampled_from(["<=", ">=", "± 1 <="]), TERM).map(" ".join)


@settings(max_examples=1500)
@given(st.lists(st.one_of(st.text(max_size=20), SOUP, WELL_FORMED), min_size=1, max_size=2))
def test_any_text_gives_faces_or_our_own_error(require):
    try:
        criteria = compile_criteria(require)
    except fa.FeasarmError as error:
        assert str(error)
    else:
        assert criteria.faces
