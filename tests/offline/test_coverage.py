"""Items that an arm lacks in a table, and arms or rows that could vanish."""

import json
from xml.etree import ElementTree

import gates
import numpy as np
import pandas as pd
import pytest
from gates import EVERY, graded
from helpers import INPUTS

import feasarm as fa

ASKED = {"arm": "arm", "item": "item"}


@pytest.mark.parametrize("judge", [fa.check, fa.replay])
def test_under_scope_items_what_an_arm_lacks_is_missing(judge):
    rows = [{"arm": "b", "item": at, "ok": True} for at in range(100)]
    rows += [{"arm": "a", "item": at, "ok": True} for at in range(80)]
    near, past = (judge(rows, **ASKED, require=f"ok >= {x}", scope="items") for x in (0.8, 0.81))
    assert (near["a"].guarantee, near["a"].n, near["a"].failures, near["a"].spent) == (
        "exact",
        80,
        0,
        80,
    )
    assert (past["a"].settled, past["a"].doubtful, past["a"].blanks) == (False, True, {})
    assert "Of the table's 100 items, a lacks 20." in past.warnings[0]


def test_arms_that_share_no_item_each_have_their_own():
    rows = [{"arm": at % 2, "item": at, "ok": True} for at in range(60)]
    assert fa.replay(rows, **ASKED, require="ok >= 0.9").passes("all")


@pytest.mark.parametrize("item", ["item", None])
def test_runs_that_were_cut_short_are_doubtful_even_if_most_were(item):
    rows = graded(0, full=EVERY, **dict.fromkeys("abcde", EVERY[:200]))
    result = fa.check(rows, arm="arm", item=item, require="ok >= 0.7", independent=item is None)
    assert [arm.name for arm in result if arm.doubtful and not arm.settled] == list("abcde")
    assert "plainly easier or harder" in result.warnings[0]


def test_random_gaps_are_seldom_doubted():
    def is_doubted(seed):
        rng = np.random.default_rng(seed + 1)
        rows = graded(seed, **{arm: EVERY[rng.random(500) < 0.6] for arm in "abcd"})
        return any(arm.doubtful for arm in fa.check(rows, **ASKED, require="ok >= 0.4"))

    assert sum(map(is_doubted, range(40))) <= 1


def test_an_absent_row_is_no_success_and_is_excused_as_a_failure_would_be():
    tight, loose = (
        fa.check(
            graded(0, a=EVERY[EVERY % 5 > 0], b=EVERY).assign(failed=0), **ASKED, require=require
        )["a"]
        for require in (["failed <= 0.1"], ["ok >= 0.4", "failed <= 0.3"])
    )
    assert (tight.doubtful, tight.settled, loose.guarantee, loose.n) == (True, False, "exact", 400)


def test_a_run_that_inspect_marks_as_cancelled_is_doubtful(tmp_path):
    log = json.loads((INPUTS / "tools" / "inspect_ai" / "good.json").read_text())
    log["samples"] *= 9
    log["results"]["completed_samples"] *= 9
    metric = next(iter(log["samples"][0]["scores"]))
    for status in ("success", "cancelled"):
        (path := tmp_path / "log.json").write_text(json.dumps(log | {"status": status}))
        require = f"scores.{metric}.value >= 0.1"
        result = fa.check(path, arm="file", require=require, independent=True)
        assert result.passes("all") == (status == "success")


@pytest.mark.parametrize("content", ["", "item,ok\n", "\n"])
@pytest.mark.parametrize("keywords", [{}, {"item": "item"}, {"maximize": "ok"}])
@pytest.mark.parametrize("judge", [fa.check, fa.replay])
def test_an_empty_file_is_an_arm_with_no_data(judge, keywords, content, tmp_path):
    graded(0, a=np.random.default_rng(0).permutation(EVERY))[["item", "ok"]].to_csv(
        tmp_path / "a.csv", index=False
    )
    (tmp_path / "b.csv").write_text(content)
    result = judge(sorted(tmp_path.iterdir()), arm="file", require="ok >= 0.3", **keywords)
    assert (result["b"].n, result["b"].feasible, result.passes("all")) == (0, None, False)
    assert "no rows for b" in " ".join(result.warnings)


def test_only_keeps_an_arm_that_it_empties_unless_it_chooses_among_the_arms():
    rows = pd.DataFrame({"arm": list("aabc"), "split": [1, 1, 2, 2], "ok": True})

    def arms(**only):
        return [
            (arm.name, arm.n) for arm in fa.check(rows, arm="arm", require="ok >= 0.5", only=only)
        ]

    assert arms(split=1) == [("a", 2), ("b", 0), ("c", 0)]
    assert arms(split=1, arm=["a", "b"]) == [("a", 2), ("b", 0)]


