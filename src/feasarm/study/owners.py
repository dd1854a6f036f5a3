"""Who is measuring a trial, and whether they are still alive. An owner is one run of a process."""

import itertools
import os
import sys
from pathlib import Path

import psutil

from feasarm.storage.log import Event

_NUMBERS = itertools.count()
UNDER_WAY: set[str] = set()  # the owners in this process that have trials, or may ask for more


def new_owner() -> str:
    return f"{_process(os.getpid())}:{next(_NUMBERS)}"


def owner_of(ask: Event) -> str | None:
    """None for a trial that a person asked for."""
    return ask.data.get("owner")


def is_orphan(ask: Event) -> bool:
    """Whether the run that took this trial has ended or died."""
    return (owner := owner_of(ask)) is not None and not is_alive(owner)


def is_alive(owner: str) -> bool:
    process, pid = owner.rpartition(":")[0], int(owner.partition(":")[0])
    return owner in UNDER_WAY if pid == os.getpid() else _process(pid) == process


def _process(pid: int) -> str | None:
    """Names a living process. Its start tells it from a later one with the same pid."""
    try:
        if (process := psutil.Process(pid)).status() == psutil.STATUS_ZOMBIE:
            return None
        if sys.platform != "linux":
            return f"{pid}:{process.create_time():.2f}"
        # There psutil adds the time of booting, which moves whenever the clock is set.
        ticks = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()[19]
        return f"{pid}:{int(ticks)}"
    except (psutil.Error, OSError, IndexError):
        return None
