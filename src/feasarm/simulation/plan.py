"""What budget a study will need, before it is spent."""

import math
import os
import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from feasarm import checks
from feasarm.checks import Floats
from feasarm.errors import FeasarmWarning, InputError
from feasarm.regions.criteria import Criteria, Require, compile_criteria
from feasarm.regions.forms import dense
from feasarm.report.data import strict
from feasarm.report.progress import progress_bar
from feasarm.simulation import worlds
from feasarm.simulation.needs import Needs
from feasarm.simulation.populations import Rows
from feasarm.simulation.problem import Problem
from feasarm.strategies.auto import Auto
from feasarm.strategies.uniform import Uniform
from feasarm.tables.measurements import read_measurements
from feasarm.text import listing, number, plural, printable

COVERAGE = 0.9
_WORLDS, _FEW_ROWS = 59, 10  # the 3rd and the 57th of 59 hold another one nine times in ten
_TOLERANCE = 0.1  # standard deviations, for the suggestion


class Range(NamedTuple):
    """A budget: its median, between ends that hold it nine times in ten. Any may be infinite."""

    low: float
    typical: float
    high: float


@dataclass(frozen=True)
class Plan:
    """Budgets are totals, in measurements or in `cost`. Printing a plan gives it in words.

    Attributes:
        budget: for the answer to be wrong with a chance of at most `error`, under `auto`.
        uniform_budget: the same under equal allocation, and `saving`, the usual ratio of the two.
        settle_budget: to settle every arm at `confidence`.
        shares: the arms that would take most of that, dearest first, with their shares.
        tolerances: a modest ± for each requirement that has none. With them, the budgets would
            be `tolerant_budget` and `tolerant_settle_budget`.
        spent: by the study so far, if the plan is for one.
    """

    error: float
    confidence: float
    cost: str | None
    budget: Range
    uniform_budget: Range
    saving: float | None
    settle_budget: Range
    shares: dict[str, float]
    tolerances: dict[str, float]
    tolerant_budget: Range | None
    tolerant_settle_budget: Range | None
    spent: float | None

    def to_dict(self) -> dict[str, Any]:
        """As strict JSON, in which an infinite budget is None."""
        parts = {key: v._asdict() if isinstance(v, Range) else v for key, v in vars(self).items()}
        return strict(parts | {"coverage": COVERAGE})

    def __str__(self) -> str:
        goals = (f"a {100 * self.error:g}% chance of any wrong arm", "every arm to settle")
        lines = [
            f"For {goals[0]}: {self._words(self.budget)}.",
            f"  By equal allocation: {self._words(self.uniform_budget)}"
            + (f"; usually {self.saving:.1f} times as much." if self.saving else "."),
            f"For {goals[1]} at {100 * self.confidence:g}%: {self._words(self.settle_budget)}.",
            f"  Most goes to {listing(f'{n} ({share:.0%})' for n, share in self.shares.items())}.",
        ]
        if self.tolerant_budget and self.tolerant_settle_budget:
            bands = (f"{text} ± {amount:g}" for text, amount in self.tolerances.items())
            lines += [
                f"If either answer will do near a bound, as in {listing(bands)}:",
                f"  For {goals[0]}: {self._words(self.tolerant_budget)}.",
                f"  For {goals[1]}: {self._words(self.tolerant_settle_budget)}.",
            ]
        if self.spent is not None:
            lines.append(f"These are totals, of which {number(self.spent)} is spent.")
        if self.budget.low < self.budget.high:
            lines.append(
                f"Each range holds the true need about {COVERAGE:.0%} of the time. It is wide "
                "when the pilot cannot tell how near a bound an arm lies."
            )
        return "\n".join(map(printable, lines))

    def _words(self, budget: Range) -> str:
        low, typical, high = (number(float(f"{each:.2g}")) for each in budget)
        if budget.typical == math.inf:
            chance = "no" if budget.low == math.inf else "probably no"
            return f"{chance} budget will do, since an arm sits on a bound"
        amount = f"about {typical} {self.cost or 'measurements'}"
        if budget.high == math.inf:
            return f"{amount} (from {low}; possibly no budget will do)"
        return f"{amount} ({low} to {high})" if budget.low < budget.high else amount


