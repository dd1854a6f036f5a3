"""Randomly drawn problems, on which `auto` is tuned. None comes from the benchmark set."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

import feasarm as fa

ROWS = 400  # of each arm in a table


def draw(seed):
    """A problem with 2 to 1,000 arms and 1 to 7 metrics."""
    rng = np.random.default_rng([2018, seed])
    most = 1000 if rng.random() < 0.1 else 80
    arms = round(np.exp(rng.uniform(np.log(2 if rng.random() < 0.4 else 8), np.log(most))))
    effects = _effects(rng, arms, rng.choice([1, 2, 2, 3, 3, 4, 5, 7]))
    correlation = rng.choice([0, 0, 0.3, 0.7]) * rng.choice([1, 1, -1 / effects.shape[1]])
    covariance = correlation + (1 - correlation) * np.eye(effects.shape[1])
    return (_normal if rng.random() < 0.4 else _table)(rng, effects, covariance)


def _effects(rng, arms, metrics):
    """Each arm's excess over each bound, in standard deviations; none is a hair from a verdict."""
    shared = rng.uniform(0, 1)
    effects = shared**0.5 * rng.normal(size=(arms, 1)) * rng.choice([1, 1, -1], metrics) + (
        1 - shared
    ) ** 0.5 * rng.normal(size=(arms, metrics))
    effects *= (
        rng.uniform(0.3, 1.2) * np.exp(rng.normal(0, 0.4, metrics)) * max(1, arms / 60) ** 0.4
    )
    effects -= np.quantile(effects.max(axis=1), rng.uniform(0.1, 0.7))
    floor = rng.uniform(0.05, 0.15) * max(1, arms / 30) ** 0.25
    worst = effects.max(axis=1, keepdims=True)
    return effects + np.where(np.abs(worst) < floor, np.where(worst > 0, floor, -floor), 0)


def _normal(rng, effects, covariance):
    """Equal units with a Euclidean tolerance, or mixed units and unequal spreads."""
    arms, metrics = effects.shape
    require = [f"x{j + 1} <= 0" for j in range(metrics)]
    if rng.random() < 0.5:
        tolerance = rng.choice([0, 0.1])
        return fa.Problem.gaussian(effects, cov=covariance, require=require, tolerance=tolerance)
    sd = 10 ** rng.uniform(-3, 3, metrics) * np.exp(rng.normal(0, 0.4, (arms, metrics)))
    cov = sd[:, :, None] * covariance * sd[:, None, :]
    return fa.Problem.gaussian(effects * sd, cov=cov, require=require)


def _table(rng, effects, covariance):
    """Normal, log-normal and 0/1 metrics, rare events included, tied by a normal copula."""
    arms, metrics = effects.shape
    noise = rng.multivariate_normal(np.zeros(metrics), covariance, (arms, ROWS))
    ranks = (noise.argsort(axis=1).argsort(axis=1) + 0.5) / ROWS
    columns, require = {"arm": np.arange(arms).repeat(ROWS)}, []
    for j in range(metrics):
        kind, sign = rng.choice(["normal", "skewed", "binary"]), rng.choice([1, 1, -1])
        effect, rank = sign * effects[:, [j]], ranks[:, :, j]
        if kind == "normal":
            bound, values = 0, (effect + ndtri(rank)) * np.exp(rng.normal(0, 0.3, (arms, 1)))
        elif kind == "skewed":
            shape = rng.uniform(0.3, 1.1) * np.exp(rng.normal(0, 0.2, (arms, 1)))
            values = np.exp(shape * ndtri(rank))
            values /= values.mean(axis=1, keepdims=True)
            bound, values = 1, values * np.exp(effect * values.std(axis=1, keepdims=True))
        else:
            bound = rng.choice([0.021, 0.051, 0.101, 0.301, 0.501, 0.801, 0.951])
            angle = np.clip(np.arcsin(bound**0.5) + effect / 2, 0.03, np.pi / 2 - 0.03)
            values = 1.0 * (rank > 1 - np.sin(angle) ** 2)
        columns[f"m{j}"] = values.ravel()
        require.append(f"m{j} {'<=' if sign > 0 else '>='} {bound}")
    return fa.Problem.from_table(pd.DataFrame(columns), arm="arm", require=require)
