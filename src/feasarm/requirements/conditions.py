"""What a requirement says once parsed: one-sided bounds on quantities."""

import dataclasses
import math
import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple

from feasarm.requirements.tokens import is_bare_name

Weights = tuple[tuple[str, float], ...]
PARAMETER = "params."  # in an objective, the start of a name that is known without measuring


def is_price(name: str) -> bool:
    return bool(re.search(r"price|cost|dollar|(?<![a-z])(usd|euro?s?)(?![a-z])", name.lower()))


class Baseline(str):
    """The name of the column that holds the baseline's value of a metric."""

    metric: str


def baseline_of(metric: str) -> Baseline:
    name = Baseline(f"baseline({_written(metric)})")
    name.metric = metric
    return name


class Slice(NamedTuple):
    """The items whose attribute has this value. None stands for `for each`, until that is known."""

    name: str
    value: str | None

    def __str__(self) -> str:
        if self.value is None:
            return f"for each {_written(self.name)}"
        is_number = re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", self.value)
        mark = "" if is_number else '"' if "'" in self.value else "'"
        return f"where {_written(self.name)} = {mark}{self.value}{mark}"


@dataclass(frozen=True)
class Quantity:
    """A number that an arm has: a weighted sum of means, a ratio of two, or a percentile.

    A percentile is of one metric, or of each pair's difference or ratio.
    """

    weights: Weights
    denominator: Weights = ()
    percent: float | None = None
    where: Slice | None = None

    @property
    def kind(self) -> Literal["mean", "ratio", "percentile"]:
        return "percentile" if self.percent else "ratio" if self.denominator else "mean"

    @property
    def metrics(self) -> list[str]:
        """What it takes measuring."""
        return [getattr(name, "metric", name) for name in self.columns]

    @property
    def columns(self) -> list[str]:
        return [name for name, _ in self.weights + self.denominator]

    @property
    def compared(self) -> list[str]:
        """The metrics whose baseline it uses."""
        return [name.metric for name in self.columns if isinstance(name, Baseline)]

    @property
    def factor(self) -> float | None:
        """The 1.02 of `x - 1.02 * baseline(x)`, and None for any other form."""
        if self.kind != "mean" or len(self.weights) != 2 or len(self.compared) != 1:
            return None
        weights, metric = dict(self.weights), self.compared[0]
        return -weights[baseline_of(metric)] if weights.get(metric) == 1 else None

    @property
    def is_pair_ratio(self) -> bool:
        """Whether it is a metric over the baseline's, as in `median(x / baseline(x))`."""
        own = tuple((metric, 1.0) for metric in self.compared)
        return (
            len(own) == 1
            and self.weights == own
            and len(self.denominator) == 1
            and self.denominator[0][1] == 1
        )

    def without_baseline(self) -> "Quantity":
        own = tuple(term for term in self.weights if not isinstance(term[0], Baseline))
        return dataclasses.replace(self, weights=own)

    @property
    def label(self) -> str:
        """Its key in an arm's `means` and `intervals`. A plain mean goes by its metric's name."""
        if self.where:
            return f"{dataclasses.replace(self, where=None).label} {self.where}"
        if self.kind == "ratio":
            return f"mean({_spell(self.weights)}) / mean({_spell(self.denominator)})"
        if self.kind == "percentile":
            function = "median" if self.percent == 50 else f"p{self.percent:.12g}"
            below = f" / {_spell(self.denominator)}" if self.denominator else ""
            return f"{function}({_spell(self.weights)}{below})"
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
    is_timed: bool = False  # written with a unit of time, so that its numbers are seconds

    @property
    def name(self) -> str:
        """Its requirement as it was written, but with the slice that a `for each` stands for."""
        if self.quantity.where is None:
            return self.text
        each = rf"\bfor\s+each\s+`?{re.escape(self.quantity.where.name)}`?\s*$"
        return re.sub(each, lambda _: str(self.quantity.where), self.text, flags=re.IGNORECASE)

    @property
    def sign(self) -> float:
        return 1.0 if self.upper else -1.0

    @property
    def lenient_bound(self) -> float:
        return self.bound + self.sign * self.grace

    @property
    def strict_bound(self) -> float:
        return self.bound - self.sign * self.tolerance


@dataclass(frozen=True)
class Objective:
    """A sum of means, or of parameters, to minimise or maximise. Within `tolerance` is as good."""

    text: str
    quantity: Quantity
    maximize: bool
    tolerance: float

    @property
    def sign(self) -> float:
        """The factor that makes it something to minimise."""
        return -1.0 if self.maximize else 1.0

    @property
    def is_measured(self) -> bool:
        return not self.quantity.columns[0].startswith(PARAMETER)


def span(weights: Weights, ranges: dict[str, tuple[float, float]]) -> tuple[float, float]:
    """The least and greatest value of a weighted sum of metrics with the given ranges."""
    ends = [
        sorted(
            weight * end for end in ranges.get(getattr(name, "metric", name), (-math.inf, math.inf))
        )
        for name, weight in weights
        if weight
    ]
    return sum(low for low, _ in ends), sum(high for _, high in ends)


def _written(name: str) -> str:
    return name if isinstance(name, Baseline) or is_bare_name(name) else f"`{name}`"


def _spell(weights: Weights) -> str:
    terms = [
        f"{'-' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight):.12g}*'}"
        + _written(name)
        for name, weight in weights
    ]
    return " ".join(terms).removeprefix("+ ")
