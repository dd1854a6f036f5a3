"""Verdicts that follow from other arms' results, under declared trends.

A face that has passed for an arm passes for every easier arm, and one that is broken is broken for
every harder arm. All of it is worked out afresh whenever a source changes, so nothing outlives
what it rested on.
"""

import math

from feasarm.compiled import compilable, inline
from feasarm.compiled.arithmetic import log, sqrt
from feasarm.engine import directions, judging, spending
from feasarm.engine.state import State
from feasarm.engine.trend_state import Trends, easier_than
from feasarm.evidence import leaning, polyhedral
from feasarm.evidence.layout import OVERTURNED
from feasarm.evidence.tally import EXACT, UNPROVEN
from feasarm.goals.goal import BASELINE
from feasarm.requirements.ordering import NOBODY

AGAINST = 1.5  # standard errors by which an arm's own results may be on the other side
_GROWTH = 1.25  # of an arm's results, after which the edge is looked for again
_ARMS_A_STEP = 250  # A look at so many arms is allowed for each ask or result.


def imply(state: State, arm: int) -> float:
    """The verdict of an arm that has just been judged on its own; or with -1, update all arms."""
    trends, schedule = state.trends, state.game[0].schedule
    if arm >= 0:
        _take_in(state, arm)
        directions.take_in(state, arm)
        return _verdict(state, arm)
    upkeep = trends.upkeep[0]
    is_time = schedule.clock >= upkeep.clock + len(state.arms) // _ARMS_A_STEP
    if upkeep.is_stale or (upkeep.is_due and is_time):
        for face in range(len(trends.faces)):
            while _is_contradicted(trends, face):
                upkeep.is_stale = True
        if upkeep.is_stale:
            _spread(state)
        upkeep.is_stale, upkeep.is_due, upkeep.clock = False, False, schedule.clock
        schedule.next_review = 0
    return 0.0


@inline
def _take_in(state: State, arm: int) -> None:
    trends, view, upkeep = state.trends, state.arms[arm], state.trends.upkeep[0]
    finished = view.pulls - view.pending
    if finished > _GROWTH * trends.looked_at[arm]:
        upkeep.is_due, trends.looked_at[arm] = True, finished
    reach = sqrt(7 + log(1 + finished) / 2)
    for face in range(len(trends.faces)):
        claim, own, limits = trends.claims[face, arm], state.faces[arm, face], trends.faces[face]
        grade = polyhedral.passed_on(state.evidence, arm, 2 * face + int(own.violated))
        source = -grade if own.violated else grade
        upkeep.is_stale |= source != claim.source
        lead = leaning.lead(own, limits.high, limits.low)
        upkeep.is_due |= lead * claim.lead < 0
        claim.source, claim.lead = source, lead
        claim.least, claim.most = -math.inf, math.inf
        if 10 * view.wasted <= finished:  # Survivors say too little of an arm that often fails.
            claim.least, claim.most = leaning.mean_range(own, limits.high, limits.low, reach)
        if limits.by_side:
            claim.least = 0.0 if claim.least > 0 else -math.inf
            claim.most = -1e-300 if claim.most < 0 else math.inf
        if source > 0:
            claim.most = min(claim.most, own.tolerance - 1e-300)
        elif source < 0:
            claim.least = max(claim.least, -own.tolerance)


@compilable
def _verdict(state: State, arm: int) -> int:
    """Its own if it has one. Otherwise an implied one, unless its own results speak against it."""
    candidate, account = state.candidates[arm], state.evidence.accounts[arm]
    passed, broken = EXACT, UNPROVEN
    for face in range(len(state.trends.faces)):
        claim, proof = state.trends.claims[face, arm], state.evidence.tallies[arm, 2 * face].proof
        if claim.lead < AGAINST:
            broken = max(broken, claim.broken)
        if not proof or state.faces[arm, face].violated:
            proof = claim.passed if claim.lead > -AGAINST else UNPROVEN
        passed = min(passed, min(proof, 1) if account.rough else proof)
    if account.withheld or account.doubt >= OVERTURNED or spending.is_failing(state, arm):
        passed = UNPROVEN
    if directions.is_reversed_end(state.trends, arm):
        passed = broken = UNPROVEN
    is_firm = candidate.proved != 0 and not account.doubt
    candidate.implied = 0 if is_firm or candidate.proved * passed < 0 else -broken or passed
    if candidate.implied < 0 or (candidate.implied and not state.game[0].progress.chooses):
        return candidate.implied
    return candidate.proved  # An arm that may be chosen must be settled by its own results.


@inline
def _spread(state: State) -> None:
    trends, progress = state.trends, state.game[0].progress
    for face in range(len(trends.faces)):
        claims, order = trends.claims[face], trends.order[trends.faces[face].kind]
        for arm in order:
            claim = claims[arm]
            claim.broken, claim.broken_by = max(-claim.source, 0), arm
            claim.passed, claim.passed_by = max(claim.source, 0), arm
            for axis in range(trends.holds.shape[1]):
                other = easier_than(trends, face, arm, axis)
                if other != NOBODY and claims[other].broken > claim.broken:
                    claim.broken, claim.broken_by = claims[other].broken, claims[other].broken_by
        for arm in order[::-1]:
            claim = claims[arm]
            for axis in range(trends.holds.shape[1]):
                other = easier_than(trends, face, arm, axis)
                if other != NOBODY and claim.passed > claims[other].passed:
                    claims[other].passed, claims[other].passed_by = claim.passed, claim.passed_by
    progress.is_deferred = True
    for arm in range(len(state.arms)):
        candidate = state.candidates[arm]
        if candidate.status != BASELINE:
            before, verdict = candidate.implied, _verdict(state, arm)
            if verdict != state.arms[arm].settled or candidate.implied != before:
                judging.set_verdict(state, arm, verdict)
    progress.is_deferred = False
    judging.decide(state)


@compilable
def _is_contradicted(trends: Trends, face: int) -> bool:
    """Look for an arm that is plainly worse than a harder one, and drop the trends between them."""
    claims, work = trends.claims[face], trends.work
    for arm in trends.order[trends.faces[face].kind]:
        least, worst = -math.inf, NOBODY  # of the easier arms
        for axis in range(trends.holds.shape[1]):
            other = easier_than(trends, face, arm, axis)
            if other != NOBODY and work[other, 0] > least:
                least, worst = work[other, 0], int(work[other, 1])
        if least > claims[arm].most:
            _drop(trends, face, worst, arm)
            return True
        if claims[arm].least > least:
            least, worst = claims[arm].least, arm
        work[arm, 0], work[arm, 1] = least, worst
    return False


@inline
def _drop(trends: Trends, face: int, easier: int, harder: int) -> None:
    for axis in range(trends.ranks.shape[1]):
        if trends.ranks[easier, axis] != trends.ranks[harder, axis]:
            trends.contradictions[face, axis, 0] = easier
            trends.contradictions[face, axis, 1] = harder
            for other in range(len(trends.faces)):
                if trends.shared[face, other]:
                    trends.holds[other, axis] = trends.holds[other, -1] = False
