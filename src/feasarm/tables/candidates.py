"""Keeping a tool's candidates apart: where settings differ within an arm, they join its name."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from feasarm.errors import TableError
from feasarm.tables.header import fold
from feasarm.tables.source import Texts
from feasarm.text import quote, suggest

Settings = dict[str, str]


class Split(NamedTuple):
    arms: Texts
    parents: list[int]  # for each new arm, the old one that it is a part of
    settings: list[Settings]  # and those of its settings that all of its rows share


def apart(
    arms: Texts, settings: Texts, files: Texts | None, pool: Sequence[str], used: Collection[str]
) -> Split:
    """`files` tell candidates apart too, if given. Columns that are `used` otherwise do not."""
    places = files or Texts(("",), np.zeros_like(arms.codes))
    combined = (arms.codes * len(settings.values) + settings.codes) * len(
        places.values
    ) + places.codes
    _, firsts, codes = np.unique(combined, return_index=True, return_inverse=True)
    kinds = [
        _parsed(settings.values[settings.codes[row]], files and places.values[places.codes[row]])
        for row in firsts
    ]
    known = list(dict.fromkeys(key for kind in kinds for part in kind for key in part))
    for name in pool:
        if not any(_is_named(key, name) for key in known):
            raise TableError(
                f"There is no setting {quote(name)} to pool over. {suggest(name, known)}"
            )
    ignored = {key for key in known for name in [*pool, *used] if _is_named(key, name)}
    by_arm = defaultdict[int, list[int]](list)
    for kind in firsts.argsort().tolist():
        by_arm[int(arms.codes[firsts[kind]])].append(kind)
    names, parents, shared, new = (
        dict[str, int](),
        list[int](),
        list[Settings](),
        np.zeros(len(kinds), np.int64),
    )
    for arm, own in by_arm.items():
        keys = _telling([kinds[at] for at in own], ignored)
        for at in own:
            values = kinds[at][1] | kinds[at][0]
            name = ", ".join(
                [arms.values[arm], *(f"{key}={values[key]}" for key in keys if key in values)]
            )
            if (index := names.setdefault(name, len(names))) == len(parents):
                parents.append(arm)
                shared.append(kinds[at][0])
            new[at], shared[index] = index, dict(shared[index].items() & values.items())
    return Split(
        Texts(tuple(names), new[codes]), parents, [dict(sorted(each.items())) for each in shared]
    )


def _parsed(text: str, file: str | None) -> tuple[Settings, Settings]:
    first, last = json.loads(text).values() if text else ({}, {})
    return _spelt(first), _spelt(last | {"file": file})


def _spelt(settings: dict[str, Any]) -> Settings:
    known = {key: x for key, x in settings.items() if x not in (None, "") and x == x}
    return {key: x.strip() if isinstance(x, str) else json.dumps(x) for key, x in known.items()}


def _is_named(key: str, name: str) -> bool:
    """As "size" is by `params.size` and `params_size`, and "prompt" by `prompt.label`."""
    spellings = [name, *name.split(".")]
    if name.startswith("param"):
        spellings.append(name.partition("_")[2])
    return fold(key) in map(fold, spellings)


def _telling(kinds: list[tuple[Settings, Settings]], ignored: set[str]) -> list[str]:
    """Every setting that differs, and then as few of the last resorts as tell the rest apart.

    Those may only spell out a setting that is pooled over, and are then left out as well.
    """
    values = [last | first for first, last in kinds]

    def count(keys: Collection[str]) -> int:
        return len({tuple(map(each.get, keys)) for each in values})

    firsts, lasts = (dict.fromkeys(key for kind in kinds for key in kind[at]) for at in (0, 1))
    keys = [key for key in firsts if key not in ignored and count([key]) > 1]
    for key in lasts:
        if key not in ignored and count([*keys, *ignored, key]) > count([*keys, *ignored]):
            keys.append(key)
    return keys
