"""A small process that starts commands and times them. It is run as a script, and imports little.

Nothing else happens in it while a command runs. It also keeps peak memory honest, since the
system reports a child's peak as at least the size of the process that started it.

It reads a command's words from standard input and writes (status, wall, cpu, memory), both by
`marshal`. A status is an exit code, or why the command could not be started.
The command's standard error goes to this process's own, which is a file.
"""

import marshal
import os
import signal
import sys
import time

_BYTES = 1 if sys.platform == "darwin" else 1024  # in the unit of ru_maxrss

Reply = tuple[int | str, float, float, float]


def _run(words: list[str], environment: dict[bytes, bytes], null: int) -> Reply:
    os.ftruncate(2, 0)
    os.lseek(2, 0, os.SEEK_SET)
    silence = [(os.POSIX_SPAWN_DUP2, null, 0), (os.POSIX_SPAWN_DUP2, null, 1)]
    ignored_here = [signal.SIGPIPE, signal.SIGXFSZ, signal.SIGTERM]
    start = time.perf_counter()
    try:
        pid = os.posix_spawnp(
            words[0], words, environment, file_actions=silence, setpgroup=0,
            setsigdef=ignored_here,
        )  # fmt: skip
    except (OSError, ValueError) as error:
        return str(getattr(error, "strerror", error)), 0.0, 0.0, 0.0
    _, status, usage = os.wait4(pid, 0)
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    return os.waitstatus_to_exitcode(status), wall, cpu, float(usage.ru_maxrss * _BYTES)


def _main() -> None:
    """It ends with its input, and not on SIGTERM, so that it outlives the command it waits for."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    environment, null = dict(os.environb), os.open(os.devnull, os.O_RDWR)
    while True:
        try:
            words = marshal.load(sys.stdin.buffer)
        except EOFError:
            return
        sys.stdout.buffer.write(marshal.dumps(_run(words, environment, null)))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _main()
