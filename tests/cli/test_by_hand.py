"""A study driven by spreadsheet, and the commands that change it."""

import csv
import json
from pathlib import Path

import openpyxl
import pytest

NAMES = ["007", "7", "=1+1", "NA", "<b>Elm</b>"]
SPEC = f'arms = {json.dumps(NAMES)}\nrequire = ["x <= 2"]\nbudget = 20\n'


@pytest.fixture
def status(cli):
    Path("spec.toml").write_text(SPEC)
    cli("init", "spec.toml", "--study", "s.db")
    return lambda: json.loads(cli("status", "s.db", "--json").stdout)


def fill(cli, *values):
    rows = list(csv.DictReader(cli("ask", "s.db", "-n", len(values)).stdout.splitlines()))
    with Path("sheet.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(row | value for row, value in zip(rows, values, strict=True))
    return rows


def test_filled_unfilled_and_failed_rows(cli, status):
    rows = fill(cli, {"x": 1}, {"x": 3}, {"x": 1}, {}, {"error": "spilt"})
    assert [row["arm"] for row in rows] == ["007", "7", "'=1+1", "NA", "<b>Elm</b>"]
    told = cli("tell", "s.db", "sheet.csv").stderr
    assert "4 new results, 1 of them failed; 1 row left unfilled" in told
    assert "0 new results" in cli("tell", "s.db", "sheet.csv").stderr
    answer = status()
    assert (answer["feasible"], answer["infeasible"]) == (["007", "=1+1"], ["7"])
    assert [(arm["pending"], arm["failures"]) for arm in answer["arms"][3:]] == [(1, 0), (0, 1)]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"x": "lots"}, "line 3, column 'x'"),
        ({"x": 1, "trial": 99}, "line 3, column 'trial'"),
        ({"x": 1, "arm": "NA"}, "line 3, column 'arm'"),
        ({"x": 2, "trial": 0, "arm": "", "seed": ""}, "line 3: Trial 0 already has a different"),
    ],
)
def test_one_bad_row_changes_nothing(cli, status, bad, message):
    fill(cli, {"x": 1}, bad)
    assert message in cli("tell", "s.db", "sheet.csv", status=2).stderr
    assert status()["spent"] == 0


def test_a_workbook_keeps_names_as_text(cli, status):
    cli("ask", "s.db", "-n", 5, "-o", "sheet.xlsx")
    book = openpyxl.load_workbook("sheet.xlsx")
    for (_, arm, _, x, _), name in zip(book.active.iter_rows(min_row=2), NAMES, strict=True):
        assert (arm.value, arm.data_type) == (name, "s")
        x.value = 1
    book.save("sheet.xlsx")
    assert "may hold results" in cli("ask", "s.db", "-o", "sheet.xlsx", status=2).stderr
    cli("tell", "s.db", "sheet.xlsx")
    assert status()["feasible"] == NAMES


def test_the_life_of_a_study(cli, status):
    fill(cli, {"x": 10}, {"x": 3}, {})
    cli("tell", "s.db", "sheet.csv")
    cli("release", "s.db")
    assert [each["id"] for each in json.loads(cli("ask", "s.db", "--json").stdout)] == [2]
    cli("correct", "s.db", 0, "x=1.0")
    cli("extend", "s.db", 5)
    cli("add-arms", "s.db", "Fir")
    Path("old.csv").write_text("arm,x\nFir,9\n")
    cli("import", "s.db", "old.csv")
    cli("revise", "s.db", "--require", "x <= 4")
    answer = status()
    assert (answer["feasible"], answer["infeasible"]) == (["007", "7"], ["Fir"])
    assert (answer["spent"], answer["budget"]) == (2, 25)
    cli("export", "s.db", "-o", "all.jsonl")
    rows = map(json.loads, Path("all.jsonl").read_text().splitlines())
    assert [row["status"] for row in rows] == ["done", "done", "pending", "imported"]
    cli("report", "s.db", "-o", "report.json")
    assert json.loads(Path("report.json").read_text()) == answer


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (SPEC.replace("budget", "budgt"), "no key 'budgt'. Did you mean 'budget'"),
        (SPEC.replace("20", '"many"'), "budget must be a number"),
        (SPEC.replace("]\nbudget", "\nbudget"), "not valid TOML"),
        (SPEC.replace("= 20", "=\xa020"), r"It reads 'budget =\xa020'"),
        (SPEC + "[grid]\na = [1]", "in one way"),
        ('require = "x <= 1"\n[grid]\na = [1]\nbudget = 9', "Move it above"),
        ('require = "x <= 1"\n[grid]\n' + "".join(f"a{n} = [1, 2]\n" for n in range(40)), "limit"),
    ],
)
def test_a_bad_spec_makes_no_study(cli, spec, message):
    Path("spec.toml").write_text(spec)
    assert message in cli("init", "spec.toml", "--study", "s.db", status=2).stderr
    assert not Path("s.db").exists()


