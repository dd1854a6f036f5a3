"""Findings as one page that needs nothing else to open."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes

from feasarm.messages import answers, background, edges, timings
from feasarm.messages.advice import next_step
from feasarm.messages.statuses import in_report_order, status
from feasarm.records import Activity, Findings
from feasarm.report import canvas, edge_map, plots, scales
from feasarm.report.cells import figure_of, status_on
from feasarm.report.slices import slices_table
from feasarm.report.table import arms_table, measured, quantities, timing_table
from feasarm.report.timing_plots import draw_runs
from feasarm.text import number, plural, printable
from feasarm.version import __version__

_MOST_ROWS, _NOTEBOOK_ROWS, _MOST_SLICED = 5_000, 60, 200
_MOST_EDGES, _MOST_IMPLIED = 12, 64
_MOST_CHARTS, _CLOSEST, _MOST_BARS, _MOST_ERRORS = 12, 12, 25, 20
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("feasarm.report"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.filters.update(printable=printable, status=status)


def notebook_table(findings: Findings) -> str:
    return _TEMPLATES.get_template("notebook.html").render(_shared(findings, _NOTEBOOK_ROWS))


def page(findings: Findings) -> str:
    return frame(answers.title(findings), body(findings))


def frame(title: str, content: Markup, live: bool = False) -> str:
    """A `live` page asks its server for fresh content."""
    return _TEMPLATES.get_template("page.html").render(title=title, content=content, live=live)


def activity(seen: Activity) -> Markup:
    return Markup(_TEMPLATES.get_template("activity.html").render(seen._asdict()))


def body(findings: Findings, now: Markup | None = None) -> Markup:
    """`now` is the `activity` of a study that is watched."""
    if findings.timing:
        text = _TEMPLATES.get_template("timing.html").render(
            **_shared(findings, _MOST_ROWS),
            next_step=next_step(findings),
            runs=findings.timing.runs and _svg(findings, 3.4, draw_runs, legend=False),
            method=timings.method(findings, findings.timing),
            version=__version__,
        )
        return Markup(text)
    axes = scales.plane_axes(findings)
    timed = any(arm.settled_at is not None for arm in findings.verdicts)
    has_data = any(arm.n for arm in findings.verdicts)
    objective = findings.goal and findings.goal.quantity
    required = [
        label
        for label in quantities(findings)[: _MOST_CHARTS * has_data]
        if label != objective or scales.bounds_on(findings, label)
    ]
    text = _TEMPLATES.get_template("body.html").render(
        now=now,
        next_step=next_step(findings),
        **_shared(findings, _MOST_ROWS),
        charts=[_chart(findings, label) for label in required],
        ranking=has_data and objective and _chart(findings, objective, with_bounds=False),
        axes=axes,
        is_partial=len(findings.metrics) > 2 or len(quantities(findings)) > 2,
        plane=has_data
        and len(axes) == 2
        and not findings.layout
        and _svg(findings, 4.4, plots.draw_plane),
        bars=list(_bars(findings)),
        settling=timed and _svg(findings, 2.6, plots.draw_settling, legend=False),
        errors=findings.errors[:_MOST_ERRORS],
        guarantee=background.guarantee(findings),
        edges=list(edges.sentences(findings, _MOST_EDGES)),
        edge_map=findings.layout
        and findings.layout.lines
        and _svg(findings, edge_map.height(findings), edge_map.draw_map, legend=False),
        version=__version__,
    )
    return Markup(text)


def _shared(findings: Findings, most: int) -> dict[str, Any]:
    arms, (answer, *sureness) = (
        measured(findings, _MOST_IMPLIED)[:most],
        answers.sentences(findings),
    )
    return {
        "findings": findings,
        "answer": answer,
        "sureness": " ".join(sureness),
        "accounts": " ".join(background.accounts(findings)),
        "scope": "" if findings.timing else " ".join(background.scope(findings)),
        "table": timing_table(findings, findings.timing)
        if findings.timing
        else arms_table(findings, arms),
        "grid": slices_table(findings, arms[:_MOST_SLICED]),
    }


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
            (a, status_on(a, bounds), text(a.means[label]), *at)
            for a, at in zip(arms, spans, strict=True)
        ],
        "marks": [(share(mark), text(mark)) for mark in marks],
        "allowed": share(scales.allowed(bounds, low, high)) if bounds else (0, 0),
        "is_partial": many,
        "overview": many
        and with_bounds
        and _svg(findings, 3.6, lambda axes, _: plots.draw_ranked(axes, findings, label)),
    }


def _bars(findings: Findings) -> Iterator[tuple[str, str, float, str]]:
    """The dearest arms, each with its verdict, its bar's length and what it took."""
    arms = sorted(measured(findings) or findings.verdicts, key=lambda arm: -arm.spent)
    shown = arms if len(arms) <= _MOST_BARS else arms[: _MOST_BARS - 10]
    most = arms[0].spent or 1
    for arm in shown:
        yield arm.name, status(arm).name, 100 * arm.spent / most, number(arm.spent, 3)
    if rest := [arm.spent for arm in arms[len(shown) :]]:
        mean = sum(rest) / len(rest)
        yield (
            f"average of {plural(len(rest), 'other')}",
            "REST",
            100 * mean / most,
            number(mean, 3),
        )


def _svg(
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
