"""Where other programs' files, frames and terminals differ from what one would assume."""

import io
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from helpers import INPUTS, check, drive

import feasarm as fa


def judge(table, require="x <= 0.8", **keywords):
    return fa.check(table, arm="arm", require=require, **keywords)["a"]


def test_a_formula_that_xlsxwriter_never_calculated_is_not_0(tmp_path):
    def book(**stored):
        with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as made:
            (sheet := made.add_worksheet()).write_row(0, 0, ["arm", "x"])
            sheet.write(1, 0, "a")
            sheet.write_formula(1, 1, "=2+3", **stored)
        return path

    with pytest.raises(fa.TableError, match=r"=2\+3"):
        judge(book())
    assert judge(book(value=5)).means["x"] == 5


def test_cells_in_the_last_column(tmp_path):
    def book(rows):
        (sheet := (made := openpyxl.Workbook()).active).append(["arm", "x"])
        for row in range(2, rows + 2):
            sheet.append(["a", 1.5])
            sheet[f"XFD{row}"] = "note"
        made.save(path := tmp_path / "far.xlsx")
        return path

    assert judge(book(20)).n == 20
    with pytest.raises(fa.TableError, match="empty cells in a workbook"):
        judge(book(2000))


def test_a_long_item_id_survives_a_workbook(tmp_path):
    ids = [1234567890123456789, 1234567890123456790]
    drive(study := fa.Study(["a"], "x <= 1", items=ids), lambda trial: 1.5)
    study.export(path := tmp_path / "all.xlsx")
    assert fa.Study(["a"], "x <= 1", items=ids, seed=1).import_results(path) == 2


@pytest.mark.parametrize(
    ("notes", "rows"),
    [
        (['"5 inch', "plain", '6 inch"'], 3),
        (['"Hi" she said', '"open'], 2),
        (['"two\nlines"', '"a ""b"""'], 2),
    ],
)
@pytest.mark.parametrize("shape", ["a\t{}\t1.5\n", "a\t1.5\t{}\n"])
def test_quotes_in_a_tsv(notes, rows, shape, tmp_path):
    header = shape.replace("a", "arm").replace("1.5", "x").format("note")
    (path := tmp_path / "t.tsv").write_text(header + "".join(map(shape.format, notes)))
    assert judge(path).n == rows


def test_short_floats_nanoseconds_and_lazy_frames(tmp_path):
    times = pd.to_datetime([1, 2, 3], unit="ns")
    frame = pd.DataFrame({"arm": "a", "x": np.float32([0.8] * 3), "at": times})
    frame.to_parquet(path := tmp_path / "t.parquet")
    for table in (
        frame,
        frame.convert_dtypes(),
        path,
        pl.read_parquet(path),
        pl.scan_parquet(path),
    ):
        arm = judge(table, item="at", ranges={"x": (0, 0.8)})
        assert (arm.n, arm.means["x"], arm.feasible) == (3, pytest.approx(0.8, 1e-15), True)


def test_a_result_prints_in_cp1252(monkeypatch):
    monkeypatch.setattr(sys, "stdout", out := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    print(check("x >= 0.5", größe=[True] * 30, 名=[False] * 30), flush=True)
    assert "größe      + meets".encode("cp1252") in out.buffer.getvalue()


def test_junit_counts_what_is_skipped_on_the_suite_alone(tmp_path):
    check("x <= 1", a=[0.5]).save(path := tmp_path / "junit.xml")
    root = ElementTree.parse(path).getroot()
    assert (root.get("skipped"), root[0].get("skipped")) == (None, "1")


def test_threads_that_save_into_one_folder_keep_their_own_reports(tmp_path):
    def save(name):
        result, path = check("x <= 1", **{name: [0.5]}), tmp_path / f"{name}.md"
        return all(result.save(path) or name in path.read_text() for _ in range(100))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(save, ["alder", "birch", "cedar", "douglas"]))


def test_a_report_is_written_though_standard_output_is_closed(shell, tmp_path):
    shell(f"feasarm check '{INPUTS}/clean.csv' --arm supplier --require 'cost <= 2' -o r.md >&-")
    assert (tmp_path / "r.md").exists()


@pytest.mark.parametrize("marks", ["exit_codes", "failed"])
def test_a_list_beside_the_times_says_which_runs_crashed(marks):
    runs = [{"command": "a", "times": [0.001, 2.0, 4.0], marks: [1, 0, 0]}]
    arm = fa.check({"results": runs}, arm="command", require="times <= 1")["a"]
    assert (arm.failures, arm.n, arm.means["times"]) == (1, 2, 3.0)


@pytest.mark.parametrize("column", ["doc_hash", "eval.task"])
def test_tasks_that_each_count_from_zero_are_not_averaged_as_repeats(column):
    rows = [
        {"arm": "a", "id": at, column: f"{task}{at}", "x": x}
        for task, size, x in [("long", 6, 1), ("short", 2, 0)]
        for at in range(size)
    ]
    with pytest.raises(fa.TableError, match=f"'0' stands for two questions.*Add item='{column}'"):
        judge(rows, item="id")
    assert judge(rows * 2, item=["id", column]).means["x"] == 0.75


def test_prices_may_be_given_beside_a_table_that_has_none():
    rows = [{"arm": arm, "ok": True} for arm in "ab" for _ in range(30)]
    ask = {"arm": "arm", "require": "ok >= 50%", "minimize": "params.price"}
    prices = {"a": {"price": 2}, "b": {"price": 1}}
    for call in (fa.check, fa.replay):
        assert call(rows, **ask, params=prices).chosen == ["b"]
    for params, message in [
        (None, "params=.*'price': 2.5"),
        ({"a": {"price": 1}}, "'b'"),
        (prices | {"c": {"price": 1}}, "'c', which is no candidate"),
        ({"a": 1}, "Write params as in"),
    ]:
        with pytest.raises(fa.InputError, match=message):
            fa.check(rows, **ask, params=params)
