"""What a strategy is: a priority for each arm. The engine pulls the arm with the least."""

import dataclasses
import functools
import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, callback
from feasarm.errors import InputError
from feasarm.regions.forms import FACE
from feasarm.text import suggest

ARM = np.dtype(
    [
        ("index", "i8"),
        ("pulls", "i8"),  # trials handed out: pending and failed ones too
        ("pending", "i8"),
        ("wasted", "i8"),  # results with a required metric blank
        ("gap", "f8"),  # the paper's g: tolerance + distance from the sample mean to the boundary
        ("cost", "f8"),  # expected cost of one trial; 1 unless the budget is a cost
        ("items", "f8"),  # how many there are to draw; infinite unless they are finite
        ("settled", "i8"),  # above 0 if feasible, below 0 if infeasible
        ("note", "f8"),  # the strategy's own, written by `review`; starts at 0
    ],
    align=True,
)
_ARM, _FACE = numba.from_dtype(ARM), numba.from_dtype(FACE)
_PRIORITY = (_ARM, _FACE[::1], types.float64[::1])
_REVIEW = (_ARM[::1], _FACE[:, ::1], types.float64[::1], types.int64)


@dataclass(frozen=True)
class Setting:
    """What a strategy may know beforehand. Only the simulator knows the true `gaps`."""

    arms: int
    faces: int
    budget: int | None  # in measurements; None if it is a cost
    gaps: Floats | None = None
    confidence: float | None = None  # None if nothing is to be settled


class Strategy:
    """A rule for which arm to measure next. Subclass it, with `priority` as a static method.

    >>> class Cautious(Strategy):
    ...     @staticmethod
    ...     def priority(arm, faces, memory):
    ...         return arm.gap * arm.pulls**0.5 + 0.1 * math.log(arm.pulls)

    `priority` and `review` are compiled by numba. docs/architecture.md lists what they can read.
    """

    name: ClassVar[str]
    warmup: ClassVar[int] = 1  # pulls that every arm gets before priorities count
    reads_gap: ClassVar[bool] = True  # False spares the engine a projection for each result
    reads_faces: ClassVar[bool] = True  # False spares it each face's moments
    uses_budget: ClassVar[bool] = False  # whether a run to T is not the start of a run to 2T

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            cls.name = cls.__name__

    def memory(self, setting: Setting) -> Sequence[float] | Floats:
        """The numbers that `priority` and `review` start with, such as parameters."""
        return ()

    @staticmethod
    def priority(arm: Record, faces: Records, memory: Floats) -> float:
        """Least goes first, and infinity not at all. Asked again when the arm changes."""
        raise NotImplementedError

    @staticmethod
    def review(arms: Records, faces: Records, memory: Floats, stalled: int) -> float:
        """Look at all arms, and write to `memory` or an arm's `note`; all priorities follow.

        Called each time the trials have grown by a fifth, and, with `stalled` set, when none is
        pending and every priority is infinite. What a user's own returns is ignored.
        """
        return 0.0

    def _description(self) -> dict[str, Any]:
        """What a study's file keeps: the name, and a dataclass's fields."""
        fields: dict[str, Any] = dataclasses.asdict(self) if dataclasses.is_dataclass(self) else {}
        return {"name": self.name} | {key: v for key, v in fields.items() if v is not None}

    def _addresses(self) -> tuple[int, int]:
        """Of the compiled `priority` and `review`; the latter is 0 if there is none."""
        if self.priority is Strategy.priority:
            raise InputError(f"The strategy {self.name} must define priority(arm, faces, memory).")
        priority = _compile(self.priority, _PRIORITY, _constants(self.priority)).address
        if self.review is Strategy.review:
            return priority, 0
        return priority, _compile(self.review, _REVIEW, _constants(self.review)).address


def _is_built_in(function: Callable[..., Any]) -> bool:
    return function.__module__.startswith("feasarm.strategies.")


def _constants(function: Callable[..., Any]) -> tuple[Any, ...]:
    """The outer variables that a user's function reads. numba fixes their values as it compiles."""
    plain = getattr(function, "py_func", function)
    if _is_built_in(function) or not inspect.isfunction(plain):
        return ()
    found = inspect.getclosurevars(plain)
    values = [*found.globals.values(), *found.nonlocals.values()]
    return tuple(each.tobytes() if isinstance(each, np.ndarray) else repr(each) for each in values)


@functools.cache
def _compile(function: Callable[..., Any], arguments: tuple[Any, ...], _: tuple[Any, ...]) -> Any:
    if _is_built_in(function):
        return callback(function, *arguments)
    # A user's rule has its indexes checked. What it raises comes back as NaN, which stops the run.
    try:
        inner = numba.njit(arguments, boundscheck=True, error_model="numpy")(
            getattr(function, "py_func", function)
        )

        def priority(arm: Record, faces: Records, memory: Floats) -> float:
            try:
                return float(inner(arm, faces, memory))
            except Exception:
                return math.nan

        def review(arms: Records, faces: Records, memory: Floats, stalled: int) -> float:
            try:
                inner(arms, faces, memory, stalled)
            except Exception:
                return math.nan
            return 0.0

        return numba.cfunc(types.float64(*arguments))(priority if len(arguments) == 3 else review)
    except KeyError as error:  # numba's way to say that a record has no such field
        hint = suggest(str(error.args[0]), [*(ARM.names or ()), *(FACE.names or ())])
        raise InputError(f"{function.__qualname__} reads no known field, {error}. {hint}") from None
    except (NumbaError, TypeError) as error:
        raise InputError(
            f"numba cannot compile {function.__qualname__}. It must be a static method that uses "
            f"only numbers, math and numpy.\n{error}"
        ) from None
