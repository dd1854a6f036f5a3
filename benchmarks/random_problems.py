"""Randomly drawn problems, on which `auto` is tuned. None comes from the benchmark set."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

import feasarm as fa

ROWS = 400  # of each arm


def draw(seed):
    table, keywords = draw_table(seed)
    return fa.Problem.from_table(table, **keywords)


def draw_table(seed, gap=True):
    """A table with 2 to 1,000 arms and 1 to 7 metrics, in a normal copula; and its question."""
    rng = np.random.default_rng([2018, seed])
    most = 1000 if rng.random() < 0.1 else 80
    arms = round(np.exp(rng.uniform(np.log(2 if rng.random() < 0.4 else 8), np.log(most))))
    metrics = rng.choice([1, 2, 2, 3, 3, 4, 5, 7])
    tolerance = rng.choice([0, 0, 1]) * rng.uniform(0.03, 0.2)
    effects = _effects(rng, arms, metrics, gap)
    correlation = rng.choice([0, 0, 0.3, 0.7]) * rng.choice([1, 1, -1 / metrics])
    covariance = correlation + (1 - correlation) * np.eye(metrics)
    noise = rng.multivariate_normal(np.zeros(metrics), covariance, (arms, ROWS))
    ranks = (noise.argsort(axis=1).argsort(axis=1) + 0.5) / ROWS

    plain = rng.random() < 0.3  # normal, in equal units, and with a Euclidean tolerance
    columns, require = {"arm": np.arange(arms).repeat(ROWS)}, []
    for j in range(metrics):
        sign, kind = rng.choice([1, 1, -1]), _plain if plain else rng.choice(_KINDS)
        values, bound, spread = kind(rng, sign * effects[:, [j]], ranks[:, :, j])
        unit = 1 if plain else 10 ** rng.uniform(-3, 3)
        band = f" ± {unit * tolerance * spread}" if tolerance and not plain else ""
        columns[f"m{j}"] = unit * values.ravel()
        require.append(f"m{j} {'<=' if sign > 0 else '>='} {unit * bound}{band}")
    return pd.DataFrame(columns), {"arm": "arm", "require": require, "tolerance": tolerance * plain}


def _effects(rng, arms, metrics, gap):
    """Each arm's excess over each bound, in standard deviations. A `gap` clears the boundary."""
    shared, signs = rng.uniform(0, 1), rng.choice([1, 1, -1], metrics)
    effects = shared**0.5 * rng.normal(size=(arms, 1)) * signs
    effects += (1 - shared) ** 0.5 * rng.normal(size=(arms, metrics))
    effects *= rng.uniform(0.3, 1.2) * np.exp(rng.normal(0, 0.4, metrics))
    effects *= max(1, arms / 60) ** 0.4
    effects -= np.quantile(effects.max(axis=1), rng.uniform(0.1, 0.7))
    floor = gap * rng.uniform(0.05, 0.15) * max(1, arms / 30) ** 0.25
    worst = effects.max(axis=1, keepdims=True)
    return effects + np.where(np.abs(worst) < floor, np.where(worst > 0, floor, -floor), 0)


# Each kind of metric gives its values, its bound, and about its spread at that bound.
def _plain(rng, effect, rank):
    return effect + ndtri(rank), 0, 1


def _unequal(rng, effect, rank):
    return (effect + ndtri(rank)) * np.exp(rng.normal(0, 0.4, effect.shape)), 0, 1


def _skewed(rng, effect, rank):
    """Log-normal, with a spread that grows with the mean."""
    shape = rng.uniform(0.3, 1.1) * np.exp(rng.normal(0, 0.2, effect.shape))
    values = np.exp(shape * ndtri(rank))
    values /= values.mean(axis=1, keepdims=True)
    spread = values.std(axis=1, keepdims=True)
    return values * np.exp(effect * spread), 1, np.median(spread)


def _binary(rng, effect, rank):
    bound = rng.choice([0.021, 0.051, 0.101, 0.301, 0.501, 0.801, 0.951])
    angle = np.clip(np.arcsin(bound**0.5) + effect / 2, 0.03, np.pi / 2 - 0.03)
    return 1.0 * (rank > 1 - np.sin(angle) ** 2), bound, (bound * (1 - bound)) ** 0.5


_KINDS = [_unequal, _skewed, _binary]
