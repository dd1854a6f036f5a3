"""A lock on a study's file that only its holder can drop.

SQLite's own are POSIX locks, which a process loses when it closes any descriptor of the file, as
a thread that copies it does. Linux also has locks that belong to one descriptor, and each use of
SQLite is wrapped in one. Windows' locks already do; elsewhere, SQLite's stand alone.
"""

import os
import random
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Bytes that SQLite never locks. A writer waits at the second while it holds the first, so new
# readers cannot keep it out.
_TURNSTILE, _LOG = 0, 1
_F_OFD_SETLK = 37  # This is the same on every Linux, and some builds of Python lack the name.
_jitter = random.Random().uniform  # the user's own stream must not move


@contextmanager
def locked(path: Path, writing: bool, patience: float) -> Iterator[None]:
    """Shut out writers, and if `writing` readers too. Raises TimeoutError after `patience`."""
    if sys.platform != "linux":
        yield
        return
    import fcntl

    def set_lock(kind: int, start: int, length: int = 1) -> None:
        while True:
            try:
                request = struct.pack("hhqqi4x", kind, os.SEEK_SET, start, length, 0)
                fcntl.fcntl(descriptor, _F_OFD_SETLK, request)
                return
            except (BlockingIOError, PermissionError):
                if time.monotonic() > deadline:
                    raise TimeoutError from None
                time.sleep(_jitter(0.0002, 0.002))

    deadline = time.monotonic() + patience
    descriptor = os.open(path, os.O_RDWR if writing else os.O_RDONLY)
    try:
        for byte in (_TURNSTILE, _LOG):
            set_lock(fcntl.F_WRLCK if writing else fcntl.F_RDLCK, byte)
        set_lock(fcntl.F_UNLCK, _TURNSTILE)
        yield
    finally:
        try:
            set_lock(fcntl.F_UNLCK, _TURNSTILE, 2)  # a child may have inherited the descriptor
        finally:
            os.close(descriptor)
