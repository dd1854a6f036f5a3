import asyncio
from concurrent.futures import ProcessPoolExecutor

import pytest

import feasarm as fa

pytestmark = pytest.mark.filterwarnings("ignore::feasarm.FeasarmWarning")
RATES = {"a": 9, "b": 4, "c": 8}


def measure(trials):
    assert len({trial.arm for trial in trials}) == 1
    return [{"ok": t.seed % 10 < RATES[t.arm], "size": len(trials)} for t in trials]


async def measure_async(trials):
    await asyncio.sleep(0)
    return measure(trials)


@pytest.mark.parametrize(
    ("function", "keywords"), [(measure, {}), (measure, {"workers": 3}), (measure_async, {})]
)
def test_calls_are_full_and_of_one_arm(function, keywords):
    result = fa.identify(function, RATES, "ok >= 0.65", items=5000, per_call=32, **keywords)
    assert (result.feasible, result.decided) == (["a", "c"], True)
    assert [(arm.means["size"], arm.failures) for arm in result] == [(32, 0)] * 3


def test_on_an_executor():
    with ProcessPoolExecutor(2) as pool:
        result = fa.identify(measure, RATES, "ok >= 0.65", 5000, per_call=32, executor=pool)
    assert result.feasible == ["a", "c"]


def test_no_arm_takes_the_others_share():
    result = fa.identify(measure, RATES, "ok >= 0.65", 30, per_call=64, independent=True)
    assert [arm.n for arm in result] == [10] * 3


@pytest.mark.parametrize(("bound", "last"), [(0.3, None), (0.89, 32)])
def test_with_no_items_an_arm_has_four_calls_before_it_settles(bound, last):
    sizes = []

    def counting(trials):
        sizes.append(len(trials))
        return measure(trials)

    fa.identify(counting, ["a"], f"ok >= {bound}", 600, per_call=32)
    assert len(sizes) >= 4
    assert last in (None, sizes[-2])


@pytest.mark.parametrize("answer", [[{"ok": True}], {"ok": True}, None])
def test_a_list_of_the_wrong_length_stops_the_run_and_blames_no_arm(answer, tmp_path):
    with pytest.raises(fa.RunError, match="given 8 trials of 'a', and returned"):
        fa.identify(
            lambda _: answer,
            ["a"],
            "ok >= 0.5",
            99,
            per_call=8,
            independent=True,
            storage=tmp_path / "s",
        )
    assert {row["status"] for row in fa.Study.open(tmp_path / "s").export()} == {"released"}


def test_one_bad_result_does_not_lose_the_others():
    results = [{"ok": "maybe"}, ValueError("refused"), *[{"ok": True}] * 6]
    with pytest.raises(fa.InputError, match="maybe") as caught:
        fa.identify(lambda _: results, ["a"], "ok >= 0.5", 99, per_call=8, independent=True)
    assert (caught.value.result["a"].n, caught.value.result["a"].failures) == (6, 1)


def test_a_calls_time_is_no_latency():
    with pytest.raises(fa.InputError, match="Time the trial"):
        fa.identify(measure, RATES, "seconds <= 1", 99, per_call=8)
