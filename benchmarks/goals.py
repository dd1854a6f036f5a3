"""What the narrower questions cost on the real tables, and how often a choice is wrong."""

import functools
import warnings

import numpy as np
import pandas as pd
from figures import fastest, mean, share, table, targets

import feasarm as fa
from feasarm.simulation.problem import world_of
from feasarm.simulation.simulate import new_game
from feasarm.strategies.lookup import resolve

THREE = ["resolved >= 0.37", "cost_usd <= 0.4", "api_calls <= 30"]
COLUMNS = {
    "swebench": ("model", "task"),
    "livecodebench": ("arm", "item"),
    "alpacaeval": ("model", "item"),
}
SEEDS, HAIR = 100, 1e-4
NEVER = np.zeros(1, np.int64)


@functools.cache
def read(folder, name):
    frame = pd.read_csv(folder / "data" / f"{name}.csv")
    if name == "swebench":
        frame["price"] = frame.groupby("model")["cost_usd"].transform("mean")
        frame["repo"] = frame["task"].str.partition("__")[0]
    return frame


def replays(folder, name, require, seeds=SEEDS, **keywords):
    arm, item = COLUMNS[name]
    settings = {"arm": arm, "item": item, "require": require, **keywords}
    return [fa.replay(read(folder, name), seed=seed, **settings) for seed in range(seeds)]


def spending(results):
    assert all(result.decided for result in results)
    return np.array([result.spent for result in results])


