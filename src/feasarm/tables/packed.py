"""Compressed files, up to a limit on their unpacked size."""

import bz2
import gzip
import importlib
import io
import lzma
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from feasarm.errors import InputError, TableError, missing_extra
from feasarm.limits import within_limit

_OPENERS: dict[str, Callable[[Any], Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_PACKED = (*_OPENERS, ".zip")
_SIZE, _REMEDY = "bytes in an unpacked file", "If it is a table, unpack it first."
_ZSTANDARD, _BLOCK = 93, 1 << 24


def stem(path: Path) -> str:
    """A file's name without its extensions, as "tiny" of tiny.jsonl.gz."""
    return Path(path.stem).stem if path.suffix.lower() in _PACKED else path.stem


def unpack(name: str, data: bytes, path: Path) -> tuple[bytes, str]:
    """The content, and the extension that says what it is."""
    if (suffix := path.suffix.lower()) not in _PACKED:
        return data, suffix
    if suffix == ".zip":
        if len(found := members(name, data, ("",))) != 1:
            raise TableError(f"{name} holds {len(found)} files. Unpack it, and name those to read.")
        ((inner, data),) = found.items()
    else:
        inner, data = path.stem, _read_stream(name, _OPENERS[suffix](io.BytesIO(data)))
    if Path(inner).suffix.lower() in _PACKED:
        raise TableError(f"{name} is packed twice, and the limit is once. Unpack it first.")
    return data, Path(inner).suffix.lower()


def _read_stream(name: str, stream: Any) -> bytes:
    content = io.BytesIO()
    with _refusing(name):
        while block := stream.read(_BLOCK):
            within_limit(_SIZE, content.tell() + len(block), _REMEDY)
            content.write(block)
    return content.getvalue()


def members(name: str, data: bytes, starts: tuple[str, ...]) -> dict[str, bytes]:
    """The files of a zip archive whose names start so. A later one replaces its namesake."""
    with _refusing(name), zipfile.ZipFile(io.BytesIO(data)) as archive:
        files = [each for each in archive.infolist() if each.filename.startswith(starts)]
        files = [each for each in files if not (each.is_dir() or "__MACOSX" in each.filename)]
        refuse_too_large(files)
        if any(each.compress_type == _ZSTANDARD for each in files):
            with suppress(ImportError):  # Inspect brings it, for Pythons before 3.14
                importlib.import_module("zipfile_zstd")
            if not hasattr(zipfile, "ZIP_ZSTANDARD"):
                raise missing_extra("Reading this archive", "inspect")
        return {each.filename: archive.read(each) for each in files}


def refuse_too_large(files: list[zipfile.ZipInfo]) -> None:
    """zipfile never gives more of a file than the size that the archive states."""
    within_limit(_SIZE, sum(each.file_size for each in files), _REMEDY)


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise TableError(f"{name}: {error}") from None
    except Exception as error:  # each library has errors of its own
        raise TableError(f"{name} cannot be unpacked ({error}).") from None
