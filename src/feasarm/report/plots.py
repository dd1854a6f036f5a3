"""Findings as matplotlib figures. Shape and fill tell verdicts apart, so colour is never needed."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from feasarm.checks import Floats
from feasarm.messages.statuses import Status, in_report_order, status
from feasarm.records import Findings, Verdict
from feasarm.report import edge_map, naming, scales
from feasarm.report.canvas import GREEN, LITERAL, RED, new_figure, tidy
from feasarm.report.cells import status_on
from feasarm.report.table import quantities
from feasarm.text import printable, shorten

MOST_NAMED = 40  # arms; past that, names would not be read
_SHADE = "#dcefe3"
_MARKS: dict[Status, dict[str, Any]] = {
    Status.INFEASIBLE: {"marker": "v", "color": RED},
    Status.LEANS_INFEASIBLE: {"marker": "v", "color": RED, "markerfacecolor": "white"},
    Status.LEANS_FEASIBLE: {"marker": "o", "color": GREEN, "markerfacecolor": "white"},
    Status.FEASIBLE: {"marker": "o", "color": GREEN},
    Status.NO_DATA: {"marker": "x", "color": "grey"},
}
_WORDS = {  # these fit one requirement, and all of them
    Status.FEASIBLE: "meets",
    Status.LEANS_FEASIBLE: "not sure, looks good",
    Status.LEANS_INFEASIBLE: "not sure, looks bad",
    Status.INFEASIBLE: "fails",
}


def figure(findings: Findings) -> Figure:
    """Each arm's intervals against the bounds: by name if few, else in rank and on a plane.

    An objective is drawn against the closest requirement instead.
    """
    if findings.layout and findings.layout.lines:
        edge_map.draw_map((drawn := new_figure(7, edge_map.height(findings))).subplots(), findings)
        return drawn
    labels, arms = quantities(findings)[:5], in_report_order(findings)
    if findings.goal and findings.goal.quantity and len(scales.plane_axes(findings)) == 2:
        drawn = new_figure(7, 5)
        draw_plane(drawn.subplots(), findings)
    elif len(arms) <= MOST_NAMED:
        names = [shorten(printable(arm.name), 40) for arm in arms]
        width = 0.085 * max(map(len, names)) + 2.8 * max(len(labels), 2)
        drawn = new_figure(width, 1.5 + 0.24 * len(arms))
        panels = drawn.subplots(1, len(labels), sharey=True, squeeze=False)[0]
        for axes, label in zip(panels, labels, strict=True):
            _draw_intervals(axes, findings, arms, label)
        panels[0].set_yticks(range(len(arms)), names, **LITERAL)
    else:
        has_plane = len(scales.plane_axes(findings)) == 2
        ratios, width = [1.0] * len(labels), max(2.6 * len(labels), 6)
        if has_plane:
            ratios, width = [2.1, *ratios], 5.5 + 2.6 * len(labels)
        drawn = new_figure(width, 4.8)
        panels = drawn.subplots(1, len(ratios), width_ratios=ratios, squeeze=False)[0]
        if has_plane:
            draw_plane(panels[0], findings)
        for axes, label in zip(panels[len(panels) - len(labels) :], labels, strict=True):
            draw_ranked(axes, findings, label)
    add_legend(drawn, 5)
    return drawn


def add_legend(drawn: Figure, columns: int) -> None:
    handles = [Line2D([], [], linestyle="", label=_WORDS[each], **_MARKS[each]) for each in _WORDS]
    drawn.legend(handles=handles, loc="outside upper center", ncols=columns, frameon=False)


def draw_ranked(axes: Axes, findings: Findings, label: str) -> None:
    """All arms' intervals, in order of their estimates and without names."""
    known = [arm for arm in findings.verdicts if arm.means[label] is not None]
    _draw_intervals(axes, findings, sorted(known, key=lambda arm: arm.means[label] or 0), label)
    axes.set_yticks([])
    axes.set_ylabel(f"{len(known):,} candidates, in order")


def _draw_intervals(axes: Axes, findings: Findings, arms: Sequence[Verdict], label: str) -> None:
    bounds = scales.bounds_on(findings, label)
    (values, lows, highs), rows = scales.spans(arms, label), np.arange(len(arms), dtype=float)
    low, high = scales.limits(arms, label, bounds)
    if bounds:
        axes.axvspan(*scales.allowed(bounds, low, high), color=_SHADE, linewidth=0)
    for bound in bounds:
        axes.axvline(bound.value, color="black", linewidth=1)
    left, right = (np.where(np.isnan(values), np.nan, end.clip(low, high)) for end in (lows, highs))
    many = len(arms) > 200
    axes.hlines(
        rows,
        left,
        right,
        color="#aaa" if many else "#777",
        linewidth=0.3 if many else 1,
        rasterized=many,
    )
    statuses = [status_on(arm, bounds) for arm in arms]
    _draw_marks(axes, statuses, values, rows, 2.5 if many else 4 if len(arms) > MOST_NAMED else 6)
    margin = max(0.7, 0.02 * len(arms))
    axes.set(xlim=(low, high), ylim=(len(arms) - 1 + margin, -margin))
    title = "; ".join(dict.fromkeys(bound.requirement for bound in bounds)) or label
    axes.set_xlabel(textwrap.fill(shorten(printable(title), 90), 32), **LITERAL)
    _in_its_unit(axes.xaxis, findings, label)
    tidy(axes)


