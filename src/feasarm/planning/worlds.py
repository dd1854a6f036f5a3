"""How hard a world's arms are to judge, and versions of it that are quicker to play."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from feasarm.checks import Floats
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.forms import dense
from feasarm.simulation.populations import Gaussian, Resampled
from feasarm.simulation.simulate import new_game
from feasarm.simulation.world import World
from feasarm.strategies.uniform import Uniform


def effects(world: World, spread: Floats) -> Floats:
    """Each arm's distance from the other verdict, in standard deviations."""
    criteria = world.criteria
    if criteria.curved:
        return world.gaps / np.sqrt(spread.trace(axis1=1, axis2=2) + 1e-300)
    if not criteria.faces:
        return np.full(len(world.arms), np.inf)
    sides, spreads = [], [spread]
    spreads += [covariances(world, stream) for stream in range(1, len(criteria.streams))]
    for forms in zip(*((face.lenient, face.strict) for face in criteria.faces), strict=True):
        pairs = zip(forms, dense(forms, criteria.width)[0], strict=True)
        variances = np.column_stack([row @ spreads[form.stream] @ row for form, row in pairs])
        sides.append((world.means_of(forms)[0] / np.sqrt(variances.clip(1e-300))).max(axis=1))
    found = np.maximum(-sides[0], sides[1]).clip(0, 1e6)
    if world.baseline is not None:  # It is measured for as long as the closest call is.
        found[world.baseline] = found[found > 0].min(initial=1e6)
    return found


def covariances(world: World, stream: int = 0) -> Floats:
    """For each arm, of its metrics and indicators."""
    if world.is_placed:
        rows, lost = world.rows(stream)[..., : world.criteria.width], 0
    else:
        rows, lost = _sample(world), 1
    rows = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(rows.mT @ rows / (rows.shape[1] - lost))


def _sample(world: World, size: int = 400) -> Floats:
    """So many rows of each arm."""
    criteria, count = world.criteria, len(world.arms)
    if isinstance(table := world.population, Resampled):
        steps = (np.arange(size) + 0.5) / size * np.diff(table.starts)[:, None]
        values = table.values[table.starts[:-1, None] + steps.astype(int)][..., world.drawn]
    else:
        trace = np.zeros((size * count, 1 + len(criteria.metrics)))
        aimless = dataclasses.replace(criteria, objective=None, score=None, trends=())
        sorting = World(world.population, world.arms, world.columns, aimless)
        new_game(sorting, Uniform(), len(trace)).play((0,), 1, np.zeros(1, np.int64), trace)
        values = trace[:, 1:].reshape(size, count, -1).swapaxes(0, 1)
    thresholds = criteria.thresholds.values()
    past = [sign * (values[..., [at]] - bound) > 0 for at, sign, bound in thresholds]
    return np.concatenate([values, *past], axis=2)


def in_batches(world: World, spread: Floats, size: int, cost: str | None) -> World:
    """A world in which one pull is the average of `size`, and so is nearer to the true mean.

    A close call that takes millions of measurements can then be played in thousands of pulls.
    """
    if world.is_placed:
        rows, blocks = world.rows(), np.asarray(world.table.blocks)
        starts, counts = np.unique(blocks, return_counts=True)
        means = (np.add.reduceat(rows, starts, axis=1) / counts[:, None]).repeat(counts, axis=1)
        values = (means + (rows - means) / size**0.5).reshape(world.table.values.shape)
        return dataclasses.replace(
            world, population=dataclasses.replace(world.table, values=values)
        )
    names = tuple(f"mean {at}" for at in range(world.criteria.width))
    criteria = dataclasses.replace(world.criteria, metrics=names, indicators=(), ranges={})
    means = np.column_stack([world.points, prices(world, cost)])
    covariance = np.pad(spread / size, ((0, 0), (0, 1), (0, 1)))
    normal = Gaussian(means, np.sqrt(covariance.diagonal(axis1=1, axis2=2)), covariance)
    columns = (*names, cost or "")
    return dataclasses.replace(world, population=normal, criteria=criteria, columns=columns)


def with_criteria(world: World, criteria: Criteria) -> World:
    """The same arms under criteria that differ only in their tolerances."""
    if not world.is_placed:
        return dataclasses.replace(world, criteria=criteria)
    old, size = world.criteria, len(criteria.metrics)
    criteria = dataclasses.replace(criteria, members=old.members, items=old.items)
    measured = np.delete(world.rows(), slice(size, old.width), axis=2)
    rows, columns = whole_rows(criteria, world.baseline, measured, world.columns[old.width :])
    population = dataclasses.replace(world.table, values=rows)
    return dataclasses.replace(world, population=population, criteria=criteria, columns=columns)


def whole_rows(
    criteria: Criteria, baseline: int | None, values: Floats, cost: Sequence[str]
) -> tuple[Floats, tuple[str, ...]]:
    """From metrics and a cost by arm and item: the values of placed items, and their columns."""
    count = len(criteria.metrics)
    own = values[..., :count]
    theirs = own[baseline or 0][:, list(map(criteria.metrics.index, criteria.compared))]
    rows = np.concatenate([own, np.broadcast_to(theirs, (len(own), *theirs.shape))], axis=2)
    weights, bounds = dense(criteria.indicators, rows.shape[2])
    past = rows @ weights.T - bounds
    is_open = np.array([form.open for form in criteria.indicators], bool)
    rows = np.concatenate([rows, (past > 0) | (past == 0) & is_open, values[..., count:]], axis=2)
    others = [f"column {at}" for at in range(count, criteria.width)]
    return rows.reshape(-1, rows.shape[2]), (*criteria.metrics, *others, *cost)


def prices(world: World, cost: str | None) -> Floats:
    """What a measurement of each arm takes of the budget, on average."""
    if cost is None:
        return np.ones(len(world.arms))
    return world.population.means[:, world.column(cost)]
