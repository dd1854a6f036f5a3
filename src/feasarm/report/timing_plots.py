"""The runs of a comparison over time, in which a machine's drift can be seen."""

import itertools
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from feasarm.messages import timings
from feasarm.records import Findings, Timing
from feasarm.report.canvas import LITERAL, tidy
from feasarm.text import printable, shorten

_COLOURS = ("#555555", "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")


def draw_runs(timing: Timing, axes: Axes, findings: Findings) -> None:
    assert findings.baseline is not None
    metric, runs = timing.metrics[0], timing.runs
    values = np.array([getattr(run, metric) for run in runs], float)
    moments, owners = (
        np.array([run.at for run in runs]),
        np.array([run.name for run in runs], object),
    )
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
