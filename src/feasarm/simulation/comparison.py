"""Several strategies on one problem: the paper's experiments, or a user's own."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from feasarm.errors import StorageError
from feasarm.simulation import theory
from feasarm.simulation.catalogue import BUILT_IN, build, crowd_problems
from feasarm.simulation.problem import Problem
from feasarm.simulation.simulate import Simulation, simulate
from feasarm.tables.writing import TABLE_SUFFIXES, write_file, write_table

PAPERS_RULES = (
    "uniform",
    "md-apt",
    "md-sar",
    *(f"md-ucbe:multiplier={m}" for m in (0.1, 1, 10, 100)),
)
SUFFIXES = (".png", ".svg", ".pdf", *TABLE_SUFFIXES)
_POINTS = 8


def compare(
    problem: Problem, strategies: Sequence[str], budget: float, curves: bool, **settings: Any
) -> list[Simulation]:
    """With `curves`, each has its error at several budgets, and each of those is its own run."""
    marks = np.linspace(0, budget, _POINTS + 1)[1:] if curves else np.zeros(0)
    if not settings.get("cost"):
        marks = marks.round()[marks >= len(problem.arms)]
    return [
        simulate(
            problem, each, budget=budget, checkpoints=marks.tolist(), own_runs=True, **settings
        )
        for each in strategies
    ]


def save_curves(path: Path, title: str, simulations: Sequence[Simulation], unit: str) -> None:
    """As a figure or a table, by the extension."""
    curves = [
        (each.strategy, each.checkpoints, each.checkpoint_error_rates) for each in simulations
    ]
    if path.suffix.lower() in TABLE_SUFFIXES:
        rows = [
            [name, *map(float, point)]
            for name, *axes in curves
            for point in zip(*axes, strict=True)
        ]
        write_table(path, ["strategy", "budget", "error_rate"], rows)
        return
    from feasarm.report.canvas import render
    from feasarm.report.curves import error_curves

    write_file(path, render(error_curves(title, curves, unit), path.suffix.lower()[1:]))


def reproduce(
    folder: Path, ratings: Path | None, **settings: Any
) -> Iterator[tuple[str, list[Simulation]]]:
    """Yield each experiment as it ends, and write its tables and figure to the folder."""
    descriptions = BUILT_IN | {"linear-variance-0.5": BUILT_IN["linear"] | {"sd": 0.5**0.5}}
    problems: dict[str, Any] = {name: build(each) for name, each in descriptions.items()}
    problems |= crowd_problems(ratings) if ratings else {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    errors, pulls = [], []
    for name, (problem, budget) in problems.items():
        simulations = compare(problem, [*PAPERS_RULES, "auto"], budget, curves=True, **settings)
        for suffix in ("png", "csv"):
            save_curves(folder / f"{name}.{suffix}", name, simulations, "pulls")
        hardness = theory.hardness(problem)
        for each in simulations:
            errors.append(
                [name, hardness, budget, each.strategy, each.error_rate, *each.error_interval]
            )
            arms = zip(
                problem.arms, each.mean_pulls.tolist(), each.arm_error_rates.tolist(), strict=True
            )
            pulls += [[name, each.strategy, *arm] for arm in arms]
        header = ["problem", "hardness", "budget", "strategy", "error_rate", "low", "high"]
        write_table(folder / "errors.csv", header, errors)
        write_table(
            folder / "pulls.csv", ["problem", "strategy", "arm", "mean_pulls", "error_rate"], pulls
        )
        yield name, simulations
