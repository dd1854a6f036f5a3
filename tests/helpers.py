"""What several test files share."""

import math
from pathlib import Path
from unittest.mock import patch

import numpy as np

import feasarm as fa
from feasarm.evidence import error_budget

ROOT = Path(__file__).parents[1]
INPUTS = ROOT / "tests" / "inputs"
STRATEGIES = ["auto", "uniform", "md-apt", "md-sar", "md-ucbe:a=2"]
MEANS = {"good": (0.8, 1.0), "close": (0.6, 1.7), "weak": (0.3, 1.0), "dear": (0.8, 3.0)}
REQUIRE = ["score >= 0.5", "cost <= 2"]
ODD_NAMES = [
    "007",
    "=1+1",
    "NA",
    "<b>Elm</b>",
    "[bold]a",
    "$x^$",
    "a|b",
    "\x1b[31mred",
    "]]>&",
    "名前",
]


def measure(trial):
    """Four arms, of which good and close are feasible."""
    rng, (score, cost) = np.random.default_rng(trial.seed), MEANS[trial.arm]
    return {"score": rng.random() < score, "cost": rng.normal(cost, 0.5)}


def drive(study, measure=measure, batch=1, most=math.inf):
    """Ask and tell until done, or for `most` batches. Returns the trials."""
    asked = []
    while most > 0 and (trials := study.ask(batch)):
        for trial in trials:
            study.tell(trial, measure(trial))
        asked, most = asked + trials, most - 1
    return asked


def records(**arms):
    """A table with the columns arm and x."""
    return [{"arm": name, "x": x} for name, values in arms.items() for x in values]


def check(require, ranges=None, **arms):
    return fa.check(records(**arms), arm="arm", require=require, ranges=ranges)


def at_most(rate, runs):
    """The most that a measured share can be, 3 standard errors up, if the true one is `rate`."""
    return rate + 3 * math.sqrt(rate * (1 - rate) / runs)


def assert_valid(error_rate, most):
    """`error_rate()` stays within `most`, and would not if every level were four times as large.

    Where a test is cautious, `most` must therefore lie below the error that it may have.
    """
    honest, shares = error_rate(), error_budget.shares
    with patch.object(error_budget, "shares", lambda *arguments: 4 * shares(*arguments)):
        assert honest <= most < error_rate()
