import numpy as np
import pytest
from helpers import STRATEGIES, drive

import feasarm as fa


def own_ball(**more):
    return fa.ConvexSet(
        project=lambda x: x / max(np.linalg.norm(x), 1),
        boundary_distance=lambda x: 1 - np.linalg.norm(x),
        **more,
    )


REGIONS = {
    "ball": lambda: fa.Ball([0, 0], 1),
    "ellipsoid": lambda: fa.Ellipsoid([0, 0], [1.1, 0.9]),
    "own": lambda: own_ball(dimension=2),
    "approximation": lambda: fa.Ball([0, 0], 1).approximate(0.01),
}
MEANS = np.array([[0, 0], [0.4, 0.4], [1.1, 1.1], [-1.8, 0]])


def test_ball():
    ball = fa.Ball([1, 1], 2)
    assert ball.project([4, 5]) == pytest.approx([2.2, 2.6])
    assert [ball.boundary_distance(x) for x in ([4, 5], [1, 1], [1, 2])] == pytest.approx([3, 2, 1])
    assert ball.contains([3, 1])
    assert not ball.contains([3, 1.1])


@pytest.mark.parametrize("seed", range(6))
def test_an_ellipse_agrees_with_a_search_along_its_boundary(seed):
    rng = np.random.default_rng(seed)
    axes, radii = np.linalg.qr(rng.normal(size=(2, 2)))[0], rng.uniform(0.1, 3, 2)
    center, angles = rng.normal(size=2), np.linspace(0, 2 * np.pi, 400_000)
    boundary = center + np.column_stack([np.cos(angles), np.sin(angles)]) * radii @ axes
    region = fa.Ellipsoid(center, radii, axes)
    for x in [*(center + rng.normal(size=(8, 2))), center, center + 0.05 * axes[radii.argmax()]]:
        distances = np.linalg.norm(boundary - x, axis=1)
        assert region.boundary_distance(x) == pytest.approx(distances.min(), abs=1e-6)
        nearest = x if region.contains(x) else boundary[distances.argmin()]
        assert region.project(x) == pytest.approx(nearest, abs=1e-4)


@pytest.mark.parametrize(("size", "accuracy"), [(1, 0.1), (2, 0.001), (3, 0.02), (4, 0.15)])
def test_an_approximation_lies_inside_and_within_its_accuracy(size, accuracy):
    inner = fa.Ball(np.zeros(size), 1).approximate(accuracy)
    points = np.random.default_rng(0).normal(size=(200, size))
    for point in points / np.linalg.norm(points, axis=1, keepdims=True):
        assert not inner.contains(point * (1 + 1e-6))
        assert inner.boundary_distance(point) <= accuracy


def test_an_unbounded_set_is_approximated_within_a_radius():
    half = fa.ConvexSet(
        project=lambda x: np.minimum(x, [0, np.inf]), boundary_distance=lambda x: x[0]
    )
    inner = half.approximate(0.01, center=[-1, 0], radius=3)
    assert inner.contains([-0.02, 2])
    assert not inner.contains([0.001, 0])
    assert not inner.contains([-1, 3.01])


@pytest.mark.parametrize(("size", "accuracy"), [(12, 0.1), (5, 1e-4)])
def test_too_large_an_approximation_is_refused(size, accuracy):
    with pytest.raises(fa.InputError, match="out of reach"):
        fa.Ball(np.zeros(size), 1).approximate(accuracy)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("kind", REGIONS)
def test_every_strategy_runs_on_every_region(kind, strategy):
    problem = fa.Problem.gaussian(MEANS, sd=0.5, require=REGIONS[kind]())
    assert problem.feasible == ["0", "1"]
    assert fa.simulate(problem, strategy, budget=200, runs=10).error_rate == 0


@pytest.mark.parametrize("kind", REGIONS)
def test_every_region_settles_with_intervals_around_the_truth(kind):
    study = fa.Study(list("0123"), REGIONS[kind](), 5000, metrics=["u", "v"])
    drive(study, lambda t: np.random.default_rng(t.seed).normal(MEANS[int(t.arm)], 0.5), 4)
    result = study.result()
    assert (result.feasible, result.unsettled) == (["0", "1"], [])
    for arm, (u, _) in zip(result, MEANS, strict=True):
        assert arm.intervals["u"][0] < u < arm.intervals["u"][1]


def test_an_error_in_a_users_function_comes_out_as_it_is():
    region = fa.ConvexSet(project=lambda x: 1 / 0, boundary_distance=abs, dimension=1)
    study = fa.Study(["a"], region, 10)
    with pytest.raises(ZeroDivisionError):
        drive(study, lambda trial: [1.0])


def test_a_stored_study_asks_for_its_convex_set_again(tmp_path):
    path = tmp_path / "study.db"
    drive(fa.Study(["a"], own_ball(), 3, metrics=["u"], storage=path), lambda trial: [0.5])
    with pytest.raises(fa.InputError, match="region="):
        fa.Study.open(path)
    assert fa.Study.open(path, region=own_ball()).result().feasible == ["a"]