def test_items_with_a_blank_attribute_are_a_slice():
    items = {at: {"kind": "easy"} if at % 4 else {} for at in range(80)}
    study = fa.Study(["a"], "ok >= 0.5 for each kind", items=items)
    arm = gates.play(study, lambda trial: {"ok": trial.item % 4 > 0})["a"]
    assert (arm.feasible, arm.limiting) == (False, "ok >= 0.5 where kind = ''")


@pytest.mark.parametrize(("gate", "status"), [("all", 3), ("any", 0)])
@pytest.mark.parametrize("others", [(0.1, 0.6), (0.6,)])
def test_junit_has_a_failure_exactly_when_the_gate_does_not_pass(cli, gate, status, others):
    rows = [
        {"arm": p, "item": at, "ok": at % 10 < 10 * p} for p in (1, *others) for at in range(40)
    ]
    pd.DataFrame(rows).to_csv("rows.csv", index=False)
    status = status and (3 if len(others) > 1 else 4)
    flags = ["--arm", "arm", "--item", "item", "--require", "ok >= 0.55", "--gate", gate]
    cli("check", "rows.csv", *flags, "-o", "out.xml", status=status)
    root = ElementTree.parse("out.xml").getroot()
    assert int(root.get("failures")) == len(list(root.iter("failure")))
    assert (root.get("failures") == "0") == (status == 0)


def test_an_arm_that_lacks_the_hard_items_of_a_small_slice_is_doubtful():
    items, rng = np.arange(3000), np.random.default_rng(0)
    ok = np.where(items < 80, items >= 40, rng.random(3000) < 0.5)
    full = pd.DataFrame({"item": items, "lang": np.where(items < 80, "de", "en"), "ok": ok})
    rows = pd.concat([full[40:].assign(arm="a"), full.assign(arm="b")])
    assert fa.check(rows, **ASKED, require="ok >= 0.7 where lang = 'de'")["a"].doubtful


@pytest.mark.parametrize("rest", [False, None])
def test_in_a_small_table_too_the_others_may_fail_or_crash_on_what_an_arm_lacks(rest):
    rows = {"arm": ["a"] * 12 + ["b"] * 24, "item": [*range(12), *range(24)]}
    rows["ok"] = [True] * 24 + [rest] * 12
    assert fa.check(rows, **ASKED, require="ok >= 0.6")["a"].doubtful


@pytest.mark.parametrize("judge", [fa.check, fa.replay])
def test_a_rival_with_two_items_has_not_lost(judge):
    rows = [{"arm": "a", "item": at, "ok": at % 2 == 0} for at in range(500)]
    rows += [{"arm": "b", "item": at, "ok": False} for at in range(2)]
    assert not judge(rows, **ASKED, require=[], maximize="ok", scope="items").decided


def test_an_import_of_the_easy_items_counts_only_as_the_studys_own_order_reaches_them():
    study = fa.Study(["a"], "ok >= 0.7", items=len(EVERY))
    assert study.import_results(graded(0, a=EVERY[:200])) == 200
    assert not study.result()["a"].settled
    rest = graded(0, a=EVERY)["ok"].tolist()
    assert gates.play(study, lambda trial: {"ok": rest[trial.item]}).infeasible == ["a"]


def test_a_study_with_no_items_refuses_to_import_repeats_of_tasks():
    rows = [{"arm": "a", "task": at % 40, "ok": at % 40 < 27} for at in range(800)]
    with pytest.raises(fa.TableError, match="several rows for each task"):
        fa.Study(["a"], "ok >= 0.6", 1000).import_results(rows)
    assert fa.Study(["a"], "ok >= 0.6", 1000, independent=True).import_results(rows) == 800


def test_a_column_with_failures_shows_no_limits_to_a_slice_that_does_not_excuse_them():
    rows = pd.DataFrame({"arm": "a", "item": range(400), "k": ["u", "v"] * 200})
    rows["x"], rows["failed"] = np.random.default_rng(0).random(400), rows["item"] % 50 == 0
    result = fa.check(rows, **ASKED, scope="items", require=["x <= 0.7 for each k", "failed <= 5%"])
    assert result.guarantee == "approximate"


def test_failed_alone_can_be_required_of_a_table_with_errors():
    rows = [{"arm": "a", "error": "crash" if at % 100 == 0 else ""} for at in range(600)]
    result = fa.check(rows, arm="arm", require="failed <= 0.1")
    assert (result["a"].failures, result.passes("all")) == (6, True)
    with pytest.raises(fa.TableError, match="no column 'failed'"):
        fa.check([{"arm": "a", "x": 1}], arm="arm", require="failed <= 0.1")
