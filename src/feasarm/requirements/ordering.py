"""Which arms are harder than which on each face, by their parameters and the declared trends."""

import itertools
import numbers
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from feasarm.calling import option
from feasarm.checks import Integers
from feasarm.errors import InputError
from feasarm.limits import within_limit
from feasarm.requirements.conditions import PARAMETER, is_price
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.trends import axes_of, direction, refuse_unknown
from feasarm.text import listing, quote

NOBODY = -1
_DOTTED = re.compile(r"[0-9]+(\.[0-9]+)?")


class Unordered(str):
    """A parameter's value that nobody has put in an order, such as text in a table."""


@dataclass(frozen=True)
class Ordering:
    """An axis is a parameter that some trend names. Faces with the same directions are one kind.

    `easier` has, for each kind and arm, the next easier arm along each axis. Its last column is
    for an easier arm that differs on several axes, which matters if the arms are no full grid.
    """

    axes: tuple[str, ...]
    ranks: Integers  # (arms, axes): the place of an arm's value; NOBODY if it lacks the parameter
    groups: Integers  # (arms,): Arms of one group are equal in all other parameters.
    directions: Integers  # (faces, axes): see `direction`
    kinds: Integers  # (faces,)
    order: Integers  # (kinds, arms): No arm comes before an easier one.
    easier: Integers  # (kinds, arms, axes + 1)

    def lines(self, axis: int) -> list[Integers]:
        """The runs of arms that differ on this axis alone, each in the order of its values."""
        keys = _codes(self.groups, *np.delete(self.ranks, axis, axis=1).T)
        arms = np.lexsort((self.ranks[:, axis], keys))
        arms = arms[self.ranks[arms, axis] != NOBODY]
        return np.split(arms, np.flatnonzero(np.diff(keys[arms])) + 1)


def ordering_of(criteria: Criteria, arms: Mapping[str, Any]) -> Ordering | None:
    """`arms` maps name to parameters."""
    if not criteria.trends:
        return None
    params = list(map(parameters_of, arms.values()))
    names = list(dict.fromkeys(name for own in params for name in own))
    if not names:
        raise InputError(
            "A trend needs candidates with parameters. Make them with grid(rate=[100, 200]), or "
            "give a mapping such as {'small': {'size': 1}}."
        )
    for trend in criteria.trends:
        refuse_unknown(trend, trend.param, "no candidate has as a parameter", names)
    orders, values = axes_of(criteria.trends), {x: [own.get(x) for own in params] for x in names}
    for axis, spelt in orders.items():
        if not spelt and any(isinstance(each, Unordered) for each in values[axis]):
            raise InputError(
                f"The values of {quote(axis)} have no order that is beyond doubt, and a trend in "
                "the wrong one would give wrong verdicts. "
                + spell_it_out(criteria, axis, values[axis])
            )
    axes, columns = tuple(orders), {x: _ranks(values[x]) for x in names if x not in orders}
    ranks = np.column_stack([axis_ranks(axis, orders[axis], values[axis]) for axis in axes])
    groups = _groups(criteria, columns, ranks)
    signs = [
        [direction(each, criteria.trends, axis) for axis in axes] for each in criteria.conditions
    ]
    directions = np.array(signs, np.int64).reshape(-1, len(axes))
    distinct, kinds = np.unique(directions, axis=0, return_inverse=True)
    within_limit("arms × faces", len(distinct) * ranks.size)
    order = np.zeros((len(distinct), len(arms)), np.int64)
    easier = np.full((*order.shape, len(axes) + 1), NOBODY)
    for kind, own in enumerate(distinct):
        order[kind] = _link(ranks, groups, own, easier[kind])
    return Ordering(axes, ranks, groups, directions, kinds.ravel(), order, easier)


def parameters_of(params: Any) -> Mapping[str, Any]:
    return params if isinstance(params, Mapping) else getattr(params, "__dict__", {})


def spell_it_out(criteria: Criteria, axis: str, values: Sequence[Any]) -> str:
    text = next(trend.text for trend in criteria.trends if trend.param == axis)
    known = listing(dict.fromkeys(str(each) for each in values if each is not None))
    example = option("assume", f"{text.strip()}: A < B < C")
    return f"Spell out the order, as in {example}, with {known} in place of the letters."


