"""The speed and size of studies, tables and reports."""

import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import optuna
from figures import fastest, process, targets

import feasarm as fa
from feasarm.report import html
from feasarm.study.sheets import tell_sheet
from feasarm.study.watched import Watched
from feasarm.tables.source import ReadOptions
from feasarm.tables.suite_runs import read_run

ARMS, REQUIRE = [f"arm {at}" for at in range(20)], ["a <= 0", "b <= 0", "c <= 0"]
FEASARM = ("-m", "feasarm")


def result(rng):
    return dict(zip("abc", rng.normal(size=3).tolist(), strict=True))


def ours(pairs, path):
    rng, study = np.random.default_rng(0), fa.Study(ARMS, REQUIRE, pairs, storage=path)
    for _ in range(pairs):
        study.tell(study.ask()[0], result(rng))


def optunas(pairs, path, sampler):
    rng = np.random.default_rng(0)
    study = optuna.create_study(storage=path and f"sqlite:///{path}", sampler=sampler)
    for _ in range(pairs):
        trial = study.ask()
        trial.suggest_categorical("arm", ARMS)
        for name, value in result(rng).items():
            trial.set_constraint(name, value)
        study.tell(trial, 0.0)


def beside_optuna(folder):
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    paths, pairs = (folder / f"{at}.db" for at in range(100)), 500
    for where, place, least in (("in memory", lambda: None, 3), ("on SQLite", paths.__next__, 15)):
        we, *others = fastest(
            lambda place=place: ours(pairs, place()),
            lambda place=place: optunas(pairs, place(), optuna.samplers.TPESampler(seed=0)),
            lambda place=place: optunas(pairs, place(), optuna.samplers.RandomSampler(0)),
            clock=time.process_time,
        )
        words = [
            f"Ask and tell {where}, times Optuna {optuna.__version__}",
            "… with its random sampler",
        ]
        for name, they in zip(words, others, strict=True):
            rates = f"{they / we:.1f} ({pairs / we:,.0f} and {pairs / they:,.0f} a second)"
            yield [name, rates, least, they / we >= least]


def recording(_folder):
    """The arms are recorded in turn, until the best is decided and then as often again."""
    rng, arms = np.random.default_rng(0), fa.grid(n=range(80))
    study, spent = fa.Study(arms, "x <= 90", 10**6, minimize="x"), {False: [], True: []}
    while len(spent[True]) < max(len(spent[False]), 1):
        is_done, start = study.done, time.process_time()
        for name, params in arms.items():
            study.record(name, {"x": params["n"] + rng.normal(0, 5)})
        study.wants(name)  # The engine takes the results in only when it is asked something.
        spent[is_done].append(time.process_time() - start)
    ratio = np.median(spent[True]) / np.median(spent[False])
    yield ["`record` after a decision, over before it", f"{ratio:.1f}", 1, ratio < 1.2]


def stored(folder, arms, results, spare=0):
    """`spare` is the budget that is left."""
    path, rng = folder / f"{arms}-{results}-{spare}.db", np.random.default_rng(0)
    with fa.Study(range(arms), REQUIRE, results, strategy="uniform", storage=path) as study:
        while trials := study.ask(50_000):
            sheet = [{"trial": trial.id} | result(rng) for trial in trials]
            tell_sheet(study, sheet, ReadOptions())  # one write for them all
        if spare:
            study.extend(spare)
    return path


def status(folder):
    def cost(arms, results):
        return np.array(process(*FEASARM, "status", stored(folder, arms, results), repeats=3))

    usual = cost(20, 100_000)
    yield ["`status` on 100,000 results", f"{usual[0]:.1f} s", "3 s", usual[0] < 3]
    for words, growth in (
        ("1,000,000 results", cost(20, 1_000_000) / usual),
        (
            "100,000 arms over 10,000, with 3 results each",
            cost(100_000, 300_000) / cost(10_000, 30_000),
        ),
    ):
        yield [
            f"… time and memory at {words}",
            "{:.1f} and {:.1f} times".format(*growth),
            10,
            growth.max() <= 10,
        ]


def check(folder):
    path, rng = folder / "large.csv", np.random.default_rng(0)
    columns = rng.integers(0, 2, 10**6), *rng.lognormal(size=(2, 10**6))
    rows = (
        f"model-{at // 5000},task-{at % 5000},{ok},{cost:.4f},{wait:.4f}\n"
        for at, (ok, cost, wait) in enumerate(zip(*columns, strict=True))
    )
    path.write_text("model,task,passed,cost,latency\n" + "".join(rows))
    require = ["passed >= 0.49", "cost <= 1.7", "latency <= 1.7"]

    def walk():
        with path.open(newline="") as file:
            for _ in csv.reader(file):
                pass

    we, they = fastest(
        lambda: fa.check(path, arm="model", item="task", require=require),
        walk,
        clock=time.process_time,
    )
    flags = [word for text in require for word in ("--require", text)]
    job = (*FEASARM, "check", path, "--arm", "model", "--item", "task", *flags)
    (warm, memory), (cold, _) = process(*job), process(*job, NUMBA_CACHE_DIR=str(folder / "empty"))
    figure = f"{we / they:.1f} ({we:.2f} s)"
    yield ["`check` on 1,000,000 rows, times `csv.reader`", figure, 8, we / they <= 8]
    yield ["… an empty cache over a full one", f"{cold / warm:.1f}", 3, cold <= 3 * warm]
    yield ["… its memory", f"{memory:.0f} MB", "500 MB", memory < 500]


