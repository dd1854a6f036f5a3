"""The paper's problems, and problems described in a file.

Only `linear` has its means, tolerance and budget from the supplement (section J). Its region and
noise, and all of the other problems, are reconstructed: see docs/research.md.
"""

import json
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from feasarm import checks
from feasarm.errors import InputError
from feasarm.requirements.stored import restore
from feasarm.simulation.problem import Problem
from feasarm.tables.results import read_results
from feasarm.text import quote, suggest

_CUBE = [f"0 <= x{j} <= 1" for j in range(1, 6)]
_SIMPLEX = [*(f"x{j} >= 0" for j in range(1, 6)), "x1 + x2 + x3 + x4 + x5 <= 2"]
_ORDERS = [
    [0, 0.2, 0.4, 0.6, 0.8],
    [0, 0.15, 0.3, 0.45, 0.6],
    [0, 0.2, 0.15, 0.6, 0.8],
    [0, 0.2, 0.05, 0.6, 0.8],
    [0, 0.2, 0.4, 0.2, 0],
]
_TASKS = ["anger", "disgust", "fear", "joy", "sadness", "surprise", "valence"]


def _normal(means: Any, require: list[str], tolerance: float) -> dict[str, Any]:
    rows = np.broadcast_to(np.reshape(means, (20, -1)), (20, 5))
    settings = {"require": require, "tolerance": tolerance, "budget": 2000}
    return {"kind": "gaussian", "means": rows, "sd": 0.5, **settings}


def _groups(*closest: float) -> list[float]:
    return [0.8, 0.8, 0.9, 0.9, 1.1, 1.1, 1.2, 1.2, *closest, *[0.3] * 10]


def _linear(*closest: float) -> list[float]:
    return [0.75, 0.8, 0.85, 0.9, *closest, 1.25, 1.2, 1.15, 1.1, *[1.15] * 10]


BUILT_IN: dict[str, dict[str, Any]] = {
    "groups-tolerant": _normal(_groups(0.975, 1.025), _CUBE, 0.075),
    "groups": _normal(_groups(0.95, 1.05), _CUBE, 0),
    "linear-tolerant": _normal(_linear(0.975, 1.025), _CUBE, 0.075),
    "linear": _normal(_linear(0.95, 1.05), _CUBE, 0),
    "simplex": _normal(np.repeat([0.2, 0.37, 0.45, 0.39], 5), _SIMPLEX, 0.1),
    "ordered": _normal(np.repeat(_ORDERS, 4, axis=0), ["x1 <= x2 <= x3 <= x4 <= x5"], 0.1),
    # Secukinumab at 25, 75, 150 and 300 mg, and placebo (Genovese et al. 2013).
    "dose": {
        "kind": "bernoulli",
        "metrics": ["effective", "adverse"],
        "means": [[0.34, 0.519], [0.469, 0.612], [0.465, 0.465], [0.537, 0.61], [0.36, 0.58]],
        "require": ["effective >= 0.4", "adverse <= 0.5"],
        "budget": 1000,
    },
}
_KINDS: dict[str, tuple[Callable[..., Problem], list[str], list[str]]] = {
    "gaussian": (Problem.gaussian, ["means"], ["sd", "cov"]),
    "bernoulli": (Problem.bernoulli, ["means"], []),
    "table": (Problem.from_table, ["file", "arm"], ["ranges"]),
}


def build(description: Mapping[str, Any], folder: Path = Path()) -> tuple[Problem, float | None]:
    """A problem and its usual budget, from the arguments of a `Problem` constructor and a kind."""
    arguments = dict(description)
    kind, budget = str(arguments.pop("kind", "")), arguments.pop("budget", None)
    if "kind" not in description and {"arms", "grid"} & description.keys():
        raise InputError(
            "This is a study's spec, which says nothing of the means. Give a study that has some "
            'results, a pilot table, or a problem file with kind = "gaussian" and guessed means.'
        )
    if kind not in _KINDS:
        raise InputError(f"A problem's kind cannot be {quote(kind)}. {suggest(kind, _KINDS)}")
    constructor, needed, optional = _KINDS[kind]
    known = ["require", *needed, *optional, "metrics", "tolerance", "budget"]
    checks.keywords(arguments, known, f"A {kind} problem has no key")
    if lacking := [key for key in ("require", *needed) if key not in arguments]:
        raise InputError(f"A {kind} problem needs the key {quote(lacking[0])}.")
    if kind == "table":
        arguments["table"] = folder / str(arguments.pop("file"))
    return constructor(**arguments | {"require": restore(arguments["require"])}), budget


def load(path: Path, name: str | None = None) -> tuple[Problem, float | None]:
    """Read a JSON or TOML file that holds one problem, or several by name."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        content = tomllib.loads(text) if path.suffix.lower() == ".toml" else json.loads(text)
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"Cannot read the problem file {path}: {error}") from None
    if isinstance(content, dict) and (name or all(isinstance(v, dict) for v in content.values())):
        if name is None or name not in content:
            raise InputError(
                f"Pick a problem of {path} with --name. {suggest(name or '', content)}"
            )
        content = content[name]
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold an object with a kind, means and require.")
    return build(content, path.parent)


def crowd_problems(ratings: Path) -> dict[str, tuple[Problem, float]]:
    """Workers who are no worse than the average worker on all seven tasks of Snow et al. 2008.

    The second variant (supplement J, Figure 2) has normal arms with each worker's means and the
    variance over all ratings.
    """
    table = read_results(ratings, arm=["worker"], metrics=_TASKS)
    values = np.column_stack([table.numbers[task] for task in _TASKS])
    workers = [np.nanmean(values[table.arm_index == at], axis=0) for at in range(len(table.arms))]
    bounds = zip(_TASKS, np.mean(workers, axis=0), strict=True)
    require = [f"{task} <= {bound:.5f}" for task, bound in bounds]
    real = Problem.from_table(ratings, arm=["worker"], require=require, tolerance=0.02)
    normal = Problem.gaussian(
        real.means, np.nanstd(values, axis=0), metrics=_TASKS, require=require, tolerance=0.02
    )
    return {"crowd": (real, 4000), "crowd-gaussian": (normal, 4000)}
