"""The names of a tool's candidates: whole ones that never change, and short ones for reports."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from feasarm.errors import TableError
from feasarm.tables.header import fold
from feasarm.tables.source import Texts
from feasarm.text import quote, suggest

Settings = dict[str, str]


class Name(NamedTuple):
    head: str
    settings: Settings

    def __str__(self) -> str:
        return ", ".join([self.head, *map("=".join, self.settings.items())])


class Split(NamedTuple):
    arms: Texts
    whole: list[str]  # the name of each that does not depend on which others are there
    parents: list[int]  # for each new arm, the old one that it is a part of
    settings: list[Settings]  # and those of its settings that all of its rows share


def short_names(names: Sequence[Name]) -> list[str]:
    """Without the settings that all of one head share, and without a path if the rest is unique."""
    groups = defaultdict[str, list[Settings]](list)
    for head, settings in names:
        groups[head].append(settings)
    ends = Counter(_end(head) for head in groups)
    shared = {head: set.intersection(*({*x.items()} for x in own)) for head, own in groups.items()}
    short = [
        Name(
            _end(head) if ends[_end(head)] == 1 else head,
            {key: value for key, value in settings.items() if (key, value) not in shared[head]},
        )
        for head, settings in names
    ]
    return list(map(str, short if len(set(map(str, short))) == len(names) else names))


def _end(head: str) -> str:
    path, mark, rest = head.partition("::")
    return rest if mark and rest and not {*path} & {*" <(["} else head


def apart(
    arms: Texts,
    settings: Texts,
    files: Texts | None,
    pool: Sequence[str],
    used: Collection[str],
    are_the_tools: bool,
) -> Split:
    """Arms that `are_the_tools` own have all their settings in their names, and others those that
    differ. `files` tell candidates apart too, if given. Columns that are `used` otherwise do not.
    """
    places = files or Texts(("",), np.zeros_like(arms.codes))
    combined = (arms.codes * len(settings.values) + settings.codes) * len(places.values)
    _, firsts, codes = np.unique(combined + places.codes, return_index=True, return_inverse=True)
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
    groups = defaultdict[Any, list[int]](list)
    for at in firsts.argsort().tolist():
        own = [x for x in kinds[at][0].items() if are_the_tools and x[0] not in ignored]
        groups[int(arms.codes[firsts[at]]), *own].append(at)
    found: dict[str, tuple[int, Name, int]] = {}
    shared, new = list[Settings](), np.zeros(len(kinds), np.int64)
    for (arm, *own), members in groups.items():
        keys = _telling([kinds[at] for at in members], ignored)
        for at in members:
            first, context, last = kinds[at]
            values = last | context | first
            made = Name(arms.values[arm], dict(own) | {x: values[x] for x in keys if x in values})
            if (index := found.setdefault(str(made), (len(found), made, arm))[0]) == len(shared):
                shared.append(context | first)
            new[at], shared[index] = index, dict(shared[index].items() & values.items())
    names = short_names([each[1] for each in found.values()]) if are_the_tools else list(found)
    parents = [each[2] for each in found.values()]
    ordered = [dict(sorted(each.items())) for each in shared]
    return Split(Texts(tuple(names), new[codes]), list(found), parents, ordered)


def _parsed(text: str, file: str | None) -> tuple[Settings, Settings, Settings]:
    """An entry's settings, its context, and the last resorts: its name and its file."""
    first, context, last = json.loads(text).values() if text else ({}, {}, {})
    return spelt(first), spelt(context), spelt(last | {"file": file})


def spelt(settings: Mapping[str, Any]) -> Settings:
    known = {key: x for key, x in settings.items() if x not in (None, "") and x == x}
    return {key: x.strip() if isinstance(x, str) else json.dumps(x) for key, x in known.items()}


def _is_named(key: str, name: str) -> bool:
    """As "size" is by `params.size` and `params_size`, and "prompt" by `prompt.label`."""
    spellings = [name, *name.split(".")]
    if name.startswith("param"):
        spellings.append(name.partition("_")[2])
    return fold(key) in map(fold, spellings)


def _telling(kinds: list[tuple[Settings, Settings, Settings]], ignored: set[str]) -> list[str]:
    """Every setting that differs, and then as little else as tells the rest apart.

    That may only spell out a setting that is pooled over, and is then left out as well.
    """
    values = [last | context | first for first, context, last in kinds]

    def count(keys: Collection[str]) -> int:
        return len({tuple(map(each.get, keys)) for each in values})

    firsts = dict.fromkeys(key for first, _, _ in kinds for key in first)
    keys = [key for key in firsts if key not in ignored and count([key]) > 1]
    for key in dict.fromkeys(key for at in (1, 2) for kind in kinds for key in kind[at]):
        if key not in ignored and count([*keys, *ignored, key]) > count([*keys, *ignored]):
            keys.append(key)
    return keys
