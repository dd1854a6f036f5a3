"""A margin written with %, which is in hundredths of a unit, where a share was probably meant."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from feasarm.engine.snapshot import Snapshot
from feasarm.findings.history import History
from feasarm.requirements.conditions import Condition, baseline_of
from feasarm.requirements.percents import is_in_percent
from feasarm.text import number, printable, quote

_TRAP = "In {}, % means hundredths of one unit, but {} is {}. For a share of that, write {}."
Means = Mapping[str, Sequence[float]]  # each arm's estimate of each quantity


def on_objective(snapshot: Snapshot, means: Means, rows: History) -> Iterator[str]:
    objective = snapshot.design.criteria.objective
    if objective is None or not len(snapshot.chosen):
        return
    label, margin = objective.quantity.label, objective.tolerance
    level = means[label][snapshot.chosen[0]]
    is_share = all(_is_share(snapshot, rows, each) for each in objective.quantity.metrics)
    if _misleads(objective.text, margin, level, is_share, not objective.maximize):
        remedy = f"± {number(margin * abs(level), 2)}"
        yield _TRAP.format(quote(objective.text), f"the best {quote(label)}", number(level), remedy)


def from_the_baseline(snapshot: Snapshot, means: Means, rows: History) -> dict[Condition, str]:
    """The conditions that fall into the trap, each with its warning."""
    found = {}
    for each in snapshot.design.criteria.conditions:
        for metric in each.quantity.compared:
            level = means[metric][snapshot.design.baseline or 0]
            if _misleads(
                each.text, each.bound, level, _is_share(snapshot, rows, metric), each.upper
            ):
                remedy = f"{1 + each.bound:g} * {printable(baseline_of(metric))}"
                what = f"the baseline's {quote(metric)}"
                found[each] = _TRAP.format(quote(each.text), what, number(level), remedy)
    return found


def _is_share(snapshot: Snapshot, rows: History, metric: str) -> bool:
    values = (rows.repeats or rows).columns.get(metric, np.zeros(0))
    is_binary = ((values == 0) | (values == 1) | np.isnan(values)).all()
    return snapshot.proofs.ranges.get(metric) == (0, 1) or bool(is_binary)


def _misleads(text: str, margin: float, level: float, is_share: bool, is_capped: bool) -> bool:
    """Times and costs may lie from 0 to 1 as scores do, but of those less is better."""
    is_amount = not is_share and (is_capped or 2 * abs(margin) > abs(level))
    return margin != 0 and is_in_percent(text, margin) and (abs(level) > 1 or is_amount)
