"""How findings read. Every report asks a view, so a command with a report of its own adds one."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from feasarm.messages import advice, answers, background, timings
from feasarm.records import Findings, Timing, Verdict
from feasarm.report.table import Table, arms_table, timing_table
from feasarm.text import listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class View:
    """That of a study, a replay or a check. matplotlib is loaded only for what is drawn."""

    template = "body.html"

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

    def table(self, arms: Sequence[Verdict], narrow: bool = False, printed: bool = False) -> Table:
        return arms_table(self.findings, arms, narrow, printed)

    def data(self) -> dict[str, Any]:
        """The keys that it adds to the JSON."""
        return {"timing": None}

    def figure(self) -> "Figure":
        from feasarm.report import plots

        return plots.figure(self.findings)

    def charts(self) -> dict[str, Any]:
        """For its template."""
        from feasarm.report import charts

        return charts.of_study(self.findings)


class TimingView(View):
    """That of `compare`, which speaks of runs and of percentages of the baseline."""

    template = "timing.html"

    def __init__(self, findings: Findings, timing: Timing) -> None:
        self.findings, self._timing = findings, timing

    def title(self) -> str:
        return listing(f"{arm.name} {timings.outcome(arm)}" for arm in self.findings.verdicts)

    def sentences(self) -> list[str]:
        return [timings.answer(self.findings, self._timing)]

    def accounts(self) -> list[str]:
        return [timings.accounts(self.findings, self._timing)]

    def steps(self) -> list[str]:
        return list(timings.advice(self.findings, self._timing))

    def required(self) -> list[str]:
        return []

    def scope(self) -> list[str]:
        return []

    def method(self) -> str:
        return timings.method(self.findings, self._timing)

    def table(self, arms: Sequence[Verdict], narrow: bool = False, printed: bool = False) -> Table:
        table = timing_table(self.findings, self._timing)
        if printed and len(self.findings.verdicts) == 1:  # The answer says all of it.
            table.rows.clear()
        return table

    def data(self) -> dict[str, Any]:
        timing, ends = self._timing, ("median", "low", "high")
        ratios = {
            metric: {
                arm.name: dict(zip(ends, timings.ratio_of(self.findings, metric, arm), strict=True))
                for arm in self.findings.verdicts
            }
            for metric in timing.metrics
        }
        own = {
            "metric": timing.metrics[0],
            "within": timing.within,
            "seconds": timing.seconds,
            "ratios": ratios[timing.metrics[0]],
            "metrics": ratios,
            "primed": timing.is_primed,
            "runs": [run._asdict() for run in timing.runs],
        }
        return {"timing": own}

    def figure(self) -> "Figure":
        from feasarm.report import canvas, timing_plots

        drawn = canvas.new_figure(7, 4)
        timing_plots.draw_runs(self._timing, drawn.subplots(), self.findings)
        return drawn

    def charts(self) -> dict[str, Any]:
        from feasarm.report import charts, timing_plots

        draw = functools.partial(timing_plots.draw_runs, self._timing)
        return {"runs": self._timing.runs and charts.svg(self.findings, 3.4, draw, legend=False)}


def view_of(findings: Findings) -> View:
    return TimingView(findings, findings.timing) if findings.timing else View(findings)
