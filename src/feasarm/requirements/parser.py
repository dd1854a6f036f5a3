"""The grammar of requirements, by recursive descent.

requirement = side (("<=" | "<" | ">=" | ">") side)+ [slice]
objective   = side [slice]
slice       = "where" name "=" (text | number) | "for" "each" name
side        = sum ["±" number]
sum         = product (("+" | "-") product)*
product     = factor (("*" | "/") factor)*
factor      = ("+" | "-")* (number | name | function "(" sum ")" | "(" sum ")")
"""

import dataclasses
import itertools
import re
from collections.abc import Collection
from dataclasses import dataclass

from feasarm.errors import InputError, RequirementError
from feasarm.limits import within_limit
from feasarm.requirements.conditions import (
    PARAMETER,
    Baseline,
    Condition,
    Objective,
    Quantity,
    Slice,
    Weights,
    baseline_of,
)
from feasarm.requirements.slices import as_value
from feasarm.requirements.tokens import Token, error_at, tokenize
from feasarm.text import quote, suggest

_PERCENTILE = re.compile(r"p([0-9]+(?:\.[0-9]+)?)")
_UNITS = "Leave out units, but for one of time on the right, as in time <= 250ms."
_ONLY_MEANS = (
    "Compare means with the baseline, as in cost <= 1.1 * baseline(cost), or take a percentile of "
    "pairs, as in median(ms / baseline(ms)) <= 1.1 or p90(ms - baseline(ms)) <= 5."
)


@dataclass(frozen=True)
class _Sum:
    """A constant plus multiples of metrics' means (by name), percentiles and ratios."""

    terms: dict[str | Quantity, float]
    constant: float = 0.0

    def times(self, factor: float) -> "_Sum":
        return _Sum({key: factor * w for key, w in self.terms.items()}, factor * self.constant)

    def plus(self, other: "_Sum") -> "_Sum":
        added = {key: self.terms.get(key, 0.0) + w for key, w in other.terms.items()}
        return _Sum(self.terms | added, self.constant + other.constant)

    def weights(self) -> Weights:
        """The terms, if the sum is metrics alone; otherwise none."""
        named = tuple((key, w) for key, w in self.terms.items() if isinstance(key, str) and w)
        return named if len(named) == len(self.terms) and not self.constant else ()


def _is_pair(top: _Sum, bottom: _Sum) -> bool:
    """Whether they are one metric, and the baseline's value of one."""
    kinds = [[isinstance(name, Baseline) for name, _ in each.weights()] for each in (top, bottom)]
    return kinds == [[False], [True]]


def parse(source: str, known: Collection[str] | None = None) -> list[Condition]:
    """The conditions of one requirement. With `known`, any other metric is an error."""
    within_limit("characters in a requirement", len(source), "Split it, or use a Polyhedron.")
    return _Parser(source, known).requirement()


def parse_objective(minimize: object, maximize: object) -> Objective | None:
    """From the keywords of those names."""
    if minimize is not None and maximize is not None:
        raise InputError(
            "Give minimize or maximize, not both. Make the other a requirement, or weigh the two, "
            "as in minimize='cost - 2*accuracy'."
        )
    keyword, source = ("minimize", minimize) if maximize is None else ("maximize", maximize)
    if source is None:
        return None
    if not isinstance(source, str):
        raise InputError(f"{keyword} must be text, as in {keyword}='cost', not {quote(source)}.")
    within_limit("characters in a requirement", len(source))
    try:
        return _Parser(source, None).objective(keyword == "maximize")
    except RequirementError as error:
        raise RequirementError(str(error).replace("this requirement", keyword, 1)) from None


