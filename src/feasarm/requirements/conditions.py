"""What a requirement says once parsed: one-sided bounds on quantities."""

import math
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from feasarm.requirements.tokens import is_bare_name

Weights = tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Quantity:
    """A number that an arm has: a weighted sum of means, a ratio of two, or a percentile."""

    weights: Weights
    denominator: Weights = ()
    percent: float | None = None

    @property
    def kind(self) -> Literal["mean", "ratio", "percentile"]:
        return "ratio" if self.denominator else "mean" if self.percent is None else "percentile"

    @property
    def metrics(self) -> list[str]:
        return [name for name, _ in self.weights + self.denominator]

    @property
    def label(self) -> str:
        """Its key in an arm's `means` and `intervals`. A plain mean goes by its metric's name."""
        if self.kind == "ratio":
            return f"mean({_spell(self.weights)}) / mean({_spell(self.denominator)})"
        if self.kind == "percentile":
            function = "median" if self.percent == 50 else f"p{self.percent:.12g}"
            return f"{function}({_spell(self.weights)})"
        (name, weight), *others = self.weights
        return name if weight == 1 and not others else _spell(self.weights)

    def share_past(self, sign: float) -> float:
        """The share of values that may lie strictly above (+1) or below (-1) this percentile."""
        percent = Decimal(repr(self.percent))  # in floats, 100 - 99.9 is not 0.1
        return float((100 - percent if sign > 0 else percent) / 100)


@dataclass(frozen=True)
class Condition:
    """`quantity <= bound` if `upper`, else `quantity >= bound`: one face of the region.

    Passing it may forgive a miss by up to `grace`; failing it, a margin of up to `tolerance`.
    The two differ only under a Euclidean tolerance.
    """

    text: str
    quantity: Quantity
    upper: bool
    bound: float
    tolerance: float = 0.0
    grace: float = 0.0
    open: bool = False  # written with < or >, so that a tie breaks it

    @property
    def sign(self) -> float:
        return 1.0 if self.upper else -1.0

    @property
    def lenient_bound(self) -> float:
        return self.bound + self.sign * self.grace

    @property
    def strict_bound(self) -> float:
        return self.bound - self.sign * self.tolerance


def span(weights: Weights, ranges: dict[str, tuple[float, float]]) -> tuple[float, float]:
    """The least and greatest value of a weighted sum of metrics with the given ranges."""
    ends = [
        sorted(weight * end for end in ranges.get(name, (-math.inf, math.inf)))
        for name, weight in weights
        if weight
    ]
    return sum(low for low, _ in ends), sum(high for _, high in ends)


def _spell(weights: Weights) -> str:
    terms = [
        f"{'-' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight):.12g}*'}"
        + (name if is_bare_name(name) else f"`{name}`")
        for name, weight in weights
    ]
    return " ".join(terms).removeprefix("+ ")
