"""Names such as f1-score, which a requirement would otherwise read as a difference."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from feasarm.errors import TableError
from feasarm.goals.question import Question
from feasarm.tables.formats import folder_names, grids, tables_of
from feasarm.tables.header import fold
from feasarm.tables.measurements import names_of
from feasarm.tables.source import CANDIDATE, ReadOptions, Source, Wanted
from feasarm.text import quote

_JOINED = re.compile(r"""`[^`]*`|'[^']*'|"[^"]*"|(?<![\w.@])([^\W\d][\w.@]*(?:-[\w.@]+)+)""")


def with_column_names(
    source: Source, arm: Any, options: ReadOptions, question: Question
) -> tuple[Source, Question]:
    """The source, and the question with backticks around each column that is so named."""
    texts = question.require if isinstance(question.require, tuple) else ()
    given = {"minimize": question.minimize, "maximize": question.maximize}
    objectives = {key: text for key, text in given.items() if isinstance(text, str)}
    every = [*texts, *objectives.values()]
    if not (joined := [name for text in every for name in _JOINED.findall(text) if name]):
        return source, question
    source, keys = tables_of(source), names_of("arm", arm) or [CANDIDATE]
    wanted = Wanted(keys, joined, (), options, folders=folder_names(source))
    columns = {fold(name) for name in [*next(grids(source, wanted)).header, options.wide]}

    def spelt(text: Any) -> Any:
        return _JOINED.sub(lambda match: _spelt(match, columns), text)

    changes = {key: spelt(text) for key, text in objectives.items()}
    return source, replace(
        question, require=tuple(map(spelt, texts)) or question.require, **changes
    )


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
