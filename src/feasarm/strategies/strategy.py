"""What a strategy is: a priority for each arm. The engine pulls the arm with the least."""

import dataclasses
import functools
import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, struct
from feasarm.compiled.kernels import is_disabled
from feasarm.errors import InputError
from feasarm.requirements.forms import FACE
from feasarm.text import suggest

ARM = struct(
    index="i8",
    pulls="i8",  # trials handed out: pending and failed ones too
    pending="i8",
    wasted="i8",  # results with a required metric blank
    gap="f8",  # the paper's g: tolerance + distance from the sample mean to the boundary
    cost="f8",  # expected cost of one trial; 1 unless the budget is a cost
    items="f8",  # how many there are to draw; infinite unless they are finite
    settled="i8",  # above 0 if feasible, below 0 if infeasible
    note="f8",  # the strategy's own, written by `review`; starts at 0
    # For the goal. With none, an arm is `open` until it is settled.
    open="?",  # the answer may still depend on it
    doubtful="?",  # its missing results could overturn the verdict to which it leans
    leads="?",  # it is among the best so far, and its rivals must lose to it
    duels="?",  # set by `priority`: its next trial should serve its duel, and not its verdict
    rank="i4",  # by a known objective, from 0 for the best
    worse="f8",  # than the leaders, in standard errors; -1 if it has no duel
    estimate="f8",  # its likely mean of a measured objective, as of the last choice of leaders
    error="f8",
    behind="f8",  # like `worse`, but by those estimates
    fewest="f8",  # results that the guards ask of the verdict to which it leans
    # Under trends, engine/edge.py sets these.
    role="i1",
    weight="f8",  # By its role: how many arms its result bears on, or how much less it matters.
)
_ARMS, _FACES, _MEMORY = np.zeros(1, ARM), np.zeros((1, 1), FACE), np.zeros(1)
PRIORITY_EXAMPLES = (_ARMS[0], _FACES[0], _MEMORY)
REVIEW_EXAMPLES = (_ARMS, _FACES, _MEMORY, 0)


@dataclass(frozen=True)
class Setting:
    """What a strategy may know beforehand. Only the simulator knows the true `gaps`."""

    arms: int
    faces: int
    budget: int | None  # in measurements; None if it is a cost
    gaps: Floats | None = None
    confidence: float | None = None  # None if nothing is to be settled
    limit: float = math.inf  # the budget in its own unit


class Strategy:
    """A rule for which arm to measure next. Subclass it, with `priority` as a static method.

    >>> class Cautious(Strategy):
    ...     @staticmethod
    ...     def priority(arm, faces, memory):
    ...         return arm.gap * arm.pulls**0.5 + 0.1 * math.log(arm.pulls)

    `priority` and `review` are compiled by numba. docs/research.md lists what they can read.
    """

    name: ClassVar[str]
    warmup: ClassVar[int] = 1  # pulls that every arm gets before priorities count
    reads_gap: ClassVar[bool] = True  # False spares the engine a projection for each result
    reads_faces: ClassVar[bool] = True  # False spares it each face's moments
    uses_budget: ClassVar[bool] = False  # whether a run to T is not the start of a run to 2T
    skips_settled: ClassVar[bool] = False  # whether an arm that needs no more gets no more
    serves_duels: ClassVar[bool] = False  # whether it goes on with the arms that a duel needs
    round_margin: ClassVar[float] = 0.0  # Arms so near the least priority share a round.
    reads_fewest: ClassVar[bool] = False  # True has the engine keep `arm.fewest` up to date
    starts_lazily: ClassVar[bool] = False  # whether it may leave an arm untried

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


def description_of(strategy: Any) -> dict[str, Any]:
    """What a study's file keeps: the name, and a dataclass's fields."""
    if isinstance(strategy, Described):
        return strategy.description
    fields = dataclasses.asdict(strategy) if dataclasses.is_dataclass(type(strategy)) else {}
    return {"name": strategy.name} | {key: v for key, v in fields.items() if v is not None}


class Described:
    """For a strategy of which only the description is at hand."""

    def __init__(self, description: dict[str, Any]) -> None:
        vars(self).update(name=description["name"], description=description)

    description: dict[str, Any]


def functions_of(rule: Strategy) -> tuple[Callable[..., float], Callable[..., float] | None]:
    """`priority` and, if there is one, `review`, as the engine may call them."""
    if rule.priority is Strategy.priority:
        raise InputError(f"The strategy {rule.name} must define priority(arm, faces, memory).")
    priority = _guarded(rule.priority, False, _constants(rule.priority))
    if rule.review is Strategy.review:
        return priority, None
    return priority, _guarded(rule.review, True, _constants(rule.review))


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
def _guarded(function: Callable[..., Any], is_review: bool, _: tuple[Any, ...]) -> Any:
    """What a user's rule raises comes back as NaN, which stops the run."""
    if _is_built_in(function):
        return function
    inner = _compiled(function, REVIEW_EXAMPLES if is_review else PRIORITY_EXAMPLES)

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

    return review if is_review else priority


def _compiled(function: Callable[..., Any], examples: tuple[Any, ...]) -> Any:
    """At once, or a rule that numba refuses would stop a study only when it has grown large."""
    if is_disabled():
        return function
    from feasarm.compiled import backend

    try:
        return backend.checked(getattr(function, "py_func", function), examples)
    except KeyError as error:  # numba's way to say that a record has no such field
        hint = suggest(str(error.args[0]), [*(ARM.names or ()), *(FACE.names or ())])
        raise InputError(f"{function.__qualname__} reads no known field, {error}. {hint}") from None
    except backend.REFUSALS as error:
        raise InputError(
            f"numba cannot compile {function.__qualname__}. It must be a static method that uses "
            f"only numbers, math and numpy.\n{error}"
        ) from None
