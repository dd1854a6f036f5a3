"""Where a quantity's estimates, intervals and bounds fall on an axis."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from feasarm.checks import Floats
from feasarm.records import Bound, Findings, Verdict
from feasarm.regions.region import survey


def bounds_on(findings: Findings, label: str) -> list[Bound]:
    return [bound for bound in findings.bounds if bound.quantity == label]


def spans(arms: Sequence[Verdict], label: str) -> Floats:
    """Rows of estimates, low ends and high ends. NaN without data."""
    rows = [(arm.means[label], *arm.intervals.get(label, (None, None))) for arm in arms]
    return np.array(rows, np.float64).reshape(-1, 3).T


def excesses(arm: Verdict, bound: Bound) -> tuple[float, float]:
    """The least and the most by which the arm's interval is past this bound."""
    low, high = arm.intervals.get(bound.quantity, (-np.inf, np.inf))
    return (
        (low - bound.value, high - bound.value)
        if bound.upper
        else (bound.value - high, bound.value - low)
    )


def limits(arms: Sequence[Verdict], label: str, bounds: Sequence[Bound]) -> tuple[float, float]:
    """Every estimate and bound, with room for a usual interval: wide ones run off the edge."""
    values, lows, highs = spans(arms, label)
    points = [*values[np.isfinite(values)], *(bound.value for bound in bounds)] or [0.0]
    low, high = min(points), max(points)
    widths = (highs - lows)[np.isfinite(highs - lows)]
    usual = float(np.median(widths)) / 2 if len(widths) else 0.0
    margin = np.clip(usual, 0.06 * (high - low), (high - low) / 2 or np.inf) or 0.1 * abs(high) or 1
    least = 0.06 * (high - low) or margin  # past the last interval's end there is nothing to show
    below = np.clip(low - np.fmin.reduce(lows, initial=low), least, margin)
    above = np.clip(np.fmax.reduce(highs, initial=high) - high, least, margin)
    return float(low - below), float(high + above)


def allowed(bounds: Sequence[Bound], low: float, high: float) -> tuple[float, float]:
    """The part of an axis that meets these bounds."""
    return (
        max([low, *(bound.value for bound in bounds if not bound.upper)]),
        min([high, *(bound.value for bound in bounds if bound.upper)]),
    )


def variables(bound: Bound) -> dict[str, float]:
    """The bound's quantity as a weighted sum of what can be an axis."""
    return dict(bound.weights) or {bound.quantity: 1.0}


def plane_axes(findings: Findings) -> list[str]:
    """The two quantities that limit the most arms; only one if there is no other.

    An objective goes against the requirement that is closest for the choice.
    """
    if findings.goal and (objective := findings.goal.quantity):
        return [*_closest(findings, objective), objective]
    limiting, scores = Counter(arm.limiting for arm in findings.verdicts), Counter[str]()
    for bound in findings.bounds:
        scores.update(dict.fromkeys(variables(bound), 1 + limiting[bound.requirement]))
    best = dict(scores.most_common(2))
    return [label for label in scores if label in best] or list(findings.metrics[:2])


def _closest(findings: Findings, objective: str) -> list[str]:
    limits = Counter(arm.limiting for arm in findings.verdicts)
    own = {arm.limiting for arm in findings.verdicts if arm.name in findings.chosen}
    bounds = [bound for bound in findings.bounds if bound.quantity != objective]
    bounds.sort(key=lambda bound: (bound.requirement not in own, -limits[bound.requirement]))
    return [bound.quantity for bound in bounds[:1]]


def is_in_percent(findings: Findings, label: str) -> bool:
    """As its bound was written; and so is a metric whose difference from the baseline was."""
    return any(
        bound.in_percent
        for bound in findings.bounds
        if label == bound.quantity or label in bound.compared
    )


def excess_over(findings: Findings, grids: dict[str, Floats]) -> Floats:
    """Above 0 outside the region, on a plane. Requirements on other quantities are left out.

    A curved region cannot be parted so, and is cut at the feasible arms' average of the others.
    """
    shape = next(iter(grids.values())).shape
    if findings.region is not None and grids.keys() <= set(findings.metrics):
        known = [arm for arm in findings.verdicts if arm.feasible is not None]
        arms = [arm for arm in known if arm.feasible] or known
        columns = [
            grids.get(name, np.full(shape, spans(arms, name)[0].mean() if arms else 0.0)).ravel()
            for name in findings.metrics
        ]
        return survey(findings.region, np.column_stack(columns))[0].reshape(shape)
    excesses = [np.full(shape, -1.0)]
    for bound in findings.bounds:
        weights = {bound.quantity: 1.0} if bound.quantity in grids else variables(bound)
        if weights.keys() <= grids.keys():
            value = np.sum([weight * grids[name] for name, weight in weights.items()], axis=0)
            excesses.append((value - bound.value) * (1 if bound.upper else -1) / np.ptp(value))
    return np.max(excesses, axis=0)
