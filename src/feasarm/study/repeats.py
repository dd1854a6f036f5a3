"""Telling rows that a study already has from new ones. A repeat makes verdicts look too sure."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

from feasarm.calling import option
from feasarm.errors import InputError
from feasarm.study.exporting import OWN_COLUMNS
from feasarm.study.ledger import Ledger

Row = tuple[int, dict[str, float]]  # an arm and its values
Grouped = dict[int, list[tuple[float | None, ...]]]
_TELLING_DIGITS = 3  # decimals in a row; so many seldom recur by chance
_CHANCE = 1e-4


def _remedy() -> str:
    return (
        "Import only new rows, as these would count twice. If they are new after all, add "
        f"{option('allow_repeats', True)}."
    )


def refuse_own(ledger: Ledger, rows: Sequence[Row]) -> None:
    """A row with a trial's id, arm, seed and values is that trial, from an export or a sheet."""
    for arm, values in rows:
        trial = int(values.get("trial", -1))
        if not 0 <= trial < len(ledger.arms) or (outcome := ledger.outcomes[trial]) is None:
            continue
        kept = outcome["values"].items()
        same = all(values.get(name, x) == x for name, x in kept if name not in OWN_COLUMNS)
        if same and (arm, values.get("seed")) == (ledger.arms[trial], ledger.trial(trial).seed):
            raise InputError(f"Trial {trial} is among this study's own results. {_remedy()}")


def refuse_imported(ledger: Ledger, rows: Sequence[Row]) -> list[str]:
    """Refuse rows that share more with the earlier tables than new results would.

    Returns a warning if they are the same as an earlier table, but chance could explain that.
    """
    tables: dict[float, list[Row]] = {}
    for trial in sorted(ledger.imported, key=ledger.imported.__getitem__):
        outcome = ledger.replaced.get(trial, ledger.outcomes[trial : trial + 1])[0]
        assert outcome is not None
        row = (ledger.arms[trial], outcome["values"])
        tables.setdefault(ledger.imported[trial][0], []).append(row)
    if not (everything := [row for table in tables.values() for row in table]):
        return []
    shared, notes = _metrics(rows), []
    for earlier in [*tables.values(), *[everything] * (len(tables) > 1)]:
        names = sorted(shared & _metrics(earlier))
        few, many = sorted((_by_arm(earlier, names), _by_arm(rows, names)), key=_size)
        if (chance := _chance_of_copy(few, many)) < _CHANCE:
            raise InputError(
                f"{_size(few):,} of these rows have been imported already. {_remedy()}"
            )
        if chance <= 1 and _size(few) == _size(many):
            notes = ["These rows equal an earlier import. If they are not new, they count twice."]
    required = ledger.spec.criteria.metrics  # other columns, such as a row number, recur by design
    if count := _overlap(_by_arm(everything, required), _by_arm(rows, required)):
        raise InputError(f"About {count:,} of these rows have been imported already. {_remedy()}")
    return notes


def _chance_of_copy(few: Grouped, many: Grouped) -> float:
    """How likely new results are to look so like a copy; infinite if they do not look like one.

    A copy is the other table, its start, its end, or a pick of its distinct rows.
    """
    counts = {arm: Counter(many[arm]) for arm in few}
    if not all(Counter(few[arm]) <= counts[arm] for arm in few):
        return math.inf
    opening = all(many[arm][: len(few[arm])] == few[arm] for arm in few)
    closing = all(many[arm][-len(few[arm]) :] == few[arm] for arm in few if few[arm])
    if all(counts[arm][row] == 1 for arm in few for row in few[arm]):
        digits = sum(len(f"{x % 1:.6f}".rstrip("0")) - 2 for x in _cells(few))
        if digits >= _TELLING_DIGITS * _size(few) and digits >= 2 * _TELLING_DIGITS:
            return 0.0
    if not (opening or closing or _size(few) == _size(many)):
        return math.inf
    # Each row is drawn from those of its arm; out of order, any arrangement would have done.
    surprise = sum(math.log(len(many[arm]) / counts[arm][row]) for arm in few for row in few[arm])
    for each in () if opening or closing else few.values():
        surprise -= math.lgamma(len(each) + 1)
        surprise += sum(math.lgamma(count + 1) for count in Counter(each).values())
    return math.exp(-max(surprise, 0.0))


def _cells(grouped: Grouped) -> list[float]:
    return [x for rows in grouped.values() for row in rows for x in row if x is not None]


def _overlap(old: Grouped, new: Grouped) -> int:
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
    return split if surprise > -math.log(_CHANCE) else 0


def _metrics(rows: Sequence[Row]) -> set[str]:
    return {name for _, values in rows for name in values}


def _by_arm(rows: Sequence[Row], names: Sequence[str]) -> Grouped:
    grouped: Grouped = defaultdict(list)
    for arm, values in rows:
        grouped[arm].append(tuple(map(values.get, names)))
    return grouped


def _size(grouped: Grouped) -> int:
    return sum(map(len, grouped.values()))
