"""The paper's hardness measures and error bounds. docs/research.md lists where they differ from it.

The upper bounds exceed 1 at practical budgets: they are theory, and never a study's guarantee.
"""

import math

import numpy as np

from feasarm import checks
from feasarm.checks import Floats
from feasarm.errors import InputError
from feasarm.regions.polyhedron import Polyhedron
from feasarm.simulation.problem import Problem, world_of
from feasarm.text import listing, quote, suggest

__all__ = ["BOUNDS", "budget_for", "gaps", "hard_problems", "hardness", "hardness2", "log_bound"]

BOUNDS = ("lower", "oracle", "md-apt", "md-sar", "md-ucbe")


def gaps(problem: Problem) -> Floats:
    """Each arm's Δ: the tolerance plus the distance from its mean to the boundary."""
    return world_of(problem).gaps.copy()


def hardness(problem: Problem) -> float:
    """H, the sum of Δ⁻²."""
    with np.errstate(divide="ignore"):
        return float((world_of(problem).gaps ** -2.0).sum())


def hardness2(problem: Problem) -> float:
    """H2, the largest i·Δ₍ᵢ₎⁻², with the gaps ascending."""
    with np.errstate(divide="ignore"):
        return float(
            (np.arange(1, len(problem.arms) + 1) * np.sort(world_of(problem).gaps) ** -2.0).max()
        )


def log_bound(problem: Problem, bound: str, budget: float, *, scale: float | None = None) -> float:
    """The natural log of one of `BOUNDS` on the error probability.

    `scale` is the sub-Gaussian R, by default the problem's own. "md-ucbe" is at the largest `a`
    that its theorem covers. "lower" holds for the worst of the unit-variance `hard_problems`.
    Below a budget of 2K an upper bound says nothing, and is infinite.
    """
    if bound not in BOUNDS:
        raise InputError(f"There is no bound {quote(bound)}. {suggest(str(bound), BOUNDS)}")
    T = checks.real("budget", budget, 1)
    K, D = world_of(problem).points.shape
    H = hardness(problem)
    if bound == "lower":
        return -13 * T / H - 25 * D * math.log(48 * (math.log(T) + 1) * K * D)
    if T < 2 * K:
        return math.inf
    R = _own_scale(problem) if scale is None else checks.positive("scale", scale)
    net = math.log(2 * K) + D * math.log(5)
    log_c = net + math.log(math.log(T) + 1)
    if bound == "oracle":  # under a tolerance, half of Δ is enough to err (Lemma 3)
        criteria = world_of(problem).criteria
        tolerant = criteria.tolerance or criteria.banded
        return net - T / ((32 if tolerant else 8) * R**2 * H)
    if bound == "md-apt":
        return log_c - T / (1296 * R**2 * H)
    if bound == "md-ucbe":
        return log_c - 25 / 36 * (T - K) / H / (1600 * R**2)
    rate, logbar = (T - K) / (R**2 * hardness2(problem)), 0.5 + (1 / np.arange(2, K + 1)).sum()
    ranking = math.log(4 * K**3) + D * math.log(5) - rate / (512 * logbar)
    return float(np.logaddexp(log_c - rate / (1296 * math.log(2 * K)), ranking))


def budget_for(problem: Problem, bound: str, error: float, *, scale: float | None = None) -> float:
    """The least budget at which the bound is at most `error`; infinite if there is none."""
    target = math.log(checks.probability("error", error))
    low, high = 0, 1
    while log_bound(problem, bound, high, scale=scale) > target:
        low, high = high, 2 * high
        if high > 1e200:
            return math.inf
    while high - low > 1:
        middle = (low + high) // 2
        enough = log_bound(problem, bound, middle, scale=scale) <= target
        low, high = (low, middle) if enough else (middle, high)
    return high


def hard_problems(problem: Problem) -> list[Problem]:
    """The K + 1 problems of the lower bound: unit-variance normal arms, all of one hardness.

    The first has the problem's means, which must all lie inside a polyhedron by more than the
    tolerance. Problem i + 1 reflects arm i through its nearest face.
    """
    criteria, means = world_of(problem).criteria, world_of(problem).points
    region, tolerance = criteria.region, criteria.tolerance
    if not isinstance(region, Polyhedron) or criteria.indicators or criteria.banded:
        raise InputError("The hard problems need a polyhedron over plain means, without ±.")
    if (outside := world_of(problem).distances >= -tolerance).any():
        names = listing(problem.arms[at] for at in np.flatnonzero(outside))
        raise InputError(f"Every mean must lie inside by more than the tolerance, unlike {names}.")
    slacks, variants = region.b - means @ region.A.T, [means]
    for arm, face in enumerate(slacks.argmin(axis=1)):
        variants.append(means.copy())
        variants[-1][arm] += 2 * slacks[arm, face] * region.A[face]
    return [
        Problem.gaussian(each, 1.0, require=region, metrics=criteria.metrics, tolerance=tolerance)
        for each in variants
    ]


def _own_scale(problem: Problem) -> float:
    """Each indicator is ½-sub-Gaussian, and may depend on the rest in any way."""
    world = world_of(problem)
    own = world.population.sub_gaussian(world.drawn)
    return max(own + len(world.criteria.indicators) / 2, 1e-100)
