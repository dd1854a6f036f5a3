"""The runs of a comparison over time, in which a machine's drift can be seen."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from feasarm.messages import timings
from feasarm.records import Change, Findings, Timing
from feasarm.report.canvas import LITERAL, tidy
from feasarm.text import printable, shorten

_COLOURS = ("#555555", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


def draw_runs(timing: Timing, axes: Axes, findings: Findings) -> None:
    assert findings.baseline is not None
    metric, runs = timing.metrics[0], timing.runs
    values = np.array([getattr(run, metric) for run in runs], float)
    moments = np.array([run.at for run in runs])
    owners = np.array([run.name for run in runs], object)
    size, unit = timings.unit_for(metric, float(np.median(values)) if runs else 1.0)
    names, handles = [arm.name for arm in (findings.baseline, *findings.verdicts)], []
    for name, colour, marker in zip(names, itertools.cycle(_COLOURS), itertools.cycle("os^Dv<>P")):
        style: dict[str, Any] = {"linestyle": "", "marker": marker, "color": colour}
        axes.plot(
            moments[owners == name], values[owners == name] / size, **style, alpha=0.7,
            markersize=4 if len(runs) < 500 else 1.5, markeredgewidth=0,
            rasterized=len(runs) > 2000,
        )  # fmt: skip
        handles.append(Line2D([], [], **style))
    labels = [shorten(printable(name), 30) for name in names[:12]]
    legend = axes.figure.legend(
        handles[:12], labels, loc="outside upper center", ncols=2, frameon=False
    )
    for text in legend.get_texts():
        text.set(**LITERAL)
    axes.set(
        xlabel="seconds since the first run", ylabel=f"{timings.NOUNS[metric]} of a run, in {unit}"
    )
    tidy(axes)


def draw_pairs(change: Change, axes: Axes, _findings: Findings) -> None:
    rounds, *both = np.array(change.pairs).T
    both = [1 / each if change.is_turned else each for each in both]
    size, unit = (1.0, change.unit or change.metric)
    if change.unit == "s":
        size, unit = timings.unit_for("wall", float(np.median(both)))
    for name, values, colour, marker in zip(("base", "new"), both, _COLOURS, "os", strict=False):
        axes.plot(
            rounds + 1, values / size, marker, color=colour, markersize=3.5, alpha=0.7, label=name
        )
    axes.figure.legend(loc="outside upper center", ncols=2, frameon=False)
    axes.set_xlabel("round")
    axes.set_ylabel(printable(unit), **LITERAL)
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    tidy(axes)


def draw_changes(changes: Sequence[tuple[str, Change]], axes: Axes) -> None:
    known = [(at, x) for at, (_, x) in enumerate(changes) if x.ratio]
    points = [0, *(100 * (min(end or 1, 20) - 1) for _, x in known for end in (x.ratio, x.limit))]
    for at, x in known:
        ends = [100 * (min(end, 100) - 1) for end in (x.low, x.high, x.ratio or 1, x.limit)]
        axes.plot(ends[:2], [at, at], color=_COLOURS[0])
        axes.plot(ends[2], at, "o", color=_COLOURS[1 + (x.low > x.limit)])
        axes.plot([ends[3]] * 2, [at - 0.5, at + 0.5], color="black", linewidth=1)
    margin = max(float(np.ptp(points)) / 3, 2)
    axes.set_yticks(range(len(changes)), [shorten(printable(x), 40) for x, _ in changes], **LITERAL)
    axes.set(xlim=(min(points) - margin, max(points) + margin), ylim=(len(changes) - 0.5, -0.5))
    axes.set_xlabel("% worse than the base; the upright line is the limit")
    tidy(axes)
