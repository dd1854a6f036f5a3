"""Names such as f1-score, which a requirement would otherwise read as a difference."""

import re
from collections.abc import Sequence
from typing import Any

from feasarm.errors import TableError
from feasarm.regions.region import Region
from feasarm.requirements.compiling import requirement_texts
from feasarm.tables.formats import grids, tables_of
from feasarm.tables.header import fold
from feasarm.tables.measurements import names_of, read_options
from feasarm.tables.source import Source, Wanted
from feasarm.text import quote

_JOINED = re.compile(r"""`[^`]*`|'[^']*'|"[^"]*"|(?<![\w.@])([^\W\d][\w.@]*(?:-[\w.@]+)+)""")


def with_column_names(
    source: Source, arm: Any, reading: dict[str, Any], require: Any, *objectives: Any
) -> tuple[Any, ...]:
    """The source, `require` and the objectives, with backticks around each column so named."""
    texts = () if isinstance(require, Region | None) else requirement_texts(require)
    every = [*texts, *(each for each in objectives if isinstance(each, str))]
    joined = [name for text in every for name in _JOINED.findall(text) if name]
    if not joined:
        return source, texts or require, *objectives
    source, options = tables_of(source), read_options(reading)
    wanted = Wanted(names_of("arm", arm) or ["arm"], joined, (), options)
    columns = {fold(name) for name in [*next(grids(source, wanted)).header, options.wide]}

    def spelt(text: Any) -> Any:
        return _JOINED.sub(lambda match: _spelt(match, columns), text) if text in every else text

    return source, list(map(spelt, texts)) or require, *map(spelt, objectives)


def _spelt(match: re.Match[str], columns: set[str]) -> str:
    if not (name := match[1]) or fold(name) not in columns:
        return match[0]
    if _all_known(parts := name.split("-"), columns):
        raise TableError(
            f"In {quote(match.string)}, {quote(name)} could be the column of that name, or a "
            f"difference. Write `{name}` in backticks for the column, or {' - '.join(parts)} with "
            "spaces for the difference."
        )
    return f"`{name}`"


def _all_known(parts: Sequence[str], columns: set[str]) -> bool:
    return all(fold(part) in columns or re.fullmatch(r"[0-9.]+", part) for part in parts)
