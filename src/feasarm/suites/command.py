"""One run of a suite's command, and what it wrote."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from feasarm.errors import InputError, TableError
from feasarm.running import processes
from feasarm.running.attempts import MeasurementError, in_thread
from feasarm.running.fingerprints import NamedFiles, of_checkout
from feasarm.running.printed import Tail
from feasarm.running.shells import shell_for, work_of
from feasarm.running.templates import script_places
from feasarm.suites.patterns import Params
from feasarm.tables.suite_runs import SuiteRun, read_run
from feasarm.tables.tools.junit import FULL_REPORTS
from feasarm.tables.tools.tool import Tool, any_of
from feasarm.text import printable, quote, suggest

_PLACEHOLDER = re.compile(r"\{\{|\}\}|(?<!\$)\{([a-z]+)\}")
_KNOWN = ("out", "filter", "names", "seed")
_LONGEST = 100_000  # characters of a filter, or of all names; past that, the whole suite runs
_ALIKE = 5  # So many runs with the very same times are copies.
_FAILS_FAST = re.compile(  # in a command, or in what it prints
    r"\s-[a-z]?x[a-z]?\b|-(bail|exitfirst|max-?fail|fail-?fast|stop-on)|skipAfterFailure"
    r"|stopping after|stopped early"
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_KEPT = 600  # bytes, from the end of what a broken run printed


class SuiteCommand:
    """Threads may share it. `close` ends the runs that are under way."""

    def __init__(
        self, template: Any, folder: Path, timeout: float | None, shell: bool, arm: Sequence[str]
    ) -> None:
        words = work_of(template, shell_for([template]) if shell else None)
        if callable(words):
            raise InputError(f"Give the suite as a command, and not as {quote(template)}.")
        if not folder.is_dir():
            raise InputError(f"There is no folder {printable(str(folder))} to run the suite in.")
        self._words = ["env", *words] if re.match(r"\w+=", words[0]) else words
        line = " ".join([*words, os.environ.get("GOFLAGS", "")])
        if re.search(r"gotestsum|go-junit-report", line) and "-count" not in line:
            raise InputError("Go would repeat the results from its cache. Give it -count=1.")
        self._folder, self._timeout, self._arm = folder, timeout, arm
        self._line, self._in_a_shell = line, shell
        self._used = _placeholders(self._words)
        self.runs_parts = not self._used.isdisjoint(["filter", "names"])
        self._running, self._lock = set[subprocess.Popen[bytes]](), threading.Lock()
        self._is_closed, self._stamps, self._times = False, set[Any](), Counter[int]()
        # After a whole run: its tool, and all that it had. Another name might make nothing run.
        self._known: tuple[Tool | None, set[str]] | None = None

    def seen(self, storage: Path | None) -> dict[str, str | None]:
        """What a stored study can tell of whether the suite has changed."""
        if storage is None:
            return {}
        files = {
            **NamedFiles(self._folder, self._words, storage).seen(),
            **of_checkout(self._folder),
        }
        return {"the command": json.dumps([str(self._folder), *self._words]), **files}

    def run(
        self,
        asked: Mapping[str, Params] | None,
        seed: int,
        metrics: Sequence[str],
        timed: Sequence[str] | None = None,
    ) -> SuiteRun:
        """Of these arms, or with None of all. A broken run raises `MeasurementError`."""
        part, known, self._known = self._part(asked), self._known, None
        with tempfile.TemporaryDirectory(prefix="feasarm-") as scratch:
            (written := Path(scratch, "written")).mkdir()
            values = {"out": str(written / "results"), "seed": str(seed), "filter": part[0]}
            words = [x for word in self._words for x in _filled(word, values, part[1])]
            status, said = self._execute(words, printed := Path(scratch, "output"))
            try:
                run = read_run(self._results(written, printed), metrics, self._arm, timed)
            except TableError as error:
                why = str(error).replace(f"{written}/", "").replace(f"{scratch}/", "the ")
                ending = f"{processes.how_it_ended(status)}, and it " if status else ""
                if status and self._in_a_shell:
                    why += " A script ends at its first command that fails."
                raise MeasurementError(
                    f"the suite {ending}left no usable results. {why}{said}"
                ) from None
        self._refuse_broken(run, status, said)
        run.stops_early = bool(_FAILS_FAST.search(self._line + said))
        if not part[2]:
            self._known = run.tool, set(run.cases)
        elif known and known[1].intersection(asked or ()) <= run.cases.keys():
            self._known = known
        return run

    def close(self) -> None:
        with self._lock:
            self._is_closed, running = True, list(self._running)
        for ending in [in_thread(processes.end, process) for process in running]:
            ending.result()

    def _part(self, asked: Mapping[str, Params] | None) -> tuple[str, list[str], bool]:
        """The filter and the names, and whether they ask for less than the whole suite."""
        if not (self.runs_parts and asked and (known := self._known)):
            return ".", [], False
        tool, selectors = known[0], [x["selector"] for name, x in asked.items() if name in known[1]]
        pattern, names = (tool.filter if tool else any_of)(selectors), list[Any](selectors)
        if tool and "names" in self._used:
            names = [tool.argument(each, self._folder) for each in dict.fromkeys(selectors)]
        is_usable = all(each and each[0] not in "-@" and "\0" not in each for each in names)
        if not (selectors and is_usable) or max(len(pattern), sum(map(len, names))) > _LONGEST:
            return ".", [], False
        return pattern, names, True

    def _execute(self, words: list[str], printed: Path) -> tuple[int, str]:
        """The exit status, and a sentence with the end of what it printed."""
        with self._lock:
            if self._is_closed:
                raise MeasurementError("the run has ended")
            try:
                process = processes.start(
                    words, cwd=self._folder, env={**FULL_REPORTS, **os.environ},
                    stdin=subprocess.DEVNULL, stderr=subprocess.PIPE,
                )  # fmt: skip
            except (OSError, ValueError) as error:
                why = getattr(error, "strerror", error)
                raise InputError(
                    f"The suite cannot be started: {quote(words[0])}: {why}."
                ) from None
            self._running.add(process)
        errors, status = Tail(process.stderr, _KEPT), None
        with printed.open("wb") as file, processes.outliving_nobody(process):
            copying: Any = in_thread(shutil.copyfileobj, process.stdout, file)
            with suppress(TimeoutError):
                status = in_thread(process.wait).result(self._timeout)
            processes.end(process)
            with suppress(TimeoutError):  # A detached helper may hold the pipe open for ever.
                copying.result(processes.GRACE)
                process.stdout.close()  # type: ignore[union-attr]
        self._running.discard(process)
        ending = errors.text()
        if "out" in self._used or not ending.strip():
            ending = f"{printed.read_bytes()[-_KEPT:].decode(errors='replace')} {ending}"
        words = _COLOUR.sub("", ending).split()
        said = f" Its output ended: {' '.join(words)[-_KEPT:]}" if words else ""
        if status is None:
            raise MeasurementError(f"the suite timed out after {self._timeout:g} s.{said}")
        return status, said

    def _results(self, written: Path, printed: Path) -> Path:
        if "out" not in self._used:
            if not printed.read_bytes().strip():
                raise TableError("It printed nothing. If it writes a file, give it {out}.")
            return printed
        if not any(path.is_file() and path.stat().st_size for path in written.rglob("*")):
            raise TableError("It wrote nothing to {out}.")
        return written

    def _refuse_broken(self, run: SuiteRun, status: int, said: str) -> None:
        """Runners exit with a small status if a test fails. pytest has 1 for that alone."""
        most = 1 if any("pytest" in word for word in self._words) else 125
        is_explained = 0 < status <= most and any(case.message for case in run.cases.values())
        if run.faults:
            raise MeasurementError(f"the suite's run broke: {'; '.join(run.faults[:3])}.")
        if status and not is_explained:
            how = processes.how_it_ended(status)
            raise MeasurementError(f"the suite {how}, which its results do not explain.{said}")
        self._times[hash(tuple(run.exact_times))] += 1
        is_replayed = len(self._times) == 1 and self._times.total() >= _ALIKE
        if (run.stamp and run.stamp in self._stamps) or (run.exact_times and is_replayed):
            raise MeasurementError(
                "the suite gave a copy of an earlier run's file, as from a cache."
            )
        self._stamps.add(run.stamp)


def _placeholders(words: list[str]) -> set[str]:
    used, scripts = set[str](), script_places(words)
    for at, word in enumerate(words):
        for name in filter(None, _PLACEHOLDER.findall(word)):
            if name not in _KNOWN:
                raise InputError(
                    f"A suite's command cannot have {{{name}}}. {suggest(name, _KNOWN)} For a "
                    "plain brace, write it twice."
                )
            if name in ("filter", "names") and at in scripts:
                raise InputError(
                    f"{{{name}}} stands in a script, where a shell would run names as code. Pass "
                    f"""it as an argument, as in sh -c 'suite "$@"' sh {{{name}}}."""
                )
            if name == "names" and word != "{names}":
                raise InputError("{names} becomes several arguments, so it must stand by itself.")
            used.add(name)
    return used


def _filled(word: str, values: Mapping[str, str], names: list[str]) -> list[str]:
    if word == "{names}":
        return names
    return [_PLACEHOLDER.sub(lambda found: values[found[1]] if found[1] else found[0][0], word)]
