"""The paper's rules on its problems, beside what its supplement reports."""

import problems
from figures import table

import feasarm as fa
from feasarm.simulation.catalogue import BUILT_IN, build

RUNS = 2000
RULES = ["uniform", "md-apt", "md-sar", "md-ucbe:multiplier=1", "md-ucbe:multiplier=10", "auto"]


def errors(folder):
    rows = [
        [
            name,
            f"{fa.theory.hardness(problem):,.0f}",
            f"{budget:,}",
            *(f"{fa.simulate(problem, r, budget=budget, runs=RUNS).error_rate:.3f}" for r in RULES),
        ]
        for name, (problem, budget) in problems.load(folder).items()
        if name in BUILT_IN or name == "crowd"
    ]
    return table(
        ["Problem", "H", "T", *(rule.replace(":multiplier=", " ×") for rule in RULES)], rows
    )


def pulls(_folder):
    rows = [["The supplement", "319.59", "1006.27", "much lower", "higher"]]
    for name, sd in (("Ours, sd 0.5", 0.5), ("Ours, variance 0.5", 0.5**0.5)):
        problem, budget = build(BUILT_IN["linear"] | {"sd": sd})
        sims = [fa.simulate(problem, r, budget=budget, runs=20_000) for r in ("md-sar", "md-apt")]
        figures = [f"{sim.mean_pulls[4]:.1f}" for sim in sims]
        rows.append([name, *figures, *(f"{sim.error_rate:.3f}" for sim in sims)])
    header = ["", "Arm 4's pulls, md-sar", "md-apt", "Error, md-sar", "md-apt"]
    return table(header, rows)
