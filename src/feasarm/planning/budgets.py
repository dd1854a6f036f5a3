"""A plan: budgets as ranges, and how they read."""

import math
from dataclasses import dataclass, field
from typing import Any

from feasarm.records import Range
from feasarm.report.data import strict
from feasarm.text import for_stdout, listing, number, printable

COVERAGE = 0.9


@dataclass(frozen=True)
class Prospect:
    """How many arms a budget would settle, and the chance that it decides the question.

    `right` is the chance that the answer is right, decided or not. With an objective, `shortfall`
    is how much worse than the best the pick is on average, in the objective's own units.
    """

    budget: float
    low: int
    typical: int
    high: int
    decided: float
    right: float = 0.0
    shortfall: float | None = None

    def __getitem__(self, name: str) -> Any:
        """As in the JSON."""
        return vars(self)[name]


@dataclass(frozen=True)
class Plan:
    """Budgets are totals, in measurements or in `cost`. Printing a plan gives it in words.

    Attributes:
        outlook: what each of several budgets would buy.
        budget: for the answer to be wrong with a chance of at most `error`, under `auto`.
        uniform_budget: the same under equal allocation, and `saving`, the usual ratio of the two.
        settle_budget: to settle every arm at `confidence`; with a goal, to decide that.
        shares: the arms that would take most of that, dearest first, with their shares.
        tolerances: a modest ± for each requirement that has none. With them, the budgets would
            be `tolerant_budget` and `tolerant_settle_budget`.
        spent: by the study so far, if the plan is for one.
    """

    error: float
    confidence: float
    cost: str | None
    budget: Range
    uniform_budget: Range
    saving: float | None
    settle_budget: Range
    shares: dict[str, float]
    tolerances: dict[str, float]
    tolerant_budget: Range | None
    tolerant_settle_budget: Range | None
    spent: float | None
    outlook: list[Prospect] = field(default_factory=list)
    _arms: int = 0
    _has_goal: bool = False
    gate: str | None = None
    together: bool = False

    def to_dict(self) -> dict[str, Any]:
        """As strict JSON, in which an infinite budget is None."""
        parts = {key: v._asdict() if isinstance(v, Range) else v for key, v in vars(self).items()}
        parts = {key: value for key, value in parts.items() if not key.startswith("_")}
        return strict(parts | {"outlook": list(map(vars, self.outlook)), "coverage": COVERAGE})

    def __str__(self) -> str:
        risk = f"a {100 * self.error:g}% chance of"
        goals = (f"{risk} any wrong verdict", "a sure verdict on every candidate")
        if self._has_goal:
            goals = (f"{risk} a wrong choice", "a decided choice")
        elif self.gate:
            goals = (f"{risk} a wrong guess at the gate", "a decided gate")
        lines = [
            *self._table(),
            "",
            f"For {goals[0]}: {self._words(self.budget)}.",
            f"  Measuring all equally: {self._words(self.uniform_budget)}"
            + (f"; usually {self.saving:.1f} times as much." if self.saving else "."),
            f"For {goals[1]} at {100 * self.confidence:g}% confidence: "
            f"{self._words(self.settle_budget)}.",
            f"  Most goes to {listing(f'{n} ({share:.0%})' for n, share in self.shares.items())}.",
        ]
        if self.tolerant_budget and self.tolerant_settle_budget:
            bands = (f"{text} ± {amount:g}" for text, amount in self.tolerances.items())
            lines += [
                f"If either answer will do near a limit, as in {listing(bands)}:",
                f"  For {goals[0]}: {self._words(self.tolerant_budget)}.",
                f"  For {goals[1]}: {self._words(self.tolerant_settle_budget)}.",
            ]
        if self.spent is not None:
            lines.append(f"These are totals, of which {number(self.spent)} is spent.")
        if self.budget.low < self.budget.high:
            lines.append(
                "Trust the table more than these totals. They depend on how close the closest "
                "call is, which a pilot cannot show."
            )
        return for_stdout("\n".join(map(printable, lines)))

    def _table(self) -> list[str]:
        rows = self.outlook
        columns = [
            [
                self._unit,
                *(number(row.budget) for row in rows),
            ],
            ["chance that it is decided", *(f"{row.decided:.0%}" for row in rows)],
            [
                f"chance that the {'pick' if self._has_goal else 'whole answer'} is right",
                *(f"{row.right:.0%}" for row in rows),
            ],
        ]
        if rows and rows[0].shortfall is not None:
            columns.append(["its gap to the best", *(number(row.shortfall, 2) for row in rows)])
        elif not self._has_goal:
            counts = (f"{row.typical} ({row.low} to {row.high})" for row in rows)
            columns.insert(1, [f"sure verdicts, of {self._arms:,}", *counts])
        padded = [[cell.rjust(max(map(len, column))) for cell in column] for column in columns]
        return [
            "What a budget buys:",
            *("  " + "   ".join(row) for row in zip(*padded, strict=True)),
        ]

    @property
    def _unit(self) -> str:
        return self.cost or ("rounds" if self.together else "measurements")

    def _words(self, budget: Range) -> str:
        low, typical, high = (number(float(f"{each:.2g}")) for each in budget)
        if budget.typical == math.inf:
            chance = "no" if budget.low == math.inf else "probably no"
            tie = " or two of them tie" if self._has_goal else ""
            return f"{chance} budget will do, since a candidate sits on a limit{tie}"
        amount = f"about {typical} {self._unit}"
        if budget.high == math.inf:
            return f"{amount} (from {low}; possibly no budget will do)"
        return f"{amount} ({low} to {high})" if budget.low < budget.high else amount