def plan(
    source: Any,
    *,
    arm: str | Sequence[str] | None = None,
    require: Require | None = None,
    error: float = 0.05,
    confidence: float | None = None,
    cost: str | None = None,
    items: int | None = None,
    tolerance: float = 0.0,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    metrics: Sequence[str] | None = None,
    seed: int = 0,
    progress: bool | None = None,
    **reading: str | None,
) -> Plan:
    """Simulate the study ahead, in many worlds that the evidence so far allows.

    Args:
        source: a pilot table (with `arm` and `require`), a `Study` under way, or guessed means
            as a `Problem`, which are taken as true.
        error: the chance of any wrong arm that you can accept.
        items: the size of a finite test set, which caps what an arm can take.

    A study supplies its own `confidence`, `cost` and `items`. The rest is as for `Study`.
    """
    error, seed, spent = checks.probability("error", error), checks.whole("seed", seed), None
    if error < 0.002:
        raise InputError(f"An error of {error:g} is too rare to simulate. Give 0.002 or more.")
    if isinstance(source, Problem) or hasattr(source, "_pilot"):
        if any([arm, require, tolerance, ranges, metrics, *reading.values()]):
            raise InputError("A study or a problem has its own arms and requirements: give none.")
    elif arm is None or require is None:
        raise InputError("To plan from a pilot table, give arm and require too.")
    if isinstance(source, Problem):
        if items is not None:
            raise InputError("items needs a pilot table or a study, not guessed means.")
        pilot = source
    elif hasattr(source, "_pilot"):
        read, spec, spent = source._pilot()
        confidence, cost = confidence or spec.confidence, cost or spec.cost
        items = items or (spec.items and len(spec.items))
        pilot = _checked(Problem._from_rows(read, spec.criteria, cost), read.arms)
    else:
        criteria = compile_criteria(require or (), metrics, tolerance, ranges)
        read = read_measurements(source, arm or (), criteria, cost=cost, reading=reading)
        pilot = _checked(Problem._from_rows(read, criteria, cost), read.arms)
    confidence = checks.probability("confidence", 0.95 if confidence is None else confidence)
    items = (
        None if items is None or checks.whole("items", items, 1) > worlds.MOST_ITEMS else int(items)
    )
    if not worlds.prices(pilot, cost).sum() > 0:
        raise InputError(f"Every measurement has a {cost} of 0, so plan without a cost.")

    count = 1 if pilot is source else _WORLDS
    runs, stop = round((3 if count > 1 else 20) / min(error, 0.05)), np.zeros(1, np.int64)
    tolerances, relaxed = _suggest_tolerances(pilot)

    def explore(index: int) -> tuple[list[float], Floats]:
        world = (
            worlds.redraw(pilot, items, np.random.default_rng([seed, index]))
            if count > 1
            else pilot
        )
        needs = Needs(world, cost, items is not None, (seed, index), stop)
        each = needs.to_settle(confidence, runs // 20)
        found = [*(needs.for_error(rule, error, runs) for rule in (Auto(), Uniform())), each.sum()]
        if relaxed:
            world = Problem(world._population, world.arms, world._columns, relaxed)
            needs = Needs(world, cost, items is not None, (seed, index), stop)
            found += [
                needs.for_error(Auto(), error, runs),
                needs.to_settle(confidence, runs // 20).sum(),
            ]
        return found, np.minimum(each, 1e200) / np.minimum(each, 1e200).sum()

    explored = []
    with ThreadPoolExecutor(os.cpu_count()) as pool, progress_bar(progress, count) as update:
        try:
            for outcome in pool.map(explore, range(count)):
                explored.append(outcome)
                update(len(explored), f"{plural(len(explored), 'world')} simulated")
        finally:
            stop.fill(1)
    budgets, shares = np.array([each for each, _ in explored]), np.mean([s for _, s in explored], 0)
    tail = round((count + 1) * (1 - COVERAGE) / 2)
    ranked = np.sort(budgets if cost else np.ceil(budgets), axis=0)[[tail - 1, count // 2, -tail]]
    budget, uniform, settle, *tolerant = (Range(*each) for each in ranked.T.tolist())
    both = budgets[np.isfinite(budgets[:, :2]).all(axis=1)]
    dearest = [
        at for at in np.argsort(-shares, kind="stable")[:5] if shares[at] >= 0.1 * shares.max()
    ]
    return Plan(
        error=error,
        confidence=confidence,
        cost=cost,
        budget=budget,
        uniform_budget=uniform,
        saving=float(np.median(both[:, 1] / both[:, 0])) if len(both) else None,
        settle_budget=settle,
        shares={pilot.arms[at]: float(shares[at]) for at in dearest},
        tolerances=tolerances,
        tolerant_budget=tolerant[0] if tolerant else None,
        tolerant_settle_budget=tolerant[1] if tolerant else None,
        spent=spent,
    )


def _checked(pilot: Problem, arms: Sequence[str]) -> Problem:
    assert isinstance(pilot._population, Rows)
    counts = dict(zip(pilot.arms, np.diff(pilot._population.starts), strict=True))
    if lacking := [name for name in arms if counts.get(name, 0) < 2]:
        raise InputError(f"A plan needs two whole results of each arm. Measure {listing(lacking)}.")
    if np.median(list(counts.values())) < _FEW_ROWS:
        note = f"Most arms have under {_FEW_ROWS} results, so the ranges may be too narrow."
        warnings.warn(note, FeasarmWarning, stacklevel=3)
    return pilot


def _suggest_tolerances(pilot: Problem) -> tuple[dict[str, float], Criteria | None]:
    """A tenth of one measurement's usual spread, to one figure, for each bound that has none."""
    criteria, spread = pilot._criteria, np.median(worlds.covariances(pilot), axis=0)
    if criteria.tolerance:
        return {}, None
    if criteria.curved:
        amount = float(f"{_TOLERANCE * spread.diagonal().mean() ** 0.5:.1g}")
        return {repr(criteria.region): amount}, criteria.relaxed([amount])
    rows, amounts = dense([face.nominal for face in criteria.faces], criteria.width)[0], []
    for condition, row in zip(criteria.conditions, rows, strict=True):
        quantity, means = (
            condition.quantity,
            dict(zip(criteria.metrics, pilot._points.T, strict=False)),
        )
        if quantity.percent:  # in the metric's units, not the indicator's
            row = np.eye(criteria.width)[criteria.metrics.index(quantity.metrics[0])]
        below = sum(weight * means[name].mean() for name, weight in quantity.denominator) or 1
        amount = _TOLERANCE * max(row @ spread @ row, 0) ** 0.5 / below
        amounts.append(condition.tolerance or float(f"{amount:.1g}"))
    new = {c.text: x for c, x in zip(criteria.conditions, amounts, strict=True) if x != c.tolerance}
    return new, criteria.relaxed(amounts) if new else None
