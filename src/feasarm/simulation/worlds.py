"""What the arms may truly be, given a pilot."""

import dataclasses

import numpy as np

from feasarm.checks import Floats
from feasarm.regions.criteria import Criteria
from feasarm.simulation.games import Game
from feasarm.simulation.populations import Gaussian, Rows
from feasarm.simulation.problem import Problem
from feasarm.simulation.simulate import new_game
from feasarm.strategies.uniform import Uniform

MOST_ITEMS = 5_000  # more than this are taken as endless
_ROWS = 503  # a prime, so that a 0/1 metric does not land exactly on a round bound


def redraw(pilot: Problem, items: int | None, rng: np.random.Generator) -> Problem:
    """One world, by the Bayesian bootstrap (Rubin 1981): each arm's rows get random weights.

    A small pilot may have missed the tails, so one more row's worth of weight goes to its rows
    drawn out to twice their spread, with 0/1 values at even odds. With `items`, the world is
    the pilot's rows and the remaining ones.
    """
    rows = pilot._population
    assert isinstance(rows, Rows)
    binary = np.isin(rows.values, (0, 1)).all(axis=0)
    least, most = rows.values.min(axis=0), rows.values.max(axis=0)
    arms = []
    for own in np.split(rows.values, rows.starts[1:-1]):
        wider = np.where(binary, rng.integers(0, 2, own.shape), 2 * own - own.mean(axis=0))
        weights = np.append(
            rng.exponential(size=len(own)), [rng.exponential() / len(own)] * len(own)
        )
        shares, support = (
            weights.cumsum() / weights.sum(),
            np.vstack([own, wider.clip(least, most)]),
        )
        if items is None:  # evenly spaced draws, which add no noise of their own
            count = _ROWS + 10 * len(own)
            arms.append(
                support[shares[:-1].searchsorted((np.arange(count) + rng.random()) / count)]
            )
        else:
            rest = support[shares[:-1].searchsorted(rng.random(max(items - len(own), 0)))]
            arms.append(np.vstack([own, rest]))
    world = Rows(np.vstack(arms), np.cumsum([0, *map(len, arms)]))
    return Problem(world, pilot.arms, pilot._columns, pilot._criteria)


def covariances(world: Problem) -> Floats:
    """For each arm, of its metrics and indicators, from a sample."""
    criteria, count, size = world._criteria, len(world.arms), 400
    trace = np.zeros((size * count, 1 + len(criteria.metrics)))
    Game.play(new_game(world, Uniform(), len(trace)), (0,), 1, np.zeros(1, np.int64), trace)
    values = trace[:, 1:].reshape(size, count, -1).swapaxes(0, 1)
    past = [sign * (values[..., [at]] - bound) > 0 for at, sign, bound in criteria.indicators]
    rows: Floats = np.concatenate([values, *past], axis=2)
    rows -= rows.mean(axis=1, keepdims=True)
    return rows.mT @ rows / (size - 1)


def in_batches(world: Problem, spread: Floats, size: int, cost: str | None) -> Problem:
    """A world in which one pull is the average of `size`, and so is normal.

    A close call that takes millions of measurements can then be played in thousands of pulls.
    """
    width = world._criteria.width
    names = tuple(f"mean {at}" for at in range(width))
    criteria: Criteria = dataclasses.replace(
        world._criteria, metrics=names, indicators=(), ranges={}
    )
    means = np.column_stack([world._points, prices(world, cost)])
    covariance = np.pad(spread / size, ((0, 0), (0, 1), (0, 1)))
    population = Gaussian(means, np.sqrt(covariance.diagonal(axis1=1, axis2=2)), covariance)
    return Problem(population, world.arms, (*names, cost or ""), criteria)


def prices(world: Problem, cost: str | None) -> Floats:
    """What a measurement of each arm takes of the budget, on average."""
    if cost is None:
        return np.ones(len(world.arms))
    return world._population.means[:, world._column(cost)]
