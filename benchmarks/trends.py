"""What a declared trend saves, and whether it keeps the guarantee.

uv run benchmarks/trends.py           # the tables of the manual
uv run benchmarks/trends.py random    # the random problems on which the constants were chosen
"""

import sys
import time
import warnings
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from figures import share, table, target, targets
from scipy.special import expit, ndtri

import feasarm as fa

ROWS = 1000  # of each arm, which stand for its distribution
EVENLY = (np.arange(ROWS) + 0.5) / ROWS


class Case(NamedTuple):
    """A metric maps an arm's parameters and numbers from 0 to 1 to its values."""

    arms: dict[str, dict[str, Any]]
    metrics: dict[str, Any]
    require: list[str]
    assume: list[str]
    best: dict[str, str]

    def problem(self):
        rng, rows = np.random.default_rng(0), pd.DataFrame(self.arms.values())
        rows = rows.loc[rows.index.repeat(ROWS)].reset_index(drop=True)
        for name, metric in self.metrics.items():
            rows[name] = np.hstack(
                [metric(own, rng.permutation(EVENLY)) for own in self.arms.values()]
            )
        return fa.Problem.from_table(
            rows, arm=list(next(iter(self.arms.values()))), require=self.require
        )

    def study(self, seed, budget=1_000_000, batch=1, **keywords):
        made = fa.Study(
            self.arms, self.require, budget, seed=seed, **{"assume": self.assume} | keywords
        )
        rng = np.random.default_rng([25, seed])
        while trials := made.ask(batch):
            for trial in trials:
                made.tell(
                    trial,
                    {name: each(trial.params, rng.random()) for name, each in self.metrics.items()},
                )
        return made.result()


def noisy(level, sigma):
    return lambda params, u: level(params) * np.exp(sigma * ndtri(u) - sigma**2 / 2)


def chance(rate):
    return lambda params, u: np.asarray(u < rate(params))[()]


def priced(arms, price):
    return {name: params | {"price": price(params)} for name, params in arms.items()}


TEN = range(1, 11)
CASES = {
    "capacity": Case(
        fa.grid(rate=range(10, 410, 10)),
        {"ms": noisy(lambda p: 20 / (1 - p["rate"] / 420), 0.15)},
        ["ms <= 75 ± 4"],
        ["ms rises with rate"],
        {"maximize": "params.rate"},
    ),
    "commits": Case(
        fa.grid(commit=range(64)),
        {"fails": chance(lambda p: 0.1 if p["commit"] < 41 else 0.3)},
        ["fails <= 0.19"],
        ["fails rises with commit"],
        {"maximize": "params.commit"},
    ),
    "doses": Case(
        fa.grid(dose=range(1, 21)),
        {
            "works": chance(lambda p: expit((p["dose"] - 6.5) / 2)),
            "toxic": chance(lambda p: expit((p["dose"] - 16) / 2)),
        },
        ["works >= 0.5 ± 0.05", "toxic <= 0.25 ± 0.05"],
        ["works rises with dose", "toxic rises with dose"],
        {"minimize": "params.dose"},
    ),
    "sizing": Case(
        priced(
            fa.grid(a=TEN, b=TEN, c=TEN), lambda p: 3.01 * p["a"] + 5.1 * p["b"] + 2.0001 * p["c"]
        ),
        {"ms": noisy(lambda p: 50 / p["a"] + 80 / p["b"] + 30 / p["c"], 0.2)},
        ["ms <= 30 ± 1.5"],
        [f"ms falls with {name}" for name in "abc"],
        {"minimize": "params.price"},
    ),
}
MOST = {
    "capacity": (200, 200),
    "commits": (850, 770),
    "doses": (1800, 800),
    "sizing": (15_000, 6000),
}


