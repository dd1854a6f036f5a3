"""Gates that the next run would overturn, under default settings, and honest use beside each.

A case plays one run from a seed, and gives its result. gates.py counts the passes.
"""

import functools
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import feasarm as fa


def noisy_items(rate, seed):
    rng = np.random.default_rng(seed)
    return fa.identify(lambda _: rng.random() < rate, ["a"], "ok >= 80%", items=200, seed=seed)


def refused(share, seed):
    """A refused request would have taken 5 s."""
    rng, study = np.random.default_rng(seed), fa.Study(["a"], "s <= 0.7", 1500, seed=seed)
    while trials := study.ask(25):
        for trial in trials:
            if rng.random() < share:
                study.fail(trial, "refused")
            else:
                study.tell(trial, {"s": rng.uniform(0.2, 0.4)})
    return study.result()


def forks(count, limit, seed):
    """The true mean is 100. Forks differ by 6%, and the iterations of one by 2%."""
    rng = np.random.default_rng(seed)
    raw = 100 * rng.normal(1, 0.06, (count, 1)) * rng.normal(1, 0.02, (count, 200 // count))
    metric = {"score": raw.mean(), "scoreUnit": "us/op", "rawData": raw.tolist()}
    entry = {"jmhVersion": "1.37", "benchmark": "a.B.run", "mode": "avgt", "forks": count}
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "jmh.json")).write_text(
            json.dumps([entry | {"primaryMetric": metric}])
        )
        return fa.check(path, require=f"primaryMetric.rawData <= {limit}")


def trend_in_a_table(rates, assume, seed):
    """The parameter is the last word of the trend before any order, and its values are text."""
    rng, name = np.random.default_rng(seed), assume.split(":")[0].split()[-1]
    rows = [
        f"{value},{item},{int(rng.random() < rate)}\n"
        for value, rate in rates.items()
        for item in range(150)
    ]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "rows.csv")).write_text(f"{name},item,ok\n" + "".join(rows))
        return fa.check(path, arm=name, item="item", require="ok >= 80%", assume=assume)


def added_out_of_order(seed):
    rng, rates = np.random.default_rng(seed), {"small": 0.95, "large": 0.99, "tiny": 0.3}
    arms = fa.grid(size=["small", "large"])
    study = fa.Study(arms, "ok >= 80%", 2000, assume="ok rises with size", seed=seed)
    study.add_arms(fa.grid(size=["tiny"]))
    while trials := study.ask(8):
        for trial in trials:
            study.tell(trial, rng.random() < rates[trial.params["size"]])
    return study.result()


def epochs(seed):
    """30 items with 20 epochs each. The true rate is 0.69."""
    rng, column = np.random.default_rng(seed), ("input", "image", "url")[seed % 3]
    chances = np.repeat(rng.beta(0.69 * 0.5, 0.31 * 0.5, 30), 20)
    rows = {
        "arm": "a",
        column: [f"x{at // 20}" for at in range(600)],
        "ok": rng.random(600) < chances,
    }
    return fa.check(
        pd.DataFrame(rows).sample(frac=1, random_state=seed), arm="arm", require="ok >= 0.7"
    )


def by_category(seed):
    rng = np.random.default_rng(seed)
    chances = np.repeat(rng.uniform(0.8, 1, 30), 20)
    rows = {"arm": "a", "id": np.arange(600), "category": [f"c{at // 20}" for at in range(600)]}
    rows["ok"] = rng.random(600) < chances
    return fa.check(pd.DataFrame(rows), arm="arm", require="ok >= 0.7")


def folds(rate, seed):
    """Ten repeats of 10-fold cross-validation on one sample of 300."""
    rng = np.random.default_rng(seed)
    right = rng.random(300) < rate
    scores = [rng.permutation(right).reshape(10, 30).mean(axis=1) for _ in range(10)]
    rows = {"arm": "a", "repeat": np.repeat(range(10), 10), "fold": np.tile(range(10), 10)}
    rows["accuracy"] = np.concatenate(scores)
    return fa.check(pd.DataFrame(rows), arm="arm", require="accuracy >= 0.8")


case = functools.partial
SIZES, SPELT_OUT = "ok rises with size", "ok rises with size: 7B < 13B < 70B"
WRONG = {
    "A noisy model at 79% on 200 items; `ok >= 80%`": case(noisy_items, 0.79),
    "60% of requests are refused, and the rest are quick": case(refused, 0.6),
    "A JMH file of one fork, with the limit a hair under the mean": case(forks, 1, 99.9),
    "… of five forks": case(forks, 5, 99.9),
    "A trend in a table sorted as 13B, 70B, 7B": case(
        trend_in_a_table, {"13B": 0.95, "70B": 0.97, "7B": 0.76}, SIZES
    ),
    "… in 3.8, 3.9 and 3.10": case(
        trend_in_a_table, {"3.8": 0.97, "3.9": 0.95, "3.10": 0.76}, "ok falls with python"
    ),
    "… with `tiny` added after `large`": added_out_of_order,
    "30 items with 20 epochs each, in a column of any name": epochs,
    "Repeated cross-validation at 79.5%; `accuracy >= 0.8`": case(folds, 0.795),
}
HONEST = {
    "A model at 95% on 200 items": case(noisy_items, 0.95),
    "1% of requests are refused": case(refused, 0.01),
    "Five forks with 30% to spare": case(forks, 5, 130),
    "An order that is spelt out": case(
        trend_in_a_table, {"13B": 0.97, "70B": 0.99, "7B": 0.96}, SPELT_OUT
    ),
    "A table grouped by category, with an id column": by_category,
    "Repeated cross-validation at 95%": case(folds, 0.95),
}