def large_suite(folder):
    """Copying a file stands for a suite that takes no time. Steady tests take 18 rounds."""
    cases = (
        f'<testcase classname="test_m{at // 50}" name="test_{at}" time="0.001"/>'
        for at in range(5000)
    )
    (path := folder / "junit.xml").write_text(f"<testsuite>{''.join(cases)}</testsuite>")
    job = ("repeat", f"cp {path} {{out}}", "--require", "passed >= 80%")
    whole = process(*FEASARM, *job, repeats=3)[0] / 18
    (read,) = fastest(lambda: read_run(path, ["passed"], []))
    figure = f"{whole / read:.1f} ({whole:.2f} s)"
    yield ["A round of 5,000 tests, times reading its file", figure, 5, whole <= 5 * read]


def report(folder):
    path = folder / "report.html"
    seconds = process(*FEASARM, "report", stored(folder, 1000, 100_000), "-o", path, repeats=3)[0]
    size = path.stat().st_size / 1e6
    figure = f"{seconds:.1f} s, {size:.1f} MB"
    yield [
        "`report` of 1,000 arms and 100,000 results",
        figure,
        "10 s, 5 MB",
        seconds < 10 and size < 5,
    ]


def watching(folder):
    """The mean of ten refreshes, each after 20 new results."""

    def look(results):
        path = stored(folder, 20, results, spare=results // 10)
        study, watched, rng = fa.Study.open(path), Watched(path), np.random.default_rng(1)
        seconds = []
        for _ in range(11):
            sheet = [{"trial": trial.id} | result(rng) for trial in study.ask(20)]
            tell_sheet(study, sheet, ReadOptions())
            start = time.perf_counter()
            watched.version(), html.body(watched.look().findings)
            seconds.append(time.perf_counter() - start)
        return np.mean(seconds[1:])

    small, large = look(5_000), look(500_000)
    figure = f"{large / small:.1f} ({large:.2f} and {small:.2f} s)"
    yield ["A refresh of `watch` at 500,000 results over 5,000", figure, "flat", large < 2 * small]


def hold_up(folder):
    """While another process opens and backs up a study of 100,000 results, again and again."""
    path = stored(folder, 20, 100_000, spare=10**6)
    script = (
        "import sys, feasarm as fa\n"
        "while True:\n"
        "    with fa.Study.open(sys.argv[1]) as study:\n"
        "        study.backup(sys.argv[1] + '.copy'), print(flush=True)"
    )
    study, rng, waits = fa.Study.open(path), np.random.default_rng(1), []
    study.tell(study.ask()[0], result(rng))
    with subprocess.Popen([sys.executable, "-c", script, path], stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        for _ in range(2000):
            (trial,), start = study.ask(), time.perf_counter()
            study.tell(trial, result(rng))
            waits.append(1000 * (time.perf_counter() - start))
        reader.kill()
    figure = f"{max(waits):.0f} ms; the median is {np.median(waits):.1f}"
    yield ["The longest of 2,000 `tell`s beside a reader", figure, "100 ms", max(waits) < 100]


def start_up(_folder):
    seconds = process(*FEASARM, "--help", repeats=3)[0]
    yield ["`--help`", f"{seconds:.2f} s", "0.3 s", seconds < 0.3]


def first_run(folder):
    """Small jobs with an empty cache, beside the same with a full one."""
    path, full = folder / "small.csv", {"NUMBA_CACHE_DIR": str(folder / "cache")}
    path.write_text("arm,x\n" + "".join(f"{n % 4},{n % 7 / 3}\n" for n in range(40)))
    study = (
        "import feasarm as fa, random; fa.identify(lambda t: {'ok': random.Random(t.seed).random()"
        " < 0.5, 'x': t.seed % 7 / 3}, range(5), ['ok >= 0.5', 'x <= 1'], BUDGET)"
    )
    waiting = "from feasarm.compiled import kernels as k; k.WORTH_LOADING = k.WORTH_WAITING = 0; "
    process("-c", waiting + study.replace("BUDGET", "300"), **full)
    process("-c", waiting + "from feasarm.running.demo import demo; demo(500, 0)", **full)
    for words, job in (
        ("`demo`", (*FEASARM, "demo")),
        ("A study of 300", ("-c", study.replace("BUDGET", "300"))),
        ("`check` of 40 rows", (*FEASARM, "check", path, "--arm", "arm", "--require", "x <= 1")),
    ):
        cold, warm = fastest(
            lambda job=job: process(*job, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder)),
            lambda job=job: process(*job, **full),
        )
        figure = f"{cold / warm:.1f} ({cold:.2f} and {warm:.2f} s)"
        yield [f"{words}: an empty cache over a full one", figure, 2, cold / warm <= 2]


def measure(_folder):
    with tempfile.TemporaryDirectory() as name:
        parts = (
            start_up,
            first_run,
            beside_optuna,
            recording,
            status,
            check,
            large_suite,
            report,
            watching,
            hold_up,
        )
        return targets(*(row for part in parts for row in part(Path(name))))
