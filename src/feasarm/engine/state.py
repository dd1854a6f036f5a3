"""All that the engine knows, as a tuple of arrays that compiled code can take."""

from typing import Any, NamedTuple

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.compiled import LINK, Records, records, struct
from feasarm.engine.design import Design
from feasarm.engine.queue import new_queue
from feasarm.engine.row_table import RowTable, new_table
from feasarm.engine.streams import Streams, new_streams
from feasarm.engine.trend_state import Trends, new_trends
from feasarm.evidence.duels import Duels, new_duels
from feasarm.evidence.layout import Evidence
from feasarm.goals.goal import BASELINE, CANDIDATE, PROGRESS
from feasarm.regions.region import Geometry
from feasarm.requirements.forms import FACE, FACTS, Forms, pack
from feasarm.strategies.strategy import ARM, Setting

_COSTS = struct(  # of one arm, or of all
    spent="f8",
    prices="i8",  # the number of costs that are known
    price_total="f8",  # and their sum
    free="i8",  # results that cost next to nothing
)
_BUDGET = struct(  # spending.py owns it.
    limit="f8",
    priced="?",  # The limit is a cost, and not a count.
    counts_rounds="?",  # Then `asked` does too, and only one result of a round costs 1.
    asked="i8",
    pending="i8",
    unpriced="i8",  # trials that ended before any cost was known
    costs=_COSTS,
)
_SCHEDULE = struct(  # choosing.py owns it.
    warmup="i8",
    starts_lazily="?",  # The strategy may leave an arm untried.
    stalled="?",  # Nothing has changed since a review that found nothing to measure.
    broken="?",  # The strategy gave NaN.
    stale="i8",  # the one arm whose priority in the queue is out of date, or -1
    clock="i8",  # asks plus results
    next_review="i8",  # the clock at which the strategy next sees all arms
    is_confirmed="?",  # Every duel has been looked at again since the question was decided.
    next_nomination="f8",  # and at which leaders are next chosen
    average_pulls="f8",  # as of the last review
    typical_cost="f8",
)
_ESTIMATES = struct(  # guessing.py owns it. The last four say which estimates anything reads.
    metrics="i8",  # the measured ones, with which a row starts
    tolerance="f8",
    curved="?",
    banded="?",  # Some requirement has a ± of its own.
    keeps_gap="?",
    keeps_means="?",
    keeps_faces="?",
    keeps_sides="?",  # each face's `violated`
)
_ROUND = struct(  # rounds.py owns it.
    is_whole="?",  # It has every arm that could still matter, and one measurement serves them all.
    takes_all="?",  # It even has those that are settled.
    seed="u8",
    margin="f8",  # how far an arm's priority may be behind the least for it to take part
    item="i8",
    size="i8",  # the number of its members
    turn="i8",  # the place of the member that is next
    is_planned="?",  # The trial that was last chosen would begin it.
    is_open="?",
    latest="i8",  # the arm of the latest trial
    unused="i8",  # With no test set, no arm has had this item or a later one.
)
_GAME = struct(
    budget=_BUDGET, schedule=_SCHEDULE, estimates=_ESTIMATES, progress=PROGRESS, round=_ROUND
)
_LINKS = struct(  # A link that a game does not need leads nowhere.
    priority=LINK,  # the strategy's
    review=LINK,
    locate=LINK,  # the region's
    tangent=LINK,
    weigh=LINK,  # the evidence's
    judge=LINK,
    fewest=LINK,
    needed=LINK,
    decide=LINK,  # the goal's
    read=LINK,  # the engine's own
    route=LINK,
    follow=LINK,
    rank=LINK,
    imply=LINK,
    survey=LINK,
)
_MEAN = struct(count="f8", origin="f8", total="f8", squares="f8")


class Leaders(NamedTuple):
    """Under a measured objective, each arm that is wanted has a place. Otherwise there are none."""

    arms: Integers  # (places,): an arm, or -1
    waiting: (
        Integers  # (places, 1 + arms): a count, then the rivals whose duels wait for the leader
    )
    duels: Duels


class Ranking(NamedTuple):
    """Scratch for ranking.py. It has no items unless all arms meet the same ones at random."""

    arms: Floats
    items: Floats


class State(NamedTuple):
    game: Records  # (1,)
    links: Records  # (1,)
    arms: Records  # (arms,): what a strategy sees of each
    candidates: Records  # (arms,): what a goal sees of each
    costs: Records  # (arms,)
    means: Records  # (arms, columns)
    faces: Records  # (arms, faces); a curved region has one, the tangent by the sample mean
    forms: Forms  # nominal forms, then lenient, then strict
    indicators: Forms
    queue: Integers
    memory: Floats  # the strategy's
    region: Floats
    work: Floats  # (4, columns): scratch
    best: Integers  # (arms,): scratch, for the answer
    members: Integers  # (arms,): those of the round, in their order
    joined: Flags  # (arms,): scratch, for those of a round that is being planned
    table: RowTable
    streams: Streams
    leaders: Leaders
    ranking: Ranking
    trends: Trends
    evidence: Evidence


