"""From an engine and the results behind it to the findings that a user sees."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.engine.engine import Engine
from feasarm.evidence.forecast import more_needed
from feasarm.evidence.tally import APPROXIMATE, EXACT
from feasarm.records import Bound, Findings, Verdict
from feasarm.regions.conditions import Quantity
from feasarm.strategies.lookup import label
from feasarm.study import estimates
from feasarm.study.cautions import cautions

_GUARANTEES: dict[int, Any] = {EXACT: "exact", APPROXIMATE: "approximate"}


@dataclass(frozen=True)
class History:
    """All outcomes, arm after arm and in ask order. The masks default to all and to none."""

    arms: Integers
    columns: dict[str, Floats]
    weighed: Flags | None = None  # whether the evidence has taken it in
    failed: Flags | None = None
    free: Integers | int = 0  # for each arm, the results that were not charged
    errors: tuple[tuple[str, int], ...] = ()

    def rows(self, count: int, mask: Flags | None = None) -> estimates.Rows:
        if mask is None or mask.all():
            return estimates.Rows(count, self.arms, self.columns)
        columns = {name: values[mask] for name, values in self.columns.items()}
        return estimates.Rows(count, self.arms[mask], columns)


def assess(
    engine: Engine,
    arms: Mapping[str, Any],
    history: History,
    unit: str | None,
    seed: int | None,
    notes: Sequence[str] = (),
) -> Findings:
    """`arms` maps name to parameters. `seed` is None for results that no strategy chose."""
    design, criteria, count = engine.design, engine.design.criteria, len(arms)
    guesses, state = engine.guesses(), engine.state
    good = history.rows(count, None if history.failed is None else ~history.failed)
    proofs, pending = state.arms["settled"], state.arms["pending"]
    finished = state.arms["pulls"] - pending
    failures = finished - np.bincount(good.arms, minlength=count)
    spent = state.books["spent"] if design.priced else finished - history.free
    limiting, (means, intervals) = _limiting(engine), _numbers(engine, history, count)
    blanks = {name: good.tally(np.isnan(good.columns[name])).tolist() for name in criteria.metrics}
    needed = more_needed(engine.evidence, state.faces, criteria.curved)
    settled_at = state.books["settled_at"].astype(spent.dtype)

    def verdict(at: int, name: str) -> Verdict:
        guess, proof = guesses.item(at), proofs.item(at)
        return Verdict(
            name=name,
            params=arms[name],
            feasible=guess > 0 if guess else None,
            settled=proof != 0,
            guarantee=_GUARANTEES.get(abs(proof)),
            n=finished.item(at) - failures.item(at),
            failures=failures.item(at),
            pending=pending.item(at),
            blanks={metric: each[at] for metric, each in blanks.items() if each[at]},
            spent=spent.item(at),
            means={key: xs[at] if math.isfinite(xs[at]) else None for key, xs in means.items()},
            intervals={key: each[at] for key, each in intervals.items()},
            limiting=limiting[at] if finished.item(at) else None,
            needed=_round_up(needed[at]) if guess and not proof and design.confidence else None,
            settled_at=settled_at.item(at) if proof and seed is not None else None,
        )

    bounds = tuple(
        Bound(
            c.text, c.quantity.label, c.upper, c.bound, c.tolerance,
            c.quantity.weights if c.quantity.kind == "mean" else (),
        )
        for c in criteria.conditions
    )  # fmt: skip
    return Findings(
        verdicts=tuple(verdict(at, name) for at, name in enumerate(arms)),
        requirements=tuple(dict.fromkeys(b.requirement for b in bounds))
        or (repr(criteria.region),),
        bounds=bounds,
        metrics=criteria.metrics,
        spent=float(state.status["spent"][0]) if design.priced else int(spent.sum()),
        budget=design.budget if design.budget < math.inf else None,
        unit=unit,
        confidence=design.confidence,
        strategy=None if seed is None else label(design.strategy),
        seed=seed,
        tolerance=criteria.tolerance,
        region=criteria.region if criteria.curved else None,
        warnings=(*notes, *cautions(engine, list(arms), good, failures, guesses)),
        errors=history.errors,
    )


def _numbers(
    engine: Engine, history: History, count: int
) -> tuple[dict[str, list[float]], dict[str, list[tuple[float, float]]]]:
    """By label, each arm's estimate of every quantity, and its interval of every required one."""
    criteria, rows = engine.design.criteria, history.rows(count)
    upper = {c.quantity for c in criteria.conditions if c.upper}
    plain = [Quantity(((name, 1.0),)) for name in criteria.metrics]
    required = dict.fromkeys([*(c.quantity for c in criteria.conditions), *plain])
    values = {each: estimates.estimate(each, rows, each in upper) for each in required}
    means = {each.label: value for each, value in values.items()}
    means |= {
        name: rows.means(column) for name, column in rows.columns.items() if name not in means
    }
    ends: dict[str, Any] = {}
    if engine.design.confidence and criteria.curved:
        limits = estimates.box(engine)
        ends = {name: limits[:, ::-1, at].T for at, name in enumerate(criteria.metrics)}
    elif engine.design.confidence:
        weighed = history.rows(count, history.weighed)
        ends = {
            each.label: estimates.interval(each, weighed, engine, v) for each, v in values.items()
        }
    intervals = {
        key: list(zip(lo.tolist(), hi.tolist(), strict=True)) for key, (lo, hi) in ends.items()
    }
    return {key: value.tolist() for key, value in means.items()}, intervals


def _limiting(engine: Engine) -> list[str]:
    """For each arm, the requirement with the largest excess in standard errors."""
    criteria, faces = engine.design.criteria, engine.state.faces
    if criteria.curved:
        return [repr(criteria.region)] * len(faces)
    count, excess = faces["count"], faces["excess"]
    with np.errstate(all="ignore"):
        # One observation's worth of the spread over all arms stands in where an arm has none.
        spread = (faces["squares"] + excess**2).sum(axis=0) / count.sum(axis=0)
        score = np.arctan(np.nan_to_num(excess * count / np.sqrt(faces["squares"] + spread)))
    # Before that: a face that is proved to fail, one that looks so, then one with no data.
    proved = (engine.evidence.tallies["proof"][:, 1::2] > 0) & (excess > 0)
    score += 4 * (count == 0) + 8 * (excess > 1e-12 * np.sqrt(spread)) + 16 * proved
    return [criteria.conditions[face].text for face in score.argmax(axis=1)]


def _round_up(more: float) -> int | None:
    """To two figures: it is a rough forecast."""
    if not more < 1e12:
        return None
    unit = 10 ** max(len(str(int(more))) - 2, 0)
    return max(math.ceil(more / unit) * unit, 1)
