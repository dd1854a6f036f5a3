"""Real evals, with Inspect's mock model."""

import pytest
from inspect_ai import Epochs, Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes

import feasarm as fa
from feasarm.adapters import InspectStopping


def model(name, answer):
    def reply(messages, *_):
        output = ModelOutput.from_content(name, answer(int(messages[-1].text)))
        output.usage = ModelUsage()  # or the mock would fetch a tokenizer to count with
        return output

    return get_model(f"mockllm/{name}", custom_outputs=reply)


def good():
    return model("good", lambda n: "right" if n % 30 else "no")


def bad():
    return model("bad", lambda n: "no" if n % 10 else "right")


def samples(count):
    return [Sample(str(n), target="right", metadata={"odd": n % 2}) for n in range(count)]


@pytest.fixture
def run(tmp_path):
    def run(stopping, models, count, **options):
        task = Task(stopping.arrange(samples(count)), scorer=includes(), early_stopping=stopping)
        logs = eval(task, models, log_dir=str(tmp_path), display="none", max_samples=3, **options)
        assert [log.error for log in logs] == [None] * len(logs)
        return logs

    return run


@pytest.mark.parametrize(("count", "epochs"), [(180, 1), (60, 3)])
def test_clear_models_skip_most_samples(run, count, epochs):
    stopping = InspectStopping("includes >= 50%")
    logs = run(stopping, [good(), bad()], count, epochs=epochs)
    assert sum(len(log.results.early_stopping.early_stops) for log in logs) >= 0.7 * 360
    for log in logs:
        noted = log.results.early_stopping.metadata
        (own,) = (arm for arm in noted["arms"] if arm["name"] == log.eval.model)
        assert (own["feasible"], own["guarantee"]) == ("good" in log.eval.model, "exact")
        assert own["n"] * epochs <= len(log.samples)


def test_a_stored_study_goes_on_and_takes_more_models(run, tmp_path):
    def stopping():
        return InspectStopping("includes >= 50%", storage=tmp_path / "study.db")

    run(stopping(), good(), 100)
    with pytest.warns(fa.FeasarmWarning, match="tuned"):
        logs = run(stopping(), [good(), bad()], 100)
    assert [bool(log.samples) for log in logs] == [False, True]
    result = fa.Study.open(tmp_path / "study.db").result()
    assert (result.feasible, result.decided, result.warnings) == (["mockllm/good"], True, [])


def test_a_baseline_and_slices(run):
    stopping = InspectStopping(
        "includes >= baseline(includes) for each odd",
        models=["mockllm/bad", "mockllm/good"],
        baseline="mockllm/bad",
    )
    run(stopping, [bad(), good()], 120)
    assert stopping.result().passes("all")
    assert stopping.result()["mockllm/good"].n < 80


def test_a_sample_that_raises_is_a_failure_and_no_gap(run):
    stopping = InspectStopping(["includes >= 50%", "failed <= 60%"])
    broken = model("broken", lambda n: "right" if n % 5 else str(1 / 0))
    run(stopping, broken, 150, fail_on_error=False)
    (arm,) = stopping.result()
    assert (arm.feasible, arm.settled) == (True, True)
    assert 0 < arm.failures < arm.n < 75


def test_a_sample_that_raises_is_a_failure_even_if_it_is_scored(run):
    stopping = InspectStopping("failed <= 20%")
    broken = model("broken", lambda n: "right" if n % 2 else str(1 / 0))
    run(stopping, broken, 60, fail_on_error=False, score_on_error=True)
    assert stopping.result().infeasible == ["mockllm/broken"]


def test_the_tasks_reducer_combines_the_epochs(run):
    stopping, tried = InspectStopping("includes >= 25%"), set()
    once = model("once", lambda n: "no" if n in tried else tried.add(n) or "right")
    run(stopping, once, 20, epochs=Epochs(2, "at_least_2"))
    assert stopping.result()["mockllm/once"].means["includes"] == 0


def test_a_stored_study_serves_no_other_task_and_passes_only_under_a_revision(run, tmp_path):
    def stopping(**keywords):
        return InspectStopping("includes >= 50%", storage=tmp_path / "study.db", **keywords)

    run(stopping(revision="a1"), good(), 30)
    for keywords in ({"revision": "a1"}, {}):
        run(again := stopping(**keywords), good(), 30)
        assert again.result().passes("all") == bool(keywords)
    others = [each.model_copy(update={"target": "another"}) for each in samples(30)]
    for hook, message in ((stopping(), "samples has changed"), (again, "of its own")):
        task = Task(hook.arrange(others), scorer=includes(), early_stopping=hook)
        (log,) = eval(task, good(), log_dir=str(tmp_path), display="none")
        assert message in log.error.message


def test_the_datasets_own_order_is_refused(tmp_path):
    task = Task(samples(30), scorer=includes(), early_stopping=InspectStopping("includes >= 50%"))
    (log,) = eval(task, good(), log_dir=str(tmp_path), display="none")
    assert "stopping.arrange(dataset)" in log.error.message


def test_what_it_cannot_do_is_refused_at_once():
    with pytest.raises(fa.InputError, match="models="):
        InspectStopping("includes >= 50%", find=1)
    with pytest.raises(fa.InputError, match="'budget'"):
        InspectStopping("includes >= 50%", budgt=1)
