"""One timed run of a command or of a function."""

import inspect
import marshal
import os
import select
import shlex
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from feasarm.calling import option
from feasarm.errors import InputError, RunError
from feasarm.running import processes
from feasarm.running.attempts import in_thread
from feasarm.text import printable, quote

Work = list[str] | Callable[[], object]  # a command's words, or a function

_KEPT_ERRORS = 1_500  # bytes, from the end
_SHORTEST_CALL = 1e-5  # seconds; below this, reading the clock is a good part of the time
_OPERATORS = "|&;<>"


class Usage(NamedTuple):
    wall: float  # in seconds
    cpu: float
    memory: float | None  # the peak, in bytes


def work_of(given: Any, shell: bool) -> Work:
    """From a function, a command as text, or a list of its words."""
    if callable(given):
        return given
    if isinstance(given, os.PathLike):
        given = [given]
    if isinstance(given, list | tuple) and given:
        return list(map(str, given))
    if not isinstance(given, str) or not given.strip():
        raise InputError(f"Give a command or a function to time, and not {quote(given)}.")
    if shell:
        return ["/bin/sh", "-c", given]
    try:
        words = shlex.split(given)
    except ValueError as error:
        raise InputError(f"Cannot split the command {quote(given)} into words: {error}.") from None
    for word in words:
        is_quoted = any(f"{mark}{word}" in given for mark in "'\"\\")
        if not is_quoted and word.lstrip("012").startswith(tuple(_OPERATORS)):
            raise InputError(
                f"The command {quote(given)} has {quote(word)}, which means something only to a "
                f"shell, and commands run without one. Add {option('shell', True)}."
            )
    return words


class Timer(ExitStack):
    """As a context manager, it ends any command that is still running when it is left."""

    def __init__(self, metric: str, timeout: float | None) -> None:
        super().__init__()
        self._metric, self._timeout = metric, timeout
        self._launcher: subprocess.Popen[bytes] | None = None

    def run(self, work: Work, name: str) -> Usage:
        """`name` is how a message calls it. A failure raises an error."""
        usage = self._call(work, name) if callable(work) else self._command(work, name)
        if usage is None:
            raise RunError(
                f"{name} was still running after {self._timeout:g} s, so the comparison has "
                f"stopped. If it needs longer, raise {option('timeout')}."
            )
        return usage

    def least(self, work: Work) -> float:
        """The smallest value of the metric that can be measured for work of this kind."""
        if callable(work):
            return 0.0 if self._metric == "memory" else _SHORTEST_CALL
        if self._metric != "memory":
            return 0.0
        return 1.02 * (self.run(["/bin/sh", "-c", ":"], "The shell").memory or 0.0)

    def _command(self, words: Sequence[str], name: str) -> Usage | None:
        launcher = self._launcher = self._launcher or self._start_launcher()
        assert launcher.stdin is not None and launcher.stdout is not None
        try:
            launcher.stdin.write(marshal.dumps(list(words)))
            launcher.stdin.flush()
            if not select.select([launcher.stdout], [], [], self._timeout)[0]:
                return None
            status, *usage = marshal.load(launcher.stdout)
        except (EOFError, BrokenPipeError):
            raise RunError(f"The process that times {name} was ended from outside.") from None
        if isinstance(status, str):
            hint = f" To set a variable, add {option('shell', True)}." if "=" in words[0] else ""
            raise InputError(
                f"{name} cannot be started: {quote(words[0])}: {status}. Check its spelling, "
                f"and write a program in this folder as ./name.{hint}"
            )
        if status:
            how = processes.how_it_ended(status)
            raise RunError(f"{name} {how}, so the comparison has stopped.{self._errors()}")
        return Usage(*usage)

    def _start_launcher(self) -> subprocess.Popen[bytes]:
        if os.name != "posix":
            raise InputError("Commands can be timed on Linux and macOS. On Windows, use WSL.")
        self._stderr = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        words = [sys.executable, "-I", "-S", Path(__file__).with_name("launcher.py")]
        launcher = processes.start(words, stdin=subprocess.PIPE, stderr=self._stderr)
        self.enter_context(launcher)
        self.callback(processes.end, launcher)
        self.callback(cast(IO[bytes], launcher.stdin).close)
        return launcher

    def _errors(self) -> str:
        size = os.fstat(self._stderr.fileno()).st_size
        ending = os.pread(self._stderr.fileno(), _KEPT_ERRORS, max(size - _KEPT_ERRORS, 0))
        lines = map(printable, ending.decode(errors="replace").strip().splitlines())
        return " Its error output ended:\n" + "\n".join(lines) if ending.strip() else ""

    def _call(self, function: Callable[[], object], name: str) -> Usage | None:
        """Python cannot stop a thread, so after a timeout the call is left to run."""
        if self._timeout is None:
            return _timed(function, name, self._metric == "memory")
        call = in_thread(_timed, function, name, self._metric == "memory")
        return call.result() if wait([call], self._timeout).done else None


def _timed(function: Callable[[], object], name: str, traces: bool) -> Usage:
    """Memory is traced only if it is asked for, since that slows a function down."""
    with ExitStack() as stack:
        if traces and not tracemalloc.is_tracing():
            tracemalloc.start()
            stack.callback(tracemalloc.stop)
        tracemalloc.reset_peak()
        held, children = tracemalloc.get_traced_memory()[0], _cpu_of_children()
        try:
            cpu, start = time.process_time(), time.perf_counter()
            returned = function()
            wall, cpu = time.perf_counter() - start, time.process_time() - cpu
        except (Exception, SystemExit) as error:
            raise RunError(
                f"{name} raised {quote(error)}, so the comparison has stopped."
            ) from error
        peak = float(tracemalloc.get_traced_memory()[1] - held) if traces else None
    if inspect.iscoroutine(returned) or inspect.isgenerator(returned):
        returned.close()
        raise InputError(
            f"Calling {name} does not yet do its work, since it is async or a generator. Wrap it, "
            "as in lambda: asyncio.run(f()) or lambda: list(f())."
        )
    return Usage(wall, cpu + (_cpu_of_children() - children), peak)


def _cpu_of_children() -> float:
    if os.name != "posix":
        return 0.0
    import resource

    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
