"""Requirements that nothing could meet together."""

import itertools
import math
from collections.abc import Iterable

from feasarm.limits import within_limit
from feasarm.regions.polyhedron import refuse_empty
from feasarm.requirements.conditions import Condition, Quantity, span
from feasarm.requirements.criteria import Ranges
from feasarm.requirements.forms import Form, dense
from feasarm.text import quote


def refuse_clash(conditions: list[Condition], ranges: Ranges) -> None:
    """Look for a clash in the user's own terms, where each percentile and ratio is a variable.

    The conditions must all be on one slice.
    """
    columns: dict[str | Quantity, int] = {}
    forms, labels = [], []

    def add(terms: Iterable[tuple[str | Quantity, float]], offset: float, label: str) -> None:
        placed = tuple((columns.setdefault(key, len(columns)), weight) for key, weight in terms)
        forms.append(Form(placed, offset))
        labels.append(label)

    for each in conditions:
        terms = each.quantity.weights if each.quantity.kind == "mean" else ((each.quantity, 1.0),)
        add(((key, each.sign * w) for key, w in terms), each.sign * each.bound, quote(each.text))
    within_limit("metrics", len(columns), "Each percentile and ratio counts as one.")
    percentiles = sorted(
        (key for key in columns if isinstance(key, Quantity) and key.percent),
        key=lambda quantity: (quantity.weights, quantity.denominator, quantity.percent),
    )
    for lower, higher in itertools.pairwise(percentiles):
        if (lower.weights, lower.denominator) == (higher.weights, higher.denominator):
            add([(lower, 1), (higher, -1)], 0, f"the fact that {lower.label} <= {higher.label}")
    ranged: list[str | Quantity] = [key for key in columns if isinstance(key, str)]
    ranged += [each for each in percentiles if not each.compared]
    for key in ranged:
        name = key if isinstance(key, str) else key.metrics[0]
        low, high = span(((name, 1.0),), ranges)
        for sign, end in ((-1, low), (1, high)):
            if math.isfinite(end):
                add([(key, sign)], sign * end, f"the range {low:g} to {high:g} of {quote(name)}")
    refuse_empty(*dense(forms, len(columns)), labels)