def new_state(design: Design, geometry: Geometry | None, lean: bool) -> State:
    """The start of a game. If `lean`, it keeps only the estimates that the game itself reads."""
    criteria, strategy, count = design.criteria, design.rule, design.arms
    faces = 1 if criteria.curved else len(criteria.faces)
    arms, candidates = np.zeros(count, ARM), np.zeros(count, CANDIDATE)
    arms["index"], arms["items"] = np.arange(count), design.orders.sizes
    arms["cost"], arms["worse"], arms["open"] = 1.0, -1.0, design.is_candidate
    candidates["status"][~arms["open"]] = BASELINE
    if (merits := design.goal.merits()) is not None:
        candidates["merit"], candidates["ranked"] = merits, merits.argsort(kind="stable")
        arms["rank"] = candidates["ranked"].argsort()
    setting = Setting(
        arms=count,
        faces=faces,
        budget=None if design.priced else int(min(design.limit, arms["items"].sum(), 2**62)),
        gaps=design.gaps,
        confidence=design.confidence,
        limit=design.limit,
    )
    forms = pack([form for forms in zip(*criteria.faces, strict=True) for form in forms])
    estimates = np.zeros((count, faces), FACE)
    if not criteria.curved:
        estimates["tolerance"] = criteria.tolerance * forms.heads["length"][:faces]
    places, evidence = design.leaders, design.new_evidence()
    in_rounds, ranked = count if design.has_rounds else 0, count if places else 0
    return State(
        game=_new_game(design, lean),
        links=np.zeros(1, _LINKS),
        arms=arms,
        candidates=candidates,
        costs=np.zeros(count, _COSTS),
        means=np.zeros((count, criteria.width), _MEAN),
        faces=estimates,
        forms=forms,
        indicators=pack(criteria.indicators),
        queue=new_queue(count),
        memory=np.array(strategy.memory(setting), np.float64).ravel(),
        region=geometry.data if geometry else np.zeros(1),
        work=np.zeros((4, criteria.width)),
        best=np.zeros(count, np.int64),
        members=np.zeros(in_rounds, np.int64),
        joined=np.zeros(in_rounds, bool),
        table=new_table(criteria.width + FACTS),
        streams=new_streams(design),
        leaders=Leaders(
            arms=np.full(places, -1),
            waiting=np.zeros((places, 1 + count), np.int64),
            duels=new_duels(places, count, design.goal.tolerance),
        ),
        ranking=Ranking(np.zeros((ranked, 3)), np.zeros((design.ranked_items, 2))),
        trends=new_trends(design, evidence.columns),
        evidence=evidence,
    )


def _new_game(design: Design, lean: bool) -> Records:
    criteria, strategy, game = design.criteria, design.rule, np.zeros(1, _GAME)
    settling = design.confidence is not None
    keeps_faces = strategy.reads_faces or settling or criteria.banded or not lean
    parts: dict[str, dict[str, Any]] = {
        "budget": {
            "limit": design.limit,
            "priced": design.priced,
            "counts_rounds": design.counts_rounds,
        },
        "schedule": {
            "warmup": strategy.warmup,
            "starts_lazily": strategy.starts_lazily,
            "stale": -1,
        },
        "estimates": {
            "metrics": len(criteria.metrics),
            "tolerance": criteria.tolerance,
            "curved": criteria.curved,
            "banded": criteria.banded,
            "keeps_gap": strategy.reads_gap,
            "keeps_means": strategy.reads_gap or criteria.curved or not keeps_faces,
            "keeps_faces": keeps_faces,
            "keeps_sides": settling or not lean,
        },
        "round": {
            "is_whole": design.together,
            "takes_all": not strategy.skips_settled,
            "seed": design.seed % 2**63,
            "margin": strategy.round_margin if criteria.compared else 0.0,
        },
        "progress": {
            "wanted": design.goal.wanted,
            "chooses": design.goal.chooses,
            "clears": design.goal.clears,
            "tolerance": design.goal.tolerance,
            "settling": settling,
            "is_known": design.goal.merits() is not None,
            "open": design.is_candidate.sum(),
        },
    }
    for name, fields in parts.items():
        game[name] = records(game[name].dtype, [fields])
    return game


def changing_bytes(state: State) -> tuple[Any, ...]:
    """Views of all that a game changes, but for its row table. A copy of them is a checkpoint."""
    evidence, leaders, trends = state.evidence, state.leaders, state.trends
    arrays = (
        *(state.game, state.arms, state.candidates, state.costs, state.means, state.faces),
        *(state.queue, state.memory, state.members, state.streams.cursors),
        *(leaders.arms, leaders.waiting, leaders.duels.each),
        *(trends.upkeep, trends.claims, trends.holds, trends.contradictions, trends.checks),
        trends.looked_at,
        *(evidence.rules, evidence.tests, evidence.columns, evidence.streaks, evidence.accounts),
        *(evidence.tallies, evidence.firsts, evidence.wealth),
    )
    return tuple(each.reshape(-1).view(np.uint8) for each in arrays)
