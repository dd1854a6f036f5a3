"""From a snapshot and the results behind it to the findings that a user sees."""

import dataclasses
import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from feasarm.checks import Integers
from feasarm.engine.snapshot import Snapshot
from feasarm.evidence.mean_test import MOST_MISSING
from feasarm.evidence.tally import APPROXIMATE, EXACT
from feasarm.findings import reasons, trends
from feasarm.findings.baselines import leads, on_baseline
from feasarm.findings.cautions import cautions
from feasarm.findings.figures import figures
from feasarm.findings.forecast import Forecast
from feasarm.findings.history import History
from feasarm.findings.obstacles import obstacles
from feasarm.findings.possibilities import possibilities
from feasarm.findings.reruns import rerun_margins
from feasarm.findings.shortlist import shortlist
from feasarm.goals.goal import Standing
from feasarm.limits import LIMITS
from feasarm.messages import background
from feasarm.records import Bound, Findings, Range, Verdict
from feasarm.requirements.percents import is_in_percent
from feasarm.strategies.lookup import label
from feasarm.text import listing, quote

_NO_BUDGET = (math.inf, LIMITS["measurements in a budget"])  # A suite keeps its own count.
_GUARANTEES: dict[int, Any] = {EXACT: "exact", APPROXIMATE: "approximate"}