def draw_plane(axes: Axes, findings: Findings) -> None:
    """The arms in the plane of two quantities, with the region shaded."""
    labels, arms = scales.plane_axes(findings), findings.verdicts
    xs, ys = (scales.spans(arms, label)[0] for label in labels)
    placed = [arms[at] for at in np.flatnonzero(np.isfinite(xs + ys))] or arms
    ends = [scales.limits(placed, label, scales.bounds_on(findings, label)) for label in labels]
    grids = np.meshgrid(*(np.linspace(*each, 240 if findings.bounds else 70) for each in ends))
    excess = scales.excess_over(findings, dict(zip(labels, grids, strict=True)))
    if excess.min() < 0:
        axes.contourf(*grids, excess, levels=[excess.min(), 0], colors=[_SHADE])
        axes.contour(*grids, excess, levels=[0], colors="black", linewidths=1)
    _draw_marks(axes, list(map(status, arms)), xs, ys, 3.5 if len(arms) > 200 else 6)
    _name_points(axes, findings, np.column_stack([xs, ys]), np.array(ends))
    _in_its_unit(axes.xaxis, findings, labels[0])
    _in_its_unit(axes.yaxis, findings, labels[1])
    axes.set(xlim=ends[0], ylim=ends[1])
    axes.set_xlabel(shorten(printable(labels[0]), 50), **LITERAL)
    axes.set_ylabel(shorten(printable(labels[1]), 40), **LITERAL)
    tidy(axes)


def _name_points(axes: Axes, findings: Findings, points: Floats, ends: Floats) -> None:
    """In the order of the report, as far as there is room. A goal's choice gets a ring."""
    index = {arm.name: at for at, arm in enumerate(findings.verdicts)}
    chosen = [index[name] for name in findings.chosen] if findings.goal else []
    axes.plot(*points[chosen].T, "o", markersize=14, markerfacecolor="none", color="black")
    arms = in_report_order(findings)[:200]
    names = [(index[arm.name], shorten(printable(arm.name), 24)) for arm in arms]
    shares = (points - ends[:, 0]) / (ends[:, 1] - ends[:, 0])
    inches = np.array(axes.bbox.size) / axes.figure.dpi
    for at, name, side, level in naming.places(shares, names, max(len(chosen), 3), inches):
        axes.annotate(
            name, tuple(points[at]), (10 * side, 9 * level), textcoords="offset points", size=9,
            ha="right" if side < 0 else "left", va="center",
            weight="bold" if at in chosen else "normal",
            arrowprops={"arrowstyle": "-", "lw": 0.5, "relpos": (side < 0, 0.5), "shrinkA": 0},
            bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5}, **LITERAL,
        )  # fmt: skip


def _in_its_unit(axis: Any, findings: Findings, label: str) -> None:
    if scales.is_in_percent(findings, label):
        axis.set_major_formatter(PercentFormatter(1))


def draw_settling(axes: Axes, findings: Findings) -> None:
    """The number of settled arms against what had been spent."""
    times = sorted(arm.settled_at for arm in findings.verdicts if arm.settled_at is not None)
    counts = [0, *range(1, len(times) + 1), len(times)]
    axes.step([0, *times, findings.spent], counts, where="post", color="black")
    axes.axhline(len(findings.verdicts), color="#777", linestyle=":")
    axes.set(xlim=(0, 1.02 * findings.spent or 1), ylim=(0, 1.06 * len(findings.verdicts)))
    axes.set_xlabel(f"{printable(findings.unit or 'measurements')} spent", **LITERAL)
    axes.set_ylabel(f"sure verdicts, of {len(findings.verdicts):,}")
    axes.locator_params("y", integer=True)
    tidy(axes)


def _draw_marks(axes: Axes, statuses: list[Status], xs: Floats, ys: Floats, size: float) -> None:
    for each, mark in _MARKS.items():
        chosen = np.array([other is each for other in statuses], bool)
        style: dict[str, Any] = mark | {"markersize": size, "markeredgewidth": size / 6}
        axes.plot(
            xs[chosen], ys[chosen], linestyle="", zorder=4, rasterized=len(xs) > 2000, **style
        )
