"""One timed run of a command or of a function."""

import inspect
import marshal
import os
import select
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections import defaultdict
from collections.abc import Callable, Collection
from concurrent.futures import wait
from contextlib import ExitStack
from pathlib import Path
from typing import IO, NamedTuple, cast

from feasarm.calling import option
from feasarm.errors import InputError, RunError
from feasarm.running import processes
from feasarm.running.attempts import in_thread
from feasarm.running.shells import Work
from feasarm.text import printable, quote
from feasarm.timing.families import Family, wait_for

_KEPT_ERRORS = 1_500  # bytes, from the end
_SHORTEST_CALL = 1e-5  # seconds; below this, reading the clock is a good part of the time
_FEWEST_LOOKS = 3  # at the memory of a command's processes, in a run


class Usage(NamedTuple):
    wall: float  # in seconds
    cpu: float
    memory: float | None  # the peak, in bytes


class Job(NamedTuple):
    work: Work
    folder: Path | None = None
    input: Path | None = None


class Timer(ExitStack):
    """As a context manager, it ends any command that is still running when it is left."""

    def __init__(self, metrics: Collection[str], timeout: float | None) -> None:
        super().__init__()
        self._weighs, self._times = "memory" in metrics, {*metrics} != {"memory"}
        self._timeout, self._looks = timeout, defaultdict[str, list[int]](list)
        self._launcher: subprocess.Popen[bytes] | None = None
        self._is_busy = False

    def run(self, job: Job, name: str, may_linger: bool = False) -> Usage:
        """`name` is how a message calls it. A failure raises an error."""
        if callable(job.work):
            usage = self._call(job.work, name)
        else:
            places = [str((job.folder or Path()).absolute()), str(job.input or os.devnull)]
            usage = self._command(job.work, places, name, may_linger)
        if usage is None:
            raise RunError(
                f"{name} was still running after {self._timeout:g} s, so the comparison has "
                f"stopped. If it needs longer, raise {option('timeout')}."
            )
        return usage

    def saw_too_little(self, name: str) -> bool:
        """Whether this command ends too soon for the memory of all its processes to be seen."""
        return statistics.median(self._looks[name] or [_FEWEST_LOOKS]) < _FEWEST_LOOKS

    def least(self, work: Work, metric: str) -> float:
        """The smallest value of the metric that can be measured for work of this kind."""
        if callable(work):
            return 0.0 if metric == "memory" else _SHORTEST_CALL
        if metric != "memory":
            return 0.0
        return 1.02 * (self.run(Job(["/bin/sh", "-c", ":"]), "The shell").memory or 0.0)

    def _command(
        self, words: list[str], places: list[str], name: str, may_linger: bool
    ) -> Usage | None:
        if self._is_busy:  # A run was interrupted, or timed out, and a cleanup comes after it.
            self.close()
            self._launcher = None
        self._is_busy = True
        launcher = self._launcher = self._launcher or self._start_launcher()
        assert launcher.stdin is not None and launcher.stdout is not None
        family = Family(launcher.pid) if self._weighs else None
        try:
            launcher.stdin.write(marshal.dumps((words, *places)))
            launcher.stdin.flush()
            if not self._wait(launcher.stdout, family):
                return None
            status, group, wall, cpu, memory = marshal.load(launcher.stdout)
        except (EOFError, BrokenPipeError):
            raise RunError(f"The process that times {name} was ended from outside.") from None
        self._is_busy = False
        if isinstance(status, str):
            hint = f" To set a variable, add {option('shell', True)}." if "=" in words[0] else ""
            raise InputError(
                f"{name} cannot be started: {quote(words[0])}: {status}. Check its spelling, "
                f"and write a program in this folder as ./name.{hint}"
            )
        if status:
            how = processes.how_it_ended(status)
            raise RunError(f"{name} {how}, so the comparison has stopped.{self._errors()}")
        if (lingered := wait_for(group) if group and not may_linger else 0.0) is None:
            raise RunError(
                f"{name} ended while work that it had started was still running, so its time would "
                "leave that work out. Have it wait for all that it starts, as a last 'wait' does."
            )
        if family:
            self._looks[name].append(family.looks)
        return Usage(wall + lingered, cpu, max(memory, family.peak) if family else memory)

    def _wait(self, replies: IO[bytes], family: Family | None) -> bool:
        """Until the launcher replies, take what the command prints. False after a timeout."""
        deadline = time.monotonic() + (self._timeout or 1e8)
        sources = [replies.fileno(), self._output]
        while (left := deadline - time.monotonic()) > 0:
            ready = select.select(sources, [], [], 2e-4 if family else left)[0]
            if self._output in ready:
                os.read(self._output, 1 << 20)
            if replies.fileno() in ready:
                return True
            if family:
                family.look()
        return False

    def _start_launcher(self) -> subprocess.Popen[bytes]:
        if os.name != "posix":
            raise InputError("Commands can be timed on Linux and macOS. On Windows, use WSL.")
        self._stderr = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        words = [sys.executable, "-I", "-S", Path(__file__).with_name("launcher.py")]
        # Output goes through a pipe, since a program such as grep does less for /dev/null.
        (self._output, printed), (watched, lifeline) = os.pipe(), os.pipe()
        for descriptor in (self._output, printed, watched, lifeline):
            self.callback(os.close, descriptor)
        launcher = processes.start(
            [*words, str(printed), str(watched)],
            stdin=subprocess.PIPE, stderr=self._stderr, pass_fds=(printed, watched),
        )  # fmt: skip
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
            return self._measured(function, name)
        call = in_thread(self._measured, function, name)
        return call.result() if wait([call], self._timeout).done else None

    def _measured(self, function: Callable[[], object], name: str) -> Usage:
        """Tracing memory slows a function down, so its time comes from a call of its own."""
        usage = _timed(function, name, self._weighs)
        if self._weighs and self._times:
            return _timed(function, name, False)._replace(memory=usage.memory)
        return usage


def _timed(function: Callable[[], object], name: str, traces: bool) -> Usage:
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
