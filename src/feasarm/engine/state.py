"""All that the engine knows, as a tuple of arrays that compiled code can take."""

from typing import NamedTuple

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.compiled import LINK, Callee, Records, records, struct
from feasarm.engine.design import Design
from feasarm.engine.queue import new_queue
from feasarm.engine.shelf import Shelf, new_shelf
from feasarm.evidence import curved, polyhedral, weighing
from feasarm.evidence.error_budget import shares
from feasarm.evidence.layout import Evidence, new_evidence
from feasarm.goals.goal import CANDIDATE, DECIDE_EXAMPLES, PROGRESS
from feasarm.regions.region import Geometry
from feasarm.requirements.forms import FACE, INDICATOR, Forms, pack
from feasarm.strategies.strategy import ARM, PRIORITY_EXAMPLES, REVIEW_EXAMPLES, Setting

_STATUS = struct(
    # Fixed for the game.
    budget="f8",
    tolerance="f8",
    warmup="i8",
    priced="?",  # the budget is a cost, not a count
    curved="?",
    banded="?",  # some requirement has a ± of its own
    keeps_gap="?",  # which estimates anything reads
    keeps_means="?",
    keeps_faces="?",
    weighing="?",  # the evidence is kept, if only to see which arms are doubtful
    settling="?",  # there is a confidence
    # Changing.
    decided="?",
    concluding="?",  # no more results will come, so no verdict waits to become exact
    stalled="?",  # nothing has changed since a review that found nothing to measure
    broken="?",  # the strategy gave NaN
    asked="i8",
    pending="i8",
    spent="f8",
    stale="i8",  # the one arm whose priority in the queue is out of date, or -1
    clock="i8",  # asks plus results
    next_review="i8",  # the clock at which the strategy next sees all arms
    reopened="i8",  # how often an arm that needed no more came to need more
    average_pulls="f8",  # as of the last review
    typical_cost="f8",  # likewise
    prices="i8",  # the number of known costs
    price_total="f8",  # and their sum
    unpriced="i8",  # trials that ended before any cost was known
)
_LINKS = struct(
    priority=LINK,  # the strategy's
    review=LINK,
    locate=LINK,  # the region's
    tangent=LINK,
    weigh=LINK,  # the evidence's
    judge=LINK,
    decide=LINK,  # the goal's
)
_BOOK = struct(
    order="i8",  # where the arm's order starts
    handed="i8",  # every slot before this one is handed out
    weighed="i8",  # every slot before this one is in the evidence
    shelved="?",  # the shelf has some trial of this arm
    spent="f8",
    prices="i8",
    price_total="f8",
    free="i8",  # results that cost next to nothing
    patience="i8",  # the slot at which an approximate verdict stops waiting to become exact
    settled_at="f8",  # the study's spending when the arm was settled
)
_MEAN = struct(count="f8", origin="f8", total="f8", squares="f8")


class State(NamedTuple):
    status: Records  # (1,)
    links: Records  # (1,)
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
    items: Integers  # the arms' orders, end to end
    shelf: Shelf
    candidates: Records  # (arms,): what a goal sees of each
    progress: Records  # (1,)


def new_state(design: Design, geometry: Geometry, lean: bool) -> tuple[State, Evidence]:
    """Allocate, for `transitions.reset` to start. If `lean`, keep only what the game needs."""
    criteria, strategy, count = design.criteria, design.strategy, design.arms
    faces = len(criteria.faces) or 1
    arms, books = np.zeros(count, ARM), np.zeros(count, _BOOK)
    arms["index"], arms["items"] = np.arange(count), design.orders.sizes
    books["order"] = design.orders.starts
    planned = None if design.priced else int(min(design.budget, arms["items"].sum(), 2**62))
    setting = Setting(
        arms=count, faces=faces, budget=planned, gaps=design.gaps, confidence=design.confidence
    )
    settling = design.confidence is not None
    keeps_faces = strategy.reads_faces or settling or criteria.banded or not lean
    status = {
        "budget": design.budget,
        "tolerance": criteria.tolerance,
        "warmup": strategy.warmup,
        "priced": design.priced,
        "curved": criteria.curved,
        "banded": criteria.banded,
        "keeps_gap": strategy.reads_gap,
        "keeps_means": strategy.reads_gap or criteria.curved or not keeps_faces,
        "keeps_faces": keeps_faces,
        "weighing": settling or not lean,
        "settling": settling,
    }
    state = State(
        status=records(_STATUS, [status]),
        links=np.zeros(1, _LINKS),
        arms=arms,
        books=books,
        means=np.zeros((count, criteria.width), _MEAN),
        faces=np.zeros((count, faces), FACE),
        forms=pack([form for forms in zip(*criteria.faces, strict=True) for form in forms]),
        indicators=np.array(list(criteria.indicators), INDICATOR),
        queue=new_queue(count),
        memory=np.tile(np.array(strategy.memory(setting), np.float64).ravel(), (2, 1)),
        region=geometry.data,
        work=np.zeros((4, criteria.width)),
        items=design.orders.items,
        shelf=new_shelf(criteria.width),
        candidates=np.zeros(count, CANDIDATE),
        progress=np.zeros(1, PROGRESS),
    )
    levels = shares(design.confidence or 0, design.cohorts)
    return state, new_evidence(criteria, levels, arms["items"], design.booleans)


def link(design: Design, geometry: Geometry, state: State, evidence: Evidence) -> list[Callee]:
    """Point the state's links at the functions that this game calls."""
    links, (priority, review) = state.links[0], design.strategy._functions()
    callees = [Callee(links.priority, priority, PRIORITY_EXAMPLES)]
    if review:
        callees.append(Callee(links.review, review, REVIEW_EXAMPLES))
    if design.strategy.reads_gap or design.criteria.curved:
        callees += geometry.callees(links.locate, links.tangent)
    if state.status[0].weighing:
        judge = curved.judge if design.criteria.curved else polyhedral.judge
        region = (links.locate, links.tangent, state.region, 0.0)
        callees += [
            Callee(links.weigh, weighing.weigh, (evidence, 0, state.work[0], 0)),
            Callee(links.judge, judge, (evidence, 0, state.faces[0], region, state.work)),
            Callee(links.decide, design.goal.decide, DECIDE_EXAMPLES),
        ]
    return callees
