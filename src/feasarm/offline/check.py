"""Verdicts on data that is already collected."""

import dataclasses
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np

from feasarm import checks
from feasarm.checks import Floats, Integers
from feasarm.engine.engine import Engine
from feasarm.engine.orders import Orders, twins
from feasarm.engine.snapshot import Snapshot
from feasarm.errors import InputError, RequirementError
from feasarm.findings.result import Result
from feasarm.goals.question import DEFAULTS, Question, spelling_out
from feasarm.offline.inventory import inventory
from feasarm.offline.observations import Observations, TableKeywords
from feasarm.offline.reading import read_table
from feasarm.randomness import scramble
from feasarm.requirements.compiling import Require
from feasarm.strategies.uniform import Uniform
from feasarm.tables.measurements import read_options
from feasarm.tables.source import ReadOptions


@spelling_out(TableKeywords, **vars(ReadOptions()))
def check(
    table: Any,
    *,
    arm: str | Sequence[str] | None = None,
    require: Require = (),
    item: str | Sequence[str] | None = None,
    params: Mapping[str, Mapping[str, Any]] | None = None,
    **keywords: Unpack[TableKeywords],
) -> Result:
    """Judge each arm on all of its rows, taken as a sample.

    Args:
        table: a path, "-" for standard input, a frame, a list of dicts or a dict of columns; or a
            list of those.
        arm: the column, or columns, that name the arm; or "file" or "folder". For a file that a
            known tool wrote, it and `item` are by default the tool's own.
        item: the column, or columns, that name the test item. Arms are paired by it, and the rows
            of one arm and item are one observation.
        params: parameters by the arm's name, such as a price that the table lacks.
        only, wide, pool, exact_names, encoding, sheet, decimal: how to read the table.

    The other arguments are as for `Study`. Checking again as rows are added is safe.
    """
    question = Question.of(require, keywords, TableKeywords)
    if not (question.require or question.objective):
        found = inventory(table, arm, read_options(keywords, DEFAULTS), ["FILE"])
        raise RequirementError(f"Nothing is required. {found}")
    checks.probability("confidence", question.confidence)
    if question.together:
        raise InputError("check measures nothing, so together has no meaning for it. Leave it out.")
    read = read_table(table, question, read_options(keywords, DEFAULTS), arm, item, params)
    snapshot, order = collect_at_once(read, read.question)
    spent = read.sizes if read.absent is None else read.sizes - np.bincount(read.arms, read.absent)
    snapshot = dataclasses.replace(snapshot, spent=spent, total_spent=spent.sum())
    return Result(read.assess(snapshot, order, None, None))


def collect_at_once(table: Observations, question: Question) -> tuple[Snapshot, Integers]:
    """What the engine makes of all rows, and the order in which it had them."""
    count, sizes, order = len(table.params), table.sizes, table.measured
    if order is None:
        order = _canonical_order(table.arms, table.rows[:, : len(table.criteria.metrics)], count)
    orders = Orders.as_listed(items := table.items[order], sizes)
    if table.criteria.compares and table.measured is None:
        orders = table.orders(0)
        if not orders.common:
            orders = _unrelated(
                list(table.params), items, sizes, twins(table.arms, table.items, count)
            )
    design = table.design(question, strategy=Uniform(), orders=orders, at_once=True)
    (engine := Engine(design)).collect(table.arms[order], items, table.rows.T.take(order, axis=1).T)
    return engine.snapshot(done=False), order


def _unrelated(names: list[str], items: Integers, sizes: Integers, groups: Integers) -> Orders:
    """Each arm's canonical order, mixed in a way of its own, so that rows meet at random.

    Arms with the same items are `groups`, and all take the order of the first by name.
    """
    keys = np.array([zlib.crc32(name.encode(errors="replace")) for name in names], np.uint64)
    arms, ranks = Orders.counting(sizes).firsts(sizes)
    mixed = items[np.lexsort((scramble(keys[arms] << 32 | ranks.astype(np.uint64)), arms))]
    firsts = {groups[at]: at for at in sorted(range(len(names)), key=names.__getitem__)[::-1]}
    starts = (sizes.cumsum() - sizes)[[firsts[group] for group in groups]]
    return Orders(mixed, starts, sizes.astype(float), common=False)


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