def test_saying_no_under_error_is_no_failure(cli, status):
    fill(cli, *({"x": 1, "error": word} for word in ["0", "FALSE", "None", "-", "n/a", "spilt"]))
    assert "6 new results, 1 of them failed" in cli("tell", "s.db", "sheet.csv").stderr
    assert "1 failed trial" in cli("retry", "s.db").stderr
    assert "0 new results" in cli("tell", "s.db", "sheet.csv").stderr
    assert sum(arm["failures"] for arm in status()["arms"]) == 0


def test_a_sheet_may_come_back_with_more_cells_filled_or_after_a_correction(cli, tell):
    for cells, new in [("10,,", 1), ("10,3,", 1), ("10,,", 0)]:
        assert f"Recorded {new} new" in tell(cells)[0]
    cli("correct", "s.db", 0, "x=1")
    cli("tell", "s.db", "-", input="trial,x,y\n0,10,3\n")
    cli("tell", "s.db", "-", input="trial,x,y\n0,1,4\n", status=2)
    assert json.loads(cli("status", "s.db", "--json").stdout)["arms"][0]["means"] == {
        "x": 1,
        "y": 3,
    }


@pytest.mark.parametrize("command", ["status", "report", "export"])
def test_no_output_overwrites_a_sheet(cli, status, command):
    fill(cli, {"x": 1}, {"x": 2})
    cli("tell", "s.db", "sheet.csv")
    assert "may hold results" in cli(command, "s.db", "-o", "sheet.csv", status=2).stderr
    for _ in range(2):
        cli(command, "s.db", "-o", "out.csv")


@pytest.fixture
def tell(cli):
    Path("spec.toml").write_text('arms = ["a"]\nrequire = ["x <= 2", "y <= 2"]\nbudget = 1\n')
    cli("init", "spec.toml", "--study", "s.db")
    cli("ask", "s.db")

    def told(cells):
        said = cli("tell", "s.db", "-", input=f"trial,x,y,error\n0,{cells}\n").stderr
        return " ".join(said.split()), json.loads(cli("status", "s.db", "--json").stdout)["arms"][0]

    return told


def test_sheets_that_fill_different_cells_add_up_and_the_first_draws_a_warning(tell):
    assert "Empty cells in 1 row" in tell("1,,")[0]
    said, arm = tell(",3,")
    assert ("Warning" in said, arm["means"]) == (False, {"x": 1, "y": 3})


def test_an_old_sheet_does_not_bring_back_a_value_that_was_struck_out(cli, tell):
    tell("10,1,")
    cli("correct", "s.db", 0, "x=")
    said, arm = tell("10,1,")
    assert ("corrected or retried since" in said, arm["means"]) == (True, {"x": None, "y": 1})


def test_a_retried_trial_takes_a_new_failure_but_not_its_old_row(cli, tell):
    tell("1,1,")
    cli("correct", "s.db", 0, "--error", "contaminated")
    cli("retry", "s.db")
    cli("ask", "s.db")
    assert tell(",,spilt")[1]["failures"] == 1
    cli("retry", "s.db")
    said, arm = tell("1,1,")
    assert ("record it with correct" in said, arm["n"]) == (True, 0)
    cli("correct", "s.db", 0, "x=1", "y=1")
    assert tell("1,1,")[1]["n"] == 1
