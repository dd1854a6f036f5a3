"""What the benchmarks share: Markdown tables, and means with their Monte Carlo error."""

import os
import subprocess
import sys
import time
from itertools import compress

import numpy as np


def table(header, rows):
    lines = [header, ["---", *["--:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def target(value, is_met):
    return value if is_met else f"**{value}, missed**"


def targets(*rows):
    """A row is what was measured, its figure, the target, and whether that is met."""
    return table(["", "Measured", "Target"], [[*row[:2], target(*row[2:])] for row in rows])


def without_targets(text):
    """The same Markdown, without the columns that only we have a use for."""
    lines, kept = [], None
    for line in text.split("\n"):
        cells = line.strip("|").split(" | ") if line.startswith("|") else None
        kept = cells and (kept or [cell.strip() != "Target" for cell in cells])
        lines.append(
            f"| {' | '.join(x.strip() for x in compress(cells, kept))} |" if cells else line
        )
    return "\n".join(lines)


def worst_case(text):
    """One sentence for a table of cases that ends with shares: their number, and the highest."""
    rows = [line.strip("| ").split(" | ") for line in text.split("\n\n")[0].split("\n")[2:]]
    name, *_, worst = max(
        rows, key=lambda row: float(row[-1].split("%")[0]) if "%" in row[-1] else 0
    )
    return f"The worst of {len(rows)} cases is {worst}: {name}."


def under(heading, rows):
    """The first of these rows of `targets` says what they all measure."""
    return [[f"{'…' if at else heading} {row[0]}", *row[1:]] for at, row in enumerate(rows)]


def mean(values, digits=0):
    error = np.std(values, ddof=1) / len(values) ** 0.5
    return f"{np.mean(values):,.{digits}f} ± {error:,.{digits}f}"


def share(rate, runs):
    return f"{rate:.1%} ± {(rate * (1 - rate) / runs) ** 0.5:.1%}" if rate else f"0 of {runs:,}"


def fastest(*functions, repeats=5, clock=time.perf_counter):
    """The least seconds of each. They take turns, so that a busy spell slows all alike."""
    seconds = np.zeros((repeats, len(functions)))
    for turn, at in np.ndindex(seconds.shape):
        start = clock()
        functions[at]()
        seconds[turn, at] = clock() - start
    return seconds.min(axis=0).tolist()


def process(*arguments, repeats=1, **environment):
    """Run Python with these arguments. Returns its least seconds, and its peak memory in MB."""
    # A child inherits its parent's peak, so a small process stands between.
    script = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, capture_output=True);"
        "print(time.perf_counter() - start, resource.getrusage(-1).ru_maxrss / 1024)"
    )
    command = [sys.executable, "-c", script, sys.executable, *map(str, arguments)]
    runs = (subprocess.check_output(command, env=os.environ | environment) for _ in range(repeats))
    return min(list(map(float, output.split())) for output in runs)
