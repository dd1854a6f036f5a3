"""The charts of a page."""

import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes

from feasarm.messages import suites
from feasarm.messages.statuses import in_report_order, status
from feasarm.records import Change, Findings, Verdict
from feasarm.report import canvas, edge_map, plots, scales
from feasarm.report.cells import figure_of, status_on
from feasarm.report.table import measured, quantities
from feasarm.text import number, plural

_MOST_CHARTS, _CLOSEST, _MOST_BARS = 12, 12, 25


def of_study(findings: Findings) -> dict[str, Any]:
    """What body.html draws. A chart with nothing to show is left false."""
    axes, objective = scales.plane_axes(findings), findings.goal and findings.goal.quantity
    drawn: dict[str, Any] = dict.fromkeys(
        ["charts", "ranking", "plane", "settling", "edge_map", "uncharted"], ()
    )
    drawn["is_partial"] = len(findings.metrics) > 2 or len(quantities(findings)) > 2
    if any(arm.n for arm in findings.verdicts):
        limits = {arm.limiting for arm in findings.verdicts}
        hardest = {bound.quantity for bound in findings.bounds if bound.requirement in limits}
        labels = [
            x for x in quantities(findings) if x != objective or scales.bounds_on(findings, x)
        ]
        if len(labels) > _MOST_CHARTS:
            drawn["uncharted"] = len(labels) - _MOST_CHARTS
            labels = sorted(labels, key=lambda label: label not in hardest)[:_MOST_CHARTS]
        drawn["charts"] = [_chart(findings, label) for label in labels]
        if objective:
            drawn["ranking"] = _chart(findings, objective, with_bounds=False)
        if len(axes) == 2 and not findings.layout:
            drawn["plane"] = svg(findings, 4.4, plots.draw_plane)
    if any(arm.settled_at is not None for arm in findings.verdicts):
        drawn["settling"] = svg(findings, 2.6, plots.draw_settling, legend=False)
    if findings.layout and findings.layout.lines:
        drawn["edge_map"] = svg(
            findings, edge_map.height(findings), edge_map.draw_map, legend=False
        )
    return drawn | {"axes": axes, "bars": list(_bars(findings))}


def _chart(findings: Findings, label: str, with_bounds: bool = True) -> dict[str, Any]:
    """Named intervals, as shares of an axis. With many arms: the closest calls, and an overview."""
    bounds = scales.bounds_on(findings, label) if with_bounds else []
    marks = sorted({bound.value for bound in bounds})
    arms = [arm for arm in measured(findings) if arm.means[label] is not None]
    many = len(arms) > plots.MOST_NAMED
    if many:
        texts = {bound.requirement for bound in bounds}
        arms = [arm for arm in arms if arm.limiting in texts or not bounds]
        values = scales.spans(arms, label)[0]
        if bounds:
            order = np.abs(values[:, None] - marks).min(axis=1).argsort(kind="stable")
        else:
            places = {arm.name: at for at, arm in enumerate(in_report_order(findings))}
            order = np.argsort([places[arm.name] for arm in arms])
        arms = [arms[at] for at in order[:_CLOSEST]]
    arms.sort(key=lambda arm: arm.means[label] or 0)
    low, high = scales.limits(arms, label, bounds)

    text = figure_of(findings, label)

    def share(value: Any) -> Any:
        return np.round(100 * np.clip((np.array(value) - low) / (high - low), 0, 1), 2).tolist()

    spans = share(np.nan_to_num(scales.spans(arms, label), nan=low, posinf=high, neginf=low).T)
    return {
        "title": "; ".join(dict.fromkeys(bound.requirement for bound in bounds)) or label,
        "rows": [
            (a, status_on(a, bounds), figure_of(findings, label, a)(a.means[label]), *at)
            for a, at in zip(arms, spans, strict=True)
        ],
        "marks": [(share(mark), text(mark)) for mark in marks],
        "allowed": share(scales.allowed(bounds, low, high)) if bounds else (0, 0),
        "limits": {},
        "is_partial": many,
        "overview": many
        and with_bounds
        and svg(findings, 3.6, lambda axes, _: plots.draw_ranked(axes, findings, label)),
    }


def of_changes(rows: Sequence[tuple[Verdict, Change]]) -> dict[str, Any] | None:
    """As `_chart`. Each benchmark has a mark at its own limit."""
    if not rows:
        return None
    points = np.log([[each.ratio or 1, each.limit, 1] for _, each in rows]).clip(-3, 3)
    margin = max(float(np.ptp(points)) / 3, 0.02)
    low, high = points.min() - margin, points.max() + margin

    def share(ratio: float) -> float:
        return round(100 * float(np.clip((np.log(max(ratio, 1e-9)) - low) / (high - low), 0, 1)), 2)

    usual = statistics.mode(each.limit for _, each in rows)
    return {
        "rows": [
            (
                arm,
                status(arm),
                suites.change_of(x, x.ratio),
                *map(share, (x.ratio or 1, x.low, x.high)),
            )
            for arm, x in rows
        ],
        "limits": {arm.name: share(each.limit) for arm, each in rows},
        "marks": [(share(usual), f"{100 * (usual - 1):+.6g}%")],
        "allowed": (0, share(usual)),
        "is_partial": False,
        "overview": None,
    }


def _bars(findings: Findings) -> Iterator[tuple[str, str, float, str]]:
    """The dearest arms, each with its verdict, its bar's length and what it took."""
    every = [*findings.verdicts, *filter(None, [findings.baseline])]
    arms = sorted([arm for arm in every if arm.spent] or every, key=lambda arm: -arm.spent)
    shown = arms if len(arms) <= _MOST_BARS else arms[: _MOST_BARS - 10]
    most = arms[0].spent or 1
    for arm in shown:
        yield (
            arm.name,
            "PLAIN" if arm is findings.baseline else status(arm).name,
            100 * arm.spent / most,
            number(arm.spent, 3),
        )
    if rest := [arm.spent for arm in arms[len(shown) :]]:
        mean = sum(rest) / len(rest)
        yield (
            f"average of {plural(len(rest), 'other')}",
            "REST",
            100 * mean / most,
            number(mean, 3),
        )


def svg(
    findings: Findings, height: float, draw: Callable[[Axes, Findings], None], legend: bool = True
) -> Markup:
    """Narrow, so that its text can still be read on a phone. matplotlib escapes that text."""
    drawn = canvas.new_figure(5.2, height)
    draw(drawn.subplots(), findings)
    if legend:
        plots.add_legend(drawn, 2)
    text = canvas.render(drawn, "svg", {"svg.fonttype": "none"}).decode()
    # A page needs no XML preamble, and ids that nothing refers to would repeat across figures.
    unused = r'<metadata>.*?</metadata>|<style.*?</style>| xmlns(:\w+)?="[^"]*"|(?<=<g) id="[^"]*"'
    return Markup(re.sub(unused, "", text[text.index("<svg") :], flags=re.DOTALL))
