"""Error against measurements, for several strategies."""

import itertools
from collections.abc import Iterable

from matplotlib.figure import Figure

from feasarm.checks import Floats
from feasarm.report.canvas import new_figure, tidy


def error_curves(title: str, curves: Iterable[tuple[str, Floats, Floats]], unit: str) -> Figure:
    """A curve is a label, amounts spent and error rates. A rate of 0 is left off the log axis."""
    drawn = new_figure(7.6, 4.2)
    axes, least = drawn.subplots(), 0.1
    for (label, spent, errors), marker in zip(curves, itertools.cycle("osv^D<>Px*")):
        axes.plot(spent[errors > 0], errors[errors > 0], marker=marker, markersize=4, label=label)
        least = errors[errors > 0].min(initial=least)
    axes.set(ylim=(least / 1.3, 1.1), yscale="log", ylabel="share of runs with any arm wrong")
    axes.set_xlabel(unit, parse_math=False)
    axes.set_title(title, parse_math=False)
    axes.grid(axis="y", color="#ddd")
    drawn.legend(loc="outside right center", frameon=False)
    tidy(axes)
    return drawn
