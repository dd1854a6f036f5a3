"""The code in the docs runs, page by page, and what they say of the code is true."""

import re
import sys
import types
from pathlib import Path

import pytest
from helpers import ROOT

import feasarm as fa
from feasarm.cli import main
from feasarm.limits import LIMITS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- not run -->\n)?```(\w+)\n(.*?)```", re.DOTALL)


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


@pytest.mark.filterwarnings("ignore::feasarm.FeasarmWarning")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if re.search("```(sh|python)", read(p))], ids=lambda p: p.name
)
def test_the_code_runs(page, shell, tmp_path, monkeypatch, capsys):
    """A block that starts with a file's name is saved. An `output` block is what was printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "page", module := types.ModuleType("page"))
    for skipped, language, code in BLOCK.findall(read(page)):
        if skipped:
            continue
        if named := re.match(r"# (\w+\.\w+)\n", code):
            Path(named[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(code, vars(module))
        elif language == "sh":
            shell(code)
        elif language == "output":
            assert capsys.readouterr().out == code


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", read(target).replace("`", ""), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x.lower()).replace(" ", "-") for x in headings]


def test_the_references_are_complete():
    assert [name for name in fa.__all__ if f"`{name}" not in read("docs/library.md")] == []
    assert [
        name for name in main.commands if f"| `{name}" not in read("docs/command-line.md")
    ] == []
    for what, most in LIMITS.items():
        assert f"| {what} | {most:,} |" in read("docs/requirements.md")


def test_the_headline_figures_are_the_measured_ones():
    figures = re.findall(r"\*\*([0-9.,]+)\*\*", read("README.md"))
    assert len(figures) >= 3
    for figure in figures:
        assert f"| {figure} ±" in read("docs/benchmarks.md")
