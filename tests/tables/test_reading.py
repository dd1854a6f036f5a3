"""Files as people save them give the clean file's result, or a message that names the cause."""

import csv
import json

import openpyxl
import pandas as pd
import polars as pl
import pytest
from helpers import INPUTS
from hypothesis import given, settings
from hypothesis import strategies as st

import feasarm as fa

REQUIRE = ["passed >= 0.8", "cost <= 2"]
CLEAN = (INPUTS / "clean.csv").read_text()
HEADER, *ROWS = csv.reader(CLEAN.splitlines())


def check(table, require=REQUIRE, arm="supplier", **keywords):
    return fa.check(table, arm=arm, require=require, **keywords)


def numbers(result):
    return [(arm.name, arm.n, arm.feasible, *arm.means.values()) for arm in result]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.fixture(scope="module")
def clean():
    result = check(INPUTS / "clean.csv")
    assert (result.feasible, len(result.unsettled)) == (["Alder", "Douglas"], 4)
    return numbers(result)


@pytest.mark.parametrize(
    ("name", "require"),
    [
        ("german-excel.csv", REQUIRE),
        ("odd-columns.csv", ["pass@1 >= 0.8", "`cost (USD)` <= 2"]),
        ("nested.jsonl", ["scores.passed >= 0.8", "cost <= 2"]),
        ("total-row.csv", REQUIRE),
    ],
)
def test_awkward_files(name, require, clean):
    result = check(INPUTS / name, require)
    assert numbers(result) == clean
    assert any("'Total'" in each for each in result.warnings) == (name == "total-row.csv")


def test_blanks_are_reported():
    result = check(INPUTS / "blanks.csv")
    assert (result.feasible, result["Alder"].blanks) == (["Alder", "Douglas"], {"cost": 3})


def test_names_stay_text():
    result = check(INPUTS / "odd-names.csv")
    assert (result.feasible, result.infeasible) == (["007", "NA", "<b>Elm</b>"], ["7", "=1+1"])


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , ").replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",,\n") + ",,,,,\n\n",
        "\ufeffSuppliers, spring\n\n" + CLEAN.replace("supplier", " SUPPLIER "),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\nCedar", "\n" + ",".join(HEADER) + "\nCedar"),
        CLEAN + "\nMeasured in spring\n",
    ],
    ids=["tabs", "spaces", "cr", "empty cells", "title", "sep", "joined", "footnote"],
)
def test_other_ways_to_save(text, saved, clean):
    assert numbers(check(saved(text))) == clean


def test_other_formats(tmp_path, saved, clean):
    frame = pd.read_csv(INPUTS / "clean.csv")
    frame.to_parquet(tmp_path / "t.parquet")
    frame.to_excel(tmp_path / "t.xlsx", startrow=2, startcol=1, index=False)
    records = frame.to_dict("records")
    sources = [
        frame,
        frame.set_index("supplier"),
        pl.read_csv(INPUTS / "clean.csv"),
        records,
        tmp_path / "t.parquet",
        tmp_path / "t.xlsx",
        saved(json.dumps(records), "list.json"),
        saved(json.dumps({"run": 1, "results": records}), "keyed.json"),
        saved(json.dumps(frame.to_dict("list")), "columns.json"),
        [saved(frame[:15].to_csv(), "a.csv"), frame[15:]],
    ]
    assert [numbers(check(source)) for source in sources] == [clean] * len(sources)


def test_a_workbook_with_two_sheets_that_fit(tmp_path, clean):
    frame, path = pd.read_csv(INPUTS / "clean.csv"), tmp_path / "t.xlsx"
    with pd.ExcelWriter(path) as book:
        frame[:5].to_excel(book, sheet_name="draft")
        frame.to_excel(book, sheet_name="final")
    with pytest.raises(fa.TableError, match=r"draft and final.*sheet="):
        check(path)
    assert numbers(check(path, sheet="final")) == clean