def assess(
    snapshot: Snapshot,
    arms: Mapping[str, Any],
    history: History,
    unit: str | None,
    seed: int | None,
    notes: Sequence[str] = (),
) -> Findings:
    """`arms` maps name to parameters. `seed` is None for results that no strategy chose."""
    design, criteria = snapshot.design, snapshot.design.criteria
    good, guesses, finished = history.results(), snapshot.guesses, snapshot.finished
    finished = finished if history.absent is None else finished - history.tally(history.absent)
    failures = finished - np.bincount(good.arms, minlength=len(arms))
    amounts = np.float64 if design.priced else np.int64
    size = design.per_result
    price = 1 if design.priced else size
    spent, settled_at = (price * x.astype(amounts) for x in (snapshot.spent, snapshot.settled_at))
    texts = [repr(criteria.region)] if criteria.curved else [c.name for c in criteria.conditions]
    limiting = [
        texts[face]
        if texts
        and (count or (at in snapshot.implied_by and guesses[at] < 0))
        and at != design.baseline
        else None
        for at, (face, count) in enumerate(zip(snapshot.limiting, finished, strict=True))
    ]
    names = list(arms)
    why = reasons.reasons(snapshot, names, limiting)
    means, intervals, counts, paired = figures(snapshot, history)
    blanks = {name: good.tally(np.isnan(good.columns[name])).tolist() for name in criteria.metrics}
    needed = snapshot.needed if design.confidence else np.full(len(arms), np.nan)

    blocks = design.block_sizes.max(axis=1).tolist()

    def verdict(at: int, name: str) -> Verdict:
        guess, proof = guesses.item(at), snapshot.grades.item(at)
        return Verdict(
            name=name,
            params=arms[name],
            feasible=guess > 0 if guess else None,
            settled=proof != 0,
            guarantee=_GUARANTEES.get(proof),
            n=size * (finished.item(at) - failures.item(at)),
            failures=failures.item(at),
            pending=snapshot.pending.item(at),
            blanks={metric: each[at] for metric, each in blanks.items() if each[at]},
            spent=spent.item(at),
            means={key: xs[at] if math.isfinite(xs[at]) else None for key, xs in means.items()},
            intervals={key: each[at] for key, each in intervals.items()},
            counts={key: each[at] for key, each in counts.items() if each[at] is not None},
            paired={key: each[at] for key, each in paired.items() if math.isfinite(each[at][1])},
            limiting=limiting[at],
            needed=_round_up(size * needed[at]) if guess and not proof else None,
            settled_at=settled_at.item(at) if proof and seed is not None else None,
            retried=history.retried.get(at, 0),
            released=history.released.get(at, 0),
            doubtful=snapshot.proofs.doubtful.item(at),
            cleared=snapshot.cleared.item(at),
            block=blocks[at],
            implied_by=tuple(names[each] for each in snapshot.implied_by.get(at, ())),
            reason=None if at == design.baseline else why[at],
        )

    bounds = tuple(
        Bound(
            requirement=each.name,
            quantity=each.quantity.label,
            upper=each.upper,
            value=each.bound,
            tolerance=each.tolerance,
            weights=each.quantity.weights
            if each.quantity.kind == "mean" and len(criteria.streams) == 1
            else (),
            whole=dataclasses.replace(each.quantity, where=None).label
            if each.quantity.where
            else "",
            in_percent=is_in_percent(each.text, each.bound),
            compared=tuple(each.quantity.compared),
            slice=str(each.quantity.where or "").removeprefix("where "),
            factor=each.quantity.factor if each.bound == 0 else None,
            is_pair_ratio=each.quantity.is_pair_ratio,
        )
        for each in criteria.conditions
    )
    verdicts = [verdict(at, name) for at, name in enumerate(arms)]
    baseline = None if design.baseline is None else verdicts[design.baseline]
    sure = _best_sure(snapshot)
    verdicts = list(itertools.compress(verdicts, design.is_candidate))
    grade = snapshot.status_grades[snapshot.rests_on].min(initial=EXACT)
    sizes = set(design.orders.sizes.tolist())
    listed, to_decide, suggestion = _prospects(snapshot)
    listed = np.append(listed, sure[~np.isin(sure, listed)])
    if in_the_way := tuple(obstacles(snapshot, names, means)):
        to_decide, suggestion = Range(math.inf, math.inf, math.inf), None
    sides = np.array([(arm.feasible, arm.settled and not arm.doubtful) for arm in verdicts], bool)
    meets, fails = sides[:, 1] & sides[:, 0], sides[:, 1] & ~sides[:, 0]
    standing = Standing(snapshot.decided, len(snapshot.chosen), meets, fails)
    return Findings(
        gates={gate: design.goal.passes(gate, standing) for gate in ("all", "any")},
        obstacles=in_the_way,
        best_sure=tuple(names[at] for at in sure),
        together=design.together,
        is_held=_is_held(snapshot),
        verdicts=tuple(verdicts),
        requirements=tuple(dict.fromkeys(each.text for each in criteria.conditions) or texts),
        bounds=bounds,
        metrics=criteria.metrics,
        spent=snapshot.total_spent if design.priced else size * int(snapshot.total_spent),
        budget=design.budget if design.budget not in _NO_BUDGET else None,
        unit=unit,
        confidence=design.confidence,
        strategy=None if seed is None else label(design.strategy),
        seed=seed,
        tolerance=criteria.tolerance,
        region=criteria.region if criteria.curved else None,
        warnings=(
            *notes,
            *trends.on_trends(snapshot, names),
            *reasons.on_guards(snapshot, names),
            *reasons.on_leaders(snapshot, names),
            *on_baseline(snapshot, names, means),
            *cautions(snapshot, names, good, failures),
        ),
        errors=history.errors,
        approximate_for=_approximate_for(snapshot),
        unbounded=tuple(snapshot.proofs.unbounded),
        stopped=snapshot.stopped,
        goal=reasons.goal_summary(snapshot),
        chosen=tuple(names[at] for at in snapshot.chosen),
        decided=snapshot.decided,
        guarantee=_GUARANTEES[int(grade)] if snapshot.decided else None,
        baseline=baseline,
        baseline_leads=leads(snapshot, means),
        assume=tuple(each.text for each in criteria.trends),
        contradicted=tuple(each.text for each in trends.contradicted(snapshot)),
        shortlist=tuple(names[at] for at in listed),
        needed=to_decide,
        rerun=rerun_margins(snapshot, good),
        suggestion=suggestion,
        layout=trends.layout(snapshot, arms),
        scope="population" if design.is_sample else "items",
        items=int(sizes.pop()) if len(sizes) == 1 and not design.orders.is_endless else None,
    )


