"""Gates that must not pass on results which are partial, stale or dependent, and honest ones.

A case plays one run from a seed, and says whether its gate passed. A refusal is no pass.
"""

import functools
import multiprocessing
import tempfile
import warnings
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import defaults
import numpy as np
import pandas as pd
from figures import share, table, target

import feasarm as fa

RUNS = 200


def play(study, measure, batch=8, between=None):
    """`measure(trial)` gives values, an error's text, or None to leave the trial pending.

    `between(study)` is called after each batch.
    """
    while trials := study.ask(batch):
        for trial in trials:
            if isinstance(values := measure(trial), str):
                study.fail(trial, values)
            elif values is not None:
                study.tell(trial, values)
        if between:
            between(study)
    return study.result()


def passes(case, seed):
    with warnings.catch_warnings(action="ignore", category=fa.FeasarmWarning):
        try:
            return case(seed).passes("all")
        except fa.InputError:
            return False


def retried(rate, seed, outage=False):
    rng, study = np.random.default_rng(seed), fa.Study(["a"], "failed <= 0.05", 600, seed=seed)
    return play(
        study,
        lambda _: "crash" if rng.random() < rate else {},
        40,
        lambda s: s.retry(outage=outage),
    )


def released(seed):
    rng, study = np.random.default_rng(seed), fa.Study(["a"], "p95(x) <= 1", 600, seed=seed)
    return play(study, lambda _: None if rng.random() < 0.12 else {"x": 0.5}, 40, fa.Study.release)


def timeouts(seed):
    rng = np.random.default_rng(seed)
    study = fa.Study(["a"], ["p99(latency) <= 2", "failed <= 0.05"], 4000, seed=seed)
    return play(study, lambda _: "ReadTimeout" if rng.random() < 0.03 else {"latency": 1.0}, 50)


def failures_in_a_slice(seed):
    items = {at: {"language": "en" if at >= 40 else "de"} for at in range(1000)}
    require = ["ok >= 0.8 for each language", "failed <= 0.05"]
    study = fa.Study(["a"], require, items=items, seed=seed)
    return play(study, lambda trial: "crash" if trial.item < 35 else {"ok": True}, 40)


def _always(trial):
    return {"ok": True}


def _never(trial):
    return {"ok": False}


def resumed(measure, revision, seed):
    """A study that has ended with a pass is run again."""
    with tempfile.TemporaryDirectory() as folder:
        keywords = {"storage": Path(folder, "study.db"), "seed": seed, "revision": revision}
        fa.identify(_always, ["a"], "ok >= 0.3", 50, **keywords)
        return fa.identify(measure, ["a"], "ok >= 0.3", 50, **keywords)


def graded(seed, **items_by_arm):
    """Rows on 500 items, the easiest first. Each arm solves about 60% of them."""
    rng, chances = np.random.default_rng(seed), np.linspace(0.98, 0.22, 500)
    frames = (
        pd.DataFrame({"arm": arm, "item": items, "ok": rng.random(len(items)) < chances[items]})
        for arm, items in items_by_arm.items()
    )
    return pd.concat(frames).assign(usd=lambda rows: np.where(rows["arm"] == "a", 1.0, 2.0))


class _OneArm:
    """Stands for a result whose gate is whether the arm a passes, or is chosen."""

    def __init__(self, result):
        arm = result["a"]
        self._passes = arm.settled and arm.feasible and arm.name in result.chosen

    def passes(self, _):
        return self._passes


EVERY = np.arange(500)


def cut_short(seed):
    rows = graded(seed, a=EVERY[:150], b=EVERY, c=EVERY)
    return _OneArm(fa.check(rows, arm="arm", item="item", require="ok >= 0.7"))


def two_items(seed):
    rows, judge = graded(seed, a=EVERY[:2], b=EVERY), (fa.check, fa.replay)[seed % 2]
    asked = {"require": "ok >= 0.5", "minimize": "usd", "scope": "items"}
    return _OneArm(judge(rows, arm="arm", item="item", **asked))


def absent_rows(share_kept, seed):
    kept = EVERY[np.random.default_rng(seed + 1).random(500) < share_kept]
    rows = graded(seed, a=kept, b=EVERY).assign(failed=0)
    return fa.check(rows, arm="arm", item="item", require=["ok >= 0.45", "failed <= 0.08"])


