"""The processes that a timed command has started."""

import os
import signal
import time
from contextlib import suppress

import psutil

from feasarm.running import processes

_LINGERING = 0.02  # seconds for which a helper may outlive its command


class Family:
    """Those that appear in a launcher's session from now on, and any that they start in turn."""

    def __init__(self, launcher: int) -> None:
        self._session, self._seen = launcher, set(psutil.pids())
        self._members: dict[int, psutil.Process] = {}
        self.peak, self.looks = 0.0, 0

    def look(self) -> None:
        """Note their memory together. Where the system can tell, shared pages count once."""
        new = set(psutil.pids()) - self._seen
        self._seen |= new
        for pid in sorted(new):
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                if os.getsid(pid) == self._session or process.ppid() in self._members:
                    self._members[pid] = process
        total = 0
        for pid, process in list(self._members.items()):
            try:
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
            except psutil.Error:
                del self._members[pid]
        self.peak, self.looks = max(self.peak, total), self.looks + 1


def wait_for(group: int) -> float | None:
    """The seconds until a process group has ended. If that takes long, kill it and give None."""
    start, members = time.perf_counter(), []
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            if os.getpgid(pid) == group:
                members.append(psutil.Process(pid))
    waited = 0.0
    while any(map(processes.is_running, members)):
        time.sleep(0.0005)
        if (waited := time.perf_counter() - start) > _LINGERING:
            with suppress(OSError):
                os.killpg(group, signal.SIGKILL)
            return None
    return waited