def _best_sure(snapshot: Snapshot) -> Integers:
    """Under a choice, an arm that a trend implies does not count, as it could not be chosen."""
    goal = snapshot.design.goal
    if snapshot.decided and goal.chooses:
        return snapshot.chosen
    is_sure = (snapshot.grades > 0) & (snapshot.guesses > 0) & ~snapshot.proofs.doubtful
    is_sure &= snapshot.design.is_candidate
    if goal.chooses:
        is_sure[list(snapshot.implied_by)] = False
    sure = np.flatnonzero(is_sure)
    return sure[np.nan_to_num(snapshot.merits[sure]).argsort(kind="stable")][: goal.wanted]


def _is_held(snapshot: Snapshot) -> bool:
    """Whether some arm that has not passed lacks results, or is kept from passing."""
    design, lacking = snapshot.design, snapshot.finished - snapshot.whole
    is_held = snapshot.proofs.doubtful | (lacking > MOST_MISSING * snapshot.finished)
    if design.criteria.excused:  # A bound on `failed` judges those.
        is_held = snapshot.proofs.doubtful.copy()
    is_held |= (snapshot.guesses == 0) & ((snapshot.finished > 0) | design.at_once)
    for flags in (design.withheld, design.unlike):
        is_held |= False if flags is None else flags
    is_open = ~snapshot.cleared & ((snapshot.grades == 0) | snapshot.proofs.doubtful)
    return bool((is_held & is_open & design.is_candidate).any())


def _prospects(snapshot: Snapshot) -> tuple[Integers, Range | None, tuple[float, Range] | None]:
    """The shortlist, what it would take to decide, and a ± that would make that less."""
    if snapshot.decided:
        return snapshot.chosen, None, None
    listed = shortlist(snapshot, possible := possibilities(snapshot))
    if snapshot.design.confidence is None or not snapshot.whole.any():
        return listed, None, None
    needs, is_measured = Forecast(snapshot, possible), snapshot.design.criteria.score is not None
    suggestion = needs.suggested_tolerance() if is_measured else None
    return listed, needs.to_decide(snapshot.design.goal.tolerance), suggestion


def _approximate_for(snapshot: Snapshot) -> tuple[str, ...]:
    approximate, unsure = snapshot.grades == APPROXIMATE, snapshot.proofs.unsure
    duelled = (snapshot.status_grades == APPROXIMATE).any() and not approximate.any()
    uneven = not snapshot.design.orders.common and snapshot.design.criteria.compares
    causes = {
        background.NO_RANGE: (approximate & ~unsure).any() or duelled,
        background.MISSING_ARE_USUAL: (approximate & unsure).any() or duelled,
        background.BLOCKS_STAND_ALONE: (snapshot.design.block_sizes > 1).any(),
        background.ITEMS_ARE_ALIKE: uneven
        and (snapshot.design.overlapping or not snapshot.design.is_sample),
    }
    if (criteria := snapshot.design.criteria).batches or criteria.allowance:
        is_folds = criteria.batches and criteria.batches.overlap
        causes[background.FOLDS_OVERLAP if is_folds else background.PROCESSES_ARE_USUAL] = True
    if not snapshot.proofs.unbounded and sum(causes.values()) > 1:
        del causes[background.NO_RANGE]
    elif duelled and not (snapshot.finished > snapshot.whole).any():
        del causes[background.MISSING_ARE_USUAL]
    metrics = listing(map(quote, snapshot.proofs.unbounded), 4) or "a metric"
    return tuple(cause.format(metrics=metrics) for cause, holds in causes.items() if holds)


def _round_up(more: float) -> int | None:
    """To two figures: it is a rough forecast."""
    if not more < 1e12:
        return None
    unit = 10 ** max(len(str(int(more))) - 2, 0)
    return max(math.ceil(more / unit) * unit, 1)
