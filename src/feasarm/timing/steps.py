"""The untimed steps of a comparison: `setup`, `prepare` and `cleanup`."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from feasarm.calling import either
from feasarm.text import quote
from feasarm.timing.timers import Job, Timer


class Steps:
    """`jobs` has, for each kind of step, the job of each side that has one."""

    def __init__(self, jobs: Mapping[str, Mapping[str, Job]], timer: Timer) -> None:
        self._jobs, self._timer = jobs, timer
        self.prepares = bool(jobs["prepare"])

    def prepare(self, name: str) -> None:
        if name in self._jobs["prepare"]:
            self._run("prepare", name)

    @contextmanager
    def set_up(self) -> Iterator[None]:
        """Every cleanup runs when this is left, even if a setup has failed."""
        with self._timer, ExitStack() as stack:
            for name in reversed(self._distinct("cleanup")):
                stack.callback(self._run, "cleanup", name)
            for name in self._distinct("setup"):
                self._run("setup", name)
            yield

    def _distinct(self, kind: str) -> list[str]:
        """A step that is the same for several sides, and in one folder, runs once."""
        names, jobs = list(self._jobs[kind]), list(self._jobs[kind].values())
        return [name for at, name in enumerate(names) if jobs[at] not in jobs[:at]]

    def _run(self, kind: str, name: str) -> None:
        words = f"The {either(f'--{kind}', kind)} step of {quote(name)}"
        self._timer.run(self._jobs[kind][name], words, may_linger=True)
