"""Measure, and write each table into its place in the docs.

uv run benchmarks/run.py FOLDER [NAME ...]

FOLDER holds problems.json and data/: see README.md beside this. With no NAME, all are measured.
Each is printed whole, with its targets. The docs get the figures alone.
"""

import argparse
import os
import re
from pathlib import Path

import commands
import comparisons
import flaky
import gates
import goals
import loops
import paper
import picks
import planning
import savings
import settling
import simulator
import studies
import suites
import timings
import traps
import trends
import tuning
import validity
from figures import without_targets, worst_case

ROOT = Path(__file__).parents[1]
PAGES = [*(ROOT / "docs").glob("*.md"), ROOT / "benchmarks" / "README.md"]
BENCHMARKS = {
    "savings": savings.measure,
    "settling": settling.measure,
    "goals": goals.costs,
    "tight-budgets": goals.tight_budgets,
    "choices": goals.wrong_choices,
    "comparisons": comparisons.costs,
    "comparison-errors": comparisons.wrong_verdicts,
    "loops": loops.measure,
    "validity": validity.measure,
    "traps": traps.measure,
    "gates": gates.measure,
    "honest-gates": gates.honest_use,
    "picks": picks.measure,
    "trends": trends.measure,
    "trend-errors": trends.errors,
    "timings": timings.measure,
    "commands": commands.measure,
    "suites": suites.measure,
    "flaky": flaky.measure,
    "planning": planning.measure,
    "simulator": simulator.measure,
    "studies": studies.measure,
    "paper-errors": paper.errors,
    "paper-pulls": paper.pulls,
    "ablation": tuning.ablate,
}
# Each of these is a long list of ways to be wrong, of which the docs give the worst.
SUMMED_UP = (
    "validity",
    "choices",
    "comparison-errors",
    "traps",
    "trend-errors",
    "gates",
    "commands",
)
# Of each of these, the docs give some paragraphs.
PARTS = {
    "picks": slice(2),
    "timings": slice(1),
    "tight-budgets": slice(-1, None),
    "honest-gates": slice(1),
}


def write(name, text):
    text = "\n\n".join(text.split("\n\n")[PARTS.get(name, slice(None))])
    text = worst_case(without_targets(text)) if name in SUMMED_UP else without_targets(text)
    place = re.compile(rf"(?<=<!-- measured: {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    for path in PAGES:
        if len(parts := place.split(path.read_text(encoding="utf-8"), maxsplit=1)) > 1:
            path.write_text(f"{text}\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help=", ".join(BENCHMARKS))
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    for name, measure in [(each, BENCHMARKS[each]) for each in options.names or BENCHMARKS]:
        write(name, text := measure(options.folder))
        print(f"{name}\n\n{text}\n", flush=True)
