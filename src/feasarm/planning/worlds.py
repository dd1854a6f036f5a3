"""What the arms may truly be, given a pilot."""

import dataclasses
from collections.abc import Callable

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.planning.item_worlds import ItemWorld
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.forms import dense
from feasarm.simulation.populations import Gaussian, Resampled
from feasarm.simulation.problem import Problem
from feasarm.simulation.simulate import new_game
from feasarm.strategies.uniform import Uniform

MOST_ITEMS = 5_000  # more than this are taken as endless
_ROWS = 503  # a prime, so that a 0/1 metric does not land exactly on a round bound
_SHARE_CLEAR, _MOST_CLEAR, _TRIES = 0.3, 1.0, 8


def redraw(
    pilot: Problem, unknown: Integers, items: int | None, rng: np.random.Generator
) -> Problem:
    """One world that the pilot allows.

    A bound is often set in a gap between the arms, which a pilot is too noisy to show. So in some
    worlds an arm is drawn again until it clears the boundary, by up to its standard error.
    """
    seen, known = _arms(pilot), np.setdiff1d(np.arange(len(pilot.arms)), unknown)
    for at in unknown:
        seen[at] = seen[rng.choice(_nearest(pilot, at, known))]
    draw = _bootstrap(np.vstack(seen), items, rng)
    arms = list(map(draw, seen))
    world = _world(pilot, arms)
    if (share := rng.random()) >= _SHARE_CLEAR:
        return world
    margins = _MOST_CLEAR * (1 - share / _SHARE_CLEAR) / np.sqrt(list(map(len, seen)))
    spread = covariances(world)
    for _ in range(_TRIES):
        close = np.flatnonzero(effects(world, spread) < margins)
        if not len(close):
            break
        for at in close:
            arms[at] = draw(seen[at])
        world = _world(pilot, arms)
    return world


def _arms(world: Problem) -> list[Floats]:
    assert isinstance(world._population, Resampled)
    return np.split(world._population.values, world._population.starts[1:-1])


def _world(pilot: Problem, arms: list[Floats]) -> Problem:
    arms = _in_trend(pilot, arms) if pilot._ordering else arms
    return pilot._like(Resampled(np.vstack(arms), np.cumsum([0, *map(len, arms)])))


def _nearest(pilot: Problem, arm: int, known: Integers) -> Integers:
    """Those of the `known` arms that this one may be like. Without trends, that is any."""
    if (ordering := pilot._ordering) is None:
        return known
    steps = np.abs(ordering.ranks[known] - ordering.ranks[arm]).sum(axis=1)
    steps += len(ordering.ranks) * (ordering.groups[known] != ordering.groups[arm])
    return np.asarray(known[steps == steps.min()])


