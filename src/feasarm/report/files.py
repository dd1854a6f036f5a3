"""Findings into a file, in the format that its extension names."""

import json
from pathlib import Path

from feasarm.records import Findings
from feasarm.report.data import as_dict, as_rows
from feasarm.report.junit import junit
from feasarm.report.markdown import markdown
from feasarm.report.views import view_of
from feasarm.tables.writing import check_destination, write_file, write_table

SUFFIXES = (".html", ".json", ".csv", ".xlsx", ".md", ".xml", ".png", ".svg", ".pdf")


def save(findings: Findings, path: Path, gate: str | None = None) -> None:
    check_destination(path, SUFFIXES)
    match path.suffix.lower():
        case ".json":
            write_file(path, json.dumps(as_dict(findings), indent=2, allow_nan=False) + "\n")
        case ".csv" | ".xlsx":
            write_table(path, *as_rows(findings))
        case ".md":
            write_file(path, markdown(findings))
        case ".xml":
            write_file(path, junit(findings, gate))
        case ".html":
            from feasarm.report.html import page

            write_file(path, page(findings))
        case suffix:
            from feasarm.report.canvas import render

            write_file(path, render(view_of(findings).figure(), suffix[1:]))
