"""Requirements against a baseline and on slices: what they cost, and how often they are wrong."""

import functools
import warnings

import numpy as np
from figures import mean, share, table, targets
from goals import replays, spending

import feasarm as fa
from feasarm.running import demo

SEEDS, HAIR = 30, 1e-4
FLOORS = {"easy": 0.9, "medium": 0.6, "hard": 0.3}
REPOSITORIES = {"django": 0.5, "sympy": 0.41, "scikit-learn": 0.6}


def costs(folder):
    rows = []
    for words, name, require, baseline, most, aim in [
        (
            "`swebench`, `gpt-5` less 0.055",
            "swebench",
            "resolved >= baseline(resolved) - 0.055",
            "gpt-5",
            6700,
            ", aim 5,500",
        ),
        (
            "`livecodebench`, `O4-Mini (Low)` less 0.05",
            "livecodebench",
            "pass1 >= baseline(pass1) - 0.05",
            "O4-Mini (Low)",
            5400,
            "",
        ),
        (
            "`livecodebench`, three floors",
            "livecodebench",
            [f"pass1 >= {x} where slice = '{key}'" for key, x in FLOORS.items()],
            None,
            2950,
            "",
        ),
        (
            "`swebench`, three repositories",
            "swebench",
            [f"resolved >= {x} where repo = '{key}'" for key, x in REPOSITORIES.items()],
            None,
            3850,
            "",
        ),
    ]:
        spent = spending(replays(folder, name, require, SEEDS, baseline=baseline))
        rows.append([words, mean(spent), f"{most:,}{aim}", spent.mean() <= most])
    shared, apart = (
        np.array([inventory(seed, own) for seed in range(SEEDS)]) for own in (False, True)
    )
    saving = 100 * (apart - shared) / apart.mean()
    words = f"Saved by a shared seed on the inventory model, in % of {apart.mean():,.0f}"
    return targets(*rows, [words, mean(saving), "some", saving.mean() > 0])


def inventory(seed, own_seeds):
    """Which of nine policies cost at most 1% more than one of them?"""
    arms = fa.grid(s=[22, 26, 30], S=[60, 70, 90])
    require = "cost <= 1.01 * baseline(cost) ± 0.25"
    study = fa.Study(arms, require, 100_000, baseline="s=26, S=70", seed=seed)
    while trials := study.ask(16):
        for trial in trials:
            drawn = [trial.seed, trial.id] if own_seeds else trial.seed
            study.tell(trial, demo.measure(fa.Trial(0, "", trial.params, None, drawn)))
    return study.result().spent


def ever_passes(study, measure):
    while trials := study.ask(16):
        for trial in trials:
            study.tell(trial, measure(trial))
    return any(arm.settled and arm.feasible for arm in study.result())


def outside_the_margin(seed, confidence):
    require = "x >= baseline(x) - 0.05"
    study = fa.Study(
        ["old", "new"], require, 1200, baseline="old", seed=seed, confidence=confidence
    )
    draws = np.random.default_rng(seed).random(1200)

    def measure(trial):
        luck = draws[trial.id] if trial.seed % 3 == 0 else trial.seed / 2**31
        return bool(luck < 0.6 - (0.05 + HAIR) * (trial.arm == "new"))

    return ever_passes(study, measure)


def noisy_baseline(seed, confidence):
    rng, require = np.random.default_rng(seed), "x >= baseline(x)"
    study = fa.Study(["old", "a", "b"], require, 1200, baseline="old", confidence=confidence)
    return ever_passes(
        study, lambda t: rng.normal(HAIR, 5) if t.arm == "old" else rng.normal(0, 0.1)
    )


def sliced(require, passing, seed, confidence):
    """Of 400 items, those numbered below `passing[group]` in each group of 100 pass."""
    items = {n: {"half": n // 200, "side": n // 100 % 2} for n in range(400)}
    study = fa.Study(["a"], require, items=items, seed=seed, confidence=confidence)
    return ever_passes(study, lambda trial: trial.item % 100 < passing[trial.item // 100])


def epochs(seed, confidence):
    """100 items of 10 epochs each, drawn from a population that is a hair short."""
    rng = np.random.default_rng(seed)
    passed = rng.random((100, 10)) < rng.beta(0.4 - HAIR, 0.1, (100, 1))
    rows = [{"arm": "a", "item": at[0], "ok": bool(ok)} for at, ok in np.ndenumerate(passed)]
    arm = fa.check(rows, arm="arm", item="item", require="ok >= 0.8", confidence=confidence)["a"]
    return arm.settled and arm.feasible


CASES = {
    "A difference a hair outside the margin": outside_the_margin,
    "A noisy baseline, a hair better than two steady arms": noisy_baseline,
    "An unsliced requirement, one item short, beside steered slices": functools.partial(
        sliced, ["x >= 0.65", "x >= 0.85 where half = 0"], [90, 90, 40, 39]
    ),
    "Overlapping slices, one of them one item short": functools.partial(
        sliced, ["x >= 0.7 where half = 0", "x >= 0.6 where side = 1"], [60, 95, 50, 24]
    ),
    "100 items of 10 epochs": epochs,
}


def rate(case, runs, confidence=0.95):
    with warnings.catch_warnings(action="ignore", category=fa.FeasarmWarning):
        return np.mean([case(seed, confidence) for seed in range(runs)])


def wrong_verdicts(_folder):
    rows = [[name, share(rate(case, 400), 400)] for name, case in CASES.items()]
    return table(["Case", "Runs with a wrongly settled arm"], rows)
