"""Wide tables: a column for each arm, or for each repeat."""

import re

from feasarm.calling import option
from feasarm.errors import TableError
from feasarm.tables.header import fold
from feasarm.tables.names import as_name
from feasarm.tables.numbers import is_number
from feasarm.tables.shapes.rows import find, places, rebuilt, rows_of
from feasarm.tables.source import Grid, Wanted
from feasarm.tables.summary_rows import STATISTICS
from feasarm.text import listing, quote

_REPEAT = r"(?P<word>split|fold|rep|repeat|replicate|run|trial|seed|sample) ?(?P<number>[0-9]+)"


def arms_to_rows(grid: Grid, wanted: Wanted) -> Grid:
    """Under `wide`, every column is an arm, unless it is named for something else."""
    if not (metric := wanted.options.wide):
        return grid
    kept = places(grid, wanted.selectors)
    arms = {at: name for at, name in enumerate(grid.header) if name and at not in kept.values()}
    rows = list(rows_of(grid))
    left_out = [
        n for n in arms.values() if fold(n) in STATISTICS and not wanted.options.exact_names
    ]
    left_out += [name for at, name in arms.items() if not any(is_number(r[at]) for _, r in rows)]
    arms = {at: name for at, name in arms.items() if name not in left_out}
    if not arms or len(set(arms.values())) < len(arms):
        raise TableError(
            f"{grid.name}: with {option('wide', True)}, each candidate needs a column of numbers, "
            "and a name of its own."
        )
    made = []
    for end in (0, -1):  # a row of units, or a footnote
        if not any(is_number(rows[end][1][at]) for at in [*arms, *kept.values()]):
            left_out.append(f"{grid.unit} {rows.pop(end)[0]}")
    for at, name in arms.items():
        filled = [n for n, (_, row) in enumerate(rows, 1) if as_name(row[at])]
        own = rows if kept else rows[: max(filled, default=1)]  # a shorter column has no blanks
        made += [(line, [name, row[at], *(row[n] for n in kept.values())]) for line, row in own]
    note = f"the candidates are the columns {listing(arms.values())}. "
    note += f"If one of them names the test items instead, give it as {option('item')}"
    if left_out:
        note += f". Left out {listing(left_out)}"
    return rebuilt(grid, [wanted.texts[0], metric, *kept], made, note)


def repeats_to_rows(grid: Grid, wanted: Wanted) -> Grid:
    """As split0_score, split1_score and so on, for a metric `score` that has no column."""
    found = {name: _repeats(grid, name) for name in wanted.metrics if find(grid, name) is None}
    if not (found := {name: own for name, own in found.items() if own}):
        return grid
    if name := next(iter(places(grid, wanted.metrics)), None):
        raise TableError(
            f"{grid.name}: {quote(name)} has one value a row, and {quote(next(iter(found)))} has "
            "several. Each measurement needs its own, so check them apart."
        )
    keys = sorted({key for own in found.values() for key in own})
    word = keys[0][0] if find(grid, keys[0][0]) is None else ""
    texts = places(grid, [*wanted.texts, *(name for name in wanted.numbers if name not in found)])
    rows = (
        (
            line,
            [
                *(row[at] for at in texts.values()),
                str(key[1]),
                *(row[own[key]] if key in own else "" for own in found.values()),
            ],
        )
        for line, row in rows_of(grid)
        for key in keys
    )
    first = listing((grid.header[at] for at in next(iter(found.values())).values()), 3)
    return rebuilt(grid, [*texts, word, *found], rows, f"{first} are read as a row each")


def _repeats(grid: Grid, metric: str) -> dict[tuple[str, int], int]:
    name = re.escape(fold(metric))
    patterns = (f"{_REPEAT}[ .]{name}", f"{name}[ .]{_REPEAT}")
    return {
        (match["word"], int(match["number"])): at
        for at, column in enumerate(grid.header)
        for pattern in patterns
        if (match := re.fullmatch(pattern, fold(column)))
    }