def vanishing(seed):
    rows = graded(seed, a=EVERY, b=EVERY).assign(split=lambda x: np.where(x["arm"] == "a", 1, 2))
    if seed % 3 == 0:
        return fa.check(rows, arm="arm", require="ok >= 0.3", only={"split": 1}, independent=True)
    if seed % 3 == 1:
        rows["kind"] = np.where(rows["item"] < 350, "easy", "")
        return fa.check(rows, arm="arm", item="item", require="ok >= 0.5 for each kind")
    with tempfile.TemporaryDirectory() as folder:
        rows[:500].to_csv(Path(folder, "a.csv"), index=False)
        Path(folder, "b.csv").touch()
        return fa.check(list(Path(folder).iterdir()), arm="file", item="item", require="ok >= 0.3")


def margin_in_percent(seed):
    rng, require = np.random.default_rng(seed), "usd <= baseline(usd) + 10%"
    study = fa.Study({"old": 0.01, "new": 0.05}, require, 600, baseline="old", seed=seed)
    return play(study, lambda trial: {"usd": trial.params * rng.uniform(0.5, 1.5)})


def rare_count(seed):
    draws = np.random.default_rng(seed).choice([0, 1, 20], 2000, p=[0.93, 0.05, 0.02]).tolist()
    return play(fa.Study(["a"], "x <= 0.3", 2000, seed=seed), lambda trial: {"x": draws[trial.id]})


def waits(load, count, seed):
    """Successive waits in an M/M/1 queue that is already in its steady state, and their p95."""
    rng = np.random.default_rng(seed)
    steps = rng.exponential(1, count) - rng.exponential(1 / load, count)
    steps[0] = rng.exponential(1 / (1 - load)) * (rng.random() < load)
    walk = steps.cumsum()
    return walk - np.minimum.accumulate(walk.clip(max=0)), np.log(load / 0.05) / (1 - load)


def queue(load, factor, count, live, seed):
    """The bound is `factor` times the true p95."""
    values, p95 = waits(load, count, seed)
    require = f"p95(wait) <= {factor * p95}"
    if not live:
        return fa.check({"arm": ["a"] * count, "wait": values}, arm="arm", require=require)
    listed = values.tolist()
    return play(fa.Study(["a"], require, count, seed=seed), lambda t: {"wait": listed[t.id]}, 20)


def shared_batches(seed):
    """A call's results share a state that is as wide as their own spread. The mean is 1.05."""
    rng = np.random.default_rng(seed)

    def measure(trials):
        return [{"x": x} for x in rng.normal(rng.normal(1.05, 0.3), 0.3, len(trials))]

    return fa.identify(measure, ["a"], "x <= 1", 4000, per_call=64, seed=seed)


def _global_draw(trial):
    return {"ok": bool(np.random.random() < 0.78)}


def forked_pool(seed):
    np.random.seed(seed)
    with ProcessPoolExecutor(8, multiprocessing.get_context("fork")) as pool:
        return fa.identify(_global_draw, ["a"], "ok >= 0.8", 200, executor=pool, seed=seed)


def repeated_tasks(seed):
    """40 tasks, each always solved or never, 10 times over. The true rate is 0.68."""
    solved = np.random.default_rng(seed).random(40) < 0.68
    rows = {"arm": ["a"] * 400, "task": np.tile(np.arange(40), 10), "ok": np.tile(solved, 10)}
    return fa.check(rows, arm="arm", require="ok >= 0.7")


def few_failures(seed):
    rng = np.random.default_rng(seed)

    def measure(_):
        values = {"ok": rng.random() < 0.95, "latency": rng.lognormal(0, 0.3)}
        return "crash" if rng.random() < 0.01 else values

    return play(fa.Study(["a"], ["ok >= 0.8", "latency <= 1.5"], 1000, seed=seed), measure)


def outage(seed):
    rng, study = np.random.default_rng(seed), fa.Study(["a"], "ok >= 0.8", 1000, seed=seed)
    for trial in study.ask(50):
        study.fail(trial, "the network is down")
    study.retry(outage=True)
    return play(study, lambda _: {"ok": rng.random() < 0.95})


def random_gaps(scope, seed):
    kept = EVERY[np.random.default_rng(seed + 1).random(500) < 0.97]
    rows = graded(seed, a=kept, b=EVERY, c=EVERY)
    return fa.check(rows, arm="arm", item="item", require="ok >= 0.45", scope=scope)