def _in_trend(pilot: Problem, arms: list[Floats]) -> list[Floats]:
    """A world in which the trends hold: along each line, every quantile is put in its order."""
    assert pilot._ordering is not None
    size = int(np.median(list(map(len, arms))))
    values = np.stack([own[np.arange(size) * len(own) // size] for own in arms])
    for trend in pilot._criteria.trends:
        column = values[..., pilot._columns.index(trend.metric)]
        places = column.argsort(axis=1, kind="stable")
        quantiles = np.take_along_axis(column, places, axis=1)
        for line in pilot._ordering.lines(pilot._ordering.axes.index(trend.param)):
            quantiles[line] = np.sort(quantiles[line], axis=0)[:: trend.sign]
        np.put_along_axis(column, places, quantiles, axis=1)
    return list(values)


def _bootstrap(
    values: Floats, items: int | None, rng: np.random.Generator
) -> Callable[[Floats], Floats]:
    """The Bayesian bootstrap (Rubin 1981), as a function that gives an arm's rows random weights.

    A small pilot may have missed the tails, so one more row's worth of weight goes to its rows
    drawn out to twice their spread, with 0/1 values at even odds. With `items`, the world is
    the pilot's rows and the remaining ones. `values` are the pilot's rows of all arms.
    """
    binary, least, most = np.isin(values, (0, 1)).all(axis=0), values.min(0), values.max(0)

    def draw(own: Floats) -> Floats:
        wider = np.where(binary, rng.integers(0, 2, own.shape), 2 * own - own.mean(axis=0))
        support = np.vstack([own, wider.clip(least, most)])
        weights = rng.exponential(size=len(own)), np.full(len(own), rng.exponential() / len(own))
        totals = np.concatenate(weights).cumsum()
        edges = totals[:-1] / totals[-1]
        if items is None:  # evenly spaced draws, which add no noise of their own
            count = _ROWS + 10 * len(own)
            return support.take(edges.searchsorted((np.arange(count) + rng.random()) / count), 0)
        return np.vstack([own, support[edges.searchsorted(rng.random(max(items - len(own), 0)))]])

    return draw


def effects(world: Problem, spread: Floats) -> Floats:
    """Each arm's distance from the other verdict, in standard deviations."""
    criteria = world._criteria
    if criteria.curved:
        return world._gaps / np.sqrt(spread.trace(axis1=1, axis2=2) + 1e-300)
    if not criteria.faces:
        return np.full(len(world.arms), np.inf)
    if isinstance(world, ItemWorld):
        lenient, strict = (
            (x / np.sqrt(v + 1e-300)).max(axis=1) for x, v in map(world.moments, (1, 2))
        )
        found = np.maximum(-lenient, strict).clip(0, 1e6)
        return np.where(
            np.arange(len(found)) == world._baseline, found[found > 0].min(initial=1e6), found
        )
    sides = []
    for forms in zip(*((face.lenient, face.strict) for face in criteria.faces), strict=True):
        rows, bounds = dense(forms, criteria.width)
        variances = np.einsum("fi,aij,fj->af", rows, spread, rows).clip(1e-300)
        sides.append(((world._points @ rows.T - bounds) / np.sqrt(variances)).max(axis=1))
    return np.maximum(-sides[0], sides[1]).clip(0, 1e6)


def covariances(world: Problem) -> Floats:
    """For each arm, of its metrics and indicators, from a sample."""
    criteria, count, size = world._criteria, len(world.arms), 400
    if isinstance(world, ItemWorld):
        rows = world._rows[..., : criteria.width] - world._points[:, None]
        return np.asarray(rows.mT @ rows / rows.shape[1])
    if isinstance(table := world._population, Resampled):
        steps = (np.arange(size) + 0.5) / size * np.diff(table.starts)[:, None]
        values = table.values[table.starts[:-1, None] + steps.astype(int)][..., world._required]
    else:
        trace = np.zeros((size * count, 1 + len(criteria.metrics)))
        aimless = dataclasses.replace(criteria, objective=None, score=None, trends=())
        sorting = Problem(world._population, world.arms, world._columns, aimless)
        new_game(sorting, Uniform(), len(trace)).play((0,), 1, np.zeros(1, np.int64), trace)
        values = trace[:, 1:].reshape(size, count, -1).swapaxes(0, 1)
    thresholds = criteria.thresholds.values()
    past = [sign * (values[..., [at]] - bound) > 0 for at, sign, bound in thresholds]
    rows = np.concatenate([values, *past], axis=2)
    rows -= rows.mean(axis=1, keepdims=True)
    return np.asarray(rows.mT @ rows / (size - 1))


def in_batches(world: Problem, spread: Floats, size: int, cost: str | None) -> Problem:
    """A world in which one pull is the average of `size`, and so is normal.

    A close call that takes millions of measurements can then be played in thousands of pulls.
    """
    if isinstance(world, ItemWorld):
        return world.in_batches(size)
    width = world._criteria.width
    names = tuple(f"mean {at}" for at in range(width))
    criteria: Criteria = dataclasses.replace(
        world._criteria, metrics=names, indicators=(), ranges={}
    )
    means = np.column_stack([world._points, prices(world, cost)])
    covariance = np.pad(spread / size, ((0, 0), (0, 1), (0, 1)))
    population = Gaussian(means, np.sqrt(covariance.diagonal(axis1=1, axis2=2)), covariance)
    return world._like(population, criteria, (*names, cost or ""))


def prices(world: Problem, cost: str | None) -> Floats:
    """What a measurement of each arm takes of the budget, on average."""
    if cost is None:
        return np.ones(len(world.arms))
    return world._population.means[:, world._column(cost)]
