"""All that the engine knows, as a tuple of arrays that compiled code can take."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from feasarm import checks
from feasarm.checks import Floats, Integers
from feasarm.compiled import Records
from feasarm.engine.queue import new_queue
from feasarm.errors import InputError
from feasarm.evidence.entry import entry_points
from feasarm.evidence.error_budget import shares
from feasarm.evidence.layout import Evidence, new_evidence
from feasarm.limits import within_limit
from feasarm.regions.criteria import Criteria
from feasarm.regions.forms import FACE, INDICATOR, Forms, pack
from feasarm.regions.region import Geometry
from feasarm.strategies.strategy import ARM, Setting, Strategy
from feasarm.text import plural

_FIXED = {
    "budget": "f8",
    "tolerance": "f8",
    "warmup": "i8",
    "priority": "i8",  # addresses of the strategy's functions, the region's and the evidence's
    "review": "i8",
    "locate": "i8",
    "tangent": "i8",
    "weigh": "i8",
    "judge": "i8",
    "priced": "?",  # the budget is a cost, not a count
    "banded": "?",
    "keeps_gap": "?",
    "keeps_means": "?",
    "keeps_faces": "?",
    "settling": "?",
}
_CHANGING = {
    "asked": "i8",
    "pending": "i8",
    "spent": "f8",
    "unsettled": "i8",
    "stale": "i8",  # the one arm whose priority in the queue is out of date, or -1
    "clock": "i8",  # asks plus results
    "next_review": "i8",
    "average_pulls": "f8",  # as of the last review
    "typical_cost": "f8",  # likewise
    "prices": "i8",  # the number and the sum of known costs
    "price_total": "f8",
    "unpriced": "i8",  # trials that ended before any cost was known
    "stalled": "?",  # nothing has changed since a review that found nothing to pull
    "broken": "?",  # the strategy gave NaN
}
_STATUS = np.dtype(list((_FIXED | _CHANGING).items()), align=True)
_BOOK = np.dtype(
    [
        ("spent", "f8"),
        ("prices", "i8"),
        ("price_total", "f8"),
        ("free", "i8"),  # results that cost next to nothing
        ("settled_at", "f8"),  # the study's spending when the arm was settled
    ],
    align=True,
)
_MEAN = np.dtype([(name, "f8") for name in ("count", "origin", "total", "squares")], align=True)


class State(NamedTuple):
    status: Records  # (1,)
    arms: Records  # (arms,): what a strategy sees of each
    books: Records  # (arms,): the engine's own accounts
    means: Records  # (arms, row)
    faces: Records  # (arms, faces); a curved region has one, the tangent by the sample mean
    forms: Forms  # nominal forms, then lenient, then strict
    indicators: Records
    queue: Integers
    memory: Floats  # (2, n): the strategy's, now and at the start
    region: Floats
    work: Floats  # (4, row): scratch


@dataclass(frozen=True)
class Design:
    """The rules of one game."""

    criteria: Criteria
    cohorts: tuple[int, ...]  # the number of first arms, then of each later addition
    strategy: Strategy
    budget: float = math.inf
    priced: bool = False
    confidence: float | None = None
    items: Floats | float = math.inf  # for each arm, or for all
    gaps: Floats | None = field(default=None, repr=False)

    @property
    def arms(self) -> int:
        return sum(self.cohorts)


def checked_budget(budget: object, cost: str | None, arms: int) -> float:
    """Any positive amount of a cost, or a count that lets each arm be tried."""
    if cost is not None:
        return checks.positive("budget", budget)
    count = checks.whole("budget", budget)
    within_limit("measurements in a budget", count)
    if count < arms:
        raise InputError(
            f"A budget of {count:,} is too small to try each of the {plural(arms, 'arm')}. "
            f"Raise it to at least {arms:,}; 100 an arm is a usual start."
        )
    return count


def new_state(design: Design, geometry: Geometry, lean: bool) -> tuple[State, Evidence]:
    """Allocate, for `transitions.reset` to start. If `lean`, keep only what the game needs."""
    criteria, strategy, count = design.criteria, design.strategy, design.arms
    faces = len(criteria.faces) or 1
    arms = np.zeros(count, ARM)
    arms["index"], arms["items"] = np.arange(count), design.items
    planned = None if design.priced else int(min(design.budget, arms["items"].sum(), 2**62))
    setting = Setting(count, faces, planned, design.gaps, design.confidence)
    memory = np.array(strategy.memory(setting), np.float64)

    settling = design.confidence is not None
    keeps_faces = strategy.reads_faces or settling or criteria.banded or not lean
    evidence = new_evidence(criteria, shares(design.confidence or 0, design.cohorts), arms["items"])
    status = np.zeros(1, _STATUS)
    status[list(_FIXED)] = (
        design.budget,
        criteria.tolerance,
        strategy.warmup,
        *strategy._addresses(),
        geometry.locate,
        geometry.tangent,
        *(entry_points(criteria.curved) if settling else (0, 0)),
        design.priced,
        criteria.banded,
        strategy.reads_gap,
        strategy.reads_gap or criteria.curved or not keeps_faces,
        keeps_faces,
        settling,
    )
    state = State(
        status,
        arms,
        np.zeros(count, _BOOK),
        np.zeros((count, criteria.width), _MEAN),
        np.zeros((count, faces), FACE),
        pack([form for forms in zip(*criteria.faces, strict=True) for form in forms]),
        np.array(list(criteria.indicators), INDICATOR),
        new_queue(count),
        np.tile(memory.ravel(), (2, 1)),
        geometry.data,
        np.zeros((4, criteria.width)),
    )
    return state, evidence