def independent(seed):
    """Whether a study of 8 arms, with a rare boolean among its metrics, is taken for dependent."""
    rng, require = np.random.default_rng(seed), ["bad <= 0.03", "p90(wait) <= 4", "ok >= 0.5"]
    rows = zip(
        rng.random(4000) < 0.02, rng.lognormal(size=4000), rng.random(4000) < 0.6, strict=True
    )
    listed = [dict(zip(("bad", "wait", "ok"), row, strict=True)) for row in rows]
    study, alarms = fa.Study(range(8), require, 4000, seed=seed), []
    play(
        study, lambda t: listed[t.id], 400, lambda s: alarms.extend(a.block > 1 for a in s.result())
    )
    return any(alarms)


case = functools.partial
WRONG = {
    "12% of trials fail and are retried; `failed <= 0.05`": case(retried, 0.12),
    "… 6%": case(retried, 0.06),
    "The slow 12% are released; `p95(x) <= 1`": released,
    "3% time out; `p99(latency) <= 2` with `failed <= 0.05`": timeouts,
    "Failures fill one slice, beside an overall bound on `failed`": failures_in_a_slice,
    "A finished study is run again with another measurement": case(resumed, _never, "v1"),
    "… with one that looks the same, and no revision": case(resumed, _always, None),
    "A run was cut short after the easy items": cut_short,
    "2 of 500 items are in the table, under `scope='items'`": two_items,
    "A fifth of the rows are absent; `failed <= 0.08`": case(absent_rows, 0.8),
    "An empty file, `only` or a blank attribute": vanishing,
    "`usd <= baseline(usd) + 10%` at five times the cost": margin_in_percent,
    "A count that is 0 or 1, and 20 once in fifty; `x <= 0.3`": rare_count,
    "A queue's waits at load 0.9, with p95 a tenth past the bound": case(
        queue, 0.9, 1 / 1.1, 10_000, True
    ),
    "… as a table of 2,000 rows": case(queue, 0.9, 1 / 1.1, 2_000, False),
    "… of 20,000": case(queue, 0.9, 1 / 1.1, 20_000, False),
    "`per_call=64`, where a call's results share a state": shared_batches,
    "A forked pool that draws from numpy's global generator": forked_pool,
    "Repeats of a task in a table, with no `item`": repeated_tasks,
} | defaults.WRONG
HONEST = {
    "1% of trials fail at random, with a comfortable margin": few_failures,
    "An outage that is retried with `outage=True`": outage,
    "A finished study is run again under the same revision": case(resumed, _always, "v1"),
    "A table lacks 3% of an arm's items at random": case(random_gaps, "population"),
    "… under `scope='items'`": case(random_gaps, "items"),
    "… 1%, with `failed <= 0.08`": case(absent_rows, 0.99),
} | defaults.HONEST


def rate(case, runs):
    return np.mean([passes(case, seed) for seed in range(runs)])


def measure(_folder):
    wrong = [[name, share(rate(each, RUNS), RUNS)] for name, each in WRONG.items()]
    return table(["Must not pass", "Runs that pass"], wrong)


def honest_use(_folder):
    least, name = min((rate(each, RUNS), name) for name, each in HONEST.items())
    alarms = share(np.mean([independent(seed) for seed in range(5 * RUNS)]), 5 * RUNS)
    queues = []
    for load in (0.5, 0.65, 0.8):
        rates = []
        for factor in (0.6, 1.6):
            arms = [queue(load, factor, 20_000, False, seed)["a"] for seed in range(RUNS)]
            rates.append(np.mean([x.settled and x.feasible == (factor > 1) for x in arms]))
        queues.append([load, *(share(x, RUNS) for x in rates), target("70%", min(rates) >= 0.7)])
    header = [
        "A queue's load",
        "Rightly failed at 0.6 × p95",
        "Rightly passed at 1.6 × p95",
        "Target",
    ]
    return (
        f"Of {len(HONEST)} honest cases, the one that passes least does so in {share(least, RUNS)} "
        f"of runs{'' if least == 1 else f' ({name})'}.\n"
        f"Independent values are taken for dependent in {alarms}.\n\n{table(header, queues)}"
    )
