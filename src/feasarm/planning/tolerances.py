"""The tolerances that a plan suggests."""

import numpy as np

from feasarm.planning import worlds
from feasarm.requirements.compiling import relaxed
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.forms import dense
from feasarm.simulation.world import World

_TOLERANCE = 0.1  # standard deviations


def suggest_tolerances(pilot: World) -> tuple[dict[str, float], Criteria | None]:
    """A tenth of one measurement's usual spread, to one figure, for each bound that has none."""
    criteria, spread = pilot.criteria, np.median(worlds.covariances(pilot), axis=0)
    if criteria.tolerance or not (criteria.faces or criteria.curved):
        return {}, None
    if criteria.curved:
        amount = float(f"{_TOLERANCE * spread.diagonal().mean() ** 0.5:.1g}")
        return {repr(criteria.region): amount}, relaxed(criteria, [amount])
    rows, amounts = dense([face.nominal for face in criteria.faces], criteria.width)[0], []
    means = dict(zip(criteria.metrics, pilot.points.T, strict=False))
    for condition, row in zip(criteria.conditions, rows, strict=True):
        quantity = condition.quantity
        if quantity.percent and quantity.compared:
            amounts.append(condition.tolerance)
            continue
        if quantity.percent:  # in the metric's units, not the indicator's
            row = np.eye(criteria.width)[criteria.metrics.index(quantity.metrics[0])]
        below = sum(weight * means[name].mean() for name, weight in quantity.denominator) or 1
        amount = _TOLERANCE * max(row @ spread @ row, 0) ** 0.5 / below
        amounts.append(condition.tolerance or float(f"{amount:.1g}"))
    new = {c.text: x for c, x in zip(criteria.conditions, amounts, strict=True) if x != c.tolerance}
    return new, relaxed(criteria, amounts) if new else None
