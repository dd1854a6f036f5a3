"""What all figures share."""

import io
import warnings
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

GREEN, RED = "#0a7040", "#b5421a"
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}  # $x$ in a name is not maths


class NotebookFigure(Figure):
    """A figure that a notebook displays without pyplot having been set up."""

    def _repr_png_(self) -> bytes:
        return render(self, "png")


def new_figure(width: float, height: float) -> Figure:
    return NotebookFigure(figsize=(width, height), layout="constrained")


def render(drawn: Figure, kind: str, settings: Any = None) -> bytes:
    out = io.BytesIO()
    with warnings.catch_warnings(), matplotlib.rc_context(settings):
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        drawn.savefig(out, format=kind, dpi=140)
    return out.getvalue()


def tidy(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    if axes.get_xscale() == "linear":
        axes.locator_params("x", nbins=5)
