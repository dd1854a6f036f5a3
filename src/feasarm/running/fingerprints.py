"""What can be seen of a measurement: a function's source, a command's files, or a checkout."""

import ast
import functools
import hashlib
import inspect
import os
import re
import textwrap
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType
from typing import Any

from feasarm.study.revisions import Seen
from feasarm.text import quote

_PARTS = re.compile(r"""[^\s=;|&<>()'"]+""")  # of a word such as --config=a.toml, or of a script
_MORE_THAN_EDITS = 3  # changes to a file
_SOURCE = re.compile(
    r"\.(pyx?|go|[cm]?[jt]sx?|vue|java|kt|scala|rs|[ch](pp|xx)?|cc|cu|[cf]s|rb|php|swift|jl|sh|sql"
    r"|ya?ml|toml)$"
)
_NOT_SOURCES = re.compile(
    r"\..*|node_modules|site-packages|target|(cmake-)?build([-_].*)?|dist|obj|coverage|.*-report"
)


def of_function(function: Any, name: str = "measure") -> Seen:
    """Comments and layout do not count."""
    while isinstance(function := inspect.unwrap(function), functools.partial):
        function = function.func
    function = function if inspect.isroutine(function) else type(function).__call__
    code = getattr(function, "__code__", None)
    text = _instructions(code) if code else str(getattr(function, "__qualname__", ""))
    if code and code.co_name != "<lambda>":  # A lambda's source is the whole line that it is on.
        with suppress(OSError, SyntaxError, IndexError):
            tree: Any = ast.parse(textwrap.dedent(inspect.getsource(code))).body[0]
            tree.decorator_list = []
            text = ast.unparse(tree)
    return {f"the source of {name}": digest(text)}


def of_checkout(folder: Path) -> Seen:
    """Source code alone, since a run may write logs, caches and builds beside it."""
    found = hashlib.sha256()
    for place, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not _NOT_SOURCES.fullmatch(name))
        for path in (Path(place, name) for name in sorted(names) if _SOURCE.search(name)):
            with suppress(OSError):
                found.update(bytes(path.relative_to(folder)) + b"\0" + path.read_bytes())
    return {"the source code": found.hexdigest()}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def _instructions(constant: Any) -> str:
    if isinstance(constant, CodeType):
        return repr([constant.co_code, constant.co_names, *map(_instructions, constant.co_consts)])
    return repr(sorted(map(repr, constant)) if isinstance(constant, frozenset) else constant)


class NamedFiles:
    """The files that a command's words name, as they were before it first ran."""

    def __init__(self, folder: Path, words: Iterable[str], ignored: Path | None) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._uses, self._changes = Counter[str](), Counter[str]()
        self._stamps = defaultdict[str, set[object]](set)  # the first few that a file changed to
        self._digests: dict[str, str | None] = dict.fromkeys(_names(words))
        for name in list(self._digests):
            if not self._stamp(name):
                continue
            if ignored and (folder / name).resolve() == ignored.resolve():
                del self._digests[name]
                continue
            with suppress(OSError), (folder / name).open("rb") as file:
                self._digests[name] = hashlib.file_digest(file, "sha256").hexdigest()

    @contextmanager
    def watching(self, words: Iterable[str]) -> Iterator[None]:
        """Around one run of the command, to learn which files it writes."""
        before = {name: self._stamp(name) for name in _names(words) if name in self._digests}
        try:
            yield
        finally:
            changed = {name: now for name in before if (now := self._stamp(name)) != before[name]}
            with self._lock:
                self._uses.update(before.keys())
                self._changes.update(changed.keys())
                for name, stamp in changed.items():
                    if len(self._stamps[name]) < _MORE_THAN_EDITS:
                        self._stamps[name].add(stamp)

    def seen(self) -> Seen:
        with self._lock:
            changed = {name: None if self._is_written(name) else "edited" for name in self._changes}
        found = {name: each for name, each in self._digests.items() if each} | changed
        return {f"the file {quote(name)}": each for name, each in found.items()}

    def edited(self) -> list[str]:
        """The files that changed while the command ran, and that are not its own output."""
        with self._lock:
            return [name for name in self._changes if not self._is_written(name)]

    def _is_written(self, name: str) -> bool:
        """One edit looks like a change to every trial under way, but leaves only one stamp."""
        uses = self._uses[name]
        is_often = len(self._stamps[name]) >= min(uses, _MORE_THAN_EDITS)
        return self._digests[name] is None or (is_often and 2 * self._changes[name] > uses)

    def _stamp(self, name: str) -> tuple[int, int] | None:
        with suppress(OSError, ValueError):
            if (path := self._folder / name).is_file():
                return (found := path.stat()).st_mtime_ns, found.st_size
        return None


def _names(words: Iterable[str]) -> set[str]:
    return {
        name for word in words for name in (word, word.partition("=")[2], *_PARTS.findall(word))
    }
