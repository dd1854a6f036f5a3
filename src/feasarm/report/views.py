"""The view of `compare`, and which view some findings take."""

import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from feasarm.messages import timings
from feasarm.records import Findings, Timing, Verdict
from feasarm.report.suite_views import ChangesView, RepeatView
from feasarm.report.table import Table, timing_table
from feasarm.report.view import View
from feasarm.text import listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class TimingView(View):
    """That of `compare`, which speaks of runs and of percentages of the baseline."""

    template = "timing.html"
    has_slices = False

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

    def table(self, arms: Sequence[Verdict], fit: int = 0, printed: bool = False) -> Table:
        return timing_table(self.findings, self._timing)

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
        return {"timing": own, "suite": None}

    def figure(self) -> "Figure":
        from feasarm.report import canvas, timing_plots

        drawn = canvas.new_figure(7, 4)
        timing_plots.draw_runs(self._timing, drawn.subplots(), self.findings)
        return drawn

    def charts(self) -> dict[str, Any]:
        from feasarm.report import charts, timing_plots

        draw = functools.partial(timing_plots.draw_runs, self._timing)
        drawn = self._timing.runs and charts.svg(self.findings, 3.4, draw, legend=False)
        return {"runs": drawn, "drift": timings.drift(self.findings, self._timing)}


def view_of(findings: Findings) -> View:
    if findings.changes:
        return ChangesView(findings, findings.changes)
    if findings.repeats:
        return RepeatView(findings, findings.repeats)
    return TimingView(findings, findings.timing) if findings.timing else View(findings)
