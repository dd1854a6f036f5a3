"""What each of several budgets buys, from one game in each of many worlds."""

from collections.abc import Sequence

import numpy as np

from feasarm.checks import Floats
from feasarm.planning.budgets import COVERAGE, Prospect
from feasarm.simulation.games import Totals

_FEWEST_ROWS = 3


def round_budgets(least: float, most: float) -> Floats:
    """1, 2 and 5 times the powers of ten between these, and then the most."""
    powers = np.arange(np.floor(np.log10(least)), np.log10(most) + 1)
    budgets = np.array([float(f"{first}e{power:.0f}") for power in powers for first in (1, 2, 5)])
    return np.append(budgets[(budgets >= least) & (budgets < most)], most)


def outlook(
    budgets: Floats, games: Sequence[Totals], so_far: Prospect, has_objective: bool
) -> list[Prospect]:
    """Up to the first budget that decided every game. Games start afresh, but a study keeps
    what it has reached `so_far`.
    """
    tail = round((len(games) + 1) * (1 - COVERAGE) / 2)
    counts = np.sort([game.settled[:-1] for game in games], axis=0).clip(so_far.low)
    ends = np.array([game.sums[0] if game.sums[3] else np.inf for game in games])
    ends = np.zeros(1) if so_far.decided else ends
    wrong, short = np.mean([(game.errors, game.shortfalls) for game in games], axis=0)
    rows = [
        Prospect(
            budget,
            int(low),
            int(typical),
            int(high),
            float(np.mean(ends <= budget)),
            1 - float(wrong[at]),
            float(short[at]) if has_objective else None,
        )
        for at, (budget, low, typical, high) in enumerate(
            zip(budgets.tolist(), *counts[[tail - 1, len(games) // 2, -tail]], strict=True)
        )
    ]
    rows = [row for row in rows if row.budget > so_far.budget] or rows[-1:]
    return rows[: max(sum(row.decided < 1 for row in rows) + 1, _FEWEST_ROWS)]
