"""From a snapshot and the results behind it to the findings that a user sees."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from feasarm.engine.snapshot import Snapshot
from feasarm.evidence.tally import APPROXIMATE, EXACT
from feasarm.findings import estimates
from feasarm.findings.cautions import cautions
from feasarm.findings.history import History
from feasarm.records import Bound, Findings, Verdict
from feasarm.requirements.conditions import Quantity
from feasarm.strategies.lookup import label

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
    good, guesses, finished = history.without_failures(), snapshot.guesses, snapshot.finished
    failures = finished - np.bincount(good.arms, minlength=len(arms))
    amounts = np.float64 if design.priced else np.int64
    spent, settled_at = snapshot.spent.astype(amounts), snapshot.settled_at.astype(amounts)
    texts = [each.text for each in criteria.conditions] or [repr(criteria.region)]
    means, intervals = _numbers(snapshot, history)
    blanks = {name: good.tally(np.isnan(good.columns[name])).tolist() for name in criteria.metrics}
    needed = snapshot.needed if design.confidence else np.full(len(arms), np.nan)

    def verdict(at: int, name: str) -> Verdict:
        guess, proof = guesses.item(at), snapshot.grades.item(at)
        return Verdict(
            name=name,
            params=arms[name],
            feasible=guess > 0 if guess else None,
            settled=proof != 0,
            guarantee=_GUARANTEES.get(proof),
            n=finished.item(at) - failures.item(at),
            failures=failures.item(at),
            pending=snapshot.pending.item(at),
            blanks={metric: each[at] for metric, each in blanks.items() if each[at]},
            spent=spent.item(at),
            means={key: xs[at] if math.isfinite(xs[at]) else None for key, xs in means.items()},
            intervals={key: each[at] for key, each in intervals.items()},
            limiting=texts[snapshot.limiting[at]] if finished.item(at) else None,
            needed=_round_up(needed[at]) if guess and not proof else None,
            settled_at=settled_at.item(at) if proof and seed is not None else None,
            retried=history.retried.get(at, 0),
            released=history.released.get(at, 0),
            doubtful=snapshot.proofs.doubtful.item(at),
        )

    bounds = tuple(
        Bound(
            requirement=each.text,
            quantity=each.quantity.label,
            upper=each.upper,
            value=each.bound,
            tolerance=each.tolerance,
            weights=each.quantity.weights if each.quantity.kind == "mean" else (),
        )
        for each in criteria.conditions
    )
    return Findings(
        verdicts=tuple(verdict(at, name) for at, name in enumerate(arms)),
        requirements=tuple(dict.fromkeys(texts)),
        bounds=bounds,
        metrics=criteria.metrics,
        spent=snapshot.total_spent if design.priced else int(snapshot.total_spent),
        budget=design.budget if design.budget < math.inf else None,
        unit=unit,
        confidence=design.confidence,
        strategy=None if seed is None else label(design.strategy),
        seed=seed,
        tolerance=criteria.tolerance,
        region=criteria.region if criteria.curved else None,
        warnings=(*notes, *cautions(snapshot, list(arms), good, failures)),
        errors=history.errors,
        approximate_for=_approximate_for(snapshot),
        stopped=snapshot.stopped,
    )


def _approximate_for(snapshot: Snapshot) -> tuple[str, ...]:
    approximate, unsure = snapshot.grades == APPROXIMATE, snapshot.proofs.unsure
    reasons = {
        "a metric with no declared range": (approximate & ~unsure).any(),
        "missing results being like the others": (approximate & unsure).any(),
    }
    return tuple(reason for reason, holds in reasons.items() if holds)


def _numbers(
    snapshot: Snapshot, rows: History
) -> tuple[dict[str, list[float]], dict[str, list[tuple[float, float]]]]:
    """By label, each arm's estimate of every quantity, and its interval of every required one."""
    criteria, boxes = snapshot.design.criteria, snapshot.proofs.boxes
    upper = {c.quantity for c in criteria.conditions if c.upper}
    plain = [Quantity(((name, 1.0),)) for name in criteria.metrics]
    required = dict.fromkeys([*(c.quantity for c in criteria.conditions), *plain])
    values = {each: estimates.estimate(each, rows, each in upper) for each in required}
    means = {each.label: value for each, value in values.items()}
    means |= {
        name: rows.means(column) for name, column in rows.columns.items() if name not in means
    }
    ends: dict[str, Any] = {}
    if snapshot.design.confidence and boxes is not None:
        ends = {name: boxes[:, ::-1, at].T for at, name in enumerate(criteria.metrics)}
    elif snapshot.design.confidence:
        weighed = rows.before(snapshot.weighed)
        ends = {
            each.label: estimates.interval(each, weighed, snapshot, v) for each, v in values.items()
        }
    intervals = {
        key: list(zip(lo.tolist(), hi.tolist(), strict=True)) for key, (lo, hi) in ends.items()
    }
    return {key: value.tolist() for key, value in means.items()}, intervals


def _round_up(more: float) -> int | None:
    """To two figures: it is a rough forecast."""
    if not more < 1e12:
        return None
    unit = 10 ** max(len(str(int(more))) - 2, 0)
    return max(math.ceil(more / unit) * unit, 1)
