"""Play studies of many kinds, and print all that they did. Each is compiled after N results."""

import json
import math
import sys
import warnings

import numpy as np

import feasarm as fa
from feasarm.compiled import kernels
from feasarm.engine import steps

ARMS = {f"arm {at}": {"size": mean} for at, mean in enumerate([0.1, 0.45, 0.55, 0.9, 1.6])}
DISC = fa.ConvexSet(
    project=lambda x: x / max(np.linalg.norm(x), 1),
    boundary_distance=lambda x: 1 - np.linalg.norm(x),
)


class Patient(fa.Strategy):
    @staticmethod
    def priority(arm, faces, memory):
        return arm.gap * math.sqrt(arm.pulls) + 0.3 * math.log(arm.pulls)


STUDIES = [
    {"require": ["ok >= 0.5", "x <= 1"]},
    {"require": ["ok >= 50% ± 5%", "p80(x) <= 1"], "items": 40},
    {"require": ["mean(y) / mean(ok) <= 2", "x + y <= 2", "flat <= 3"], "cost": "y"},
    {"require": ["0 <= x <= 1", "x + y <= 2"], "strategy": "md-apt", "tolerance": 0.1},
    {"require": ["x <= 1", "failed <= 0.2"], "strategy": "md-sar"},
    {"require": ["x <= 1", "zero <= 0.1"], "strategy": "md-ucbe:a=2"},
    {"require": "y <= 1", "strategy": Patient(), "ranges": {"y": (0, 500)}},
    {"require": fa.Ellipsoid([0, 1], [1, 2]), "metrics": ["x", "y"]},
    {"require": "x <= 1", "find": 2, "strategy": "settle"},
    {"require": ["x <= 0.4", "ok >= 0.6"], "find": 2},
    {"require": "x <= 1", "maximize": "ok ± 0.1", "find": 2},
    {
        "require": ["x <= baseline(x) + 0.3", "ok >= 0.2 for each side"],
        "baseline": "arm 2",
        "minimize": "y",
        "items": {item: {"side": item % 2} for item in range(60)},
    },
    {"require": "x <= 1", "assume": "x rises with size", "maximize": "params.size"},
    {"require": ["ok >= 0.5", "x <= 1"], "assume": ["ok falls with size", "x rises with size"]},
    {"require": DISC, "metrics": ["x", "ok"]},
]


def measure(trial):
    rng, size = np.random.default_rng(trial.seed), trial.params["size"]
    x = None if trial.id % 37 == 5 else rng.normal(size, 0.4)
    ok = rng.random() > size
    return {"ok": ok, "x": x, "y": rng.lognormal(-size), "flat": 2.5, "zero": 0}


def new_study(keywords):
    return fa.Study(ARMS, budget=250, **keywords)


def play(keywords, switch_after):
    steps.advance.prepare = lambda *_: steps.advance.interpret
    study, asked = new_study(keywords), []
    while not study.done:
        compiling = len(asked) >= switch_after and not kernels.is_disabled()
        steps.advance.prepare = prepare if compiling else lambda *_: steps.advance.interpret
        for trial in reversed(study.ask(3)):
            study.fail(trial) if trial.id % 41 == 7 else study.tell(trial, measure(trial))
            asked.append([trial.arm, trial.item])
    return [asked, study.result().to_dict()]


if __name__ == "__main__":
    warnings.simplefilter("ignore", fa.FeasarmWarning)
    kernels.WORTH_LOADING = kernels.WORTH_WAITING = 0
    prepare = steps.advance.prepare
    played = [play(each, int(sys.argv[1])) for each in STUDIES]
    problem = fa.Problem.gaussian([[0.2, 0.3], [1.1, 0.5]], require=["x1 <= 1", "x2 <= 1"])
    played.append(fa.simulate(problem, budget=80, runs=3, confidence=0.9).to_dict())
    print(json.dumps(played))
