"""How findings read. Every report asks a view, so a command with a report of its own adds one."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from feasarm.messages import advice, answers, background
from feasarm.records import Findings, Verdict
from feasarm.report.slices import slices_table
from feasarm.report.table import Table, arms_table, measured, that_matter

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_IMPLIED = 64


class View:
    """That of a study, a replay or a check. matplotlib is loaded only for what is drawn."""

    template = "body.html"
    is_live = False
    unjudged: Mapping[str, str] = MappingProxyType({})  # what has no verdict, and why
    has_slices = True  # whether slices, and requirements without a column, get a second table

    def __init__(self, findings: Findings) -> None:
        self.findings = findings

    def title(self) -> str:
        return answers.title(self.findings)

    def sentences(self) -> list[str]:
        """The first is the answer itself."""
        return answers.sentences(self.findings)

    def accounts(self) -> list[str]:
        return list(background.accounts(self.findings))

    def steps(self) -> list[str]:
        return list(advice.steps(self.findings))

    def required(self) -> list[str]:
        return [f"Required: {'; '.join(self.findings.requirements) or 'nothing'}."]

    def scope(self) -> list[str]:
        return background.scope(self.findings)

    def method(self) -> str:
        return background.guarantee(self.findings)

    def listed(self) -> list[Verdict]:
        """For a page, in their order."""
        return measured(self.findings, _MOST_IMPLIED)

    def for_a_comment(self) -> list[Verdict]:
        return measured(self.findings)

    def that_matter(self, most: int | None) -> list[Verdict]:
        """For a screen, which has room for so many."""
        return that_matter(self.findings, most)

    def table(self, arms: Sequence[Verdict], fit: int = 0, printed: bool = False) -> Table:
        """`fit` is a screen's width, if the usual table is too wide for it."""
        return arms_table(self.findings, arms, fit > 0, printed, self.is_live)

    def slices(self, arms: Sequence[Verdict]) -> Table | None:
        return slices_table(self.findings, arms) if self.has_slices else None

    def data(self) -> dict[str, Any]:
        """The keys that it adds to the JSON."""
        return {"timing": None, "suite": None}

    def figure(self) -> "Figure":
        from feasarm.report import plots

        return plots.figure(self.findings)

    def charts(self) -> dict[str, Any]:
        """For its template."""
        from feasarm.report import charts

        return charts.of_study(self.findings)
