"""Findings as one page that needs nothing else to open."""

from typing import Any

import jinja2
from markupsafe import Markup

from feasarm.messages import edges
from feasarm.messages.statuses import status
from feasarm.records import Activity, Findings
from feasarm.report.slices import MOST_COLUMNS
from feasarm.report.view import View
from feasarm.report.views import view_of
from feasarm.text import printable
from feasarm.version import __version__

_MOST_ROWS, _NOTEBOOK_ROWS, _MOST_SLICED = 5_000, 60, 200
_MOST_EDGES = 12
_MOST_ERRORS = 20
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("feasarm.report"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.filters.update(printable=printable, status=status)


def notebook_table(findings: Findings) -> str:
    return _TEMPLATES.get_template("notebook.html").render(
        _shared(view_of(findings), _NOTEBOOK_ROWS)
    )


def page(findings: Findings) -> str:
    return frame(view_of(findings).title(), body(findings))


def frame(title: str, content: Markup, live: bool = False) -> str:
    """A `live` page asks its server for fresh content."""
    return _TEMPLATES.get_template("page.html").render(title=title, content=content, live=live)


def activity(seen: Activity) -> Markup:
    return Markup(_TEMPLATES.get_template("activity.html").render(seen._asdict()))


def body(findings: Findings, now: Markup | None = None) -> Markup:
    """`now` is the `activity` of a study that is watched."""
    view = view_of(findings)
    view.is_live = now is not None
    text = _TEMPLATES.get_template(view.template).render(
        now=now,
        next_step=" ".join(view.steps()),
        **_shared(view, _MOST_ROWS),
        **view.charts(),
        errors=findings.errors[:_MOST_ERRORS],
        method=view.method(),
        edges=list(edges.sentences(findings, _MOST_EDGES)),
        version=__version__,
    )
    return Markup(text)


def _shared(view: View, most: int) -> dict[str, Any]:
    findings, arms = view.findings, view.listed()[:most]
    answer, *sureness = view.sentences()
    return {
        "findings": findings,
        "answer": answer,
        "sureness": " ".join(sureness),
        "accounts": " ".join(view.accounts()),
        "scope": " ".join(view.scope()),
        "table": view.table(arms),
        "grid": view.slices(arms[:_MOST_SLICED]),
        "most_columns": MOST_COLUMNS,
    }
