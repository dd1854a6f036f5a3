"""Checks of plain arguments, made once where they enter."""

import math
import numbers
from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from feasarm.errors import InputError
from feasarm.limits import listed_within_limit
from feasarm.text import quote, suggest

# float64, int64 and bool. numpy's own annotations lose track of a dtype in ordinary arithmetic.
Floats = NDArray[Any]
Integers = NDArray[Any]
Flags = NDArray[Any]


def real(name: str, value: object, least: float = -math.inf) -> float:
    """A finite number, at least `least`."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise InputError(f"{name} must be a number, not {quote(value)}.")
    given: Any = value
    if not abs(given) < 1e300:
        raise InputError(f"{name} must be a finite number, not {quote(value)}.")
    if given < least:
        raise InputError(f"{name} must be at least {least:g}, not {quote(value)}.")
    return float(given)


def positive(name: str, value: object) -> float:
    """A finite number above zero."""
    if (result := real(name, value)) <= 0:
        raise InputError(f"{name} must be above 0, not {quote(value)}.")
    return result


def whole(name: str, value: Any, least: int = 0) -> int:
    """A whole number, at least `least`. 1e4 will do."""
    if (
        not (type(value) is int and least <= value < 1e300)
        and not real(name, value, least).is_integer()
    ):
        raise InputError(f"{name} must be a whole number, not {quote(value)}.")
    return int(value)


def probability(name: str, value: object) -> float:
    """A number strictly between 0 and 1."""
    if not 0 < (result := real(name, value)) < 1:
        raise InputError(f"{name} must lie between 0 and 1, as in 0.95, not {quote(value)}.")
    return result


def array(name: str, value: Any, *dimensions: int) -> Floats:
    """A fresh array of finite numbers, with one of the given numbers of dimensions."""
    try:
        result = np.array(value, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"{name} must hold numbers, in rows of one length; got {quote(value)}."
        ) from None
    if result.ndim not in dimensions or result.size == 0:
        wanted = " or ".join(map(str, dimensions))
        raise InputError(
            f"{name} must be a non-empty array of {wanted} dimensions; its shape is {result.shape}."
        )
    if not np.isfinite(result).all():
        raise InputError(f"{name} holds NaN or infinity. Give finite numbers.")
    return result


def names(what: str, given: Any) -> tuple[str, ...]:
    """Distinct, non-empty names, no more than there may be arms. A number is taken as text."""
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise InputError(f"Give the {what} as a list of names, not {quote(given)}.")
    # A set has no order of its own, and the order decides ties.
    listed = listed_within_limit("arms", given)
    listed = sorted(listed, key=str) if isinstance(given, set | frozenset) else listed
    for name in listed:
        if not isinstance(name, str | numbers.Real) or not str(name).strip():
            raise InputError(f"{quote(name)} cannot name one of the {what}. Use non-empty text.")
    result = tuple(map(str, listed))
    if not result:
        raise InputError(f"There are no {what}. Give at least one.")
    if len(set(result)) < len(result):
        repeated = Counter(result).most_common(1)[0][0]
        raise InputError(f"The {what} hold a duplicate name, {quote(repeated)}. Give each its own.")
    return result


def flag(name: str, value: object) -> bool:
    """Text such as "no" must not be taken for True."""
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {quote(value)}.")
    return bool(value)


def keywords(given: Iterable[str], known: Collection[str], refusal: str) -> None:
    """Refuse a key that is not known. `refusal` leads up to it, as in "There is no keyword"."""
    for key in given:
        if key not in known:
            raise InputError(f"{refusal} {quote(key)}. {suggest(str(key), known)}")
