"""The worlds that a pilot allows, if each arm may be drawn from its own rows."""

import dataclasses
import warnings
from collections.abc import Callable, Sequence

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.errors import FeasarmWarning, InputError
from feasarm.planning.worlds import covariances, effects
from feasarm.requirements.criteria import Criteria
from feasarm.simulation.populations import Resampled
from feasarm.simulation.world import World, world_of_table
from feasarm.tables.results import Measurements
from feasarm.text import listing

_FEW_ROWS, _FEW_LOST = 10, 0.02
_ROWS = 503  # a prime, so that a 0/1 metric does not land exactly on a round bound
_SHARE_CLEAR, _MOST_CLEAR, _TRIES = 0.3, 1.0, 8


def unknown_arms(names: Sequence[str], counts: Integers, criteria: Criteria) -> Integers:
    """Those with too few whole results to plan from, of which the user is warned."""
    if counts.max() < 2:
        raise InputError("A plan needs two whole results of some candidate. Measure a pilot first.")
    if len(unknown := np.flatnonzero(counts < 2)):
        like = "the nearest candidate" if criteria.trends else "other candidates"
        listed = listing(names[at] for at in unknown.tolist())
        note = f"These have under two whole results, and are taken to be like {like}: {listed}."
        warnings.warn(note, FeasarmWarning, stacklevel=4)
    return unknown


def pilot_of(read: Measurements, criteria: Criteria, cost: str | None) -> tuple[World, Integers]:
    """And the arms that are unknown. Here they have another's rows; each world chooses anew."""
    whole = read.whole_rows(criteria, cost)
    counts = np.bincount(read.arm_index[whole], minlength=len(read.arms))
    unknown = unknown_arms(read.arms, counts, criteria)
    lent = whole & (read.arm_index == counts.argmax())
    notes = []
    if len(unknown):
        rows = np.append(np.arange(len(whole)), np.tile(np.flatnonzero(lent), len(unknown)))
        numbers = {name: values[rows] for name, values in read.numbers.items()}
        for name in numbers.keys() - {*criteria.metrics, cost}:
            numbers[name][len(whole) :] = np.nan
        arms = np.append(read.arm_index, unknown.repeat(lent.sum()))
        read = dataclasses.replace(read, arm_index=arms, numbers=numbers, failed=read.failed[rows])
    if np.median(counts[counts >= 2]) < _FEW_ROWS:
        notes.append(
            f"Most candidates have under {_FEW_ROWS} results, so the ranges may be too narrow."
        )
    if (lost := 1 - counts.sum() / len(whole)) > _FEW_LOST:
        notes.append(
            f"The plan counts whole results only, but {lost:.0%} of the trials failed or were "
            "blank. They cost too, and a candidate is never chosen while they could change its "
            "verdict."
        )
    for note in notes:
        warnings.warn(note, FeasarmWarning, stacklevel=3)
    return world_of_table(read, criteria, cost), unknown


def redraw(pilot: World, unknown: Integers, items: int | None, rng: np.random.Generator) -> World:
    """One world that the pilot allows.

    A bound is often set in a gap between the arms, which a pilot is too noisy to show. So in some
    worlds an arm is drawn again until it clears the boundary, by up to its standard error.
    """
    seen = np.split(pilot.table.values, pilot.table.starts[1:-1])
    known = np.setdiff1d(np.arange(len(pilot.arms)), unknown)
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


def _world(pilot: World, arms: list[Floats]) -> World:
    arms = _in_trend(pilot, arms) if pilot.ordering else arms
    population = Resampled(np.vstack(arms), np.cumsum([0, *map(len, arms)]))
    return dataclasses.replace(pilot, population=population)


def _nearest(pilot: World, arm: int, known: Integers) -> Integers:
    """Those of the `known` arms that this one may be like. Without trends, that is any."""
    if (ordering := pilot.ordering) is None:
        return known
    steps = np.abs(ordering.ranks[known] - ordering.ranks[arm]).sum(axis=1)
    steps[ordering.groups[known] != ordering.groups[arm]] += len(ordering.ranks)
    return np.asarray(known[steps == steps.min()])


def _in_trend(pilot: World, arms: list[Floats]) -> list[Floats]:
    """A world in which the trends hold: along each line, every quantile is put in its order."""
    assert pilot.ordering is not None
    size = int(np.median(list(map(len, arms))))
    values = np.stack([own[np.arange(size) * len(own) // size] for own in arms])
    for trend in pilot.criteria.trends:
        if trend.quantity:  # A ratio or a percentile is left as the pilot has it.
            continue
        column = values[..., pilot.columns.index(trend.metric)]
        places = column.argsort(axis=1, kind="stable")
        quantiles = np.take_along_axis(column, places, axis=1)
        for line in pilot.ordering.lines(pilot.ordering.axes.index(trend.param)):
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
