"""A study's findings, as its store stands now."""

import dataclasses

from feasarm.findings.assessment import assess
from feasarm.messages import warnings as say
from feasarm.records import Declarations, Findings
from feasarm.study import trials
from feasarm.study.store import Store


def current_findings(store: Store) -> Findings:
    with store.reading():
        store.dispatch.neighbours.look()
        ledger, spec, history = store.ledger, store.ledger.spec, store.driver.history()
        store.driver.refuse_other_scales()
        notes = list(dict.fromkeys(spec.withheld.values()))
        if store.revised_after_results:
            notes.append(say.REVISED)
        if spec.scales:
            notes.append(say.RESCALED)
        notes += spec.rules.on_timeouts(ledger.outcomes[each] for each in ledger.failed)
        done = trials.has_ended(store)
        snapshot = store.driver.follow().snapshot(done)
        findings = assess(snapshot, spec.arms, history, spec.cost, spec.seed, notes)
        revision, kept = store.measured.get("revision"), tuple(store.kept)
        declared = Declarations(revision, kept, len(ledger.outages), spec.question.independent)
        return dataclasses.replace(
            findings,
            declared=declared,
            withheld=spec.withheld,
            asked_gate=spec.question.gate,
            units=spec.question.units or {},
            in_outage=bool(ledger.in_outage),
        )
