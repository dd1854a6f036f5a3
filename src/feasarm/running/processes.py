"""Starting another program, and ending it with everything that it has started."""

import os
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import psutil

GRACE = 2.0  # seconds between asking a program to end and killing it


def start(words: Sequence[Any], **settings: Any) -> subprocess.Popen[bytes]:
    """In a session of its own, so that Ctrl-C reaches us and not it. `settings` are Popen's."""
    return subprocess.Popen(words, stdout=subprocess.PIPE, start_new_session=True, **settings)


@contextmanager
def outliving_nobody(process: subprocess.Popen[bytes]) -> Iterator[None]:
    """It ends on the way out. Should we be killed, a watcher whose pipe then closes ends it."""
    with ExitStack() as stack:
        if os.name == "posix":
            words = ["/bin/sh", "-c", 'read _; kill -s KILL -- "-$0"', str(process.pid)]
            stack.callback(stack.enter_context(start(words, stdin=subprocess.PIPE)).kill)
        stack.callback(end, process)
        yield


def end(process: subprocess.Popen[bytes]) -> None:
    """One that still runs is first asked to end, and so is each of its descendants."""
    family, groups = [], {process.pid}
    with suppress(psutil.Error):
        if process.poll() is None:
            family = [own := psutil.Process(process.pid), *own.children(recursive=True)]
    for each in family:
        with suppress(psutil.Error, ProcessLookupError):
            if os.name == "posix":
                groups.add(os.getpgid(each.pid))
            each.terminate()
    deadline = time.monotonic() + GRACE
    while any(map(is_running, family)) and time.monotonic() < deadline:
        time.sleep(0.01)
    for each in family:
        with suppress(psutil.Error):
            each.kill()
    if os.name == "posix":  # A process whose parent has ended is no descendant, but has its group.
        for group in groups:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, signal.SIGKILL)
    process.wait()


def how_it_ended(status: int) -> str:
    return f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"


def is_running(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return bool(process.status() != psutil.STATUS_ZOMBIE)
    return False
