"""Changes to a study under way. Each logs a new specification, under which all is replayed."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from feasarm import checks
from feasarm.calling import option
from feasarm.engine.engine import Engine
from feasarm.errors import InputError
from feasarm.goals.question import GOAL_KEYWORDS
from feasarm.requirements.ordering import parameters_of, spell_it_out
from feasarm.requirements.rows import BUILT_IN_METRICS
from feasarm.study.specification import Specification, differences, specify, with_scope
from feasarm.study.store import Store
from feasarm.text import listing, quote


def refuse_different(specifications: Sequence[Any], given: Mapping[str, Any], path: Path) -> None:
    """Resuming takes the study's first specification or its current one.

    The first lets a script or spec go on working after the budget is extended or arms are added.
    Requirements must be the current ones, or the answer would be to another question. A
    scope that is not given is the stored one, and a gate never changes the stored question.
    """
    current = {**with_scope(specifications[-1])}
    given = {**given, "scope": given["scope"] or current.get("scope")}
    if given["gate"] or not (given["find"] or given["minimize"] or given["maximize"]):
        is_gated = given["gate"] or current.get("gate")
        given |= {key: current.get(key) for key in GOAL_KEYWORDS} if is_gated else {}
    given["gate"] = current.get("gate")
    for earlier in specifications:
        if not differences(current | {key: earlier[key] for key in ("budget", "arms")}, given):
            return
    raise InputError(
        f"{path} holds a different study: {'; '.join(differences(current, given))}. Use the "
        "stored settings or a new file, or change the study with extend, add_arms or revise."
    )


def extend(store: Store, amount: float) -> None:
    with store.writing():
        if (budget := store.ledger.spec.budget) is None:
            raise InputError("This study has no budget to extend: it runs until its items do.")
        store.record_specification(_changed(store, budget=budget + amount))


def withhold(store: Store, reasons: Mapping[str, str]) -> None:
    with store.writing():
        spec = store.ledger.spec
        withheld = {spec.names[spec.arm_index(arm)]: str(why) for arm, why in reasons.items()}
        if withheld != spec.withheld:
            store.record_specification(_changed(store, withheld=withheld))


def skip(store: Store, arms: Iterable[str]) -> None:
    with store.writing():
        spec = store.ledger.spec
        if spec.question.gate != "all":
            raise InputError("Candidates can be skipped only under gate='all'.")
        names = tuple(spec.names[at] for at in sorted(set(map(spec.arm_index, arms))))
        if spec.question.baseline in names:
            raise InputError("The baseline is no candidate, and cannot be skipped.")
        if len(names) == len(spec.arms) - (spec.question.baseline is not None):
            raise InputError("That skips every candidate, and a gate with none never passes.")
        if names != spec.left_out:
            store.record_specification(_changed(store, left_out=names))


def rescale(store: Store, factors: Mapping[str, Mapping[str, float]]) -> None:
    with store.writing():
        spec, scales = store.ledger.spec, {}
        for arm, own in factors.items():
            checks.keywords(own, spec.criteria.metrics, "The study has no metric")
            name = spec.names[spec.arm_index(arm)]
            scales[name] = {metric: checks.positive("A factor", x) for metric, x in own.items()}
        if scales != spec.scales:
            store.record_specification(_changed(store, scales=scales))


def add_arms(store: Store, arms: dict[str, Any], untuned: bool) -> None:
    with store.writing():
        spec = store.ledger.spec
        if not spec.reserve:
            raise InputError("This study has reserve=0, so no candidate can be added to it.")
        if repeated := [name for name in arms if name in spec.arms]:
            raise InputError(
                f"The study already has {listing(repeated)}. Give new candidates new names."
            )
        changes = {"arms": spec.arms | arms, "cohorts": (*spec.cohorts, len(arms))}
        if untuned:
            changes["untuned"] = (*spec.untuned, len(spec.cohorts))
        if spec.items and spec.design.is_sample:  # the new arms may have been tuned on those seen
            seen = [] if untuned else sorted(set(store.ledger.items))
            if len(seen) == len(spec.items):
                raise InputError(
                    "Every item has been seen, so under scope='population' none is left that could "
                    "judge a new candidate. Start a study with fresh items. If only this one pass "
                    f"over them matters, first revise the study with {option('scope', 'items')}."
                )
            earlier = spec.skipped + ((),) * (len(spec.cohorts) - 1 - len(spec.skipped))
            changes["skipped"] = (*earlier, seen)
        _refuse_unordered(changed := _changed(store, **changes))
        store.record_specification(changed)


def _refuse_unordered(spec: Specification) -> None:
    """Text that is added comes last, which says nothing of where it belongs in a trend."""
    for axis, order in spec.question.axes.items():
        values = [parameters_of(params).get(axis) for params in spec.arms.values()]
        first, is_text = values[: spec.cohorts[0]], any(isinstance(x, str) for x in values)
        new = [x for x in values[len(first) :] if x is not None and x not in first]
        if new and is_text and not order:
            raise InputError(
                f"{quote(new[0])} is a new value of {quote(axis)}, so its place in the trend is "
                f"not known. Revise the study first: {spell_it_out(spec.criteria, axis, values)}"
            )


def revise(store: Store, given: dict[str, Any], goal: dict[str, Any]) -> None:
    """`goal` has the keywords find, minimize, maximize and gate, which are replaced together."""
    with store.writing():
        ledger = store.ledger
        if isinstance(given["ranges"], Mapping):
            given = given | {"ranges": {**ledger.spec.criteria.ranges, **given["ranges"]}}
        given = {key: value for key, value in given.items() if value is not None}
        if any(value is not None for value in goal.values()):
            given |= goal
        if not given:
            raise InputError(
                "Nothing to revise. Give requirements, a goal, trends, ranges or a scope."
            )
        spec, reported = _changed(store, **given), dict[str, Any]()
        if "assume" in given:
            _refuse_unordered(spec)
        has_tuned_arms = len(spec.cohorts) - 1 > len(spec.untuned)
        if spec.question.scope != ledger.spec.question.scope and has_tuned_arms:
            raise InputError(
                "Candidates were added, and the scope decided which items they meet, so it cannot "
                "change now. Start a new study with that scope, and import these results."
            )
        rules = spec.rules
        for trial, outcome in enumerate(ledger.outcomes):
            if outcome is not None:
                rules.check(outcome, f"The stored result of trial {trial}")
                reported |= outcome["values"]
        if reported:
            needed = (x for x in spec.criteria.allowed(spec.cost) if x not in BUILT_IN_METRICS)
            checks.keywords(needed, reported, "No stored result has")
        store.record_specification(spec)


def _changed(store: Store, **keywords: Any) -> Specification:
    spec = specify(**store.ledger.spec.keywords() | keywords)
    Engine(spec.design)  # so that the strategy can refuse it now
    return spec