def test_a_formula_that_was_never_calculated_is_not_a_blank(tmp_path):
    book = openpyxl.Workbook()
    for row in (["supplier", "passed", "cost"], ["Alder", 1, "=1+2"]):
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(fa.TableError, match=r"row 2, column 'cost': '=1\+2'"):
        check(tmp_path / "t.xlsx")


def test_encodings(saved):
    path = saved(CLEAN.replace("Alder", "Ähre").encode("cp1252"))
    with pytest.raises(fa.TableError, match=r"line 2.*encoding="):
        check(path)
    assert check(path, encoding="cp1252").feasible == ["Ähre", "Douglas"]


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("$1.50", 1.5),
        ("80%", 0.8),
        ('"1,234.5"', 1234.5),
        ("1 234", 1234),
        ("−2", -2),
        ("TRUE", 1),
        ("１．５", 1.5),
    ],
)
def test_spellings_of_a_number(cell, value, saved):
    assert check(saved(f"supplier,x\na,{cell}\n"), "x <= 0")["a"].means["x"] == value


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ('a,1,"1,234"', r"line 2, column 'x': '1,234' could be 1.234 or 1234.*decimal='.'"),
        ('a,1,1.5\na,2,"2,5"', r"line 3, column 'x': '2,5'"),
        ("a,1,about 1.3", r"line 2, column 'x': 'about 1.3'"),
        ("a,1,inf", r"line 2, column 'x': 'inf'"),
        ("Elm,1,1\nelm,2,1", r"line 3, column 'supplier': 'elm' differs from 'Elm'"),
        ("Elm,1,1\nElm.,2,1", r"line 3, column 'supplier'.*final period"),
        ("Elm,1,1\nＥｌｍ,2,1", r"line 3, column 'supplier'.*width"),
        ("a,1,1\n,2,1", r"line 3, column 'supplier' is empty"),
        ("a,1,1,5", r"line 2 has 4 cells"),
        ('a,1,"1\nb,1,2', r"line 2: a quote"),
        ("", "has a header but no rows"),
    ],
)
def test_what_is_ambiguous_is_named(rows, message, saved):
    with pytest.raises(fa.TableError, match=rf"table\.csv.*{message}"):
        check(saved(f"supplier,item,x\n{rows}\n"), "x <= 0", item="item")


@pytest.mark.parametrize(("mark", "value"), [(".", 1234), (",", 1.234)])
def test_naming_the_decimal_mark(mark, value, saved):
    path = saved('supplier,x\na,"1,234"\n')
    assert check(path, "x <= 0", decimal=mark)["a"].means["x"] == value


def test_an_unknown_column_suggests_the_nearest():
    with pytest.raises(fa.TableError, match=r"no column 'costs'. Did you mean 'cost'"):
        check(INPUTS / "clean.csv", "costs <= 2")


def test_an_arm_of_several_columns(saved):
    result = check(saved("a,b,x\nu,1,0\nu,2,5\nu,1,1\n"), "x <= 2", ["a", "b"])
    assert [(arm.name, arm.n) for arm in result] == [("a=u, b=1", 2), ("a=u, b=2", 1)]


PIECES = ["supplier", "x", "a", "1", "1,5", "1.234", "Total", "nan", "1e999", "#", "é", "\x00"]
PIECES += [",", ";", "\t", "\n", "\r", '"', " ", "{", "}", "[", "]", ":", '"x"', '"supplier"']
STARTS = ["", "supplier,x\n", "x;supplier\n", '{"supplier": "a", "x": ', '[{"supplier": ']


@settings(max_examples=600)
@given(
    st.sampled_from(STARTS),
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join).map(str.encode) | st.binary(),
    st.sampled_from(["t.csv", "t.csv", "t.json", "t.xlsx", "t.parquet", "t"]),
)
def test_any_bytes_give_a_result_or_a_clear_error(saved, start, rest, name):
    try:
        result = check(saved(start.encode() + rest, name), "x <= 1")
    except fa.FeasarmError as error:
        assert name in str(error)
    else:
        assert sum(arm.n for arm in result) == result.spent > 0
