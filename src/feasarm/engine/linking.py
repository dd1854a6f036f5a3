"""Which functions a game calls through its links. Only those are ever compiled for it."""

from feasarm.compiled import Callee
from feasarm.engine import edge, implying, leaders, ranking, reading, rounds, routing
from feasarm.engine.design import Design
from feasarm.engine.state import State
from feasarm.evidence import curved, forecast, polyhedral, weighing
from feasarm.goals import goal
from feasarm.regions.region import Geometry
from feasarm.strategies.strategy import PRIORITY_EXAMPLES, REVIEW_EXAMPLES, functions_of


def link(design: Design, geometry: Geometry | None, state: State, lean: bool) -> list[Callee]:
    """A `lean` game has every result in its turn, and evidence only if it can settle arms.

    With nothing required, every arm is settled at the start, even without a confidence.
    """
    links, (priority, review) = state.links[0], functions_of(design.rule)
    criteria, of_an_arm = design.criteria, (state.evidence, 0, state.faces[0])
    callees = [Callee(links.priority, priority, PRIORITY_EXAMPLES)]
    if review:
        callees.append(Callee(links.review, review, REVIEW_EXAMPLES))
    if geometry and (design.rule.reads_gap or criteria.curved):
        callees += geometry.callees(links.locate, links.tangent)
    if design.confidence or design.shares_rows or not (lean and state.faces.size):
        judge = curved.judge if criteria.curved else polyhedral.judge
        region = (links.locate, links.tangent, state.region, 0.0)
        callees += [
            Callee(links.weigh, weighing.weigh, (state.evidence, 0, state.work[0], 0)),
            Callee(links.judge, judge, (*of_an_arm, region, state.work)),
            Callee(links.decide, design.goal.decide, goal.EXAMPLES),
        ]
    if design.rule.reads_fewest:
        callees.append(Callee(links.fewest, forecast.fewest, of_an_arm))
    if design.goal.guesses_by_nearness:
        callees.append(Callee(links.needed, forecast.more_needed, of_an_arm))
    if design.shares_rows or not (lean or design.at_once):
        callees.append(Callee(links.read, reading.read, (state, 0, 0)))
    if design.shares_rows and not design.at_once:
        route = rounds.plan if design.has_rounds else routing.route
        route = rounds.plan_whole if design.together else route
        callees.append(Callee(links.route, route, (state, 0)))
    if design.ordering:
        callees.append(Callee(links.imply, implying.imply, (state, 0)))
        callees.append(Callee(links.survey, edge.survey, (state, 0)))
    if criteria.score:
        callees.append(Callee(links.follow, leaders.follow, (state, 0)))
        callees.append(Callee(links.rank, ranking.fit, (state,)))
    return callees