class _Parser:
    def __init__(self, source: str, known: Collection[str] | None) -> None:
        self.source, self.known = source, known
        self.tokens = list(tokenize(source))
        self.at = self.depth = self.percentiles = 0  # The last two count the open brackets.

    def take(self, *kinds: str) -> Token | None:
        if (token := self.tokens[self.at]).kind not in kinds:
            return None
        self.at += 1
        return token

    def error(self, message: str, token: Token | None = None) -> RequirementError:
        token = token or self.tokens[self.at]
        return error_at(self.source, token.start, token.stop, message)

    def requirement(self) -> list[Condition]:
        sides, comparisons = [self.side()], []
        while comparison := self.take("<=", ">="):
            comparisons.append(comparison)
            sides.append(self.side())
            if comparison.kind != comparisons[0].kind:
                raise self.error("A chain must point one way, as in 0 <= x <= 1.", comparison)
        where = self.slice() if comparisons else None
        token = self.tokens[self.at]
        if token.kind == "=":
            raise self.error(
                "No measurement can show that a mean equals a number. Give a band, as in "
                "0.9 <= x <= 1.1."
            )
        if where and token.kind != "end":
            raise self.error("A requirement takes one slice. For two, give the items their pair.")
        if token.kind == "name" and token.text.lower() in ("and", "or"):
            raise self.error("Give each requirement by itself; all of them must hold.")
        if token.kind in ("name", "quoted", "number", "percent"):
            raise self.error(f"{_UNITS} Multiply with '*', and put spaces in `backticks`.")
        if token.kind != "end" or not comparisons:
            raise self.error("Expected one '<=' or '>=' between two sides, as in accuracy >= 0.8.")
        kinds = {token.kind for token in self.tokens}
        is_bare = any(side.constant and not side.terms for side, _ in sides[:-1])
        if "time" in kinds and is_bare:
            raise self.error(
                "With a unit, write each limit by itself, as in time >= 1ms.", self.tokens[0]
            )
        if not kinds & {"number", "percent"}:
            for token in self.tokens:
                if token.kind == "name" and token.text[0] in "0123456789.":
                    raise self.error(f"{_UNITS} Put a name like this in `backticks`.", token)
        return [
            self.condition(left.plus(right.times(-1)), comparison, left_give + right_give, where)
            for comparison, ((left, left_give), (right, right_give)) in zip(
                comparisons, itertools.pairwise(sides), strict=True
            )
        ]

    def objective(self, maximize: bool) -> Objective:
        first, (value, tolerance) = self.tokens[0], self.side(is_objective=True)
        where = self.slice()
        if self.tokens[self.at].kind in ("<=", ">=", "="):
            raise self.error("An objective has no bound. Put the bound in require.")
        if self.tokens[self.at].kind != "end":
            raise self.error("Expected a metric or a sum, as in cost or accuracy ± 0.02.")
        if any(isinstance(key, Quantity) for key in value.terms):
            message = "An objective is a mean or a sum of means. Require the percentile or ratio."
            raise self.error(message, first)
        # The baseline's means are the same for every arm, and cannot change which is best.
        terms = {key: weight for key, weight in value.terms.items() if weight}
        quantity = Quantity(_Sum(terms).weights(), where=where).without_baseline()
        known = {name.startswith(PARAMETER) for name in quantity.columns}
        if len(known) != 1 or (where and True in known):
            message = "Use metrics alone, or parameters alone and with no slice."
            raise self.error(message if known else "This does not depend on the candidate.", first)
        if not all(1e-100 <= abs(weight) <= 1e100 for _, weight in quantity.weights):
            raise self.error("Keep numbers between 1e-100 and 1e100 in size.", first)
        if where and where.value is None:
            message = "There is one objective. Name a slice with where, or use for each in require."
            raise self.error(message, self.tokens[-2])
        return Objective(self.source, quantity, maximize, tolerance)

    def word(self, word: str) -> bool:
        token = self.tokens[self.at]
        return token.kind == "name" and token.text.lower() == word and bool(self.take("name"))

    def slice(self) -> Slice | None:
        is_one = self.word("where")
        if not is_one and not self.word("for"):
            return None
        if not (is_one or self.word("each")) or not (name := self.take("name", "quoted")):
            raise self.error("Write a slice as where level = 'hard', or as for each language.")
        if not is_one:
            return Slice(name.text, None)
        if not self.take("="):
            raise self.error("A slice selects one value, as in where level = 'hard'.")
        sign = "-" if self.take("-") else ""
        if not (value := self.take("number") or (not sign and self.take("text"))):
            raise self.error("Expected a number, or text in quotes, as in where level = 'hard'.")
        return Slice(name.text, as_value(sign + value.text))

    def condition(
        self, difference: _Sum, comparison: Token, tolerance: float, where: Slice | None
    ) -> Condition:
        terms = {key: weight for key, weight in difference.terms.items() if weight}
        if not terms:
            raise self.error("This comparison does not depend on any metric.", comparison)
        terms = dict(sorted(terms.items(), key=lambda term: isinstance(term[0], Baseline)))
        first, scale = next(iter(terms.items()))
        if isinstance(first, Baseline):
            raise self.error("This is about the baseline alone, and not the candidate.", comparison)
        if isinstance(first, Quantity) and any(isinstance(key, Baseline) for key in terms):
            raise self.error(_ONLY_MEANS, comparison)
        if len(terms) == 1:
            quantity = Quantity(((first, 1.0),)) if isinstance(first, str) else first
        else:
            scale = 1.0 if scale > 0 else -1.0
            quantity = Quantity(_Sum(terms).times(scale).weights())
            if not quantity.weights:
                message = "A percentile or a ratio can only be compared with a number."
                raise self.error(message, comparison)
        quantity = dataclasses.replace(quantity, where=where)
        bound, tolerance = -difference.constant / scale + 0.0, tolerance / abs(scale)
        sizes = [bound, tolerance, scale, *(w for _, w in quantity.weights + quantity.denominator)]
        if not all(size == 0 or 1e-100 <= abs(size) <= 1e100 for size in sizes):
            raise self.error("Keep numbers between 1e-100 and 1e100 in size.", comparison)
        upper = (comparison.kind == "<=") == (scale > 0)
        is_open, is_timed = comparison.text in "<>", any(x.kind == "time" for x in self.tokens)
        return Condition(
            self.source, quantity, upper, bound, tolerance, tolerance, is_open, is_timed
        )

    def side(self, is_objective: bool = False) -> tuple[_Sum, float]:
        value = self.sum()
        last = self.tokens[self.at - 1]
        if not self.take("±"):
            return value, 0.0
        if not (tolerance := self.take("number", "percent", "time")):
            raise self.error("Expected a number that is not negative, as in 0.8 ± 0.01.")
        if (tolerance.kind == "time") != (last.kind == "time") and value.constant:
            raise self.error("Give both a unit or neither, as in 250ms ± 5ms.", tolerance)
        if tolerance.kind == "percent" and last.kind != "percent" and not is_objective:
            part, amount = abs(value.constant) * tolerance.value, tolerance.value
            of_bound = f"± {part:g}" if part else "a factor, as in 1.05 * baseline(x)"
            message = (
                f"This could be a share of the bound or of 1. Write {of_bound}, or ± {amount:g}."
            )
            raise self.error(message, tolerance)
        return value, tolerance.value

    def sum(self) -> _Sum:
        value = self.product()
        while operator := self.take("+", "-"):
            value = value.plus(self.product().times(1 if operator.kind == "+" else -1))
        return value

    def product(self) -> _Sum:
        value = self.factor()
        while operator := self.take("*", "/"):
            other = self.factor()
            if operator.kind == "/":
                value = self.divide(value, other, operator)
            elif value.terms and other.terms:
                raise self.error("Metrics cannot be multiplied. Measure the product.", operator)
            else:
                value = value.times(other.constant) if value.terms else other.times(value.constant)
        return value

    def divide(self, top: _Sum, bottom: _Sum, operator: Token) -> _Sum:
        if not bottom.terms:
            if not bottom.constant:
                raise self.error("This divides by zero.", operator)
            return _Sum(top.times(1 / bottom.constant).terms, top.constant / bottom.constant)
        if self.percentiles and _is_pair(top, bottom):
            ((name, weight),), ((theirs, divisor),) = top.weights(), bottom.weights()
            return _Sum({Quantity(((name, 1.0),), ((theirs, 1.0),)): weight / divisor})
        if any(isinstance(key, Baseline) for key in [*top.terms, *bottom.terms]):
            raise self.error(_ONLY_MEANS, operator)
        following = self.tokens[self.tokens.index(operator) + 1]
        if not top.weights() or not bottom.weights() or following.text.lower() != "mean":
            message = (
                "Write a ratio as mean(a) / mean(b). For the mean of a / b, measure that; "
                "for a name with a slash, use `backticks`."
            )
            raise self.error(message, operator)
        if any(weight < 0 for _, weight in bottom.weights()):
            raise self.error("A denominator cannot subtract. Measure it as one metric.", operator)
        return _Sum({Quantity(top.weights(), bottom.weights()): 1.0})

    def factor(self) -> _Sum:
        sign = 1
        while operator := self.take("+", "-"):
            sign *= 1 if operator.kind == "+" else -1
        if token := self.take("number", "percent", "time"):
            return _Sum({}, sign * token.value)
        if self.take("("):
            return self.bracket().times(sign)
        if not (token := self.take("name", "quoted")):
            raise self.error("Expected a metric or a number here.")
        if token.kind == "name" and self.take("("):
            return self.function(token).times(sign)
        if self.known is not None and token.text not in self.known:
            hint = suggest(token.text, self.known)
            raise self.error(f"There is no metric {quote(token.text)}. {hint}", token)
        return _Sum({token.text: sign})

    def bracket(self) -> _Sum:
        self.depth += 1
        within_limit("levels of brackets in a requirement", self.depth)
        value = self.sum()
        if not self.take(")"):
            raise self.error("Expected ')'.")
        self.depth -= 1
        return value

    def function(self, token: Token) -> _Sum:
        name = token.text.lower()
        percentile = _PERCENTILE.fullmatch("p50" if name == "median" else name)
        if name not in ("mean", "baseline") and not percentile:
            message = (
                "The functions are mean, baseline, median and percentiles such as p95. "
                "Put a name that has brackets in `backticks`."
            )
            raise self.error(message, token)
        self.percentiles += bool(percentile)
        argument = self.bracket()
        self.percentiles -= bool(percentile)
        compared = [key for key in argument.terms if isinstance(key, Baseline)]
        if name == "baseline" and not compared and argument.weights():
            return _Sum({baseline_of(key): weight for key, weight in argument.weights()})
        if name == "baseline":
            raise self.error(_ONLY_MEANS, token)
        if percentile:
            return _Sum({self.percentile(argument, float(percentile[1]), token): 1.0})
        if not all(isinstance(key, str) for key in argument.terms):
            raise self.error("Percentiles and ratios cannot stand inside a function.", token)
        return argument

    def percentile(self, argument: _Sum, percent: float, token: Token) -> Quantity:
        if not 0 < percent < 100:
            raise self.error("A percentile lies between p0 and p100, as in p95 or p99.9.", token)
        for key in argument.terms:
            if not isinstance(key, Quantity):
                continue
            if key.compared and not key.percent and argument == _Sum({key: 1.0}):
                return dataclasses.replace(key, percent=percent)
            raise self.error(f"This cannot stand inside a percentile. {_ONLY_MEANS}", token)
        weights = tuple(sorted(argument.weights(), key=lambda term: isinstance(term[0], Baseline)))
        kinds = [isinstance(name, Baseline) for name, _ in weights]
        if True in kinds and kinds != [False, True]:
            raise self.error(_ONLY_MEANS, token)
        if True not in kinds and [weight for _, weight in weights] != [1]:
            raise self.error("A percentile takes one metric, as in p95(latency).", token)
        return Quantity(weights, percent=percent)
