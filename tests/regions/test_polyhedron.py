import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import nnls

import feasarm as fa


def least_distance_step(A, b, x):
    """By Lawson and Hanson's reduction of a projection to non-negative least squares."""
    lengths = np.linalg.norm(A, axis=1)
    normals, excess = A / lengths[:, None], (A @ x - b) / lengths
    if excess.max() <= 0:
        return np.zeros(len(x))
    system, target = np.vstack([-normals.T, excess / excess.max()]), np.eye(len(x) + 1)[-1]
    residual = system @ nnls(system, target, maxiter=10_000)[0] - target
    return -residual[:-1] / residual[-1] * excess.max()


TWISTS = ["plain", "duplicate", "redundant", "nearly parallel", "badly scaled", "one vertex", "box"]


@pytest.mark.parametrize("twist", TWISTS)
@settings(max_examples=120)
@given(st.integers(0, 2**32), st.integers(1, 7), st.integers(1, 14), st.integers(-9, 9))
def test_projection_agrees_with_another_solver(twist, seed, size, faces, magnitude):
    rng = np.random.default_rng(seed)
    A, b = rng.normal(size=(faces, size)), rng.uniform(0.05, 1, faces)
    if twist == "duplicate":
        A, b = np.vstack([A, 3 * A]), np.append(b, 3 * b)
    elif twist == "redundant":
        mix = rng.uniform(size=(faces, faces))
        A, b = np.vstack([A, mix @ A]), np.append(b, mix @ b)
    elif twist == "nearly parallel":
        A, b = (
            np.vstack([A, A + 10.0 ** rng.integers(-12, -4) * rng.normal(size=A.shape)]),
            [*b, *b],
        )
    elif twist == "badly scaled":
        scales = 10 ** rng.uniform(-12, 12, faces)
        A, b = A * scales[:, None], b * scales
    elif twist == "one vertex":
        A, b = np.abs(A), np.zeros(faces)
    elif twist == "box":
        A = np.eye(size)[rng.integers(size, size=faces)] * rng.normal(size=(faces, 1))
    b, x = np.array(b) * 10.0**magnitude, rng.normal(0, 3, size) * 10.0**magnitude

    region, step = fa.Polyhedron(A, b), least_distance_step(A, b, x)
    distance = np.linalg.norm(step)
    assert np.linalg.norm(region.project(x) - x - step) <= 1e-7 * distance
    assert region.contains(x) == (distance == 0)
    slack = ((b - A @ x) / np.linalg.norm(A, axis=1)).min()
    assert region.boundary_distance(x) == pytest.approx(distance or slack, rel=1e-7, abs=0)


def test_outside_a_corner_the_distance_is_not_the_largest_violation():
    assert fa.Polyhedron(np.eye(2), [0, 0]).boundary_distance([3, 4]) == pytest.approx(5)


def test_a_small_step_far_from_the_origin():
    region = fa.Polyhedron([[1, 1], [1, -1]], [2e9, 0])
    assert region.boundary_distance([1e9 + 1e-3, 1e9]) == pytest.approx(1e-3, rel=1e-3)


def test_a_region_without_interior_is_not_empty():
    line = fa.Polyhedron([[1, 1], [-1, -1]], [1, -1])
    assert line.project([2, 1]) == pytest.approx([1, 0])


@pytest.mark.parametrize(
    ("A", "b", "message"),
    [
        ([[1, 1], [0, 1], [-1, -1]], [0, 5, -1], "row 0 and row 2 together"),
        ([[0, 0]], [-1], "row 0"),
        ([[1, 0]], [1, 2], "one b a row"),
        ([[np.nan]], [1], "NaN"),
        ([[1], [1, 2]], [1, 1], "rows of one length"),
    ],
)
def test_refusals(A, b, message):
    with pytest.raises(fa.InputError, match=message):
        fa.Polyhedron(A, b)
