"""Refusing to import rows that a study has already."""

from collections import defaultdict
from collections.abc import Sequence

from feasarm.calling import option
from feasarm.errors import InputError
from feasarm.study.exporting import OWN_COLUMNS
from feasarm.study.ledger import Ledger
from feasarm.tables import copies
from feasarm.tables.copies import Grouped

Row = tuple[int, dict[str, float]]  # an arm and its values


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
    compared = list(tables.values())
    if len(tables) > 1:
        compared.append(everything)
    for earlier in compared:
        names = sorted(shared & _metrics(earlier))
        few, many = sorted((_by_arm(earlier, names), _by_arm(rows, names)), key=copies.size)
        if (chance := copies.chance_of_copy(few, many)) < copies.CHANCE:
            raise InputError(
                f"{copies.size(few):,} of these rows have been imported already. {_remedy()}"
            )
        if chance <= 1 and copies.size(few) == copies.size(many):
            notes = ["These rows equal an earlier import. If they are not new, they count twice."]
    required = ledger.spec.criteria.metrics  # other columns, such as a row number, recur by design
    if count := copies.overlap(_by_arm(everything, required), _by_arm(rows, required)):
        raise InputError(f"About {count:,} of these rows have been imported already. {_remedy()}")
    return notes


def _metrics(rows: Sequence[Row]) -> set[str]:
    return {name for _, values in rows for name in values}


def _by_arm(rows: Sequence[Row], names: Sequence[str]) -> Grouped:
    grouped = defaultdict(list)
    for arm, values in rows:
        grouped[arm].append(tuple(map(values.get, names)))
    return grouped
