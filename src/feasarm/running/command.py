"""Measuring with a command. No shell is involved, and each value stays within one argument."""

import json
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import wait
from pathlib import Path
from typing import Any, Self

from feasarm.records import Trial
from feasarm.running import processes
from feasarm.running.attempts import MeasurementError, MeasurementTimeout, in_thread
from feasarm.running.fingerprints import NamedFiles
from feasarm.running.printed import Tail, last_object
from feasarm.running.templates import every_filling, filled_in, refuse_unknown, words_of
from feasarm.study.revisions import Seen
from feasarm.text import quote

_KEPT_OUTPUT, _KEPT_ERRORS = 1 << 20, 1_500  # bytes, from the end
# Slurm or Docker ends a job by signalling all of its processes, and may reach a command first.
_ENDING = {getattr(signal, name, 15) for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT")}


class Command:
    """A measurement that runs `template` in `folder`, and reads the last JSON object printed.

    As a context manager, it ends the commands that are still running when it is left.
    """

    def __init__(
        self,
        template: Any,
        arms: Mapping[str, Any],
        items: Sequence[Any] | None,
        folder: Path,
        timeout: float | None,
        storage: Path | None = None,
    ) -> None:
        self._words, self._folder, self._timeout = words_of(template), folder, timeout
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock, self._closed = threading.Lock(), threading.Event()
        refuse_unknown(self._words, arms, items is not None)
        filled = every_filling(self._words, arms, items or [None])
        self._files = NamedFiles(folder, filled, storage)

    def seen(self) -> Seen:
        """What can be seen of this measurement, to tell whether it has changed."""
        return {"the command": json.dumps(self._words), **self._files.seen()}

    def edited(self) -> list[str]:
        return self._files.edited()

    def __call__(self, trial: Trial) -> dict[str, Any]:
        arguments = filled_in(self._words, trial)
        with self._files.watching(arguments):
            return self._run(arguments)

    def _run(self, arguments: list[str]) -> dict[str, Any]:
        process = self._start(arguments)
        output = Tail(process.stdout, _KEPT_OUTPUT)
        errors = Tail(process.stderr, _KEPT_ERRORS)
        try:
            # `wait` with a timeout polls, which would add up to 50 ms to the trial's seconds.
            status = in_thread(process.wait).result(self._timeout)
        except TimeoutError:
            status = None
        finally:
            processes.end(process)
            with self._lock:
                self._running.discard(process)
        detail = f"; its stderr ended: {text}" if (text := errors.text().strip()) else ""
        if status is None:
            raise MeasurementTimeout(self._timeout or 0, detail)
        if status:
            if {-status, status - 128} & _ENDING:
                self._closed.wait(processes.GRACE)  # for that signal to reach this process too
            raise MeasurementError(f"the command {processes.how_it_ended(status)}{detail}")
        if (result := last_object(printed := output.text())) is None:
            ending = quote(printed.rstrip()[-80:]) if printed.strip() else "nothing"
            raise MeasurementError(
                f"the command must print a JSON object last, and printed {ending}{detail}"
            )
        return result

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed.set()
            running = list(self._running)
        wait([in_thread(processes.end, process) for process in running])

    def _start(self, arguments: list[str]) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed.is_set():
                raise MeasurementError("the run has ended")
            try:
                process = processes.start(
                    arguments, cwd=self._folder, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE
                )
            except (OSError, ValueError) as error:
                raise MeasurementError(f"cannot start {quote(arguments[0])}: {error}") from None
            self._running.add(process)
            return process
