"""Machine code on disk, such that a stale or damaged file is only ever a miss.

numba's own files have no checksum, and it watches only a function's own source file. This keeps
its choice of folder and its serialising, which are private: pyproject.toml bounds its version.
"""

import hashlib
import inspect
import pickle
import sys
import typing
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any

import numba
import numpy as np
from numba.core import caching, serialize
from numba.core.runtime import rtsys

_COMPILER = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]


def digest_of(function: Any) -> bytes:
    """Of all that its machine code is made from, so that no other change makes that stale."""
    digest = hashlib.sha256(b"".join([numba.__version__.encode(), *_COMPILER]))
    digest.update(repr(list(_parts(function, set()))).encode())
    return digest.digest()


def _parts(thing: Any, seen: set[int]) -> Iterator[Any]:
    """Its code, and in turn the functions, constants and named tuples that this names."""
    if isinstance(thing, CodeType):
        yield thing.co_code, thing.co_names
        for constant in thing.co_consts:
            yield from _parts(constant, seen)
    elif isinstance(thing, np.ndarray):
        yield thing.tobytes()
    elif isinstance(thing, int | float | tuple | frozenset):
        yield thing
    elif id(thing) not in seen:
        seen.add(id(thing))
        yield getattr(thing, "_fields", None)
        for each in _named_by(thing):
            yield from _parts(each, seen)


def _named_by(thing: Any) -> Iterator[Any]:
    yield from typing.get_args(thing)
    if thing.__class__ is type or inspect.isfunction(thing):
        yield from inspect.get_annotations(thing).values()
    if inspect.isfunction(thing):
        yield thing.__code__
        for value in map(thing.__globals__.get, names := thing.__code__.co_names):
            if inspect.ismodule(value) and value.__name__.startswith("feasarm."):
                yield from map(vars(value).get, names)
            else:
                yield value


class _Files:
    """A file for each function and signature: a checksum of its source and the code, then that."""

    def __init__(self, folder: str, function: Any) -> None:
        self._folder, self._source = Path(folder), digest_of(function)
        self._name = f"{function.__module__.rpartition('.')[2]}.{function.__qualname__}"

    def _path(self, key: Any) -> Path:
        signature, machine, _ = key
        variant = hashlib.sha256(f"{signature}{machine}".encode()).hexdigest()[:12]
        return self._folder / f"{self._name}-{variant}.{sys.implementation.cache_tag}.nbc"

    def load(self, key: Any) -> Any:
        with suppress(OSError):
            content = self._path(key).read_bytes()
            if hashlib.sha256(self._source + content[32:]).digest() == content[:32]:
                return pickle.loads(content[32:])
        return None

    def save(self, key: Any, data: Any) -> None:
        code, draft = serialize.dumps(data), self._folder / f"{uuid.uuid4().hex}.part"
        try:
            draft.write_bytes(hashlib.sha256(self._source + code).digest() + code)
            draft.replace(self._path(key))
        except OSError:  # a full disk costs only the next run's time
            draft.unlink(missing_ok=True)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba's own first imports all that it needs to compile, which doubles the time."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def folder_of(function: Any) -> Path:
    return Path(caching.FunctionCache(function).cache_path)


def use_cache(compiled: Any, function: Any) -> None:
    """Give a dispatcher or a cfunc this cache, unless no folder can be written."""
    with suppress(RuntimeError):
        cache = _Cache(function)
        cache._cache_file = _Files(cache.cache_path, function)
        compiled._cache = cache