def random_case(seed):
    """One to three axes, with a smooth or a stepped level, and 0/1 or lognormal values."""
    rng = np.random.default_rng([2025, seed])
    sizes = rng.integers(
        *[(8, 120), (4, 16), (3, 7)][(axes := rng.choice(3, p=[0.6, 0.3, 0.1]))], axes + 1
    )
    weights = rng.uniform(0.3, 1, len(sizes))
    power = np.exp(rng.normal(0, 0.5))
    steps = rng.choice([3, 1000])
    arms = fa.grid(**{f"p{at}": range(size) for at, size in enumerate(sizes)})

    def height(params):
        smooth = (
            np.dot(weights, [params[f"p{at}"] / n for at, n in enumerate(sizes)]) / weights.sum()
        )
        return np.floor(steps * smooth**power) / steps

    edge = np.quantile(list(map(height, arms.values())), rng.uniform(0.15, 0.85))
    arms = priced(arms, lambda p: -np.dot(weights[::-1], list(p.values())))
    edge += 0.5 / steps
    if rng.random() < 0.5:
        slope, middle = rng.uniform(2, 10), rng.normal(-0.5, 1)
        metric = chance(lambda p: expit(middle + slope * (height(p) - edge)))
        bound = expit(middle)
        band = 0.05
    else:
        slope, sigma = rng.uniform(0.7, 3), rng.uniform(0.1, 0.5)
        metric = noisy(lambda p: np.exp(slope * (height(p) - edge)), sigma)
        bound = 1
        band = sigma / 4
    trends = [f"x rises with p{at}" for at in range(len(sizes))]
    return Case(
        arms,
        {"x": metric},
        [f"x <= {bound:.4f} ± {band:.3f}"],
        trends,
        {"minimize": "params.price"},
    )


def spending(problem, runs, **keywords):
    return fa.simulate(problem, budget=2_000_000, runs=runs, confidence=0.95, **keywords)


def on_random_problems():
    logs = []
    for case in map(random_case, range(60)):
        problem = case.problem()
        logs.append(
            [
                np.log(spending(problem, 40, assume=case.assume, **goal).mean_spent)
                for goal in ({}, case.best)
            ]
        )
    return np.exp(np.mean(logs, axis=0))


