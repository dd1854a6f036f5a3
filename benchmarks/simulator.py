"""What a simulated pull costs."""

import numba
import numpy as np
from figures import fastest, process, targets

import feasarm as fa
from feasarm.simulation.catalogue import BUILT_IN, build

BUDGET, RUNS = 2000, 2000
PULLS = BUDGET * RUNS


@numba.njit
def draw_normals(generator):
    total = 0.0
    for _ in range(5 * PULLS):
        total += generator.standard_normal()
    return total


def measure(_folder):
    linear = BUILT_IN["linear"]
    small, large = (
        build(linear | {"means": np.tile(linear["means"], (n, 1))})[0] for n in (1, 500)
    )

    def game(rule, problem=small, runs=RUNS, workers=1):
        return lambda: fa.simulate(problem, rule, budget=PULLS // runs, runs=runs, workers=workers)

    rows = []
    for rule, most in (("md-apt", 2.5), ("auto", 6)):
        normals, one, wide, two = fastest(
            lambda: draw_normals(np.random.default_rng(0)),
            game(rule),
            game(rule, large, runs=4),
            game(rule, workers=2),
        )
        times = f"{one / normals:.1f} ({1e9 * one / PULLS:.0f} and {1e9 * normals / PULLS:.0f} ns)"
        rows += [
            [f"`{rule}`: a pull over its five normals", times, most, one / normals <= most],
            ["… a pull at K = 10,000 over one at K = 20", f"{wide / one:.1f}", 3, wide / one <= 3],
            ["… two threads over one", f"{one / two:.2f}", 1.7, one / two >= 1.7],
        ]  # fmt: skip
    flags = ["-m", "feasarm", "simulate", "linear", "--strategy", "md-apt"]
    few, many = (process(*flags, "--runs", n, "--budget", n)[1] for n in (1000, 10_000))
    rows.append(
        ["Memory at 100 times runs × budget", f"{many / few:.2f}", "flat", many / few < 1.1]
    )
    return targets(*rows)
