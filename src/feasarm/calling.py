"""How we were called, so that a message can name an option in the way that its reader writes it."""

import json
import shlex
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

_FLAGS = {"ranges": "--range", "params": "--param"}
_commands: list[tuple[str, Collection[str]]] = []  # the one that is running, with its flags


@contextmanager
def from_command(name: str, flags: Collection[str]) -> Iterator[None]:
    _commands.append((name, flags))
    try:
        yield
    finally:
        _commands.pop()


def either(on_the_command_line: str, in_python: str) -> str:
    return on_the_command_line if _commands else in_python


def has_flag(flag: str) -> bool:
    return bool(_commands) and flag in _commands[-1][1]


def option(keyword: str, value: Any = ...) -> str:
    """As in "--range cost=0:10" or "ranges={'cost': (0, 10)}". With no value, only its name."""
    if not _commands:
        return f"{keyword}=" if value is ... else f"{keyword}={value!r}"
    flag = _FLAGS.get(keyword, f"--{keyword.replace('_', '-')}")
    written = flag if value is ... or value is True else f"{flag} {_as_word(value)}"
    if has_flag(flag):
        return written
    if _commands[-1][0] in ("run", "init") or keyword == "independent":
        return f"{keyword}{'' if value is ... else ' = ' + _as_toml(value)} in the spec"
    return f"feasarm revise STUDY {written}" if has_flag("study") else written


def _as_word(value: Any) -> str:
    if isinstance(value, Mapping):
        ((key, value),) = value.items()
        value = f"{key}={':'.join(map(str, value)) if isinstance(value, tuple) else value}"
    return shlex.quote(str(value))


def _as_toml(value: Any) -> str:
    if not isinstance(value, Mapping):
        return json.dumps(value, ensure_ascii=False)
    ((key, value),) = value.items()
    return f"{{ {key if key.isidentifier() else _as_toml(key)} = {_as_toml(value)} }}"
