"""`compare` on recorded and simulated timings, beside the usual tests of hyperfine's runs.

uv run benchmarks/timings.py

It needs hyperfine and gzip, and an idle machine while it records.
"""

import functools
import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
from figures import share, table, targets
from scipy import signal, stats

import feasarm as fa
from feasarm.running.budgets import Budget
from feasarm.timing.race import Race
from feasarm.timing.timers import Job, Timer, Usage

RUNS, MOST, RECORDED = 200, 2_000, 4_000


def steady_drift(rng, rate=0.002):
    return np.exp(rate * np.arange(3 * MOST) + rng.normal(0, 0.03, 3 * MOST))


def wandering(rng):
    level = signal.lfilter([1], [1, -0.99], rng.normal(0, 0.02, 3 * MOST))
    return np.exp(level + rng.normal(0, 0.03, 3 * MOST))


def outliers(rng):
    return wandering(rng) * np.where(rng.random(3 * MOST) < 0.03, rng.uniform(1.5, 4, 3 * MOST), 1)


def going_second(rng):
    return np.exp(rng.normal(0, 0.03, 3 * MOST)) * np.resize([1, 0.9], 3 * MOST)


def stretch_of(trace):
    return lambda rng: np.resize(np.roll(trace, -rng.integers(len(trace))), 3 * MOST)


