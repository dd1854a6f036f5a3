"""Slices that are too small ever to be settled, when the items are a sample."""

import math
from collections.abc import Iterator

import numpy as np

from feasarm.calling import option
from feasarm.engine.design import Design
from feasarm.evidence.forecast import fewest_ever
from feasarm.messages import warnings as say
from feasarm.text import listing, plural


def on_small_slices(design: Design) -> Iterator[str]:
    """It needs no results, so it can be said before anything is spent."""
    criteria = design.criteria
    if not design.is_sample or not design.confidence or not criteria.members:
        return
    level = design.levels.passing[0]
    ranges, small = criteria.column_ranges(), []
    # A metric with no range may yet turn out to be a boolean, which needs the fewest.
    as_binary = np.where(np.isinf(ranges).all(axis=1, keepdims=True), [0.0, 1.0], ranges)
    for condition, face in zip(criteria.conditions, criteria.faces, strict=True):
        size = design.stream_sizes[:, face.nominal.stream].max()
        low, high = face.lenient.span(as_binary)
        if not low < 0 < high:
            low, high = face.lenient.span(ranges)
        if condition.quantity.where and size < (least := fewest_ever(low, high, level)):
            small.append(f"{condition.name} ({plural(size, 'item')}, needs {math.ceil(least):,})")
    if small:
        yield say.SMALL_SLICES.format(slices=listing(small, 6), option=option("scope", "items"))
