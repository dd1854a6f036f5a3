"""What the engine keeps for trends. With none, every array is empty."""

from typing import NamedTuple

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.compiled import Records, inline, records, struct
from feasarm.engine.design import Design
from feasarm.evidence.columns import DECLARED
from feasarm.requirements.ordering import NOBODY, Ordering

# An arm's role in the search for the edge.
ON_EDGE = 0  # The strategy decides. Without trends, every arm has this role.
ASIDE = 1  # Other arms' results are expected to settle it, or to make it needless.
SPLITTING = 2  # It stands in the middle of the arms that lean neither way.
CHECKING = 3  # Its results are to show whether a trend points the right way.

_CLAIM = struct(  # about one arm on one face
    source="i1",  # the grade of what it passes on: above 0 if it has passed, below 0 if broken
    passed="i1",  # the grade with which a harder arm has passed
    broken="i1",  # the grade with which an easier arm is broken
    passed_by="i4",  # those two arms
    broken_by="i4",
    lead="f8",  # of its own results: see leaning.py
    score="f8",  # for passing, by its own results and those of harder and easier arms
    least="f8",  # the range of its true excess, by its own results
    most="f8",
)
_FACE = struct(
    kind="i8",
    high="f8",  # the limits of its values, if they are known
    low="f8",
    by_side="?",  # A trend is declared of its quantity, so only the side of its mean need follow.
)
_CHECK = struct(
    face="i8", axis="i8", easy="i8", middle="i8", hard="i8", is_done="?", is_reversed="?"
)
_UPKEEP = struct(
    is_stale="?",  # What follows from the arms' results must be worked out again now.
    is_due="?",  # That should be done soon.
    clock="i8",  # the time at which it last was
    sets_aside="?",  # The strategy lets arms be left out.
    probe="f8",  # results after which an arm leans by its sample mean alone
    steps="i8",  # from the easiest arm to the hardest
)


class Trends(NamedTuple):
    upkeep: Records  # (1,)
    faces: Records  # (faces,)
    claims: Records  # (faces, arms)
    order: Integers  # These two are as in `Ordering`, and so are `ranks`.
    easier: Integers
    ranks: Integers
    holds: Flags  # (faces, axes + 1): The face has a direction there, which nothing contradicts.
    shared: Flags  # (faces, faces): They have a metric in common, and so lose a trend together.
    contradictions: Integers  # (faces, axes, 2): the easier and the harder arm, or NOBODY
    checks: Records
    looked_at: Integers  # (arms,): how many results an arm had when it last made a look due
    work: Floats  # (arms, 5): scratch


def new_trends(design: Design, columns: Records) -> Trends:
    ordering, criteria = design.ordering or _NO_ORDERING, design.criteria
    (faces, axes), arms = ordering.directions.shape, len(ordering.ranks)
    ranges = np.where((columns["kind"] != DECLARED)[:, None], [0.0, 1.0], criteria.column_ranges())
    limits = np.zeros(faces, _FACE)
    for at, face in enumerate(criteria.faces[:faces]):
        quantity = criteria.conditions[at].quantity
        by_side = any(each.quantity and each.is_about(quantity) for each in criteria.trends)
        limits[at] = (ordering.kinds[at], *face.nominal.span(ranges)[::-1], by_side)
    directed = ordering.directions != 0
    uses = [
        [name in each.quantity.metrics for name in criteria.metrics]
        for each in criteria.conditions[:faces]
    ]
    metrics = np.array(uses, np.float32).reshape(faces, len(criteria.metrics))
    claims = np.zeros((faces, arms), _CLAIM)
    claims["least"], claims["most"] = -np.inf, np.inf
    steps = ordering.ranks.max(axis=0, initial=0).sum()
    return Trends(
        upkeep=records(_UPKEEP, [{"sets_aside": design.rule.skips_settled, "steps": steps}]),
        faces=limits,
        claims=claims,
        order=ordering.order,
        easier=ordering.easier,
        ranks=ordering.ranks,
        holds=np.column_stack([directed, directed.any(axis=1)]),
        shared=metrics @ metrics.T > 0,
        contradictions=np.full((faces, axes, 2), NOBODY),
        checks=records(_CHECK, _checks(design, ordering)),
        looked_at=np.zeros(arms, np.int64),
        work=np.zeros((arms, 5)),
    )


def _checks(design: Design, ordering: Ordering) -> list[dict[str, int]]:
    """For each metric and axis, the ends and the middle of a longest line of arms."""
    checks = {}
    for axis in range(len(ordering.axes)):
        lines = [line[line != design.baseline] for line in ordering.lines(axis)]
        most = max(map(len, lines))
        longest = [line for line in lines if len(line) == most]
        line = longest[len(longest) // 2]
        if most < 2:
            continue
        for face in np.flatnonzero(ordering.directions[:, axis])[::-1].tolist():
            easy, hard = line[[0, -1]][:: ordering.directions[face, axis]].tolist()
            arms = {"easy": easy, "middle": int(line[most // 2]), "hard": hard}
            metric = design.criteria.conditions[face].quantity.metrics[0]
            checks[metric, axis] = {"face": face, "axis": axis} | arms
    return list(checks.values())


@inline
def easier_than(trends: Trends, face: int, arm: int, axis: int) -> int:
    """The next easier arm along this axis, or NOBODY."""
    return trends.easier[trends.faces[face].kind, arm, axis] if trends.holds[face, axis] else NOBODY


_NO_ORDERING = Ordering(
    (), *(np.zeros(shape, np.int64) for shape in [(0, 0), 0, (0, 0), 0, (0, 0), (0, 0, 1)])
)
