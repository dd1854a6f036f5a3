"""How good the best guess is when the budget ends first, and how true `shortlist` and `needed` are.

uv run benchmarks/picks.py    # the random problems on which the constants were chosen
"""

import warnings

import numpy as np
import pandas as pd
from figures import mean, table, target, targets, under
from goals import COLUMNS, THREE, read
from scipy.special import expit

import feasarm as fa
from feasarm.goals.question import Question
from feasarm.simulation.problem import world_of
from feasarm.simulation.simulate import new_game
from feasarm.strategies.lookup import resolve

RUNS, NEVER = 400, np.zeros(1, np.int64)


def prompts():
    rng = np.random.default_rng(0)
    skill, hard = rng.normal(0.9, 0.35, 200), rng.normal(0, 1.5, 1000)
    return rng.random((200, 1000)) < expit(skill[:, None] - hard)


def scores_of(folder, name, metric):
    arm, item = COLUMNS[name]
    scores = read(folder, name).pivot(index=arm, columns=item, values=metric)
    return scores.dropna().to_numpy(float)


def frame(**metrics):
    arms, items = np.indices(next(iter(metrics.values())).shape)
    return pd.DataFrame(
        {name: each.ravel() for name, each in {"arm": arms, "item": items, **metrics}.items()}
    )


