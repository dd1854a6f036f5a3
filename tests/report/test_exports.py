"""Every form of a result, in which users' text must stay text."""

import csv
import json
import re
from xml.etree import ElementTree

import openpyxl
import pytest
from helpers import MEANS, ODD_NAMES, REQUIRE
from markdown_it import MarkdownIt

import feasarm as fa

SHOWN = [name.replace("\x1b", "\\x1b") for name in ODD_NAMES]


@pytest.fixture
def saved(odd, tmp_path):
    def save(suffix):
        odd.save(path := tmp_path / f"result.{suffix}")
        return path

    return save


def test_terminal(odd):
    text = str(odd)
    assert "\x1b" not in text
    assert {line.split()[0] for line in text.splitlines()[2:12]} == set(SHOWN)


def test_json(odd, saved):
    answer = json.loads(saved("json").read_text(), parse_constant=pytest.fail)
    assert answer == odd.to_dict()
    assert [arm["name"] for arm in answer["arms"]] == ODD_NAMES


def test_spreadsheets(odd, saved):
    rows = list(csv.DictReader(saved("csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [row["name"] for row in rows] == [name.replace("=", "'=") for name in SHOWN]
    assert [float(row["x"]) for row in rows] == [arm.means["x"] for arm in odd]
    cells = openpyxl.load_workbook(saved("xlsx")).active["A"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(name, "s") for name in SHOWN]
    assert odd.to_frame()["name"].tolist() == ODD_NAMES


def test_markdown(saved):
    html = MarkdownIt().enable("table").render(saved("md").read_text(encoding="utf-8"))
    page = ElementTree.fromstring(f"<div>{html}</div>")
    assert {row[0].text for row in page.find("table/tbody")} == set(SHOWN)
    assert not re.search("<(b|i|script)>", html)


def test_junit(odd, saved):
    cases = ElementTree.parse(saved("xml")).findall("testsuite/testcase")
    assert [case.get("name") for case in cases] == SHOWN
    for case, arm in zip(cases, odd, strict=True):
        passed = "system-out" if arm.feasible else "failure"
        assert case[0].tag == (passed if arm.settled else "skipped")


def test_plot(odd, saved):
    assert {label.get_text() for label in odd.plot().axes[0].get_yticklabels()} == set(SHOWN)
    assert saved("png").read_bytes().startswith(b"\x89PNG")  # as maths, $x^$ would not render


def test_notebook(odd):
    html = odd._repr_html_()
    assert "&lt;b&gt;Elm&lt;/b&gt;" in html
    assert "<b>Elm" not in html


@pytest.mark.parametrize("suffix", ["html", "json", "csv", "md", "xml", "svg"])
@pytest.mark.parametrize("require", [REQUIRE, ["p95(cost) <= 2"], fa.Ball([0, 0], 1)])
def test_a_study_with_no_results(require, suffix, tmp_path):
    study = fa.Study(list(MEANS), require, 10, metrics=["score", "cost"])
    study.result().save(path := tmp_path / f"result.{suffix}")
    assert "dear" in path.read_text(encoding="utf-8")
