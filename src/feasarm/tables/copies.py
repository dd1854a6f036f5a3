"""Telling rows that are a copy of others from new results. A copy makes verdicts look too sure."""

import math
from collections import Counter
from collections.abc import Mapping

Grouped = Mapping[int, list[tuple[float | None, ...]]]  # by arm, its rows in their order
CHANCE = 1e-4  # Rows are refused if new results would look so like a copy less often than this.
_TELLING_DIGITS = 3  # decimals in a row; so many seldom recur by chance


def chance_of_copy(few: Grouped, many: Grouped) -> float:
    """How likely new results are to look so like a copy; infinite if they do not look like one.

    A copy is the other table, its start, its end, or a pick of its distinct rows.
    """
    counts = {arm: Counter(many[arm]) for arm in few}
    if not all(Counter(few[arm]) <= counts[arm] for arm in few):
        return math.inf
    opening = all(many[arm][: len(few[arm])] == few[arm] for arm in few)
    closing = all(many[arm][-len(few[arm]) :] == few[arm] for arm in few if few[arm])
    if opening and size(few) == size(many) > 1 and any(x % 1 for x in _cells(few)):
        return 0.0
    if all(counts[arm][row] == 1 for arm in few for row in few[arm]):
        digits = sum(len(f"{x % 1:.6f}".rstrip("0")) - 2 for x in _cells(few))
        if digits >= _TELLING_DIGITS * size(few) and digits >= 2 * _TELLING_DIGITS:
            return 0.0
    if not (opening or closing or size(few) == size(many)):
        return math.inf
    # Each row is drawn from those of its arm; out of order, any arrangement would have done.
    surprise = sum(math.log(len(many[arm]) / counts[arm][row]) for arm in few for row in few[arm])
    if not (opening or closing):
        for each in few.values():
            surprise -= math.lgamma(len(each) + 1)
            surprise += sum(math.lgamma(count + 1) for count in Counter(each).values())
    return math.exp(-max(surprise, 0.0))


def _cells(grouped: Grouped) -> list[float]:
    return [x for rows in grouped.values() for row in rows for x in row if x is not None]


def overlap(old: Grouped, new: Grouped) -> int:
    """The rows that stand once in each table, or 0 if chance could explain their number.

    Take the values that an arm has exactly twice in all. Were the tables independent, the two would
    fall anywhere, and often in the same table. Chernoff's bound says how many may be split.
    """
    pairs, split, expected = 0, 0, 0.0
    for arm in old.keys() & new.keys():
        before, m, n = Counter(old[arm]), len(old[arm]), len(new[arm])
        twice = [row for row, count in (before + Counter(new[arm])).items() if count == 2]
        pairs, split = pairs + len(twice), split + sum(before[row] == 1 for row in twice)
        expected += len(twice) * 2 * m * n / ((m + n) * (m + n - 1))
    if split <= expected:
        return 0
    sides = [(split, expected), (pairs - split, pairs - expected)]
    surprise = sum(seen * math.log(seen / due) for seen, due in sides if seen)
    return split if surprise > -math.log(CHANCE) else 0


def size(grouped: Grouped) -> int:
    return sum(map(len, grouped.values()))
