"""Machine code on disk, such that a stale or damaged file is only ever a miss.

numba's own files have no checksum, and it watches only a function's own source file. This keeps
its choice of folder and its serialising, which are private: pyproject.toml bounds its version.
"""

import hashlib
import pickle
import sys
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize
from numba.core.runtime import rtsys


def _digest_of_sources() -> bytes:
    digest = hashlib.sha256(numba.__version__.encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        if b"feasarm.compiled" in (source := path.read_bytes()):
            digest.update(source)
    return digest.digest()


_SOURCES = _digest_of_sources()


class _Files:
    """A file for each function and signature: a checksum of the sources and the code, then that."""

    def __init__(self, folder: str, function: Any) -> None:
        self._folder = Path(folder)
        self._name = f"{function.__module__.rpartition('.')[2]}.{function.__qualname__}"

    def _path(self, key: Any) -> Path:
        signature, machine, _ = key
        variant = hashlib.sha256(f"{signature}{machine}".encode()).hexdigest()[:12]
        return self._folder / f"{self._name}-{variant}.{sys.implementation.cache_tag}.nbc"

    def load(self, key: Any) -> Any:
        with suppress(OSError):
            content = self._path(key).read_bytes()
            if hashlib.sha256(_SOURCES + content[32:]).digest() == content[:32]:
                return pickle.loads(content[32:])
        return None

    def save(self, key: Any, data: Any) -> None:
        code, draft = serialize.dumps(data), self._folder / f"{uuid.uuid4().hex}.part"
        try:
            draft.write_bytes(hashlib.sha256(_SOURCES + code).digest() + code)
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