def race(times, factors, within, seed, spoilt=0.0, warm=1.0, by=1.5, most=MOST):
    """A run takes the next of `times`, by its command's factor. Returns the result.

    A candidate's run is `by` times slower with the chance `spoilt`, and any run is `warm` times as
    long if the one before it was of the same command.
    """
    names, rng, before = list(map(str, range(1 + len(factors)))), np.random.default_rng(seed), [""]
    following = itertools.cycle(times)  # Untimed runs take some too.

    def measure(name):
        seconds = next(following) * (warm if name == before[0] else 1)
        if name != "0":
            seconds *= factors[int(name) - 1] * (by if rng.random() < spoilt else 1)
        before[0] = name
        return Usage(float(seconds), float(seconds), None)

    study, budget = Race(names, ["wall"], within, 0.95, seed), Budget(most * len(names) // 2)
    return study.result(study.run(measure, budget, lambda _: None, lambda _: {}), budget)


def outcomes(source, factors, within, runs=RUNS, **effects):
    """The shares of runs in which any candidate passes, any fails and all settle; and the runs."""
    found = [
        race(source(np.random.default_rng([1, seed])), factors, within, seed, **effects)
        for seed in range(runs)
    ]
    firm = [[arm.feasible for arm in each if arm.settled] for each in found]
    return (
        np.mean([True in each for each in firm]),
        np.mean([False in each for each in firm]),
        np.mean([each.decided for each in found]),
        int(np.median([each.spent for each in found])),
    )


def usual_tests(source, factor, count):
    """All runs of A and then all of B: how often a t-test and Mann-Whitney find B slower."""
    series = np.array([source(np.random.default_rng([2, at]))[:count] for at in range(RUNS)])
    old, new = series[:, : count // 2], factor * series[:, count // 2 :]
    t_test = stats.ttest_ind(new, old, axis=1, equal_var=False, alternative="greater")
    ranks = stats.mannwhitneyu(new, old, axis=1, alternative="greater")
    return [np.mean(each.pvalue < 0.05) for each in (t_test, ranks)]


@contextmanager
def loaded():
    """One more busy process than there are cores."""
    with ExitStack() as stack:
        for _ in range(os.cpu_count() + 1):
            busy = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            stack.callback(busy.kill)
        yield


def by_hyperfine(words, runs):
    with tempfile.TemporaryDirectory() as folder:
        options = ["-N", "--warmup", "5", "--runs", str(runs), "--export-json", f"{folder}/out"]
        subprocess.run(["hyperfine", *options, " ".join(words)], check=True, capture_output=True)
        return np.array(json.loads(Path(folder, "out").read_text())["results"][0]["times"])


def record():
    """By machine: the wall and CPU times that we measure, and hyperfine's wall times."""
    with tempfile.TemporaryDirectory() as folder, Timer(["wall"], None) as timer:
        np.savetxt(f"{folder}/data", np.random.default_rng(0).random(3000))
        words, traces = ["gzip", "-c", f"{folder}/data"], {}
        for name, machine in (("quiet", ExitStack), ("loaded", loaded)):
            with machine():
                wall, cpu, _ = np.array([timer.run(Job(words), "gzip") for _ in range(RECORDED)]).T
                traces[name] = wall, cpu, by_hyperfine(words, RECORDED)
    return traces


def overhead():
    """For a command of about a millisecond, our median over hyperfine's, in turns."""
    turns = []
    for _ in range(15):
        found = fa.compare("sleep 0", "sleep 0", within=0, budget=200, warmup=5).to_dict()
        ours = np.median([run["wall"] for run in found["timing"]["runs"]])
        turns.append((ours, np.median(by_hyperfine(["sleep", "0"], 200))))
    return np.median(turns, axis=0)


def first_result():
    """The seconds until a fresh process with an empty cache has printed an answer."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "feasarm", "compare", "true", "true", "--budget", "4"]
        start = time.perf_counter()
        subprocess.run(command, capture_output=True, env=os.environ | {"NUMBA_CACHE_DIR": folder})
        return time.perf_counter() - start


def measure(_folder=None):
    (ours, theirs), first, traces = overhead(), min(first_result() for _ in range(3)), record()
    (quiet, _, quiet_own), (busy, busy_cpu, busy_own) = traces["quiet"], traces["loaded"]
    falling = functools.partial(steady_drift, rate=-0.002)
    cases = [
        (
            f"Quiet machine, spread {quiet.std() / quiet.mean():.0%}",
            *map(stretch_of, (quiet, quiet_own)),
        ),
        (
            f"Loaded machine, spread {busy.std() / busy.mean():.0%}",
            *map(stretch_of, (busy, busy_own)),
        ),
        ("… with `--metric cpu`", stretch_of(busy_cpu), None),
        ("0.2% slower with each run", steady_drift, steady_drift),
        ("0.2% faster with each run", falling, falling),
        ("Wandering speed", wandering, wandering),
        ("… with outliers", outliers, outliers),
        ("Every second run 10% faster", going_second, None),
        ("10% faster after a run of itself", wandering, None, {"warm": 0.9}),
    ]
    errors, costs = [], []
    for words, source, own, *effects in cases:
        play = functools.partial(outcomes, source, **(effects[0] if effects else {}))
        same, slow = play([1], 0.05), play([1.1], 0.05)
        close = [play([1], 0.02), play([1.04], 0.02)]
        rates = [play([1.0501], 0.05)[0], play([1], 0.05, spoilt=0.2)[0], max(same[1], close[0][1])]
        row = [words, *(share(rate, RUNS) for rate in rates), "", ""]
        if own:
            alarms, found = usual_tests(own, 1, same[3]), usual_tests(own, 1.1, slow[3])
            row[-2:] = [
                f"{alarm:.0%} and {1 - hit:.0%}" for alarm, hit in zip(alarms, found, strict=True)
            ]
        errors.append(row)
        played = [same, slow, *close]
        costs.append(
            [words, *(f"{each[3]:,}" for each in played), f"{min(each[2] for each in played):.1%}"]
        )
    five = [outcomes(outliers, [factor] * 5, 0.05, RUNS // 2) for factor in (1.0501, 1)]
    errors.append(
        [
            "Five candidates, with outliers",
            share(five[0][0], RUNS // 2),
            "",
            share(five[1][1], RUNS // 2),
            "",
            "",
        ]
    )
    wrong = [
        "Timings",
        "Passes at the limit",
        "Passes with one run in five 1.5 times slower",
    ]
    wrong += ["Identical commands fail", "t-test: false alarms and misses", "Mann-Whitney"]
    runs = [
        "Median runs",
        "Identical, 5% allowed",
        "10% slower",
        "Identical, 2% allowed",
    ]
    runs += ["4% slower", "Settled in 2,000 runs, at the least"]
    figure = f"{ours / theirs:.2f} ({1e3 * ours:.2f} and {1e3 * theirs:.2f} ms)"
    own = targets(
        [
            "The median of `sleep 0`, over hyperfine's",
            figure,
            "0.85 to 1.15",
            abs(ours / theirs - 1) <= 0.15,
        ],
        ["A first answer, with an empty cache", f"{first:.2f} s", "1 s", first <= 1],
    )
    return "\n\n".join([table(wrong, errors), table(runs, costs), own])


if __name__ == "__main__":
    print(measure())
