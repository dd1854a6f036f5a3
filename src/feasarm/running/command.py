"""Measuring with a command. No shell is involved, and each value stays within one argument."""

import json
import os
import re
import shlex
import signal
import subprocess
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

import psutil

from feasarm.errors import InputError
from feasarm.records import Trial
from feasarm.running.attempts import MeasurementError, MeasurementTimeout, in_thread
from feasarm.running.printed import Tail, last_object
from feasarm.tables.writing import cell
from feasarm.text import quote, suggest

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^\W\d][\w.-]*)\}")
_SHELL_WORDS = {"|", "||", "&&", ";", ">", ">>", "<", "2>", "2>&1", "&"}
_KEPT_OUTPUT, _KEPT_ERRORS = 1 << 20, 1_500  # bytes, from the end
# Slurm or Docker ends a job by signalling all of its processes, and may reach a command first.
_ENDING = {getattr(signal, name, 15) for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT")}
_GRACE = 2.0  # seconds for that signal to reach this process too


class Command:
    """A measurement that runs `template` in `folder`, and reads the last JSON object printed.

    As a context manager, it ends the commands that are still running when it is left.
    """

    def __init__(
        self,
        template: Any,
        arms: Mapping[str, Any],
        has_items: bool,
        folder: Path,
        timeout: float | None,
    ) -> None:
        self.words, self._folder, self._timeout = _words(template), folder, timeout
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock, self._closed = threading.Lock(), threading.Event()
        built_in = ["arm", "seed", "trial", *["item"] * has_items]
        used = {
            match[1] for word in self.words for match in _PLACEHOLDER.finditer(word) if match[1]
        }
        for name, params in arms.items():
            known = [*(params if isinstance(params, Mapping) else ()), *built_in]
            if "item" in used.difference(known):
                raise InputError("The command uses {item}, but the spec has no items. List them.")
            if "seed" in used and known.count("seed") > 1:
                raise InputError(
                    "{seed} is each trial's own seed, and the arms have a setting of that name. "
                    "Rename the setting; with a fixed seed, every trial would be the same."
                )
            for missing in used.difference(known):
                raise InputError(
                    f"The command uses {{{missing}}}, which the arm {quote(name)} does not have. "
                    f"{suggest(missing, known)} For a plain brace, write it twice."
                )

    def __call__(self, trial: Trial) -> dict[str, Any]:
        values = {"arm": trial.arm, "seed": trial.seed, "trial": trial.id, "item": trial.item}
        values |= trial.params if isinstance(trial.params, Mapping) else {}

        def fill(match: re.Match[str]) -> str:
            value = cell(values[match[1]]) if match[1] else match[0][0]
            return json.dumps(value) if isinstance(value, bool) else str(value)

        process = self._start([_PLACEHOLDER.sub(fill, word) for word in self.words])
        output = Tail(process.stdout, _KEPT_OUTPUT)
        errors = Tail(process.stderr, _KEPT_ERRORS)
        try:
            # `wait` with a timeout polls, which would add up to 50 ms to the trial's seconds.
            status = in_thread(process.wait).result(self._timeout)
        except TimeoutError:
            status = None
        finally:
            self._end(process)
        detail = f"; its stderr ended: {text}" if (text := errors.text().strip()) else ""
        if status is None:
            raise MeasurementTimeout(self._timeout or 0, detail)
        if status:
            if {-status, status - 128} & _ENDING:
                self._closed.wait(_GRACE)
            how = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
            raise MeasurementError(f"the command {how}{detail}")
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
        for process in running:
            self._end(process)

    def _start(self, arguments: list[str]) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed.is_set():
                raise MeasurementError("the run has ended")
            try:
                process = subprocess.Popen(
                    arguments,
                    cwd=self._folder,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    start_new_session=True,
                )
            except (OSError, ValueError) as error:
                raise MeasurementError(f"cannot start {quote(arguments[0])}: {error}") from None
            self._running.add(process)
            return process

    def _end(self, process: subprocess.Popen[bytes]) -> None:
        """The command and all that it started: by descent, and by process group."""
        with suppress(psutil.Error):
            for child in (
                psutil.Process(process.pid).children(True) if process.poll() is None else ()
            ):
                child.kill()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
        process.wait()
        with self._lock:
            self._running.discard(process)


def split_words(text: str, is_windows: bool) -> list[str]:
    """As a shell would. On Windows a backslash is part of a path, and escapes nothing."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", "" if is_windows else "\\"
    return list(lexer)


def _words(template: Any) -> list[str]:
    try:
        words = split_words(template, os.name == "nt") if isinstance(template, str) else template
    except ValueError as error:
        raise InputError(f"Cannot read the command {quote(template)}: {error}.") from None
    if not words or not isinstance(words, list) or not all(isinstance(w, str) for w in words):
        raise InputError(f"command must be text, or a list of its words; got {quote(template)}.")
    if re.fullmatch(r"\w+=.*", words[0]):
        raise InputError(f"The command runs without a shell. Put env before {quote(words[0])}.")
    for word in words:
        if styled := re.search(r"(?<!\{)\{\w+:[<>0]?\d*\.?\d+[dfeg]\}", word):
            raise InputError(f"The command cannot format {styled[0]}. Give the name alone.")
    for word in _SHELL_WORDS.intersection(words) if isinstance(template, str) else ():
        raise InputError(
            f"The command runs without a shell, so {quote(word)} would not work. Put it in a "
            "script; or, to pass that word as it is, give the command as a list."
        )
    return words
