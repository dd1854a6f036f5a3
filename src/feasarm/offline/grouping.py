"""Rows of a table that make one observation: an item's repeats, or neighbours that are alike."""

import dataclasses

import numpy as np

from feasarm.checks import Integers
from feasarm.findings.neighbours import block_sizes
from feasarm.offline.observations import Observations
from feasarm.requirements.averaging import averaged
from feasarm.tables.measurements import binary_columns
from feasarm.tables.results import Measurements
from feasarm.trial_keys import trial_key


def with_blocks(table: Observations, read: Measurements) -> Observations:
    """For a table with no items: with the size of its blocks, if its rows follow each other."""
    measured, even = read.in_order_of_measuring(), table
    if table.criteria.compares:
        even, measured = _evened(table, read, measured)
    blocks = block_sizes(even.criteria, even.baseline, even.history(measured), by_position=True)
    return (
        dataclasses.replace(even, blocks=blocks, measured=measured) if blocks.max() > 1 else table
    )


def _evened(
    table: Observations, read: Measurements, measured: Integers
) -> tuple[Observations, Integers]:
    """With neighbours averaged until all arms have as many rows on each slice, and their order.

    Rows that keep their order are paired from the start, which would leave out a longer arm's end.
    """
    cells = np.zeros(len(measured), np.int64)
    for members in table.criteria.members.values():
        cells = np.unique(2 * cells + np.isin(table.items, members), return_inverse=True)[1]
    rows = measured[cells[measured].argsort(kind="stable")]
    starts = np.flatnonzero(np.diff(trial_key(cells[rows], table.arms[rows]), prepend=-1))
    sizes, fewest = np.diff(starts, append=len(rows)), np.full(cells.max() + 1, len(rows))
    np.minimum.at(fewest, cells[rows[starts]], sizes)
    if (sizes == fewest[cells[rows[starts]]]).all():
        return table, measured
    ranks = np.arange(len(rows)) - starts.repeat(sizes)
    is_first = ranks * fewest[cells[rows]] % sizes.repeat(sizes) < fewest[cells[rows]]
    items = np.empty_like(rows)  # Each group of neighbours is named after its first row.
    items[rows] = rows[is_first][is_first.cumsum() - 1]
    note = "Candidates have unequal numbers of rows, so neighbouring rows were averaged."
    even = combined(dataclasses.replace(table, items=items), read)
    order = measured.argsort()[even.items].argsort()
    return dataclasses.replace(even, notes=(*table.notes, note)), order


def combined(table: Observations, read: Measurements) -> Observations:
    """With the rows of each arm and item averaged, if any has several."""
    keys = trial_key(table.arms, table.items)
    if np.diff(np.sort(keys)).all():
        return table
    order = np.lexsort((*table.rows.T, keys))  # so that no rounding depends on the file's order
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    counts, firsts, criteria = np.diff(starts, append=len(keys)), order[starts], table.criteria
    marks = binary_columns(read.columns, read.values) & {criteria.failure_mark}
    ranges = dict.fromkeys(table.booleans | marks, (0.0, 1.0)) | criteria.ranges
    criteria = dataclasses.replace(criteria, ranges=ranges)
    rows = averaged(criteria, table.rows[order], starts)
    note = f"Combined {len(keys):,} rows into {len(starts):,}, one for each candidate and item."
    if counts.min() < counts.max():
        note += (
            f" Their numbers are unequal, from {counts.min():,} to {counts.max():,} an item. If "
            "items were tried again until they passed, or different items share a name, that "
            "biases the means."
        )
    if (
        partly := table.failed.sum()
        - counts[np.logical_and.reduceat(table.failed[order], starts)].sum()
    ):
        note += f" Of the repeats of items that have a result, {partly:,} failed."
    return dataclasses.replace(
        table,
        criteria=criteria,
        arms=table.arms[firsts],
        items=table.items[firsts],
        rows=rows,
        failed=np.logical_and.reduceat(table.failed[order], starts),
        columns={},
        repeats=table.history(order),
        notes=(*table.notes, note),
    )
