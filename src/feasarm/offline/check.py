"""Verdicts on data that is already collected."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from feasarm import checks
from feasarm.checks import Floats, Integers
from feasarm.engine.design import Design
from feasarm.engine.engine import Engine
from feasarm.findings.assessment import assess
from feasarm.findings.history import History
from feasarm.findings.result import Result
from feasarm.randomness import scramble
from feasarm.requirements.criteria import Require, compile_criteria
from feasarm.requirements.rows import table_rows
from feasarm.strategies.uniform import Uniform
from feasarm.tables.measurements import read_measurements


def check(
    table: Any,
    *,
    arm: str | Sequence[str],
    require: Require,
    item: str | None = None,
    confidence: float = 0.95,
    tolerance: float = 0.0,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    metrics: Sequence[str] | None = None,
    **reading: str | None,
) -> Result:
    """Judge each arm on all of its rows, taken as a sample. Their order changes nothing.

    Args:
        table: a path, "-" for standard input, a pandas or polars frame, or a list of those.
        arm: the column, or columns, that name the arm.
        item: a column that names the test item, so that a repeated row is caught.
        reading: `encoding`, `sheet` and `decimal`.

    The other arguments are as for `Study`. Checking again as rows are added is safe.
    """
    criteria = compile_criteria(require, metrics, tolerance, ranges)
    confidence = checks.probability("confidence", confidence)
    read = read_measurements(table, arm, criteria, item=item, reading=reading)
    count, rows = len(read.arms), table_rows(criteria, read.values, read.failed, ~read.failed)
    order = _canonical_order(read.arm_index, rows, count)
    arms, rows = read.arm_index[order], rows[order]
    design = Design(
        criteria=criteria,
        cohorts=(count,),
        strategy=Uniform(),
        confidence=confidence,
        booleans=read.booleans,
    )
    (engine := Engine(design)).collect(arms, rows)
    columns = dict(zip(criteria.metrics, rows.T, strict=False))
    history = History(count=count, arms=arms, columns=columns, failed=read.failed[order])
    snapshot = engine.snapshot(done=False)
    snapshot = dataclasses.replace(snapshot, spent=snapshot.finished, total_spent=len(arms))
    findings = assess(
        snapshot, {name: {} for name in read.arms}, history, None, None, read.warnings
    )
    return Result(findings)


def _canonical_order(arms: Integers, values: Floats, count: int) -> Integers:
    """By arm, and within it well mixed, in an order that depends on the arm's values alone.

    The tests are symmetric in the rows, so this only makes rounding repeat, and keeps a bet's
    wealth from overflowing on a sorted file.
    """
    key = np.zeros(len(arms), np.uint64)
    for column in values.T:
        key = scramble(key ^ (column + 0.0).view(np.uint64))
    order = _sorted_by(arms, key, count)
    counts = np.bincount(arms, minlength=count)
    ranks = np.arange(len(arms)) - (counts.cumsum() - counts).repeat(counts)
    return order[_sorted_by(arms[order], scramble(ranks.astype(np.uint64) + 1), count)]


def _sorted_by(arms: Integers, key: Integers, count: int) -> Integers:
    """The order by arm and then by the key's leading bits. One sort is quicker than an argsort."""
    arm_bits, row_bits = count.bit_length(), len(arms).bit_length()
    packed = arms.astype(np.uint64) << (64 - arm_bits) | key >> (arm_bits + row_bits) << row_bits
    packed |= np.arange(len(arms), dtype=np.uint64)
    return (np.sort(packed) & (1 << row_bits) - 1).astype(np.int64)