def may_be_versions(name: str, texts: Collection[str]) -> bool:
    """Whether these numbers would be in another order as versions, and look like versions.

    3.10 does, since as a number it would be written 3.1.
    """
    if not all(map(_DOTTED.fullmatch, texts := sorted(set(texts) - {""}))):
        return False
    as_versions = sorted(texts, key=lambda text: list(map(int, text.split("."))))
    is_same = all(float(a) < float(b) for a, b in itertools.pairwise(as_versions))
    is_lost = any(re.search(r"\.[0-9]+0$", text) for text in texts)
    return not is_same and (is_lost or bool(re.search("version|release|python", name.lower())))


def axis_ranks(axis: str, order: Sequence[str], values: Sequence[Any]) -> Integers:
    """By the `order` that a trend spells out, if there is one."""
    if not order:
        return _ranks(values)
    places: dict[Any, int] = {None: NOBODY} | {text: at for at, text in enumerate(order)}
    for at, text in enumerate(order):
        with suppress(ValueError):
            places.setdefault(float(text), at)
    keys = [x if x is None or type(x) in (int, float) else str(x) for x in values]
    if unknown := [key for key in keys if key not in places]:
        raise InputError(
            f"The order of {quote(axis)} in the trend lacks {quote(unknown[0])}. Add it there."
        )
    return np.unique([NOBODY, *map(places.__getitem__, keys)], return_inverse=True)[1][1:] - 1


def _ranks(values: Sequence[Any]) -> Integers:
    """Numbers are ordered by value, and anything else as it first appears. None has no place."""
    keys = [each if type(each) in (str, int, float) else _key(each) for each in values]
    known: list[Any] = [each for each in dict.fromkeys(keys) if each is not None and each == each]
    if all(isinstance(each, numbers.Real) for each in known):
        known.sort()
    places = {each: at for at, each in enumerate(known)}
    return np.array([places.get(each, NOBODY) for each in keys], np.int64)


def _key(value: Any) -> Any:
    return value if value is None or isinstance(value, numbers.Real | str) else repr(value)


def _groups(criteria: Criteria, others: dict[str, Integers], ranks: Integers) -> Integers:
    """A price, or a known objective, is no setting of its own if it follows from the others."""
    objective = criteria.objective.quantity.columns if criteria.objective else []
    prices = [name for name in others if is_price(name) or PARAMETER + name in objective]
    settings = [each for name, each in others.items() if name not in prices]
    for name in sorted(prices, key=lambda name: others[name].max()):
        if _codes(*ranks.T, *settings, others[name]).max() > _codes(*ranks.T, *settings).max():
            settings.append(others[name])
    return _codes(np.zeros(len(ranks), np.int64), *settings)


def _codes(*columns: Integers) -> Integers:
    """The same number for rows that are equal in all of these columns."""
    codes = np.zeros(len(columns[0]), np.int64)
    for column in columns:
        codes = np.unique(codes * (column.max() + 2) + column + 1, return_inverse=True)[1]
    return codes


def _link(ranks: Integers, groups: Integers, signs: Integers, easier: Integers) -> Integers:
    """Fill in `easier` for one kind of face, and return the arms from the easiest on."""
    directed = np.flatnonzero(signs)
    hardness = ranks[:, directed] * signs[directed]
    sets = _codes(groups, *ranks[:, signs == 0].T, *(ranks == NOBODY).T)

    def sort(last: int) -> tuple[Integers, Integers, Integers]:
        """Each arm beside the one before it, if that is easier on all axes, and their steps."""
        arms = np.lexsort((hardness[:, last], *np.delete(hardness, last, axis=1).T, sets))
        steps = np.diff(hardness[arms], axis=0)
        follows = (np.diff(sets[arms]) == 0) & (steps >= 0).all(axis=1) & steps.any(axis=1)
        return arms[1:][follows], arms[:-1][follows], steps[follows]

    for at in range(len(directed)):
        arms, before, steps = sort(at)
        easier[arms, np.where((steps > 0).sum(axis=1) > 1, -1, directed[steps.argmax(axis=1)])] = (
            before
        )
    return hardness.sum(axis=1).argsort(kind="stable")
