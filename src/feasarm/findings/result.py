"""The answer of a study, a replay or a check."""

import dataclasses
import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from feasarm.errors import InputError, UnknownArmError, missing_extra
from feasarm.records import Findings, Range, Stop, Verdict
from feasarm.text import for_stdout, quote, suggest

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result:
    """Look an arm up by name, or iterate over the arms' verdicts. Printing it gives a table."""

    def __init__(self, findings: Findings) -> None:
        self._findings, self._named = findings, findings.for_programs()

    @property
    def feasible(self) -> list[str]:
        """The arms that meet every requirement, by the best answer: settled or not."""
        return [arm.name for arm in self if arm.feasible]

    @property
    def infeasible(self) -> list[str]:
        """The arms that break a requirement, settled or not. One with no data is in neither."""
        return [arm.name for arm in self if arm.feasible is False]

    @property
    def unsettled(self) -> list[str]:
        """The arms whose verdict is only a best guess."""
        return [arm.name for arm in self if not arm.settled]

    @property
    def chosen(self) -> list[str]:
        """The goal's answer, best first; a best guess until `decided`. With no goal, `feasible`."""
        return list(self._named.chosen)

    @property
    def best_sure(self) -> list[str]:
        """The best arms that are settled feasible, at most as many as were asked for.

        It is `chosen` once that is decided, and until then a safe answer to fall back on.
        """
        return list(self._named.best_sure)

    @property
    def shortlist(self) -> list[str]:
        """The arms that may still be the answer, most promising first; `chosen` once decided."""
        return list(self._named.shortlist)

    @property
    def needed(self) -> Range | None:
        """The further spending that would decide the question, as `low`, `typical` and `high`.

        It is None once that is decided, and before there is any result.
        """
        return self._findings.needed

    @property
    def decided(self) -> bool:
        """Whether the question is settled. With no goal, that is when every arm is."""
        return self._findings.decided

    @property
    def guarantee(self) -> Literal["exact", "approximate"] | None:
        """The weakest label among the tests behind a decided answer; None until it is decided."""
        return self._findings.guarantee

    def passes(self, gate: Literal["all", "any"]) -> bool:
        """Whether all arms, or any, are settled feasible and not doubtful.

        With a goal: whether it is decided with as many arms as were wanted, or with any.
        """
        if gate not in ("all", "any"):
            raise InputError(f"A gate is 'all' or 'any', not {quote(gate)}.")
        return self._findings.gate(gate) is True

    @property
    def spent(self) -> float:
        """On finished trials, in the budget's unit."""
        return self._findings.spent

    @property
    def stopped(self) -> Stop | None:
        """Why it ended: "decided", "budget", "items" or "interrupted"; None while it can go on."""
        return self._findings.stopped

    @property
    def measured(self) -> int:
        """How many trials the call that gave this result ran, as against those found in storage."""
        return self._findings.measured

    @property
    def warnings(self) -> list[str]:
        """What to know about the data before relying on the verdicts."""
        return list(self._findings.warnings)

    @cached_property
    def _by_name(self) -> dict[str, Verdict]:
        """A tool's candidate also goes by the short name that reports show."""
        found = {arm.name: arm for arm in (*self, self._named.baseline) if arm}
        return {short: found[x] for short, x in self._findings.whole_names.items()} | found

    def __getitem__(self, name: str) -> Verdict:
        if str(name) not in self._by_name:
            hint = suggest(str(name), list(self._by_name)[:5000])
            raise UnknownArmError(f"There is no candidate {quote(name)}. {hint}")
        return self._by_name[str(name)]

    def __contains__(self, name: object) -> bool:
        return str(name) in self._by_name

    def __iter__(self) -> Iterator[Verdict]:
        return iter(self._named.verdicts)

    def __len__(self) -> int:
        return len(self._findings.verdicts)

    def to_dict(self) -> dict[str, Any]:
        """Everything, as strict JSON: what is missing or infinite is None."""
        from feasarm.report.data import as_dict

        return as_dict(self._findings)

    def to_frame(self) -> Any:
        """A pandas DataFrame with a row for each arm."""
        from feasarm.report.data import as_rows

        try:
            import pandas
        except ImportError:
            raise missing_extra("to_frame", "pandas") from None
        header, rows = as_rows(self._findings)
        return pandas.DataFrame(rows, columns=header)

    def plot(self) -> "Figure":
        """A matplotlib figure of the arms against the requirements."""
        from feasarm.report.views import view_of

        return view_of(self._findings).figure()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write .html, .json, .csv, .xlsx, .md, .xml (JUnit), or a .png, .svg or .pdf plot."""
        from feasarm.report.files import save

        save(self._findings, Path(path))

    def __repr__(self) -> str:
        from feasarm.report.terminal import as_text

        return for_stdout(as_text(self._findings))

    def _repr_html_(self) -> str:
        from feasarm.report.html import notebook_table

        return notebook_table(self._findings)


def findings_of(result: Result) -> Findings:
    return result._findings


def amended(result: Result, *notes: str, **changes: Any) -> Result:
    """With what only its caller knows: warnings that come first, and other fields of `Findings`."""
    changes.setdefault("warnings", (*notes, *result.warnings))
    return Result(dataclasses.replace(result._findings, **changes))
