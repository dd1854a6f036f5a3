"""A small process that starts commands and times them. It is run as a script, and imports little.

Nothing else happens in it while a command runs. It also keeps peak memory honest, since the
system reports a child's peak as at least the size of the process that started it.

It reads (words, timeout) from standard input and writes (status, wall, cpu, memory), both by
`marshal`. A status is an exit code, None after a timeout, or why the command could not be started.
The command's standard error goes to this process's own, which is a file.
"""

import marshal
import os
import signal
import sys
import time

_GRACE = 2.0  # seconds between asking a command to end and killing it
_BYTES = 1 if sys.platform == "darwin" else 1024  # in the unit of ru_maxrss

Reply = tuple[int | str | None, float, float, float]


def _run(words: list[str], timeout: float, environment: dict[bytes, bytes], null: int) -> Reply:
    os.ftruncate(2, 0)
    os.lseek(2, 0, os.SEEK_SET)
    silence = [(os.POSIX_SPAWN_DUP2, null, 0), (os.POSIX_SPAWN_DUP2, null, 1)]
    ignored_by_python = [signal.SIGPIPE, signal.SIGXFSZ]
    start = time.perf_counter()
    try:
        pid = os.posix_spawnp(
            words[0], words, environment, file_actions=silence, setpgroup=0,
            setsigdef=ignored_by_python,
        )  # fmt: skip
    except (OSError, ValueError) as error:
        return str(getattr(error, "strerror", error)), 0.0, 0.0, 0.0
    try:
        signal.setitimer(signal.ITIMER_REAL, timeout)
        _, status, usage = os.wait4(pid, 0)
        wall = time.perf_counter() - start
        signal.setitimer(signal.ITIMER_REAL, 0)
    except TimeoutError:
        _end(pid)
        return None, 0.0, 0.0, 0.0
    except SystemExit:
        _end(pid)
        raise
    cpu = usage.ru_utime + usage.ru_stime
    return os.waitstatus_to_exitcode(status), wall, cpu, float(usage.ru_maxrss * _BYTES)


def _end(pid: int) -> None:
    """The command and all that it started."""
    signal.setitimer(signal.ITIMER_REAL, 0)
    deadline = time.monotonic() + _GRACE
    try:
        os.killpg(pid, signal.SIGTERM)
        while time.monotonic() < deadline and not os.waitpid(pid, os.WNOHANG)[0]:
            time.sleep(0.01)
        os.killpg(pid, signal.SIGKILL)
    except (ProcessLookupError, PermissionError, ChildProcessError):
        pass


def _time_out(*_: object) -> None:
    raise TimeoutError


def _main() -> None:
    signal.signal(signal.SIGALRM, _time_out)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    environment, null = dict(os.environb), os.open(os.devnull, os.O_RDWR)
    while True:
        try:
            words, timeout = marshal.load(sys.stdin.buffer)
        except EOFError:
            return
        sys.stdout.buffer.write(marshal.dumps(_run(words, timeout, environment, null)))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _main()
