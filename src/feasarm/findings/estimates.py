"""Each arm's estimate and interval of a quantity, in the user's terms."""

import numpy as np

from feasarm.checks import Floats
from feasarm.engine.snapshot import Snapshot
from feasarm.evidence import intervals
from feasarm.findings.history import History
from feasarm.requirements.conditions import Quantity, span


def estimate(quantity: Quantity, rows: History, upper: bool) -> Floats:
    """NaN without data. Where a percentile falls between two values, `upper` takes the lower.

    That is the one which meets an upper bound exactly when the face does.
    """
    if _is_of_repeats(quantity, rows):
        return _percentile_of_repeats(quantity, rows, upper)
    values, below = rows.combine(quantity)
    if quantity.kind == "mean":
        return rows.means(values)
    if quantity.kind == "ratio":
        with np.errstate(all="ignore"):
            return rows.means(values) / rows.means(below)
    counts = rows.tally(~np.isnan(values))
    past = np.floor(counts * quantity.share_past(1 if upper else -1) + 1e-9).astype(np.int64)
    rank = counts - 1 - past if upper else past
    return np.append(rows.ranked(values), np.nan)[np.where(counts, rows.starts[:-1] + rank, -1)]


def _is_of_repeats(quantity: Quantity, rows: History) -> bool:
    """A percentile of pairs is not, since only the repeats' means make a pair."""
    return bool(quantity.percent and rows.repeats and not quantity.compared)


def _percentile_of_repeats(quantity: Quantity, rows: History, upper: bool) -> Floats:
    """Of the rows behind these items, with each item weighing the same."""
    raw, sign = rows.repeats, 1 if upper else -1
    assert raw is not None
    keys, values = raw.keys, sign * raw.columns[quantity.metrics[0]]
    kept = np.flatnonzero(np.isin(keys, rows.keys) & ~np.isnan(values))
    kept = kept[np.lexsort((-values[kept], raw.arms[kept]))]
    _, item, sizes = np.unique(keys[kept], return_inverse=True, return_counts=True)
    arms, weights = raw.arms[kept], 1 / sizes[item]
    totals = np.bincount(arms, weights, rows.count)
    # The most extreme value with more than the allowed share at it or past it.
    wanted = totals.cumsum() - totals + totals * quantity.share_past(sign) + 1e-6
    places = np.where(totals > 0, weights.cumsum().searchsorted(wanted), -1)
    return sign * np.append(values[kept], np.nan)[places]


def interval(
    quantity: Quantity, rows: History, snapshot: Snapshot, value: Floats, stream: int
) -> tuple[Floats, Floats]:
    """Around `value`, from the weighed rows. Each end is as sure as the test that it would win."""
    items, blocks = snapshot.design.populations[:, stream], snapshot.design.block_sizes[:, stream]
    criteria, proofs = snapshot.design.criteria, snapshot.proofs
    batches = criteria.batches
    own = [(face, criteria.conditions[face]) for face in criteria.faces_of.get(quantity, ())]
    faces = [face for face, _ in own]
    ranges = proofs.ranges if not own or proofs.bets[faces].any() else criteria.ranges
    rows = rows.where(~rows.missing(quantity, quantity.where in criteria.excused))
    known = rows.known if rows.known is not None and items.min() < np.inf else np.zeros(0, bool)
    (values, aid), limits = rows.combine(quantity), span(quantity.weights, ranges)
    least, most = span(quantity.denominator, ranges) if quantity.kind == "ratio" else (1.0, 1.0)
    if quantity.percent and quantity.denominator:
        limits = (-np.inf, np.inf)
    kind = {"mean": intervals.MEAN, "ratio": intervals.RATIO}.get(
        quantity.kind, intervals.PERCENTILE
    )
    ends, hidden, allowed = [], _hidden(quantity, rows, snapshot), snapshot.design.levels
    if own:  # Only a face that looks broken has an end at the level of its failing test.
        failing = np.where(snapshot.faces["violated"], allowed.failing, allowed.passing[:, None])
    for sign in (-1.0, 1.0):
        sample = intervals.Sample(
            kind=kind,
            values=sign * values,
            aid=rows.ranked(sign * values) if quantity.percent else aid,
            starts=rows.starts,
            hidden=hidden,
            blocks=np.ascontiguousarray(blocks),
            low=min(sign * limit for limit in limits),
            high=max(sign * limit for limit in limits),
            aid_low=max(float(least), 0.0),
            aid_high=float(most),
            overlap=batches.overlap
            if batches and (batches.overlap or not quantity.percent)
            else -1.0,
            known=known if known.any() else known[:0],
            share=quantity.share_past(sign) if quantity.percent else 0.0,
        )
        levels, proven = allowed.passing, np.full(rows.count, np.inf)
        for face, each in own:
            passes = each.sign == sign
            if not passes:
                levels = np.minimum(levels, failing[:, face])
            # The tests hold at all times at once, so what one has proved still bounds the interval.
            bound = sign * (each.lenient_bound if passes else each.strict_bound)
            won = (proofs.passed if passes else proofs.failed)[:, face]
            proven = np.where(won, np.minimum(proven, bound), proven)
        end = np.full(rows.count, np.inf)  # an average of repeats has no rank to search by
        if not _is_of_repeats(quantity, rows):
            end = intervals.upper_ends(
                sample._replace(for_a_gate=snapshot.design.clears),
                levels,
                np.ascontiguousarray(items),
            )
        ends.append(sign * np.minimum(np.fmax(end, sign * value), proven))
    # With no declared floor, an interval is approximate, and may as well keep to what was seen.
    if limits[0] == -np.inf and len(quantity.weights) == 1 and not (values < 0).any():
        ends[0] = np.where(value >= 0, np.maximum(ends[0], 0.0), ends[0])
    return ends[0], ends[1]


def _hidden(quantity: Quantity, rows: History, snapshot: Snapshot) -> Floats:
    """For each arm, how far the terms that have never varied could move a sum and a denominator."""
    hidden, proofs = np.zeros((2, rows.count)), snapshot.proofs
    if len(quantity.columns) == 1 or not proofs.constants.size:
        return hidden
    share = np.maximum(-np.log(snapshot.design.levels.passing), 3) / np.diff(rows.starts).clip(1)
    for total, weights in zip(hidden, (quantity.weights, quantity.denominator), strict=True):
        for name, weight in weights:
            value = proofs.constants[:, snapshot.design.criteria.columns.index(name)]
            low, high = proofs.ranges[getattr(name, "metric", name)]
            limited = high - low < np.inf
            size = high - low if limited else np.where(value == 0, np.inf, np.abs(value))
            total += np.where(np.isnan(value), 0.0, abs(weight) * size * share)
    return hidden
