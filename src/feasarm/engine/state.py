"""All that the engine knows, as a tuple of arrays that compiled code can take."""

from typing import NamedTuple

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.compiled import LINK, Records, records, struct
from feasarm.engine.design import Design
from feasarm.engine.queue import new_queue
from feasarm.engine.shelf import Shelf, new_shelf
from feasarm.evidence.layout import Evidence, new_evidence
from feasarm.goals.goal import CANDIDATE, PROGRESS
from feasarm.regions.region import Geometry
from feasarm.requirements.forms import FACE, INDICATOR, Forms, pack
from feasarm.strategies.strategy import ARM, Setting

_STATUS = struct(
    # Fixed for the game.
    budget="f8",
    tolerance="f8",
    metrics="i8",  # the measured ones, with which a row starts
    baseline="i8",  # an arm, or -1
    warmup="i8",
    priced="?",  # the budget is a cost, not a count
    curved="?",
    banded="?",  # some requirement has a ± of its own
    keeps_gap="?",  # which estimates anything reads
    keeps_means="?",
    keeps_faces="?",
    weighing="?",  # the evidence is kept, if only to see which arms are doubtful
    settling="?",  # there is a confidence
    starts_lazily="?",  # the strategy may leave an arm untried
    keeps_all="?",  # results are read by stream: see streams.py
    contested="?",  # the objective is measured: see contest.py
    common_items="?",
    entangled="?",
    at_once="?",
    derives="?",  # rows come without their indicators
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
    next_nomination="f8",  # and at which leaders are next chosen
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
    fewest=LINK,
    decide=LINK,  # the goal's
    nominate=LINK,
    take=LINK,  # the engine's own, for streams
    route=LINK,
    follow=LINK,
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
    beaten="i8",  # the grade of the weakest of its lost duels, if it has lost them all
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


def new_state(design: Design, geometry: Geometry | None, lean: bool) -> tuple[State, Evidence]:
    """Allocate, for `transitions.reset` to start. If `lean`, keep only what the game needs."""
    criteria, strategy, count = design.criteria, design.rule, design.arms
    faces = 1 if criteria.curved else len(criteria.faces)
    arms, books = np.zeros(count, ARM), np.zeros(count, _BOOK)
    arms["index"], arms["items"] = np.arange(count), design.orders.sizes
    books["order"] = design.orders.starts
    planned = None if design.priced else int(min(design.budget, arms["items"].sum(), 2**62))
    setting = Setting(
        arms=count,
        faces=faces,
        budget=planned,
        gaps=design.gaps,
        confidence=design.confidence,
        limit=design.budget,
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
        "metrics": len(criteria.metrics),
        "baseline": -1 if design.baseline is None else design.baseline,
        "starts_lazily": strategy._starts_lazily,
        "keeps_all": design.keeps_all,
        "contested": bool(criteria.score),
        "common_items": design.orders.common,
        "entangled": design.entangled,
        "at_once": design.at_once,
        "derives": not criteria.repeats,
        "weighing": settling or not lean or not faces,
        "settling": settling,
    }
    candidates = np.zeros(count, CANDIDATE)
    if (merits := design.goal.merits()) is not None:
        candidates["merit"], candidates["ranked"] = merits, merits.argsort(kind="stable")
        arms["rank"] = candidates["ranked"].argsort()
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
        region=geometry.data if geometry else np.zeros(1),
        work=np.zeros((4, criteria.width)),
        items=design.orders.items,
        shelf=new_shelf(criteria.width),
        candidates=candidates,
        progress=records(
            PROGRESS, [{key: getattr(design.goal, key) for key in ("find", "tolerance", "chooses")}]
        ),
    )
    return state, new_evidence(
        criteria, design.accounts(), design.populations, design.booleans, not design.at_once
    )
