"""A map of the grid under trends, with measured and implied points told apart."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from feasarm.messages.edges import lines_of
from feasarm.messages.statuses import is_firm
from feasarm.records import Findings, Verdict
from feasarm.report.canvas import GREEN, LITERAL, RED, tidy
from feasarm.requirements.ordering import parameters_of
from feasarm.text import printable, shorten

_MOST_LABELS, _INCHES_A_LINE = 100, 0.15
# For each kind of point: its marker, its colour and its size.
_KINDS = {
    "meets, measured": ("o", GREEN, 1.0),
    "meets, by the trend": ("o", GREEN, 0.4),
    "fails, measured": ("v", RED, 1.0),
    "fails, by the trend": ("v", RED, 0.4),
    "not sure, measured": ("X", "#555", 1.0),
    "not sure, not measured": ("x", "#777", 0.4),
}


def height(findings: Findings) -> float:
    assert findings.layout is not None
    return 1.5 + _INCHES_A_LINE * min(len(findings.layout.lines), _MOST_LABELS)


def _kind(arm: Verdict) -> str:
    if not is_firm(arm):
        return f"not sure, {'measured' if arm.n or arm.failures else 'not measured'}"
    how = "by the trend" if arm.implied_by else "measured"
    return f"{'meets' if arm.feasible else 'fails'}, {how}"


def draw_map(axes: Axes, findings: Findings) -> None:
    layout = findings.layout
    assert layout is not None
    lines, places = lines_of(findings, layout), {str(x): at for at, x in enumerate(layout.values)}
    arms = [(row, arm) for row, (_, line) in enumerate(lines) for arm in line]
    points = np.array(
        [(places.get(str(parameters_of(a.params)[layout.axis]), 0), row) for row, a in arms]
    )
    kinds, chosen = np.array([_kind(arm) for _, arm in arms]), set(findings.chosen)
    size = float(np.clip(min(300 / len(places), 800 / len(lines)), 1.5, 8))
    handles = []
    for kind, (marker, colour, scale) in _KINDS.items():
        style: dict[str, Any] = {"marker": marker, "color": colour, "linestyle": ""}
        axes.plot(
            *points[kinds == kind].T, **style, markersize=size * scale, rasterized=len(arms) > 2000
        )
        handles.append(Line2D([], [], **style, markersize=8 * scale, label=kind))
    if findings.goal:
        ring: dict[str, Any] = {
            "marker": "o",
            "color": "black",
            "markerfacecolor": "none",
            "linestyle": "",
        }
        axes.plot(*points[[arm.name in chosen for _, arm in arms]].T, **ring, markersize=14)
        handles.append(
            Line2D(
                [], [], **ring, markersize=10, label="chosen" if findings.decided else "best guess"
            )
        )
    axes.figure.legend(
        handles=handles,
        loc="outside upper center",
        ncols=3,
        frameon=False,
        fontsize=9,
        columnspacing=1,
        handletextpad=0.1,
    )
    tidy(axes)
    texts = [shorten(printable(str(value)), 12) for value in layout.values]
    ticks = range(0, len(texts), -(-len(texts) * (max(map(len, texts)) + 2) // 48))
    rows = range(0, len(lines), -(-len(lines) // _MOST_LABELS))
    axes.set_xticks(ticks, [texts[at] for at in ticks], **LITERAL)
    axes.set_yticks(rows, [shorten(lines[at][0], 30) for at in rows], fontsize=8, **LITERAL)
    axes.set_xlabel(shorten(printable(layout.axis), 50), **LITERAL)
    axes.set_ylim(-0.8, len(lines) - 0.2)