def savings():
    rows = []
    for name, case in CASES.items():
        row, problem, runs = [name], case.problem(), 40 if name == "sizing" else 400
        for goal, most in zip(({}, case.best), MOST[name], strict=True):
            for assume in (None, case.assume):
                found = spending(problem, runs, assume=assume, **goal)
                row.append(f"{found.mean_spent:,.0f} ± {found.spent_error:,.0f}")
            row.append(target(f"{most:,}", found.mean_spent <= most))
        single, batched = (
            np.mean([case.study(seed, batch=batch).spent for seed in range(runs // 8)])
            for batch in (1, 8)
        )
        rows.append([*row, f"{batched / single:.2f}"])
    header = ["Problem", "Sort", "With the trend", "Target", "Best", "With the trend", "Target"]
    return table([*header, "Batches of 8, times"], rows)


def brackets(budget, runs):
    """For each run on `capacity`, the steps between a rate that surely holds and one that fails."""
    case = CASES["capacity"]._replace(require=["median(ms) <= 75"])
    widths = []
    for seed in range(runs):
        arms = [arm for arm in case.study(seed, budget) if arm.settled]
        holds, fails = ([x.params["rate"] for x in arms if x.feasible == side] for side in (1, 0))
        widths.append((min(fails, default=np.inf) - max(holds, default=-np.inf)) / 10)
    return np.array(widths)


def short_budgets(runs=400):
    for budget, most in ((60, 8), (100, 6)):
        rate = np.mean(brackets(budget, runs) <= most)
        words = (
            f"`capacity` by its median: a sure bracket of at most {most} steps in {budget} tests"
        )
        yield [words, share(rate, runs), "80%", rate >= 0.8]


def flat(params, u):
    """A hair past the bound from the tenth arm on."""
    return np.asarray(u < (0.1 if params["k"] < 10 else 0.301))[()]


def overloaded(seed):
    """From the rate 12 on, most trials fail, and the others are quick. Any pass there is wrong."""
    made = fa.Study(
        fa.grid(rate=range(1, 21)),
        ["ms <= 50", "failed <= 0.9"],
        3000,
        seed=seed,
        assume="ms rises with rate",
    )
    rng = np.random.default_rng(seed)
    while trials := made.ask(4):
        for trial in trials:
            rate = trial.params["rate"]
            if rate >= 12 and rng.random() < 0.7:
                made.fail(trial, "refused")
            else:
                made.tell(trial, {"ms": rng.normal(10 if rate >= 12 else 6 * rate, 5)})
    return any(
        arm.settled and arm.feasible for arm in made.result() if 9 <= arm.params["rate"] < 12
    )


def wrong_verdicts(runs=1000):
    line = fa.grid(k=range(30))
    rising, both = ["x rises with k"], ["x rises with k", "y rises with k"]
    mirrored = {"x": flat, "y": lambda p, u: ~flat({"k": 29 - p["k"]}, u)}
    cases = {
        "A flat stretch a hair past the bound": Case(line, {"x": flat}, ["x <= 0.3"], rising, {}),
        "Two such faces, in opposite directions": Case(
            line, mirrored, ["x <= 0.3", "y >= 0.7"], both, {}
        ),
        "A flat stretch a hair past a tolerance": Case(
            line, {"x": flat}, ["x <= 0.28 ± 0.02"], rising, {}
        ),
    }
    rows = []
    for words, case in cases.items():
        found = fa.simulate(case.problem(), budget=20_000, runs=runs, assume=case.assume)
        rows.append(
            [words, share(found.settled_error_rate, runs), "5%", found.settled_error_rate <= 0.05]
        )
    rate = np.mean([overloaded(seed) for seed in range(runs // 5)])
    return [
        *rows,
        [
            "Overloaded arms fail mostly, and answer the rest quickly",
            share(rate, runs // 5),
            "5%",
            rate <= 0.05,
        ],
    ]


def is_noticed(result):
    return any("contradict" in each for each in result.warnings)


def false_trends(runs=100):
    """Half of the runs with a backwards trend sort the arms, and half look for the best."""
    rows, wrong, noticing = [], [], []
    for name, case in CASES.items():
        first, count = case.assume[0], runs // 10 if name == "sizing" else runs
        turned = (
            first.replace("rises", "falls") if "rises" in first else first.replace("falls", "rises")
        )
        infeasible = {each.partition(", price")[0] for each in case.problem().infeasible}
        infeasible |= {
            f"{next(iter(next(iter(case.arms.values()))))}={each}" for each in infeasible
        }
        sorts, bests = (
            [
                case.study(seed, 4_000, assume=[turned, *case.assume[1:]], **goal)
                for seed in range(count)
            ]
            for goal in ({}, case.best)
        )
        noticing.append((np.mean(list(map(is_noticed, sorts + bests))), 2 * count))
        wrong += [bool(infeasible & {*each.chosen}) for each in bests]
    words = "A backwards trend is noticed, on the worst of the four"
    rows.append([words, share(*min(noticing)), "90%", min(noticing)[0] >= 0.9])
    rate = np.mean(wrong)
    rows.append(["… and the choice is infeasible", share(rate, len(wrong)), "5%", rate <= 0.05])
    bowl = CASES["capacity"]._replace(
        metrics={"ms": noisy(lambda p: 40 + (p["rate"] - 200) ** 2 / 300, 0.15)}
    )
    found = [bowl.study(seed, **bowl.best) for seed in range(runs)]
    right = sum(each.chosen in (["rate=300"], ["rate=290"]) for each in found)
    rows.append(
        ["A U shape: the right arm is chosen", f"{right} of {runs}", "95%", right >= 0.95 * runs]
    )
    alarms = [
        is_noticed(CASES[name].study(seed)) for name in list(CASES)[:3] for seed in range(runs)
    ]
    return [
        *rows,
        [
            "A true trend is taken for false",
            share(np.mean(alarms), len(alarms)),
            "seldom",
            np.mean(alarms) < 0.02,
        ],
    ]


def step_seconds(side):
    """Of ask and tell, on a square grid."""
    arms, rng = fa.grid(a=range(side), b=range(side)), np.random.default_rng(0)
    made = fa.Study(arms, "x <= 1 ± 0.02", 10**7, assume=["x rises with a", "x rises with b"])
    made._store.driver.follow().prepare(10**7)
    start = time.perf_counter()
    for _ in range(4000):
        (trial,) = made.ask()
        made.tell(trial, {"x": sum(trial.params.values()) / side + rng.normal(0, 0.2)})
    return time.perf_counter() - start


def measure(_folder=None):
    with warnings.catch_warnings(action="ignore", category=fa.FeasarmWarning):
        saved = savings()
        small, large = (min(step_seconds(side) for _ in range(2)) for side in (32, 317))
        speed = [
            "A step on 100,000 arms, over one on 1,000",
            f"{large / small:.1f}",
            10,
            large <= 10 * small,
        ]
        return f"{saved}\n\n{targets(*short_budgets(), *false_trends(), speed)}"


def errors(_folder=None):
    with warnings.catch_warnings(action="ignore", category=fa.FeasarmWarning):
        return targets(*wrong_verdicts())


if __name__ == "__main__":
    print(on_random_problems() if sys.argv[1:] == ["random"] else measure())
