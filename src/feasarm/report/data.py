"""Findings as plain data, for programs."""

import dataclasses
import json
import math
from collections.abc import Mapping
from typing import Any

from feasarm.records import Findings, Verdict
from feasarm.report.views import view_of
from feasarm.requirements.ordering import parameters_of

_FIELDS = [field.name for field in dataclasses.fields(Verdict)]
_COLUMNS = ["feasible", "settled", "guarantee", "n", "failures", "pending", "spent"]
_COLUMNS += ["limiting", "needed"]
_LAST_COLUMNS = ["retried", "released", "doubtful", "reason", "block", "cleared"]


def as_dict(findings: Findings) -> dict[str, Any]:
    view, findings = view_of(findings), findings.for_programs()
    arms = findings.verdicts
    feasible = [arm.name for arm in arms if arm.feasible]
    goal = findings.goal
    objective, maximize = (goal.objective, goal.maximize) if goal else (None, False)
    return {
        "chosen": list(findings.chosen),
        "decided": findings.decided,
        "best_sure": list(findings.best_sure),
        "shortlist": list(findings.shortlist),
        "needed": findings.needed and strict(findings.needed._asdict()),
        "guarantee": findings.guarantee,
        "feasible": feasible,
        "infeasible": [arm.name for arm in arms if arm.feasible is False],
        "unsettled": [arm.name for arm in arms if not arm.settled],
        "spent": findings.spent,
        "stopped": findings.stopped,
        "measured": findings.measured,
        "budget": findings.budget,
        "cost": findings.unit,
        "units": dict(findings.units),
        "require": list(findings.requirements),
        "find": goal and goal.wanted,
        "minimize": None if maximize else objective,
        "maximize": objective if maximize else None,
        "gate": findings.asked_gate,
        "together": findings.together,
        "scope": findings.scope,
        "assume": list(findings.assume),
        "orders": strict(findings.layout.orders) if findings.layout else {},
        "contradicted": list(findings.contradicted),
        "confidence": findings.confidence,
        "tolerance": findings.tolerance,
        "strategy": findings.strategy,
        "seed": findings.seed,
        "independent": findings.declared.independent,
        "revision": findings.declared.revision,
        "keep_results": list(findings.declared.kept),
        "outage": findings.declared.outages,
        "stale": findings.stale,
        "withheld": dict(findings.withheld),
        "obstacles": list(findings.obstacles),
        "arms": list(map(_arm, arms)),
        "baseline": findings.baseline and _arm(findings.baseline),
        **strict(view.data()),
        "warnings": list(findings.warnings),
        "errors": [{"error": message, "count": count} for message, count in findings.errors],
        "comparisons": [
            strict(dataclasses.asdict(other))
            | {"agrees": set(other.feasible) == set(findings.chosen)}
            for other in findings.comparisons
        ],
    }


def _arm(arm: Verdict) -> dict[str, Any]:
    return {name: strict(getattr(arm, name)) for name in _FIELDS}


def strict(value: Any) -> Any:
    """As strict JSON holds it: no NaN or infinity, and any other object as its text."""
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {str(key): strict(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(strict, value))
    return strict(value.tolist()) if hasattr(value, "tolist") else str(value)


def _verdict(arm: Verdict) -> str:
    if arm.feasible is None:
        return "no data"
    return f"{'' if arm.settled else 'leans '}{'feasible' if arm.feasible else 'infeasible'}"


def _cell(value: Any) -> Any:
    return json.dumps(plain) if isinstance(plain := strict(value), list | dict) else plain


def as_rows(findings: Findings) -> tuple[list[str], list[list[Any]]]:
    """A row for each arm. A quantity has its estimate and, if required, its interval's two ends."""
    findings = findings.for_programs()
    means, intervals = list(findings.verdicts[0].means), list(findings.verdicts[0].intervals)
    header = ["name", "verdict", *_COLUMNS, "blanks"]
    own = [*header, *_LAST_COLUMNS, "implied_by"]
    header += [f"mean({label})" if label in own else label for label in means]
    header += [f"{label} {end}" for label in intervals for end in ("low", "high")]
    header += [*_LAST_COLUMNS, "implied_by"]
    params = [parameters_of(arm.params) for arm in findings.verdicts]
    keys = list(dict.fromkeys(key for each in params for key in each))
    header += [f"params.{key}" if key in header else str(key) for key in keys]
    rows = [
        [
            arm.name,
            _verdict(arm),
            *(getattr(arm, name) for name in _COLUMNS),
            max(arm.blanks.values(), default=0),
            *(arm.means[label] for label in means),
            *(strict(end) for label in intervals for end in arm.intervals[label]),
            *(getattr(arm, name) for name in _LAST_COLUMNS),
            "; ".join(arm.implied_by) or None,
            *(_cell(each.get(key)) for key in keys),
        ]
        for arm, each in zip(findings.verdicts, params, strict=True)
    ]
    return header, rows
