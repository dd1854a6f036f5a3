"""The measurements that each rule needs to be wrong in 5% of runs."""

import numpy as np
import problems
from figures import table, targets

RULES = {"uniform": 2000, "md-apt": 2000, "md-sar": 2000, "auto": 10_000}  # and runs a point


def measure(folder):
    loaded = problems.load(folder)
    found = [
        [problems.budget_for(problem, rule, usual, runs) for rule, runs in RULES.items()]
        + [problems.budget_for(problem, "auto", usual, 600, confidence=0.95)]
        for problem, usual in loaded.values()
    ]
    budgets, errors = np.moveaxis(found, 2, 0)
    better = 1 + budgets[:, 1:3].argmin(axis=1)
    everywhere = np.arange(len(loaded))
    gains = {
        "uniform": (budgets[:, 0] / budgets[:, 3], errors[:, 0]),
        "paper": (budgets[everywhere, better] / budgets[:, 3], errors[everywhere, better]),
    }
    means, shown = {}, {}
    for name, (ratios, error) in gains.items():
        means[name] = np.exp(np.log(ratios).mean())
        spread = np.hypot(error, errors[:, 3])
        shown[name] = (
            f"{means[name]:.2f} ± {means[name] * np.linalg.norm(spread) / len(loaded):.2f}"
        )

    rows = [
        [name, *(f"over {problems.MOST:,}" if np.isinf(x) else f"{x:,.0f}" for x in row)]
        for name, row in zip(loaded, budgets, strict=True)
    ]
    known = errors[np.isfinite(budgets)]
    worst = 1 / gains["paper"][0].min()
    extra = np.exp(np.log(budgets[:, 4] / budgets[:, 3]).mean()) - 1
    note = (
        f"A budget's standard error is {known.min():.0%} to {known.max():.0%}. The summary has "
        f"geometric means. While also settling arms, `auto` needs {extra:.0%} more."
    )
    summary = targets(
        ["Times fewer than `uniform`", shown["uniform"], "4.4, aim 5", means["uniform"] >= 4.4],
        ["Times fewer than the better paper rule", shown["paper"], "1.9", means["paper"] >= 1.9],
        ["Most, as a share of that better rule", f"{worst:.0%}", "115%", worst <= 1.15],
    )
    header = ["Problem", *RULES, "auto, settling"]
    return f"{table(header, rows)}\n\n{summary}\n\n{note}"
