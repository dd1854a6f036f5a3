"""Which functions a game calls through its links. Only those are ever compiled for it."""

from feasarm.compiled import Callee
from feasarm.engine import contest, routing, streams
from feasarm.engine.design import Design
from feasarm.engine.layout import Streams
from feasarm.engine.state import State
from feasarm.evidence import curved, forecast, polyhedral, weighing
from feasarm.evidence.layout import Evidence
from feasarm.goals import goal
from feasarm.regions.region import Geometry
from feasarm.strategies.strategy import PRIORITY_EXAMPLES, REVIEW_EXAMPLES


def link(
    design: Design, geometry: Geometry | None, state: State, evidence: Evidence, further: Streams
) -> list[Callee]:
    links, (priority, review) = state.links[0], design.rule._functions()
    callees = [Callee(links.priority, priority, PRIORITY_EXAMPLES)]
    if review:
        callees.append(Callee(links.review, review, REVIEW_EXAMPLES))
    if geometry and (design.rule.reads_gap or design.criteria.curved):
        callees += geometry.callees(links.locate, links.tangent)
    if state.status[0].weighing:
        judge = curved.judge if design.criteria.curved else polyhedral.judge
        region = (links.locate, links.tangent, state.region, 0.0)
        callees += [
            Callee(links.weigh, weighing.weigh, (evidence, 0, state.work[0], 0, 0)),
            Callee(links.judge, judge, (evidence, 0, state.faces[0], region, state.work)),
            Callee(links.decide, design.goal.decide, goal.EXAMPLES),
        ]
    if design.rule._reads_fewest:
        callees.append(Callee(links.fewest, forecast.fewest, (evidence, 0, state.faces[0])))
    if design.keeps_all:
        callees += [
            Callee(links.take, streams.take, (state, evidence, further, 0, 0)),
            Callee(links.route, routing.route, (state, evidence, further, 0)),
        ]
    if design.criteria.score:
        callees += [
            Callee(links.follow, contest.follow, (state, evidence, further, 0)),
            Callee(links.nominate, design.goal.nominate, goal.EXAMPLES),
        ]
    return callees
