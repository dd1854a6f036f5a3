"""feasarm inside other people's loops."""

import logging
import tempfile
import warnings
from pathlib import Path

import numpy as np
from figures import fastest, mean, process, share, targets
from goals import COLUMNS, read

import feasarm as fa

SEEDS = 20
MARKED = """
import random, pytest

@pytest.mark.feasible("passed >= 80%", budget=400)
@pytest.mark.parametrize("rate", [0.97, 0.4, 0.8])
def test_it(rate, measurement):
    assert random.Random(measurement.seed).random() < rate
"""


def grid(folder, name, metric):
    """Each arm's value on each item, in the file's order."""
    arm, item = COLUMNS[name]
    rows = read(folder, name).groupby(arm, sort=False)
    return {key: dict(zip(own[item], own[metric], strict=True)) for key, own in rows}


def study_of(values, bound, seed):
    items = list(next(iter(values.values())))
    fixed = {"items": items, "scope": "items"}
    return {"require": f"x >= {bound}", "ranges": {"x": (0, 1)}, "seed": seed, **fixed}


def drive(values, bound, seed, arrange):
    """Model by model. Gives the rows used, and whether any settled verdict is wrong or lacking."""
    study = fa.Study(list(values), **study_of(values, bound, seed))
    for arm, own in values.items():
        for item in arrange(study.order(arm), own):
            if not study.wants(arm):
                break
            study.record(arm, {"x": own[item]}, item=item)
    result = study.result()
    truth = [arm for arm, own in values.items() if np.mean(list(own.values())) >= bound - 1e-12]
    return result.spent, result.feasible != truth or not result.decided


def as_64_workers_finish(order, own):
    free, ends = np.zeros(64), []
    for item in order:
        free[worker := free.argmin()] += 1 if own[item] >= 0.5 else 10
        ends.append(free[worker])
    return [order[at] for at in np.argsort(ends, kind="stable")]


def recording(folder):
    swebench, live = grid(folder, "swebench", "resolved"), grid(folder, "livecodebench", "pass1")
    rows, wrong = np.array([drive(swebench, 0.37, s, lambda o, _: o) for s in range(SEEDS)]).T
    figure = f"{mean(rows)}, right on {SEEDS - wrong.sum():.0f} of {SEEDS}"
    yield ["`swebench` model by model, in rows", figure, "4,000", rows.mean() < 4000]
    for words, arrange in (
        ("Wrong runs: `livecodebench` backwards", lambda _, own: list(own)[::-1]),
        ("… 64 workers, wrong answers ten times slower", as_64_workers_finish),
    ):
        rate = np.mean([drive(live, 0.7, seed, arrange)[1] for seed in range(2 * SEEDS)])
        yield [words, share(rate, 2 * SEEDS), "5%", rate <= 0.05]


def calls(folder):
    values, sizes, ratios = grid(folder, "swebench", "resolved"), [], []

    def measure(trials):
        assert len({trial.arm for trial in trials}) == 1
        sizes.append(len(trials))
        return [{"x": values[trial.arm][trial.item]} for trial in trials]

    for seed in range(SEEDS):
        settings = study_of(values, 0.37, seed)
        single = fa.identify(lambda t: {"x": values[t.arm][t.item]}, list(values), **settings)
        ratios.append(
            fa.identify(measure, list(values), per_call=64, **settings).spent / single.spent
        )
    yield ["`per_call=64`: trials a call", mean(sizes, 1), 40, np.mean(sizes) >= 40]
    more = 100 * (np.array(ratios) - 1)
    yield ["… more rows than one at a time, in %", mean(more, 1), 40, more.mean() <= 40]


def inspect(scratch):
    from inspect_ai import Task, eval
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput, ModelUsage, get_model
    from inspect_ai.scorer import includes

    def model(rate, rng):
        def reply(*_):
            output = ModelOutput.from_content("mock", "yes" if rng.random() < rate else "no")
            output.usage = ModelUsage()
            return output

        return get_model(f"mockllm/{rate}", custom_outputs=reply)

    for epochs in (1, 3):
        skipped, right = [], 0
        for seed in range(5):
            stopping = fa.adapters.InspectStopping("includes >= 50%", seed=seed)
            samples = stopping.arrange(Sample(str(n), target="yes") for n in range(180 // epochs))
            task = Task(samples, scorer=includes(), early_stopping=stopping, epochs=epochs)
            models = [model(rate, np.random.default_rng([seed, 1])) for rate in (0.95, 0.1)]
            logs = eval(task, models, log_dir=str(scratch), display="none", max_samples=4)
            skipped.append(sum(len(log.results.early_stopping.early_stops) for log in logs) / 3.6)
            right += stopping.result().decided and stopping.result().feasible == ["mockllm/0.95"]
        words = f"Inspect, epochs={epochs}: skipped of 360 samples, in %"
        yield [words, f"{mean(skipped, 1)}, right on {right} of 5", 70, np.mean(skipped) >= 70]


def marker(scratch):
    (path := scratch / "test_marked.py").write_text(MARKED)
    job = ("-c", f"import pytest; assert pytest.main([{str(path)!r}]) == 1")
    full = {"NUMBA_CACHE_DIR": str(scratch / "cache")}
    large = "import feasarm as fa; fa.identify(lambda t: t.seed % 2 == 0, [0], 'x >= .5', 50_000)"
    process("-c", large, **full)
    cold, warm = fastest(
        lambda: process(*job, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=scratch)),
        lambda: process(*job, **full),
        repeats=2,
    )
    figure = f"{cold / warm:.1f} ({cold:.1f} and {warm:.1f} s)"
    yield ["Three marked tests: an empty cache over a full one", figure, 3, cold / warm <= 3]


def measure(folder):
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as name, warnings.catch_warnings(action="ignore"):
        return targets(
            *recording(folder), *calls(folder), *inspect(Path(name)), *marker(Path(name))
        )