def costs(folder):
    def spent(require, seeds=SEEDS // 2, **keywords):
        return spending(replays(folder, "swebench", require, seeds, **keywords))

    def row(words, amounts, most, aim=None):
        target = f"{most:,}" + (f", aim {aim:,}" if aim else "")
        return [words, mean(amounts, 1 if most < 100 else 0), target, amounts.mean() <= most]

    one = spent("resolved >= 0.37", 2 * SEEDS, find=1)
    medians = np.median(np.random.default_rng(0).choice(one, (1000, len(one))), axis=1)
    cheapest, batched = (spent(THREE, minimize="cost_usd", batch=size) for size in (1, 16))
    priced = spent("resolved >= 0.58", SEEDS, minimize="params.price", cost="cost_usd")
    return targets(
        [
            "`resolved >= 0.37`, find 1: the median",
            f"{np.median(one):.0f} ± {medians.std():.0f}",
            "60, aim 50",
            np.median(one) <= 60,
        ],
        row("Three, find 1", spent(THREE, SEEDS, find=1), 330),
        row("Three, find 3", spent(THREE, find=3), 740),
        row('… with `scope="population"`', spent(THREE, find=3, scope="population"), 1500),
        row("Three, least `cost_usd`", cheapest, 1750, 1300),
        row("… more in batches of 16, in %", 100 * (batched - cheapest) / cheapest.mean(), 25),
        row("`resolved >= 0.58`, least known price, in dollars", priced, 20),
        row("Most `resolved ± 0.02`", spent([], maximize="resolved ± 0.02"), 2850, 2200),
        *step_times(),
    )


def step_times():
    """Games of 60 measurements an arm, on arms that are so close that none ends early."""
    for words, goal in (("`find`", {"find": 1}), ("a measured objective", {"minimize": "x2"})):

        def game(arms, goal=goal):
            means = np.random.default_rng(0).uniform(0.49, 0.51, (arms, 2))
            problem = fa.Problem.bernoulli(means, require="x1 >= 0.5")
            runs = 10_000 // arms
            return lambda: fa.simulate(problem, budget=60 * arms, runs=runs, workers=1, **goal)

        few, many = fastest(game(100), game(10_000), repeats=3)
        yield [
            f"A step over 10,000 arms, times 100, for {words}",
            f"{many / few:.1f}",
            5,
            many < 5 * few,
        ]


def tight_budgets(folder):
    """The counts in hindsight are those of an independent prototype."""
    rows, ratios, wins = [], [], []
    for name, require, budget, hindsight in [
        ("swebench", THREE, 1000, 15.8),
        ("swebench", THREE, 1500, 18.4),
        ("swebench", ["resolved >= 0.5", "cost_usd <= 0.5"], 4000, 20.1),
        ("livecodebench", ["pass1 >= 0.7"], 1000, 9.4),
        ("livecodebench", ["pass1 >= 0.7"], 2000, 12),
    ]:
        arm, item = COLUMNS[name]
        problem = fa.Problem.from_table(read(folder, name), arm=arm, item=item, require=require)
        games = {
            rule: new_game(world_of(problem), resolve(rule), budget, 0.95)
            for rule in ("settle", "uniform", "auto")
        }
        counts = {
            rule: np.array([game.play((seed,), 1, NEVER).settled[-1] for seed in range(200)])
            for rule, game in games.items()
        }
        ratios.append(counts["settle"] / hindsight)
        wins.append(counts["settle"].mean() > counts["uniform"].mean())
        words = "Three" if require is THREE else f"`{name}`, `{'`, `'.join(require)}`"
        rows.append([words, f"{budget:,}", *(mean(each, 1) for each in counts.values()), hindsight])
    header = ["Requirements", "Budget", "`settle`", "`uniform`", "`auto`", "In hindsight"]
    summary = targets(
        [
            "`settle`, in % of hindsight",
            mean(100 * np.mean(ratios, 0), 1),
            65,
            np.mean(ratios) >= 0.65,
        ],
        ["… beats `uniform`", f"on {sum(wins)} of 5", "on all", all(wins)],
    )
    return f"{table(header, rows)}\n\n{summary}"


def simulated(means, require, goal, runs, confidence=0.95, normal=False):
    problem = (fa.Problem.gaussian if normal else fa.Problem.bernoulli)(means, require=require)
    budget = min(3000 * len(means), 30_000)
    return fa.simulate(
        problem, budget=budget, runs=runs, confidence=confidence, **goal
    ).settled_error_rate


def tuned_arm(runs, confidence=0.95):
    """An added arm that is perfect on the items seen so far, and else worse than the best."""
    wrong = 0
    for seed in range(runs):
        ranks = np.random.default_rng(seed).permuted(np.tile(np.arange(300), (3, 1)), axis=1)
        scores = {"best": ranks[0] < 180, "weak": ranks[1] < 90}
        study = fa.Study(
            list(scores), [], items=300, maximize="x", seed=seed, confidence=confidence
        )
        seen = list({trial.item for trial in drive(study, scores)})
        order = np.argsort(np.where(np.isin(np.arange(300), seen), -1, ranks[2]), kind="stable")
        scores["tuned"] = np.isin(np.arange(300), order[:179])
        study.add_arms(["tuned"])
        drive(study, scores)
        wrong += study.result().chosen != ["best"]
    return wrong / runs


def failing_best(runs, confidence=0.95):
    """The cheapest arm meets the bound even with its failures counted as wrong, but only just."""

    def measure(trial):
        rng, is_cheap = np.random.default_rng(trial.seed), trial.arm == "cheap"
        if is_cheap and rng.random() < 0.05:
            raise TimeoutError
        return {"ok": rng.random() < (0.86 if is_cheap else 0.97)}

    arms, wrong = {"cheap": {"price": 1}, "dear": {"price": 9}}, 0
    for seed in range(runs):
        result = fa.identify(
            measure, arms, "ok >= 80%", 5000, minimize="params.price", confidence=confidence,
            seed=seed, progress=False,
        )  # fmt: skip
        wrong += result.decided and result.chosen != ["cheap"]
    return wrong / runs


def drive(study, scores):
    asked = []
    while trials := study.ask(8):
        for trial in trials:
            study.tell(trial, scores[trial.arm][trial.item])
        asked += trials
    return asked


def small_values_first(runs, confidence=0.95):
    """The worse of two arms by a hair, when in each batch its low values come back first."""
    wrong = 0
    for seed in range(runs):
        rng = np.random.default_rng(seed)
        study = fa.Study(["worse", "better"], [], 512, minimize="x", confidence=confidence)
        while not study.done:
            trials = study.ask(64)
            values = [rng.random() < 0.5 + HAIR * (trial.arm == "worse") for trial in trials]
            late = [x == (trial.arm == "worse") for trial, x in zip(trials, values, strict=True)]
            for at in np.argsort(late, kind="stable"):
                if not study.done:
                    study.tell(trials[at], values[at])
        wrong += study.result().decided and study.result().chosen == ["worse"]
    return wrong / runs


def _simulated(*arguments, **keywords):
    return functools.partial(simulated, *arguments, **keywords)


CHOICES = {
    "The best two a hair more than t apart": _simulated(
        [0.5, 0.52 + HAIR], [], {"maximize": "x1 ± 0.02"}
    ),
    "… with normal values": _simulated([0, 0.1 + HAIR], [], {"maximize": "x1 ± 0.1"}, normal=True),
    "The best arm a hair infeasible": _simulated(
        [[0.5 - HAIR, 0.1], [0.8, 0.5]], "x1 >= 0.5", {"minimize": "x2"}
    ),
    "… by a known price": _simulated(
        [[0.5 - HAIR, 0.1], [0.8, 0.5]], "x1 >= 0.5", {"minimize": "params.x2"}
    ),
    "100 equal arms, a hair infeasible, find 1": _simulated(
        [0.5 - HAIR] * 100, "x1 >= 0.5", {"find": 1}
    ),
    "100 equal arms but for one a hair more than t better": _simulated(
        [0.5] * 99 + [0.7 + HAIR], [], {"maximize": "x1 ± 0.2"}
    ),
    "The best 3 of 6, the others a hair more than t worse": _simulated(
        [0.5] * 3 + [0.6 + HAIR] * 3, [], {"maximize": "x1 ± 0.1", "find": 3}
    ),
    "An added arm that was tuned on the items seen": tuned_arm,
    "The cheapest arm fails 5% of its trials at random": failing_best,
    "Batches of 64 whose small values come back first": small_values_first,
}


def wrong_choices(_folder):
    rows = []
    with warnings.catch_warnings(action="ignore", category=fa.FeasarmWarning):
        for name, case in CHOICES.items():
            runs = 1000 if isinstance(case, functools.partial) else 300
            rows.append([name, share(case(runs), runs)])
    return table(["Case", "Runs with a wrong decided choice or settled verdict"], rows)
