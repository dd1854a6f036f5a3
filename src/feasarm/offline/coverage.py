"""The items that arms lack in a table, as after a run that was cut short."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from feasarm.calling import option
from feasarm.checks import Flags, Integers
from feasarm.engine.orders import twins
from feasarm.evidence import samples
from feasarm.limits import within_limit
from feasarm.messages import warnings as say
from feasarm.offline.observations import Observations
from feasarm.requirements.forms import FACTS, FAILED
from feasarm.tables.results import Measurements
from feasarm.text import listing


def with_gaps(table: Observations, read: Measurements, is_sample: bool) -> Observations:
    """Under scope="items" what an arm lacks is missing; else its items must look random."""
    names, criteria, count, notes = list(table.params), table.criteria, len(table.params), []
    # The items of a run that was cut short may be the easy ones, or the hard ones.
    aborted = np.array([name in read.faults and table.has_items for name in names])
    if read.tool and read.tool.tests:
        return _with_absent(table, False, _dropped(table))
    items = (
        table.items
        if table.has_items or read.likely_items is None
        else read.likely_items[table.items]
    )
    is_gappy = table.has_items and samples.has_gaps(table.arms, items, count)
    odd = np.zeros(count, bool)
    if is_sample if table.has_items else read.likely_items is not None:
        values, slices = table.rows[:, : len(criteria.metrics)], criteria.members.values()
        odd = samples.unlike(table.arms, items, values, count, slices if table.has_items else ())
    if unusual := list(itertools.compress(names, odd & ~aborted)):
        notes.append(say.UNLIKE.format(names=listing(unusual, 4)))
    unlike = odd | aborted
    if criteria.compared and unlike[table.baseline]:
        unlike[:] = True
    if empty := list(itertools.compress(names, table.sizes == 0)):
        notes.append(say.NO_ROWS.format(names=listing(empty, 4)))
    if is_gappy and (not is_sample or criteria.failure_mark in criteria.metrics):
        table = _with_absent(table, is_sample, _lacking(table))
    if criteria.compares:
        fullest = min(
            np.flatnonzero(table.sizes == table.sizes.max()).tolist(), key=names.__getitem__
        )
        reference = fullest if table.baseline is None else table.baseline
        notes += _on_pairing(names, table.arms, table.items if table.has_items else None, reference)
    return dataclasses.replace(table, notes=(*table.notes, *notes), unlike=unlike)


def _with_absent(table: Observations, is_sample: bool, lacking: Flags) -> Observations:
    """With a blank row for each item that an arm lacks.

    In a sample it may be a failure that left no row, which a bound on `failed` would excuse.
    """
    if not lacking.any():
        return table
    arms, items = np.nonzero(lacking)
    rows = np.full((len(arms), table.rows.shape[1]), np.nan)
    rows[:, -FACTS:], rows[:, FAILED] = 0.0, is_sample
    why = say.ABSENT_MAY_HAVE_FAILED if is_sample else say.ABSENT_ARE_BAD
    note = _on_gaps(list(table.params), arms, int(table.items.max()) + 1, why)
    return dataclasses.replace(
        table,
        arms=np.append(table.arms, arms),
        items=np.append(table.items, items),
        rows=np.vstack([table.rows, rows]),
        failed=np.append(table.failed, np.zeros(len(arms), bool)),
        absent=np.arange(len(table.arms) + len(arms)) >= len(table.arms),
        columns={name: np.append(xs, rows[:, 0]) for name, xs in table.columns.items()},
        notes=(*table.notes, note),
    )


def _lacking(table: Observations) -> Flags:
    """For each arm and item."""
    count, size = len(table.params), table.items.max() + 1
    remedy = f"Keep the rows of one test set, with {option('only')}."
    within_limit("arms × items, where some arms lack items", count * size, remedy)
    lacking = np.ones((count, size), bool)
    lacking[table.arms, table.items] = False
    return lacking


def _dropped(table: Observations) -> Flags:
    """The runs that lack a test, though they have another that it has run with.

    A runner may write a file for each class, and those are not runs of the same tests.
    """
    lacking = _lacking(table)
    has = (~lacking).astype(np.float32)
    return np.asarray(lacking & (has @ (has.T @ has) > 0))


def _on_gaps(names: Sequence[str], lacking: Integers, size: int, why: str) -> str:
    counts = np.bincount(lacking, minlength=len(names))
    worst = [at for at in np.argsort(-counts, kind="stable").tolist() if counts[at]]
    found = listing((f"{names[at]} lacks {counts[at]:,}" for at in worst), 4)
    return say.LACKS.format(count=size, lacking=found) + why


def _on_pairing(
    names: Sequence[str], arms: Integers, items: Integers | None, reference: int
) -> Iterator[str]:
    """`reference` is the baseline, or else the arm that has most items."""
    if items is None:
        if len(names) > 1:
            yield say.NO_ITEMS.format(option=option("item"))
        return
    groups, sizes = twins(arms, items, len(names)), np.bincount(arms, minlength=len(names))
    shared = np.bincount(arms, np.isin(items, items[arms == reference]), len(names))
    if apart := np.flatnonzero((groups != groups[reference]) & (sizes > 0)).tolist():
        counts = (f"{names[at]} ({sizes[at]:,} items, {shared[at]:,.0f} shared)" for at in apart)
        yield say.UNPAIRED.format(
            reference=listing([names[reference]]), count=sizes[reference], names=listing(counts, 4)
        )
