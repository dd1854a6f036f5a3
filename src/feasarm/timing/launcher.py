"""A small process that starts commands and times them. It is run as a script, and imports little.

Nothing else happens in it while a command runs. It also keeps peak memory honest, since the
system reports a child's peak as at least the size of the process that started it.

It reads a command's (words, folder, input file) and writes (status, group, wall, cpu, memory), both
by `marshal`. A status is an exit code, or why the command could not be started. `group` is the
command's process group if that outlives it, and else 0. The command's standard error goes to this
process's own, which is a file. Its two arguments are descriptors: a pipe for the commands' output,
and one that closes when `compare` dies.
"""

import _thread
import marshal
import os
import signal
import sys
import time

_BYTES = 1 if sys.platform == "darwin" else 1024  # in the unit of ru_maxrss

_running = [0]  # the process group of the command
Reply = tuple[int | str, int, float, float, float]


def _run(
    words: list[str], folder: str, fed: str, environment: dict[bytes, bytes], output: int
) -> Reply:
    os.ftruncate(2, 0)
    os.lseek(2, 0, os.SEEK_SET)
    actions = [(os.POSIX_SPAWN_OPEN, 0, fed, os.O_RDONLY, 0), (os.POSIX_SPAWN_DUP2, output, 1)]
    ignored_here = [signal.SIGPIPE, signal.SIGXFSZ, signal.SIGTERM]
    try:
        os.chdir(folder)
        start = time.perf_counter()
        pid = _running[0] = os.posix_spawnp(
            words[0], words, environment, file_actions=actions, setpgroup=0,
            setsigdef=ignored_here,
        )  # fmt: skip
    except (OSError, ValueError) as error:
        return str(getattr(error, "strerror", error)), 0, 0.0, 0.0, 0.0
    _, status, usage = os.wait4(pid, 0)
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    group, _running[0] = pid if _signal(pid, 0) else 0, 0
    return os.waitstatus_to_exitcode(status), group, wall, cpu, float(usage.ru_maxrss * _BYTES)


def _signal(group: int, number: int) -> bool:
    try:
        os.killpg(group, number)
    except OSError:
        return False
    return True


def _outlive_nobody(lifeline: int) -> None:
    os.read(lifeline, 1)
    if group := _running[0]:
        _signal(group, signal.SIGKILL)
    os.kill(os.getpid(), signal.SIGKILL)


def _main() -> None:
    """It ends with its input, and not on SIGTERM, so that it outlives the command it waits for."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    output, lifeline = map(int, sys.argv[1:])
    for descriptor in (output, lifeline):
        os.set_inheritable(descriptor, False)
    _thread.start_new_thread(_outlive_nobody, (lifeline,))
    environment = dict(os.environb)
    while True:
        try:
            words, folder, fed = marshal.load(sys.stdin.buffer)
        except EOFError:
            return
        sys.stdout.buffer.write(marshal.dumps(_run(words, folder, fed, environment, output)))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _main()
