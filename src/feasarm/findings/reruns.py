"""How much another pass over the same items could differ, where a verdict used them all."""

import numpy as np

from feasarm.checks import Floats
from feasarm.engine.snapshot import Snapshot
from feasarm.findings.history import History
from feasarm.requirements.conditions import Quantity

_TWO_PASSES = 1.96 * 2**0.5  # standard errors within which two passes agree 19 times in 20


def rerun_margins(snapshot: Snapshot, rows: History) -> dict[str, float]:
    """By label, the margin of the arms that have used every item. It is empty if none has.

    One pass cannot tell noise from the differences between items, so all is taken to be noise.
    """
    design, criteria = snapshot.design, snapshot.design.criteria
    arms = np.flatnonzero(snapshot.exhausted & snapshot.rests_on & (snapshot.whole > 1))
    if design.is_sample or not len(arms):
        return {}
    asked = [criteria.objective.quantity] if criteria.objective and criteria.score else []
    margins = {}
    for each in dict.fromkeys([*asked, *(each.quantity for each in criteria.conditions)]):
        own = rows.of_items(criteria.members[each.where]) if each.where else rows
        own = own.paired_with(design.baseline, criteria.compared) if each.compared else own
        top, bottom = own.combine(each)
        spans = (slice(own.starts[arm], own.starts[arm + 1]) for arm in arms[:50])
        found = [
            _margin(each, top[span], np.broadcast_to(bottom, top.shape)[span]) for span in spans
        ]
        margins[each.label] = max(found)
    return margins


def _margin(quantity: Quantity, top: Floats, bottom: Floats) -> float:
    top, bottom = top[known := np.isfinite(top)], bottom[known]
    if len(top) < 2:
        return 0.0
    if quantity.percent:
        share = quantity.percent / 100
        reach = _TWO_PASSES * (share * (1 - share) / len(top)) ** 0.5
        return float(
            np.diff(np.quantile(top, np.clip(share + reach * np.arange(-1, 2), 0, 1))).max()
        )
    if quantity.kind == "ratio" and (scale := np.nanmean(bottom)):
        top = (top - top.mean() / scale * bottom) / scale
    return float(_TWO_PASSES * np.nanstd(top) / len(top) ** 0.5)
