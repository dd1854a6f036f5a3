"""`compare` on real commands whose new one must not pass, although it may look quick.

A case takes an empty folder, in which it runs, and gives the result. It needs make and grep.
"""

import contextlib
import random
import sys
import tempfile
import time
import warnings
from pathlib import Path

from figures import share, table

import feasarm as fa

RUNS = 20
PYTHON = f"{sys.executable} -S -I -c"


def rarely_slow(seed):
    rng = random.Random(seed)
    return fa.compare(
        lambda: time.sleep(0.001), lambda: time.sleep(0.01 if rng.random() < 0.05 else 0.001),
        budget=400, seed=seed,
    )  # fmt: skip


def spoils_a_cache(seed):
    cache = []

    def old():
        time.sleep(0.002 if cache else 0.0035)
        cache.append(1)

    def new():
        time.sleep(0.0024)
        cache.clear()

    return fa.compare(old, new, budget=1000, seed=seed)


def four_workers(seed):
    worker = f"{PYTHON} 'import time; x = b\"x\" * 30_000_000; time.sleep(0.03)' &"
    old, new = (f"{worker * count} wait" for count in (1, 4))
    return fa.compare(old, new, shell=True, metric="memory", budget=130, seed=seed)


def grep_reads_on(seed):
    Path("lines").write_text("a match\n" * 300_000)
    return fa.compare("grep -m1 match lines", "grep match lines", budget=400, seed=seed)


def in_a_shell(new, seed):
    return fa.compare("sleep 0.01 | cat", new, shell=True, budget=130, seed=seed)


def already_built(seed):
    Path("Makefile").write_text("old:\n\tsleep 0.01\nnew:\n\tsleep 0.3; touch new\n")
    return fa.compare("make old", "make new", budget=130, seed=seed)


def cached(seed):
    calls = []

    def new():
        time.sleep(0.0001 if calls else 0.05)
        calls.append(1)

    return fa.compare(lambda: time.sleep(0.002), new, budget=400, seed=seed)


WRONG = {
    "Ten times slower in one run of 20": rarely_slow,
    "20% slower, and spoils a cache of the old one": spoils_a_cache,
    "Four workers at once for one, by memory": four_workers,
    "`grep` without `-m1`": grep_reads_on,
    "A typo in a pipeline": lambda seed: in_a_shell("slep 0.01 | cat", seed),
    "Ends with `&`": lambda seed: in_a_shell("sleep 0.5 &", seed),
    "`make`, which the warm-up has built": already_built,
    "A cached function": cached,
    "`echo a; sleep 1` with no shell": lambda seed: fa.compare("sleep 0.01", "echo a; sleep 1"),
}


def identical(seed):
    return fa.compare("sleep 0.005", "sleep 0.005", budget=2000, seed=seed)


def passes(case, seed):
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        warnings.catch_warnings(action="ignore"),
    ):
        try:
            return case(seed).passes("all")
        except (fa.InputError, fa.RunError):
            return False


def measure(_folder=None):
    rows = []
    for name, case in WRONG.items():
        runs = 10 * RUNS if case is rarely_slow else RUNS
        rows.append([name, share(sum(passes(case, seed) for seed in range(runs)) / runs, runs)])
    honest = share(sum(passes(identical, seed) for seed in range(RUNS)) / RUNS, RUNS)
    return f"{table(['The new command', 'Passes'], rows)}\n\nIdentical commands pass in {honest}."


if __name__ == "__main__":
    print(measure())