def random_table(seed):
    """Scores that are 0/1, graded, or minus a skewed cost; a second metric; and a tight budget."""
    rng = np.random.default_rng([26, seed])
    arms, items = round(np.exp(rng.uniform(np.log(8), np.log(120)))), rng.integers(300, 800)
    skills = [
        rng.normal(rng.uniform(-0.5, 1.5), rng.uniform(0.2, 1), arms),
        1 - rng.gamma(1.5, 0.5, arms),
    ][seed % 2]
    levels = skills[:, None] - rng.normal(0, rng.uniform(0.3, 3), items)
    noise = rng.normal(0, 1, levels.shape)
    kinds = [
        rng.random(levels.shape) < expit(levels),
        expit(levels) + noise / 5,
        -np.exp(noise / 2 - skills[:, None] - (levels - skills[:, None]) / 3),
    ]
    slow = (skills * rng.uniform(0, 1) + rng.normal(0, 0.5, arms))[:, None] + rng.normal(
        0, 1, levels.shape
    )
    return (
        kinds[[0, 0, 1, 2][seed // 2 % 4]],
        slow,
        round(arms * np.exp(rng.uniform(np.log(6), np.log(60)))),
    )


def picks(rows, budget, strategy="auto", runs=RUNS, require=(), find=1):
    """For each run, a flag for each arm that was picked."""
    problem = fa.Problem.from_table(rows, arm="arm", item="item", require=require)
    asked = world_of(problem).asking(Question.of((), {"maximize": "x", "find": find}))
    game = new_game(asked, resolve(strategy), budget, 0.95)
    return np.array([game.play((seed,), 1, NEVER).chosen for seed in range(runs)])


def halving(scores, budget, rng):
    """Successive halving, with the budget shared equally among its rounds."""
    scores, left = rng.permutation(scores)[:, rng.permutation(scores.shape[1])], budget
    arms, had, rounds = np.arange(len(scores)), 0, int(np.ceil(np.log2(len(scores))))
    for done in range(rounds):
        more = min(
            max(left // (rounds - done) // len(arms), left >= len(arms)), scores.shape[1] - had
        )
        had, left = had + more, left - more * len(arms)
        arms = arms[np.argsort(-scores[arms, :had].sum(axis=1), kind="stable")][
            : -(-len(arms) // 2)
        ]
    return scores.mean(axis=1).max() - scores[arms[0]].mean()


def on_real_tables(folder):
    rows, rng = [], np.random.default_rng(0)
    for name, scores, cases in [
        ("200 prompts", prompts(), {2000: 2.1, 5000: 1.1}),
        ("`swebench`", scores_of(folder, "swebench", "resolved"), {300: 1.3, 800: 0.4}),
        ("`livecodebench`", scores_of(folder, "livecodebench", "pass1"), {200: 2.2, 600: 0.9}),
        ("`alpacaeval`", scores_of(folder, "alpacaeval", "win"), {1600: 0.1}),
    ]:
        gaps = 100 * (scores.mean(axis=1).max() - scores.mean(axis=1))
        for budget, most in cases.items():
            own, equal = (
                picks(frame(x=scores), budget, rule) @ gaps for rule in ("auto", "uniform")
            )
            halved = [100 * halving(scores, budget, rng) for _ in range(RUNS)]
            aim = target(most, own.mean() <= most)
            rows.append([name, f"{budget:,}", mean(equal, 2), mean(halved, 2), mean(own, 2), aim])
    return table(["Table", "Budget", "Equal shares", "Halving", "`auto`", "Target"], rows)


def losses(seed, strategy, has_requirement, find, runs):
    """In spreads of the arms' means. A pick that is infeasible, or none, is as bad as the worst."""
    scores, slow, budget = random_table(seed)
    means, bound = scores.mean(axis=1), np.quantile(slow.mean(axis=1), 0.6)
    require = [f"slow <= {bound:.6f}"] * has_requirement
    worth = np.where((slow.mean(axis=1) <= bound) | (not require), means - means.min(), 0)
    found = picks(frame(x=scores, slow=slow), budget, strategy, runs, require, find)
    return (np.sort(worth)[-find:].sum() - found @ worth) / find / means.std()


def on_random_tables(seeds=range(100, 132), runs=100):
    for words, *asked in [
        ("no requirement", False, 1),
        ("a requirement", True, 1),
        ("a requirement and `find=3`", True, 3),
    ]:
        own, equal = (
            np.array([losses(seed, rule, *asked, runs) for seed in seeds])
            for rule in ("auto", "uniform")
        )
        errors = np.sqrt((own.var(axis=1) + equal.var(axis=1)) / runs)
        worse = (own.mean(axis=1) - equal.mean(axis=1) > 2.5 * errors).sum()
        figure = f"{own.mean() / equal.mean():.2f} times; worse on {worse} of {len(own)}"
        yield [f"with {words}", figure, "on none", not worse]


def forecast(rows, budget, seed, **question):
    """The result when the budget ends, and what it then took to decide."""
    values = {
        (arm, item): own
        for (arm, item), own in rows.set_index(["arm", "item"]).to_dict("index").items()
    }
    study = fa.Study(
        rows["arm"].unique().astype(str).tolist(),
        budget=budget,
        items=rows["item"].unique().tolist(),
        seed=seed,
        scope="items",
        **question,
    )
    results, arms = [], {str(arm): arm for arm in rows["arm"].unique()}
    for _ in range(2):
        while trials := study.ask(4):
            for trial in trials:
                study.tell(trial, values[arms[trial.arm], trial.item])
        results.append(study.result())
        study.extend(10**7)
    return results[0], results[1].spent - results[0].spent


def forecasts(cases):
    found = [
        forecast(rows, budget, seed, **question)
        for rows, budget, question, seeds in cases
        for seed in seeds
    ]
    needs, took = (
        np.array(each, float)
        for each in zip(*((a.needed, b) for a, b in found if a.needed), strict=True)
    )
    within, ratios = (needs[:, 0] <= took) & (took <= needs[:, 2]), took / needs[:, 1]
    return 100 * within, 100 * (np.abs(np.log2(ratios)) <= 1), np.median(ratios)


def searching(seed):
    """A case for `forecasts` in which about half of the arms meet two requirements."""
    scores, slow, budget = random_table(seed)
    least, most = np.quantile(scores.mean(axis=1), 0.4), np.quantile(slow.mean(axis=1), 0.8)
    question = {"require": [f"x >= {least:.6f}", f"slow <= {most:.6f}"], "find": 3}
    return frame(x=scores, slow=slow), budget // 2, question, range(3)


def shortlists(tables, runs):
    held, lengths = [], []
    for scores, budget in tables:
        rows, means = frame(x=scores), scores.mean(axis=1)
        for seed in range(runs):
            found = fa.replay(
                rows,
                arm="arm",
                item="item",
                require=[],
                maximize="x",
                budget=budget,
                seed=seed,
                batch=4,
            )
            held.append(means[list(map(int, found.shortlist))].max() == means.max())
            lengths.append(len(found.shortlist))
    return 100 * np.array(held), lengths


def measure(folder):
    swebench = read(folder, "swebench").rename(columns={"model": "arm", "task": "item"})
    swebench = swebench.astype({"resolved": bool})[
        ["arm", "item", "resolved", "cost_usd", "api_calls"]
    ]
    questions = {
        "the most `resolved ± 0.02`": {"require": [], "maximize": "resolved ± 0.02"},
        "the least `cost_usd`": {"require": THREE, "minimize": "cost_usd"},
        "sorting": {"require": THREE},
        "`find=3`": {"require": THREE, "find": 3},
        "a baseline": {"require": "resolved >= baseline(resolved) - 0.055", "baseline": "gpt-5"},
    }
    holding, needing, held_shares, needed_shares = [], [], [], []
    with warnings.catch_warnings(action="ignore", category=fa.FeasarmWarning):
        scores = scores_of(folder, "swebench", "resolved")
        for words, tables, runs in [
            ("200 prompts at 2,000", [(prompts(), 2000)], 200),
            ("`swebench` at 300", [(scores, 300)], 200),
            ("`swebench` at 800", [(scores, 800)], 200),
            ("random tables", [random_table(seed)[::2] for seed in range(100, 132)], 8),
        ]:
            held, lengths = shortlists(tables, runs)
            figure = f"{mean(held)}; {np.mean(lengths):.1f} long"
            held_shares.append(held.mean())
            holding.append([words, figure, 95, held.mean() >= 95])
        cases = {
            f"`swebench`, {words}": [
                (swebench, budget, question, range(25)) for budget in (300, 800)
            ]
            for words, question in questions.items()
        }
        cases["random tables"] = [
            (frame(x=scores), budget, {"require": [], "maximize": "x"}, range(2))
            for scores, _, budget in map(random_table, range(100, 132))
        ]
        cases["random tables, `find=3`"] = [searching(seed) for seed in range(100, 132)]
        for words, each in cases.items():
            within, near, _ = forecasts(each)
            is_met = within.mean() >= 80 and near.mean() >= 60
            needed_shares.append(within.mean())
            needing.append([words, f"{mean(within)} and {mean(near)}", "80 and 60", is_met])
    rows = [
        *under("Loss beside equal shares on random tables,", on_random_tables()),
        *under("The best is on the shortlist, in %:", holding),
        *under("`needed` holds, and is within a factor of 2, in %:", needing),
    ]
    summary = (
        f"The shortlist holds the best in at least {min(held_shares):.0f}% of runs, and the range "
        f"of `needed` holds in at least {min(needed_shares):.0f}%."
    )
    return f"{on_real_tables(folder)}\n\n{summary}\n\n{targets(*rows)}"


if __name__ == "__main__":
    print(targets(*on_random_tables(range(40))))
